package checks

import (
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/plan"
)

var techniqueReference = Rule{
	ID: "technique-reference", Severity: Error,
	Summary: "A technique cites no reference file.",
	Doc: "Each technique in §6 cites a page such as `references/fuzzing.md`. A file that the catalog does " +
		"not have is a warning.",
	Fix: "Cite the page that fits. `testplan explain catalog-index` lists them.",
	check: func(p *pass) {
		hasReference := func(t plan.Technique) bool { return t.Reference != "" }
		if len(p.Techniques) > 1 && !slices.ContainsFunc(p.Techniques, hasReference) {
			first := p.Techniques[0]
			p.report(first.Line, "", "No technique cites a reference file. Add one to each, such as %s for the first.",
				p.likelyReference(first))
			return
		}
		for _, t := range p.Techniques {
			name := path.Base(strings.ToLower(t.Reference))
			if _, known := catalog.Reference(name); known {
				continue
			}
			if path.Ext(name) == ".md" {
				p.warn(t.Line, "", "The catalog has no page %s. Cite one that it has, such as %s.",
					quoted(t.Reference), p.likelyReference(t))
			} else {
				p.report(t.Line, "", "The technique %s cites no reference file. Add one, such as %s.",
					quoted(t.Name), p.likelyReference(t))
			}
		}
	},
}

// likelyReference is the page whose name shares the most words with the technique's.
func (p *pass) likelyReference(t plan.Technique) string {
	name := plainWords(t.Name + " " + t.Reference)
	shared := func(known catalog.Technique) int {
		return len(slices.DeleteFunc(strings.Fields(plainWords(known.ID+" "+known.Name)), func(word string) bool {
			return len(word) < 4 || word == "testing" || !strings.Contains(name, word[:4])
		}))
	}
	best := slices.MaxFunc(p.catalog.Techniques, func(a, b catalog.Technique) int { return shared(a) - shared(b) })
	return best.Reference()
}

var techniqueCount = Rule{
	ID: "technique-count", Severity: Warning,
	Summary: "A plan has fewer or more techniques than usual: 2 to 4 for a change, 5 to 7 for a project.",
	Doc: "One technique often means that distinct hypotheses were folded into one. Many often mean that the " +
		"plan is a wish list. A change's plan may have one where each scenario uses it, and closes one hypothesis.",
	Fix: "Add a technique for what the others would miss, or move the least valuable to §9.",
	check: func(p *pass) {
		fewest, most := 2, 4
		if p.Mode == plan.ProjectWide {
			fewest, most = 5, 7
		}
		count, edit := len(p.Techniques), "Add one for what the others would miss"
		if count > most {
			edit = "Move the least valuable to §9"
		}
		if !p.lacking[plan.SectionTechniques] && (count < fewest && !p.oneTechniqueServes() || count > most) {
			p.report(p.lineOf(plan.SectionTechniques), "", "§6 has %d %s, where a %s plan usually has %d to %d. %s.",
				count, english.PluralWord(count, "technique", "techniques"), p.Mode, fewest, most, edit)
		}
	},
}

// oneTechniqueServes holds where nothing was folded together or left out of §6.
func (p *pass) oneTechniqueServes() bool {
	if p.Mode == plan.ProjectWide || len(p.Techniques) != 1 {
		return false
	}
	return !slices.ContainsFunc(p.Scenarios, func(s plan.Scenario) bool {
		return len(s.Closes) != 1 || plainWords(s.Technique) != plainWords(p.Techniques[0].Name)
	})
}
