package project

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

const (
	mostScenarios  = 12
	mostTechniques = 7
)

// Outline lists every risk as a hypothesis, by subsystem, and gives the worst gaps a scenario each.
func (a *Analysis) Outline() *outline.Outline {
	o := &outline.Outline{Architecture: a.architecture, Aspects: a.aspects, Claims: a.claims()}
	if len(o.Architecture) == 0 {
		o.Architecture = a.sketch()
	}
	o.Aspects, o.Questions = a.aspectsFromCode(o.Aspects)
	risks := a.worstFirst()
	o.Scenarios = scenariosFor(risks)
	slices.SortStableFunc(risks, func(x, y *risk) int {
		return cmp.Compare(x.site.Subsystem.Name, y.site.Subsystem.Name)
	})
	for _, r := range risks {
		h := outline.Hypothesis{
			Key: r.key(), Title: r.title, Because: r.because,
			Where:    []plan.Citation{{Path: r.site.Path, Line: cmp.Or(r.line, r.site.Line)}},
			Pitfalls: []string{r.pitfall.ID}, Subsystem: r.site.Subsystem.Name,
		}
		for _, claim := range r.claims {
			h.Claims = append(h.Claims, claim.Key)
			if slices.ContainsFunc(o.Claims, func(c outline.Claim) bool { return c.Key == claim.Key }) {
				continue
			}
			o.Claims = append(o.Claims, claim)
			const mostMissing = 8
			if claim.Inferred && severity(claim.Categories) >= 3 && len(o.Missing) < mostMissing {
				o.Missing = append(o.Missing, outline.MissingClaim{
					Behaviour: claim.Text, Source: claim.Source,
					Action: "No document was found that promises it. " +
						"State it in the claims file, or say that it does not hold",
				})
			}
		}
		o.Hypotheses = append(o.Hypotheses, h)
	}
	return o
}

// scenariosFor goes down the gaps, and keeps one pitfall from taking all the room.
func scenariosFor(worstFirst []*risk) []outline.Scenario {
	const mostEachPitfall = 2
	var scenarios []outline.Scenario
	pitfalls, techniques := map[string]int{}, map[string]int{}
	for _, r := range worstFirst {
		if len(scenarios) == mostScenarios || r.gap == noGap && len(scenarios) > 0 {
			break
		}
		if r.unwritable || pitfalls[r.pitfall.ID] == mostEachPitfall {
			continue
		}
		pitfalls[r.pitfall.ID]++
		s := r.closingScenario()
		s.Technique = chooseTechnique(s.Technique, r.pitfall, techniques)
		techniques[s.Technique]++
		scenarios = append(scenarios, s)
		if r.gap == noGap {
			break // a plan needs one scenario, so where all is covered it hardens the gravest claim
		}
	}
	return scenarios
}

func (r *risk) closingScenario() outline.Scenario {
	name := markdown.Code(r.site.FullName())
	s := outline.Scenario{Procedure: outline.Procedure{
		Name:     r.namePrefix() + r.pitfall.Scenario,
		Workload: fill(r.pitfall.Workload, name), Faults: fill(r.pitfall.Faults, name),
		Oracle: fill(cmp.Or(r.pitfall.ProjectOracle, r.pitfall.Oracle), name),
	}}
	if r.scenario != nil {
		s = *r.scenario
	} else if len(r.pitfall.Nemeses) > 0 {
		s.Nemesis = r.pitfall.Nemeses[0]
	}
	if i := slices.IndexFunc(r.tests, r.canBorrowFrom); r.chosen && i >= 0 {
		s.Workload += " Start from the set-up of " + nameAt(r.tests[i].Name, r.tests[i].Place()) + "."
	}
	s.Key, s.Hypotheses = r.key(), []string{r.key()}
	return s
}

// canBorrowFrom is false for a test of another package, whose helpers the scenario's test could not call.
func (r *risk) canBorrowFrom(test match) bool {
	return !language.Of(test.Path).Facts().Tests.BesideCode || path.Dir(test.Path) == path.Dir(r.site.Path)
}

// namePrefix is one word for the place, which tells two scenarios of a pitfall apart.
func (r *risk) namePrefix() string {
	place := path.Base(r.site.Subsystem.Name) + " " + strings.TrimSuffix(path.Base(r.site.Path), path.Ext(r.site.Path))
	for _, word := range distinctWords(place + " " + r.site.Name) {
		if !strings.Contains(r.pitfall.Scenario, word) {
			return word + "_"
		}
	}
	return ""
}

// chooseTechnique takes the least used of those that suit, so that the plan spans five to seven.
func chooseTechnique(wanted string, pitfall catalog.Pitfall, used map[string]int) string {
	suiting := pitfall.Techniques
	if wanted != "" {
		suiting = []string{wanted}
	}
	if len(used) < mostTechniques {
		return slices.MinFunc(suiting, func(x, y string) int { return min(used[x], 1) - min(used[y], 1) })
	}
	for _, id := range slices.Concat(suiting, pitfall.Techniques) {
		if used[id] > 0 {
			return id
		}
	}
	return suiting[0]
}
