package plan

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// identity is what a claim, hypothesis or scenario is known by when its id may differ.
type identity struct {
	id    string
	name  string // a hash of its title
	words map[string]bool
	// anchors are its quotations, or the hypotheses that it closes.
	anchors []string
}

func (p *Plan) identities() []identity {
	var all []identity
	add := func(id, title, detail string, anchors []string) {
		all = append(all, identity{id, shortHash(canonical(title)), wordSet(title + " " + detail), anchors})
	}
	for _, c := range p.Claims {
		quotes := mapped(c.Sources, func(source Citation) string { return source.Quote })
		add(c.ID, c.Text, "", slices.DeleteFunc(quotes, func(quote string) bool { return quote == "" }))
	}
	for _, m := range p.MissingClaims {
		add(m.ID, m.Text, "", nil)
	}
	for _, h := range p.Hypotheses {
		add(h.ID, h.Title, h.Because, nil)
	}
	for _, s := range p.Scenarios {
		add(s.ID, s.Name, s.Workload+" "+s.Faults+" "+s.Oracle, s.Closes)
	}
	return all
}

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
	before, highest := previous.identities(), map[byte]int{}
	for _, section := range layout {
		for _, r := range previous.file.state.base(section.id) {
			if id, _ := planid.Cut(r.id); id != "" {
				before = append(before, identity{id: id, name: r.name})
			}
		}
	}
	for _, old := range before {
		highest[old.id[0]] = max(highest[old.id[0]], planid.Number(old.id))
	}
	ids, now := map[string]string{}, draft.identities()
	for _, letter := range []byte("CMHS") {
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
			if slices.ContainsFunc(fresh.anchors, func(a string) bool { return slices.Contains(old.anchors, cmp.Or(ids[a], a)) }) {
				score += anchorScore
			}
			if score >= sameThing {
				pairs = append(pairs, pair{old.id, fresh.id, score})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.old, b.old)) })
	taken := map[string]bool{}
	for _, p := range pairs {
		if ids[p.fresh] == "" && !taken[p.old] {
			ids[p.fresh], taken[p.old] = p.old, true
		}
	}
}

// continuing renders a draft with the previous plan's slug, date, ids and target files.
func continuing(previous, draft *Plan) (*Plan, error) {
	next := *draft
	next.Origin = Origin{}
	next.Slug, next.Date = cmp.Or(previous.Slug, draft.Slug), cmp.Or(previous.Date, draft.Date)
	asDrafted, err := parse(Render(&next))
	if err != nil {
		return nil, err
	}
	ids := stableIDs(previous, asDrafted)
	next.Scenarios = slices.Clone(next.Scenarios)
	for i := range next.Scenarios {
		next.Scenarios[i].Arms = slices.Clone(next.Scenarios[i].Arms)
	}
	for _, s := range next.ScenariosAndArms() {
		if old := previous.Scenario(renamedID(s.ID, ids)); old != nil {
			s.keepTarget(old, ids)
		}
	}
	title, body, _ := strings.Cut(string(Render(&next)), "\n## ")
	return parse([]byte(title + "\n## " + renamed(body, ids)))
}

// keepTarget gives a scenario the file that it had, since a test may already stand there.
func (s *Scenario) keepTarget(old *Scenario, ids map[string]string) {
	if len(s.TargetFiles) != 1 || len(old.TargetFiles) != 1 || len(s.Skeletons) != 1 || len(old.Skeletons) != 1 {
		return
	}
	was, now := old.TargetFiles[0], s.TargetFiles[0]
	if was == now || path.Ext(was) != path.Ext(now) {
		return
	}
	// A skeleton names its package and, in Java, its file.
	stem := func(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
	code := strings.ReplaceAll(s.Skeletons[0].Code, "class "+stem(now), "class "+stem(was))
	if path.Dir(was) != path.Dir(now) {
		drafted := map[string]string{}
		for from, to := range ids {
			drafted[to] = from
		}
		code = renameIn(old.Skeletons[0].Code, drafted)
	}
	s.TargetFiles, s.Skeletons = old.TargetFiles, []Skeleton{{Code: code}}
}

func renamedID(id string, ids map[string]string) string {
	scenario := planid.Scenario(id)
	return cmp.Or(ids[scenario], scenario) + id[len(scenario):]
}

// renamed rewrites the ids in rendered Markdown, but for those in quotations and code spans.
func renamed(text string, ids map[string]string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		quoted := false
		for piece, isCode := range markdown.Spans(line) {
			if isCode {
				if id, rest := planid.Cut(strings.Trim(piece, "`")); id != "" && rest == "" && !quoted {
					piece = renameIn(piece, ids)
				}
				out.WriteString(piece)
				continue
			}
			for piece != "" {
				mark := "“"
				if quoted {
					mark = "”"
				}
				before, after, found := strings.Cut(piece, mark)
				if !quoted {
					before = renameIn(before, ids)
				}
				if out.WriteString(before); found {
					out.WriteString(mark)
					quoted = !quoted
				}
				piece = after
			}
		}
	}
	return out.String()
}

func renameIn(text string, ids map[string]string) string {
	var out strings.Builder
	done := 0
	for _, mention := range planid.Find(text) {
		if now := mapped(mention.IDs, func(id string) string { return renamedID(id, ids) }); !slices.Equal(now, mention.IDs) {
			out.WriteString(text[done:mention.Start] + commas(now))
			done = mention.End
		}
	}
	return out.String() + text[done:]
}
