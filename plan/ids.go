package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// identity is what a claim, hypothesis, scenario or warning is known by when its id may differ.
type identity struct {
	id    string
	name  string // a hash of its title
	words map[string]bool
	// anchors are its quotations, the hypotheses that it closes, or the scenarios that show it.
	anchors []string
	// edited is set for a scenario whose text is a person's, and so stands whatever the draft says.
	edited bool
}

// identities works on a settled draft as on a parsed one, so it takes text as Render writes it.
func (p *Plan) identities() []identity {
	var all []identity
	add := func(id, title, detail string, anchors []string) {
		if id != "" {
			all = append(all, identity{
				id: id, name: shortHash(canonical(title)), words: wordSet(title + " " + detail), anchors: anchors,
			})
		}
	}
	for _, c := range p.Claims {
		quotes := mapped(c.Sources, func(source Citation) string {
			return straightQuotes.Replace(oneLine(source.Quote))
		})
		add(spelled(c.ID), markdown.Inline(c.Text), "", slices.DeleteFunc(quotes, isEmpty))
	}
	for _, m := range p.MissingClaims {
		add(spelled(m.ID), markdown.Inline(m.Text), "", nil)
	}
	for _, h := range p.Hypotheses {
		add(spelled(h.ID), markdown.Inline(h.Title), markdown.Inline(h.Because), nil)
	}
	for _, s := range p.Scenarios {
		add(spelled(s.ID), s.Name, markdown.Inline(s.Workload+" "+s.Faults+" "+s.Oracle), s.Closes)
	}
	for _, w := range p.StartHere.Warnings {
		add(cmp.Or(w.ID, firstWarning), markdown.Inline(w.Text), "", w.Scenarios)
	}
	return all
}

// spelled returns an id as Parse would read it, or "" for what is none.
func spelled(id string) string {
	id, _ = planid.Cut(id)
	return id
}

// number returns the number in an id, a warning's too.
func number(id string) int { return max(planid.Number(id), warningNumber(id)) }

func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(normal(text)) {
		set[word] = true
	}
	return set
}

// likeness is the share of their words that two texts have in common.
func likeness(a, b map[string]bool) float64 {
	shared := 0
	for word := range a {
		if b[word] {
			shared++
		}
	}
	return float64(2*shared) / float64(max(1, len(a)+len(b)))
}

// Two things are the same from this score on. A shared anchor goes most of the way.
const (
	sameThing   = 0.55
	anchorScore = 0.4
)

// stableIDs maps each of a draft's ids to the one that the same thing had before, or to an unused one.
func stableIDs(previous, draft *Plan) map[string]string {
	before, highest := previous.identities(), map[byte]int{'W': previous.file.state.lastWarning}
	for _, u := range previous.file.unitsOf(SectionScenarios) {
		if i := slices.IndexFunc(before, func(old identity) bool { return old.id == u.id }); i >= 0 {
			before[i].edited = !previous.file.state.isGenerated(u)
		}
	}
	for _, section := range layout {
		for _, r := range previous.file.state.base(section.id) {
			if number(r.id) > 0 {
				before = append(before, identity{id: r.id, name: r.name})
			}
		}
	}
	for _, old := range before {
		highest[old.id[0]] = max(highest[old.id[0]], number(old.id))
	}
	ids, now := map[string]string{}, draft.identities()
	// Each kind comes after those that its anchors name.
	for _, letter := range []byte("CMHSW") {
		ofOtherKind := func(thing identity) bool { return thing.id[0] != letter }
		fresh := slices.DeleteFunc(slices.Clone(now), ofOtherKind)
		matchIDs(ids, slices.DeleteFunc(slices.Clone(before), ofOtherKind), fresh)
		for _, thing := range fresh {
			if ids[thing.id] == "" {
				highest[letter]++
				ids[thing.id] = string(letter) + strconv.Itoa(highest[letter])
			}
		}
	}
	return ids
}

// matchIDs pairs the most alike first.
func matchIDs(ids map[string]string, before, now []identity) {
	type pair struct {
		old, fresh string
		score      float64
	}
	var pairs []pair
	for _, fresh := range now {
		for _, old := range before {
			score := likeness(old.words, fresh.words)
			if old.name == fresh.name {
				score++
			}
			isShared := func(anchor string) bool { return slices.Contains(old.anchors, cmp.Or(ids[anchor], anchor)) }
			sharesAnchor := slices.ContainsFunc(fresh.anchors, isShared)
			if sharesAnchor {
				score += anchorScore
			}
			// Two scenarios can have the same steps for different code, and an edited one would displace the other.
			isAnother := old.edited && len(old.anchors) > 0 && !sharesAnchor && old.name != fresh.name
			if score >= sameThing && !isAnother {
				pairs = append(pairs, pair{old.id, fresh.id, score})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.old, b.old))
	})
	taken := map[string]bool{}
	for _, p := range pairs {
		if ids[p.fresh] == "" && !taken[p.old] {
			ids[p.fresh], taken[p.old] = p.old, true
		}
	}
}
