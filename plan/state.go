package plan

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
)

// stateMark opens the comment that ends a generated plan:
//
//	<!-- testplan format=1 drafter=rules fingerprint=… 1b=sum,sum,C1:name:sum 2=sum,sum -->
//
// Each section lists the hashes of its units as they were generated. "-7=" lists the blocks
// that a person deleted from §7 before that. "warned=3" says that W3 has been used, where the
// plan has dropped it: people refer to a warning by its id, so no other may get the same.
const stateMark = "testplan format="

// stateFormat changes when the hashes do. Those of an unknown format are ignored, so that all text
// counts as edited and is kept.
const stateFormat = "1"

type state struct {
	origin             Origin
	generated, deleted map[SectionID][]record
	// lastWarning is the highest number that a warning of an earlier draft had.
	lastWarning int
}

// base is all that is known to have been generated for a section.
func (s state) base(id SectionID) []record { return slices.Concat(s.generated[id], s.deleted[id]) }

// record is a unit as it was generated. name hashes the title of one with an id, so that it is known
// again after a person has rewritten or deleted it.
type record struct{ id, name, sum string }

func recordList(records []record) string {
	return strings.Join(mapped(records, func(r record) string {
		if r.id == "" {
			return r.sum
		}
		return r.id + ":" + r.name + ":" + r.sum
	}), ",")
}

func (s state) isGenerated(u *unit) bool {
	return slices.ContainsFunc(s.generated[u.section], func(r record) bool { return r.sum == u.sum })
}

func isState(node markdown.Node) bool {
	return node.Kind == markdown.Comment && len(node.Comments) == 1 && strings.HasPrefix(node.Comments[0], stateMark)
}

func readState(nodes []markdown.Node) state {
	s := state{generated: map[SectionID][]record{}, deleted: map[SectionID][]record{}}
	at := slices.IndexFunc(nodes, isState)
	if at < 0 {
		return s
	}
	words := strings.Fields(strings.TrimPrefix(nodes[at].Comments[0], stateMark))
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		text, _ := url.QueryUnescape(value) // a damaged value reads as none
		switch section := SectionID(key); {
		case key == "drafter":
			s.origin.Drafter = text
		case key == "fingerprint":
			s.origin.Fingerprint = text
		case key == "warned":
			s.lastWarning = warningNumber("W" + text)
		case key == "fallback":
			s.origin.Fallback = true
		case words[0] == stateFormat && strings.HasPrefix(key, "-"):
			s.deleted[section[1:]] = mapped(strings.Split(value, ","), readRecord)
		case words[0] == stateFormat && (section == SectionHeader || section.Heading() != ""):
			s.generated[section] = mapped(strings.Split(value, ","), readRecord)
		}
	}
	return s
}

func readRecord(text string) record {
	if parts := strings.Split(text, ":"); len(parts) == 3 {
		return record{id: parts[0], name: parts[1], sum: parts[2]}
	}
	return record{sum: text}
}

// highestWarning is the highest number that a warning of a parsed plan has, or has had.
func (p *Plan) highestWarning() int {
	highest := p.file.state.lastWarning
	for _, w := range p.StartHere.Warnings {
		highest = max(highest, warningNumber(w.ID))
	}
	return highest
}

// stateComment records a freshly rendered plan, with what s holds of the drafts before it.
func stateComment(p *Plan, s state) string {
	origin := s.origin
	words := []string{"<!--", stateMark + stateFormat, "drafter=" + url.QueryEscape(origin.Drafter)}
	if origin.Fingerprint != "" {
		words = append(words, "fingerprint="+url.QueryEscape(origin.Fingerprint))
	}
	if origin.Fallback {
		words = append(words, "fallback")
	}
	if s.lastWarning > p.highestWarning() {
		words = append(words, "warned="+strconv.Itoa(s.lastWarning))
	}
	names := map[string]string{}
	for _, thing := range p.identities() {
		names[thing.id] = thing.name
	}
	for _, in := range p.file.parts {
		records := mapped(p.file.units(in), func(u *unit) string {
			if u.id == firstWarning && p.file.asParsed.warning.withoutID {
				return u.sum
			}
			return joinNonEmpty(":", u.id, names[u.id], u.sum)
		})
		words = append(words, string(in.id)+"="+strings.Join(records, ","))
		if deleted := s.deleted[in.id]; len(deleted) > 0 {
			words = append(words, "-"+string(in.id)+"="+recordList(deleted))
		}
	}
	return strings.Join(append(words, "-->"), " ")
}

func withState(rendered []byte, origin Origin) []byte {
	p, err := parse(rendered)
	if err != nil {
		return rendered // too large for anyone to read back
	}
	return append(rendered, "\n"+stateComment(p, state{origin: origin})+"\n"...)
}

// Edited reports whether a parsed plan says anything other than what was generated. A formatter's
// pass is no edit, and a plan that a person wrote is all edit.
func (p *Plan) Edited() bool {
	if p.file == nil {
		return false
	}
	generated := p.file.state.generated
	isSame := func(u *unit, r record) bool { return u.sum == r.sum }
	return len(p.file.parts) != len(generated) || slices.ContainsFunc(p.file.parts, func(in part) bool {
		return !slices.EqualFunc(p.file.units(in), generated[in.id], isSame)
	})
}
