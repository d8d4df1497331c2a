package plan

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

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
	for _, s := range next.ScenariosAndArms() {
		if old := previous.Scenario(renamedID(s.ID, ids)); old != nil {
			s.keepTest(old, ids)
		}
	}
	// Ids also stand in prose and in skeletons, so they are replaced in the text and not field by field.
	title, body, _ := strings.Cut(string(render(next)), "\n## ")
	return parse([]byte(title + "\n## " + renamed(body, ids)))
}

var classDeclaration = regexp.MustCompile(`(?m)^(?:\w+ )*class \w+`)

// keepTest gives a scenario the file and the test name that it had, since a test may already stand
// there. A drafter cannot do that: it does not know which of its scenarios continues which.
func (s *Scenario) keepTest(old *Scenario, ids map[string]string) {
	if len(s.TargetFiles) != 1 || len(old.TargetFiles) != 1 || len(s.Skeletons) != 1 || len(old.Skeletons) != 1 {
		return
	}
	was, now := old.TargetFiles[0], s.TargetFiles[0]
	if was == now || path.Ext(was) != path.Ext(now) {
		return
	}
	oldCode, code := old.Skeletons[0].Code, s.Skeletons[0].Code
	if path.Dir(was) == path.Dir(now) {
		code = withTestName(code, declaredTest(oldCode))
		if class := classDeclaration.FindString(oldCode); class != "" {
			code = strings.Replace(code, cmp.Or(classDeclaration.FindString(code), class), class, 1)
		}
	} else {
		// The draft's skeleton is of another package. The old one gets the draft's ids, to be renamed with the rest.
		drafted := map[string]string{}
		for from, to := range ids {
			drafted[to] = from
		}
		code = renameIn(oldCode, drafted)
	}
	s.TargetFiles, s.Skeletons = old.TargetFiles, []Skeleton{{Code: code}}
}

// withTestName renames the first test in a skeleton.
func withTestName(code, name string) string {
	declaration, present := testDeclaration.FindString(code), declaredTest(code)
	if name == "" || present == "" {
		return code
	}
	at := strings.LastIndex(declaration, present)
	return strings.Replace(code, declaration, declaration[:at]+name+declaration[at+len(present):], 1)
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
	for _, mention := range planid.Find(text) {
		now := mapped(mention.IDs, func(id string) string { return renamedID(id, ids) })
		if !slices.Equal(now, mention.IDs) {
			out.WriteString(text[done:mention.Start] + commas(now))
			done = mention.End
		}
	}
	return out.String() + text[done:]
}
