package assemble

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

// writeArgument writes §7b to §9.
func (a *assembly) writeArgument() {
	a.writeAdequacy()
	for _, r := range a.outline.Residual {
		said := sentences([]string{r.What, r.Why, r.Acceptable, r.Revisit})
		a.Plan.Residual = append(a.Plan.Residual, strings.Join(said, " "))
	}
	if len(a.Plan.Residual) == 0 {
		a.Plan.Residual = []string{"Other faults are untried, as the change is confined to §1. Revisit if it grows."}
	}
	a.writeConfidence()

	a.Plan.NotCovered = sentences(slices.Concat(a.outline.NotCovered, a.Evidence.Problems))
	if len(a.Plan.NotCovered) == 0 {
		a.Plan.NotCovered = []string{"Behaviour outside §1."}
	}
	questions := sentences(a.outline.Questions)
	for _, h := range a.outline.Hypotheses {
		closed := slices.ContainsFunc(a.hypotheses, func(other *hypothesis) bool { return other.Key == h.Key })
		faulty := slices.ContainsFunc(a.Problems, func(p outline.Problem) bool { return p.Key == h.Key })
		if !closed && !faulty && !isBlank(h.Title) {
			at := a.verifyAll(h.Where[:min(len(h.Where), 1)])
			questions = append(questions, "No scenario yet: "+cited(h.Title, at...))
		}
	}
	a.Plan.OpenQuestions = append(questions, a.Plan.OpenQuestions...)
}

func sentences(texts []string) []string {
	var list []string
	for _, text := range where(texts, func(text string) bool { return !isBlank(text) }) {
		list = append(list, sentence(text))
	}
	return list
}

// writeAdequacy gives the claims that the same scenarios test one row.
func (a *assembly) writeAdequacy() {
	var untested []*claim
	for _, c := range a.claims {
		testing := where(a.scenarios, func(s *scenario) bool { return slices.Contains(s.claims, c) })
		threats := commas(ids(where(a.hypotheses, func(h *hypothesis) bool { return slices.Contains(h.claims, c) })))
		same := slices.IndexFunc(a.Plan.Adequacy, func(row plan.Adequacy) bool { return row.Threats == threats })
		switch {
		case len(testing) == 0:
			untested = append(untested, c)
		case same >= 0:
			a.Plan.Adequacy[same].Claims = append(a.Plan.Adequacy[same].Claims, c.id)
		default:
			a.Plan.Adequacy = append(a.Plan.Adequacy, plan.Adequacy{
				Claims: []string{c.id}, Threats: threats, Scenarios: ids(testing),
				Why: "They force the trigger and see its effect",
			})
		}
	}
	if len(untested) > 0 {
		a.Plan.Residual = append(a.Plan.Residual, commas(ids(untested))+
			": no scenario, as no hypothesis here threatens them. Revisit when the code behind them changes.")
	}
}

func (a *assembly) writeConfidence() {
	lines := []string{
		"Nothing has been run. A pass at the hardening budget would give moderate confidence, for these faults only.",
		"",
	}
	for _, s := range a.scenarios {
		if c := s.chain; c != nil {
			lines = append(lines, fmt.Sprintf("- %s: %s checks the %s history under %s; landing evidence: %s.",
				s.id, c.checker, c.model, c.nemesis, c.landing))
		}
		for _, arm := range s.arms {
			_, surface, _ := strings.Cut(arm, "/")
			a.Plan.Aspects = append(a.Plan.Aspects, plan.Aspect{
				Name: commas(ids(s.claims)) + " on " + surface, Arms: arm, Confidence: "moderate once it passes",
			})
		}
	}
	if len(a.Plan.Aspects) > 0 {
		a.Plan.Aspects = append(a.Plan.Aspects, plan.Aspect{
			Name: "Every other surface", Arms: "none", Confidence: "low: untested",
		})
	}
	a.Plan.Confidence = strings.TrimSpace(strings.Join(lines, "\n"))
}
