package prove

import (
	"testing"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/record"
	"github.com/testplan/testplan/plan"
)

func TestWhatAResultMakesOfItsWarning(t *testing.T) {
	for _, c := range []struct {
		before plan.WarningState
		result Result
		after  plan.WarningState
	}{
		{plan.NotTried, Result{Outcome: proof.NewCode}, plan.Reproduced},
		{plan.NotTried, Result{Outcome: proof.Passes}, plan.NotConfirmed},
		{plan.NotTried, Result{Outcome: proof.NotRun, Withheld: true}, plan.NotConfirmed},
		{plan.NotTried, Result{Outcome: proof.NotRun}, plan.NotTried},
		{plan.NotConfirmed, Result{Outcome: proof.Reproduced}, plan.Reproduced},
		{plan.Reproduced, Result{Outcome: proof.Passes}, plan.Reproduced},
		{plan.Dismissed, Result{Outcome: proof.Reproduced}, plan.Dismissed},
	} {
		p := &plan.Plan{Scenarios: []plan.Scenario{{ID: "S1"}}}
		p.StartHere.Warnings = []plan.Warning{
			{ID: "W1", Scenarios: []string{"S1"}, State: c.before}, {ID: "W2", Scenarios: []string{"S1"}},
		}
		c.result.File.Path, c.result.Control.Name = staleRead.Target, "TestControl"
		recorded := ForPlan(p, record.Seen{}, []*State{{Subject: staleRead, Result: c.result}})
		if control := recorded.Results["S1"][0].Control; control != "TestControl" {
			t.Errorf("the plan records the control %q", control)
		}
		got := map[string]plan.WarningState{"W1": c.before}
		for _, w := range recorded.Warnings {
			got[w.ID] = w.State
		}
		if got["W1"] != c.after || len(got) > 1 || len(recorded.Tests) > 0 != c.result.Outcome.IsCatch() {
			t.Errorf("%s after %s: got %v, and the tests %v", c.result.Outcome, c.before, got, recorded.Tests)
		}
	}
}
