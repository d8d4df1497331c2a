package plan

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// continuing renders a draft with the previous plan's slug, date, ids and tests.
func continuing(previous, draft *Plan) (*Plan, error) {
	next := draft.settled()
	next.Slug, next.Date = cmp.Or(previous.Slug, draft.Slug), cmp.Or(previous.Date, draft.Date)
	ids := stableIDs(previous, next)
	for i, w := range next.StartHere.Warnings {
		if drafted := cmp.Or(w.ID, firstWarning); ids[drafted] != drafted {
			next.StartHere.Warnings[i].ID = ids[drafted]
		}
	}
	keepTests(previous, next, ids)
	next.Claims = keptInOrder(next.Claims, func(c Claim) string { return c.ID }, ids)
	next.Hypotheses = keptInOrder(next.Hypotheses, func(h Hypothesis) string { return h.ID }, ids)
	// Ids also stand in prose and in skeletons, so they are replaced in the text and not field by field.
	title, body, _ := strings.Cut(string(render(next)), "\n## ")
	return parse(withState([]byte(title+"\n## "+renamed(body, ids)), draft.Origin))
}

// keptInOrder sorts parts by the ids that they are about to get, if the draft had them in the order of its own.
func keptInOrder[T any](parts []T, id func(T) string, ids map[string]string) []T {
	if !slices.IsSortedFunc(parts, func(a, b T) int { return number(id(a)) - number(id(b)) }) {
		return parts
	}
	return slices.SortedStableFunc(slices.Values(parts), func(a, b T) int {
		return number(renamedID(id(a), ids)) - number(renamedID(id(b), ids))
	})
}

// keepTests gives each scenario the file and the test name that it had, since a test may already stand
// there. A drafter cannot do that: it does not know which of its scenarios continues which.
func keepTests(previous, next *Plan, ids map[string]string) {
	returning := map[string]*Scenario{} // by the file that each had
	var staying []string
	for _, s := range next.ScenariosAndArms() {
		old := previous.Scenario(renamedID(s.ID, ids))
		if old != nil && s.hasMovedFrom(old) && returning[old.TargetFiles[0]] == nil {
			returning[old.TargetFiles[0]] = s
		} else {
			staying = append(staying, s.TargetFiles...)
		}
	}
	// A drafter gives out only files that do not exist, so no test is lost by leaving one to its new owner.
	for i := 0; i < len(staying); i++ {
		if s := returning[staying[i]]; s != nil {
			delete(returning, staying[i])
			staying = append(staying, s.TargetFiles...)
		}
	}
	for _, s := range returning {
		s.takeTest(previous.Scenario(renamedID(s.ID, ids)), ids)
	}
}

// hasMovedFrom reports whether both have one file and one skeleton, in the same language, and the files differ.
func (s *Scenario) hasMovedFrom(old *Scenario) bool {
	if len(s.TargetFiles) != 1 || len(old.TargetFiles) != 1 || len(s.Skeletons) != 1 || len(old.Skeletons) != 1 {
		return false
	}
	was, now := old.TargetFiles[0], s.TargetFiles[0]
	return was != now && path.Ext(was) == path.Ext(now)
}

func (s *Scenario) takeTest(old *Scenario, ids map[string]string) {
	file, oldCode := old.TargetFiles[0], old.Skeletons[0].Code
	code := withNamesOf(oldCode, s.Skeletons[0].Code, file)
	if path.Dir(file) != path.Dir(s.TargetFiles[0]) {
		// The draft's skeleton is of another package. The old one gets the draft's ids, to be renamed with the rest.
		drafted := map[string]string{}
		for from, to := range ids {
			drafted[to] = from
		}
		code = renameIn(oldCode, drafted)
	}
	s.TargetFiles, s.Skeletons = old.TargetFiles, []Skeleton{{Code: code}}
}

var classDeclaration = regexp.MustCompile(`(?m)^(?:\w+ )*class \w+`)

// withNamesOf gives a skeleton the names of an older one's test and class.
func withNamesOf(old, code, file string) string {
	oldName, _ := language.FirstTest(file, old)
	name, at := language.FirstTest(file, code)
	if oldName != "" && name != "" {
		code = code[:at] + oldName + code[at+len(name):]
	}
	oldClass, class := classDeclaration.FindString(old), classDeclaration.FindString(code)
	if oldClass != "" && class != "" {
		code = strings.Replace(code, class, oldClass, 1)
	}
	return code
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
				out.WriteString(before)
				if found {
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
	for _, mention := range lists(text) {
		// A list of scenarios is in order of value. Claims and hypotheses read best by number.
		listed := mention.IDs
		if listed[0][0] != 'S' {
			listed = keptInOrder(listed, spelled, ids)
		}
		now := mapped(listed, func(id string) string { return renamedID(id, ids) })
		if !slices.Equal(now, mention.IDs) {
			out.WriteString(text[done:mention.Start] + commas(now))
			done = mention.End
		}
	}
	return out.String() + text[done:]
}

// lists returns the mentions in text, with those of one kind that only a comma parts as one.
func lists(text string) []planid.Mention {
	var joined []planid.Mention
	for _, m := range planid.Find(text) {
		last := len(joined) - 1
		if last >= 0 && text[joined[last].End:m.Start] == ", " && joined[last].IDs[0][0] == m.IDs[0][0] {
			joined[last].End, joined[last].IDs = m.End, append(joined[last].IDs, m.IDs...)
		} else {
			joined = append(joined, m)
		}
	}
	return joined
}
