package checks

import (
	"github.com/testplan/testplan/internal/planning/planid"
	"github.com/testplan/testplan/internal/planning/ruleid"
	"github.com/testplan/testplan/plan"
)

var declineReason = Rule{
	ID: "decline-reason", Severity: Warning,
	Summary: "A scenario is declined with no reason.",
	Doc: "One line, `**Declined:** the reason`, says that a scenario's test will not be written. No other rule " +
		"then finds fault with that scenario or its arms. Without a reason the line does nothing.",
	Fix: "Say why the test will not be written, or remove the line.",
	check: eachScenarioAndArm(func(p *pass, s *plan.Scenario) {
		if s.Has(plan.LabelDeclined) && s.Declined == "" {
			p.report(s.LineOf(plan.LabelDeclined), s.ID,
				"%s is declined with no reason, so it still counts. Say why on this line, or remove it.", s.ID)
		}
	}),
}

// declined reports whether id is that of a declined scenario, or of one of its arms.
func (p *pass) declined(id string) bool {
	isDeclined := func(s *plan.Scenario) bool { return s != nil && s.Declined != "" }
	return isDeclined(p.scenarios[id]) || isDeclined(p.scenarios[planid.Scenario(id)])
}

var staleResult = Rule{
	ID: ruleid.StaleResult, Severity: Warning,
	Summary: "The change or the test has been edited since a result was recorded.",
	Doc: "A recorded result holds the change's fingerprint and a hash of the test's file. The rule needs the " +
		"repository. A rebase, or an edit to comments, documents or other tests, leaves a result as good as it was. " +
		"The results of a merged plan are history, and are not judged.",
	Fix: "Run `testplan run` on the plan again, or remove the result.",
	check: eachScenarioAndArm(func(p *pass, s *plan.Scenario) {
		if p.change.HeldThen != nil {
			return
		}
		for _, result := range s.Results {
			edited := ""
			switch {
			case p.change.Scope != nil && result.Stale(p.change.Scope.Fingerprint, nil):
				edited = "The code"
			case p.change.Pair != nil && result.Stale("", p.readTest(result.Test.Path)):
				edited = result.Test.Path
			default:
				continue
			}
			p.report(result.Line, s.ID,
				"%s has changed since the result %q of %s was recorded. Run `testplan run` on this plan again.",
				edited, result.Outcome, s.ID)
		}
	}),
}
