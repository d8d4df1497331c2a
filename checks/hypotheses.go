package checks

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/planning/planid"
	"github.com/testplan/testplan/plan"
)

var hypothesisWithoutClaim = Rule{
	ID: "hypothesis-without-claim", Severity: Error,
	Summary: "A hypothesis names no claim.",
	Doc:     "A failing test should name the promise that it broke. A missing claim from §1c, such as M1, counts.",
	Fix:     "Add `Could falsify:` with the ids of its claims, or drop the hypothesis.",
	check: func(p *pass) {
		for _, h := range p.Hypotheses {
			if len(h.Claims) == 0 {
				p.report(h.LineOf(plan.LabelCouldFalsify), h.ID,
					`%s names no claim. List the claims that it would break under "Could falsify", or drop it.`, h.ID)
			}
		}
	},
}

var hypothesisWithoutScenario = Rule{
	ID: "hypothesis-without-scenario", Severity: Error,
	Summary: "No scenario closes a hypothesis.",
	Doc: "A scenario or an arm closes the hypotheses that its Closes field lists. A project-wide plan is treated " +
		"more leniently. If its coverage matrix recommends no scenario for the hypothesis, this is only a warning. " +
		"If the matrix also says that the hypothesis is covered, or leaves it to §9, there is no finding.",
	Fix: "Add the hypothesis to the Closes field of the scenario that tests it, or write that scenario.",
	check: func(p *pass) {
		if p.lacking[plan.SectionScenarios] || p.closesInDoubt() {
			return
		}
		inMatrix, recommended, settled := map[string]bool{}, map[string]bool{}, map[string]bool{}
		for _, row := range p.Coverage {
			isSettled := plainWords(row.Verdict) == "covered" || strings.Contains(row.Recommended, "§9")
			for _, id := range row.Hypotheses {
				inMatrix[id] = true
				recommended[id] = recommended[id] || len(planid.List(row.Recommended, "S")) > 0
				settled[id] = settled[id] || isSettled
			}
		}
		for _, h := range p.unclosed() {
			if settled[h.ID] && !recommended[h.ID] {
				continue
			}
			if len(h.Scenarios) > 0 && p.scenarios[h.Scenarios[0]] != nil {
				p.report(h.Line, h.ID, `No scenario closes %s. It names %s, so add %[1]s to the "Closes" field there.`,
					h.ID, h.Scenarios[0])
				continue
			}
			p.reportIf(!inMatrix[h.ID] || recommended[h.ID], h.Line, h.ID,
				`No scenario closes %s. Add it to the "Closes" field of the scenario that tests it, `+
					`or write that scenario.`, h.ID)
		}
	},
}

// unclosed returns the hypotheses that no scenario closes.
func (p *pass) unclosed() []plan.Hypothesis {
	closed, reversed := map[string]bool{}, p.linksFromHypotheses()
	for _, s := range p.ScenariosAndArms() {
		for _, id := range s.Closes {
			closed[id], closed[withoutCase(id)] = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Hypotheses), func(h plan.Hypothesis) bool {
		return closed[h.ID] || reversed && len(h.Scenarios) > 0
	})
}

// linksFromHypotheses reports a plan whose hypotheses name their scenarios, with no Closes field at all.
func (p *pass) linksFromHypotheses() bool {
	hasCloses := func(s *plan.Scenario) bool { return s.Has(plan.LabelCloses) }
	return !slices.ContainsFunc(p.ScenariosAndArms(), hasCloses) &&
		slices.ContainsFunc(p.Hypotheses, func(h plan.Hypothesis) bool { return len(h.Scenarios) > 0 })
}

// closesInDoubt reports a Closes field that is absent or has an unknown id. Another rule reports
// that, and the same edit would most likely close what is left open.
func (p *pass) closesInDoubt() bool {
	defined := map[string]bool{}
	for _, h := range p.Hypotheses {
		defined[h.ID] = true
	}
	absent, mistyped := false, 0
	for _, s := range p.Scenarios {
		absent = absent || s.Declined == "" && !s.Has(plan.LabelCloses) && !anyArm(&s, closesAny)
		for _, id := range s.Closes {
			if !defined[id] && !defined[withoutCase(id)] {
				mistyped++
			}
		}
	}
	leftToScenarioFields := absent && p.blocks(scenarioFieldsID) && !p.linksFromHypotheses()
	return leftToScenarioFields || mistyped >= len(p.unclosed()) && p.blocks(unknownReference.ID)
}

var categoryCoverage = Rule{
	ID: "category-coverage", Severity: Error,
	Summary: "One of the eight hypothesis categories is neither covered nor ruled out with a reason.",
	Doc: "§4 says which hypotheses cover each of " + series(catalog.Categories()) +
		". A table, a list, a sentence, subheadings or a Category field on each hypothesis all serve. " +
		"Where a plan names only the categories that do not apply, the others get a warning.",
	Fix:   `Name the hypotheses that cover the category, or write "N/A because" and the reason.`,
	check: checkCategories,
}

var performance = regexp.MustCompile(`(?i)perf|throughput|latency`)

func checkCategories(p *pass) {
	if p.lacking[plan.SectionHypotheses] {
		return
	}
	line := p.lineOf(plan.SectionHypotheses)
	answered, unreasoned := map[string]bool{}, map[string]int{}
	// The method asks only that a category which does not apply be named, so a plan may list no others.
	onlyExceptions, beyondFairness := len(p.Categories) > 0, false
	for _, c := range p.Categories {
		line, onlyExceptions = c.Line, onlyExceptions && c.NotApplicable
		if strings.HasPrefix(c.Category, "performance") && !beyondFairness {
			beyondFairness = !c.NotApplicable || performance.MatchString(p.textAt[c.Line])
		}
		isExplained := wordCount(c.Note) > 2 && !unfilled(c.Note) || len(planid.List(c.Note, "S")) > 0
		switch {
		case c.NotApplicable && saysNothing(c.Note):
			unreasoned[c.Category] = c.Line
		case c.NotApplicable, len(c.Hypotheses) > 0, isExplained:
			answered[c.Category] = true
		}
	}
	var open []string
	for _, category := range catalog.Categories() {
		if at := unreasoned[category]; at > 0 {
			p.reportIf(!answered[category], at, "",
				`The category %q is N/A with no reason. Write "N/A because" and the reason.`, category)
		} else if !answered[category] {
			open = append(open, strconv.Quote(category))
		} else if strings.HasPrefix(category, "performance") && !beyondFairness {
			p.warn(line, "",
				`§4 rules out fairness, but says nothing of performance. `+
					`Name its hypotheses, or write "N/A because" and the reason.`)
		}
	}
	if len(open) > 0 {
		p.reportIf(!onlyExceptions, line, "",
			`§4 does not say how it covers %s. Name the hypotheses for %s, or write "N/A because" and the reason.`,
			series(open), english.PluralWord(len(open), "it", "each"))
	}
}
