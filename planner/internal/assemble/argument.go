package assemble

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

// writeArgument writes §7b to §9.
func (a *assembly) writeArgument() {
	a.writeAdequacy()
	a.writeResidual()
	a.writeConfidence()

	a.Plan.NotCovered = sentences(slices.Concat(a.outline.NotCovered, a.Evidence.Problems, a.untested()))
	a.writeQuestions()
}

// writeQuestions leads with what may be a defect.
func (a *assembly) writeQuestions() {
	var questions []string
	for _, defect := range sentences(a.outline.Suspected) {
		questions = append(questions, "Suspected, with no scenario yet: "+defect)
	}
	questions = append(questions, sentences(a.outline.Questions)...)
	for _, h := range a.leftOpen() {
		title := cited(h.Title, a.verifyAll(take.First(h.Where, 1))...)
		questions = append(questions, join(" ", "Hypothesis with no scenario yet: "+title, sentence(h.Sketch)))
	}
	texts := a.outline.Prose()
	unfound := where(a.outline.Unfound, func(name string) bool {
		return slices.ContainsFunc(texts, func(text *string) bool { return strings.Contains(*text, name) })
	})
	if len(unfound) > 0 {
		names := sentence(strings.Join(unfound, ", "))
		questions = append(questions, "Named here, and not found in the repository: "+names)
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
	for _, c := range a.claims {
		testing := a.testing(c)
		threats := idList(where(a.hypotheses, func(h *hypothesis) bool { return slices.Contains(h.claims, c) }))
		same := slices.IndexFunc(a.Plan.Adequacy, func(row plan.Adequacy) bool { return row.Threats == threats })
		switch {
		case len(testing) == 0:
		case same >= 0:
			a.Plan.Adequacy[same].Claims = append(a.Plan.Adequacy[same].Claims, c.id)
		default:
			var why []string
			for _, s := range testing {
				why = append(why, s.adequacy(len(testing) > 1))
			}
			a.Plan.Adequacy = append(a.Plan.Adequacy, plan.Adequacy{
				Claims: []string{c.id}, Threats: threats, Scenarios: ids(testing), Why: strings.Join(why, " "),
			})
		}
	}
}

func (a *assembly) testing(c *claim) []*scenario {
	return where(a.scenarios, func(s *scenario) bool { return slices.Contains(s.claims, c) })
}

// adequacy is the drafter's argument. Where there is none, it sets the scenario's trigger beside
// its oracle, so that the reader can judge.
func (s *scenario) adequacy(labelled bool) string {
	why := sentence(s.Adequacy)
	if isBlank(why) {
		why = "Trigger: " + sentence(s.trigger()) + " Checked: " + sentence(s.Oracle)
	}
	if labelled {
		return s.id + ": " + why
	}
	return why
}

func (a *assembly) writeResidual() {
	untested := where(a.claims, func(c *claim) bool { return len(a.testing(c)) == 0 })
	if len(untested) > 0 {
		a.Plan.Residual = append(a.Plan.Residual, idList(untested)+
			": no scenario, as no hypothesis here threatens them. Revisit when the code behind them changes.")
	}
	for _, r := range a.outline.Residual {
		if said := sentences([]string{r.What, r.Why, r.Acceptable, r.Revisit}); len(said) > 0 {
			a.Plan.Residual = append(a.Plan.Residual, strings.Join(said, " "))
		}
	}
	if len(a.Plan.Residual) == 0 {
		a.Plan.Residual = []string{fmt.Sprintf("Any way to break %s other than %s is untried. The drafter named none.",
			idList(a.claims), idList(a.hypotheses))}
	}
}

// writeConfidence writes §7d: what a pass would show, and what each serious verdict rests on.
func (a *assembly) writeConfidence() {
	tested := where(a.claims, func(c *claim) bool { return len(a.testing(c)) > 0 })
	verdict := fmt.Sprintf("A pass would support %s against %s only.", idList(tested), idList(a.hypotheses))
	if a.Mode == plan.ProjectWide {
		verdict = "A pass at the hardening budget would give moderate confidence, for these faults only."
	}
	verdict = join(" ", "Nothing has been run.", a.expectedFailures(), verdict)
	var chains []string
	for _, s := range a.scenarios {
		if c := s.chain; c != nil && c.hasFault() {
			chains = append(chains, "- "+s.id+". Checker: "+c.checker+". Fault: "+c.nemesis+".")
		}
		confidence := "moderate once it passes"
		if s.Expected.Change == plan.Fail {
			confidence = "low while " + s.id + " is expected to fail"
		}
		for _, arm := range s.arms {
			_, surface, _ := strings.Cut(arm, "/")
			a.Plan.Aspects = append(a.Plan.Aspects, plan.Aspect{
				Name: idList(s.claims) + " on " + surface, Arms: arm, Confidence: confidence,
			})
		}
	}
	if len(a.Plan.Aspects) > 0 {
		a.Plan.Aspects = append(a.Plan.Aspects, plan.Aspect{
			Name: "Every other surface", Arms: "none", Confidence: "low: untested",
		})
	}
	if len(chains) > 0 {
		verdict += " These count only with the landing evidence of their §7.M:\n\n" + strings.Join(chains, "\n")
	}
	a.Plan.Confidence = verdict
}

// expectedFailures does not hold against a change what its base does too.
func (a *assembly) expectedFailures() string {
	var own, inherited []*scenario
	for _, s := range a.scenarios {
		warns := slices.ContainsFunc(a.outline.Warnings, func(w outline.Warning) bool {
			return w.Scenario == s.Key || slices.Contains(w.Also, s.Key)
		})
		switch {
		case s.Expected.Change != plan.Fail:
		case s.Expected.Base == plan.Fail && !warns:
			inherited = append(inherited, s)
		default:
			own = append(own, s)
		}
	}
	var said []string
	if len(own) > 0 {
		said = append(said, "Confidence is low while a failure is expected of "+idList(own)+".")
	}
	if len(inherited) > 0 {
		said = append(said, "A failure of "+idList(inherited)+" is expected on the base as much as on this change.")
	}
	return strings.Join(said, " ")
}
