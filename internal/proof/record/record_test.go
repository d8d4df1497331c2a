package record

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/plan"
)

func TestAWarningFollowsItsTests(t *testing.T) {
	for _, c := range []struct {
		before  plan.WarningState
		outcome proof.Outcome
		want    plan.WarningState
	}{
		{plan.NotTried, proof.Reproduced, plan.Reproduced},
		{plan.NotConfirmed, proof.NewCode, plan.Reproduced},
		{plan.NotTried, proof.Passes, plan.NotConfirmed},
		{plan.NotTried, proof.Flaky, plan.NotConfirmed},
		{plan.NotTried, proof.NotRun, plan.NotTried},
		{plan.Reproduced, proof.Passes, plan.Fixed},
		{plan.Reproduced, proof.Flaky, plan.Reproduced},
		{plan.Reproduced, proof.NotRun, plan.Reproduced},
		{plan.Dismissed, proof.Reproduced, plan.Dismissed},
	} {
		p := &plan.Plan{Scenarios: []plan.Scenario{{ID: "S1"}, {ID: "S2"}}}
		p.StartHere.Warnings = []plan.Warning{
			{ID: "W1", Scenarios: []string{"S1"}, State: c.before}, {ID: "W2", Scenarios: []string{"S2"}},
		}
		record := Of(p, map[string][]plan.Result{"S1": {{Outcome: string(c.outcome)}}})
		got := c.before
		for _, warning := range record.Warnings {
			got = warning.State
			if warning.ID != "W1" {
				t.Errorf("%s changed, though none of its tests ran", warning.ID)
			}
		}
		saysWhatRan := strings.Contains(record.Residual, "S2 has run") && strings.Contains(record.Confidence, "S1")
		if got != c.want || !saysWhatRan {
			t.Errorf("%s, then %s: got %s, want %s\n%+v", c.before, c.outcome, got, c.want, record)
		}
	}
}

func TestAWeakenedTestFixesNothing(t *testing.T) {
	for _, c := range []struct {
		code, test string
		isFixed    bool
	}{{"broken", "weak", false}, {"mended", "strict", true}, {"mended", "tidied", true}, {"broken", "strict", true}} {
		caught := plan.Result{Outcome: string(proof.Reproduced), Fingerprint: "broken", TestHash: "strict"}
		p := &plan.Plan{Scenarios: []plan.Scenario{{ID: "S1", Results: []plan.Result{caught}}}}
		p.StartHere.Warnings = []plan.Warning{{ID: "W1", Scenarios: []string{"S1"}, State: plan.Reproduced}}
		passed := plan.Result{Outcome: string(proof.Passes), Fingerprint: c.code, TestHash: c.test}
		if changed := Of(p, map[string][]plan.Result{"S1": {passed}}).Warnings; (len(changed) > 0) != c.isFixed {
			t.Errorf("a %s test on %s code gives %+v", c.test, c.code, changed)
		}
	}
}

func TestAResultThatDoesNotCountWasStillRun(t *testing.T) {
	p := &plan.Plan{Scenarios: []plan.Scenario{{ID: "S1"}}}
	got := Of(p, map[string][]plan.Result{"S1": {{Outcome: string(proof.NotRun), HeadRuns: 3}}})
	if got.Confidence != "A test of S1 ran, and its result does not count." || strings.Contains(got.Residual, "has run") {
		t.Errorf("got %+v", got)
	}
}

func TestAModelsTestSpeaksOnlyForItsOwnWarning(t *testing.T) {
	p := &plan.Plan{Scenarios: []plan.Scenario{{ID: "S1"}}}
	p.StartHere.Warnings = []plan.Warning{
		{ID: "W1", Scenarios: []string{"S1"}, State: plan.Fixed},
		{ID: "W2", Scenarios: []string{"S1"}, State: plan.NotConfirmed},
	}
	caught := plan.Result{Outcome: string(proof.Reproduced), Control: "TestCalm"}
	got := Of(p, map[string][]plan.Result{"S1": {caught}}).Warnings
	if len(got) != 1 || got[0].ID != "W1" || got[0].State != plan.Reproduced {
		t.Errorf("got %+v", got)
	}
}

func TestARunKeepsWhatItCannotSpeakFor(t *testing.T) {
	result := func(outcome proof.Outcome, fingerprint, hash string) []plan.Result {
		test := plan.Test{Path: "wal_test.go", Name: "TestLoss"}
		return []plan.Result{{Test: test, Outcome: string(outcome), Fingerprint: fingerprint, TestHash: hash}}
	}
	caught := result(proof.Reproduced, "code", "test")
	for _, c := range []struct {
		why        string
		old, fresh []plan.Result
		merged     bool
		want       proof.Outcome
	}{
		{"set-up fails", caught, result(proof.NotRun, "code", "test"), false, proof.Reproduced},
		{"the code has changed", caught, result(proof.NotRun, "other", "test"), false, proof.NotRun},
		{"the test has changed", caught, result(proof.NotRun, "code", "other"), false, proof.NotRun},
		{"nothing had run", nil, result(proof.NotRun, "code", "test"), false, proof.NotRun},
		{"it turns out flaky", caught, result(proof.Flaky, "code", "test"), false, proof.Flaky},
		{"a later change has it too", caught, result(proof.Preexisting, "other", "test"), true, proof.Reproduced},
		{"a later change fixes it", caught, result(proof.Fixed, "other", "test"), true, proof.Fixed},
		{"it still passes", result(proof.Fixed, "code", "test"), result(proof.Passes, "other", "test"), true, proof.Fixed},
	} {
		got, leftOut := Update(c.old, c.fresh, c.merged)
		if len(got) != 1 || got[0].Outcome != string(c.want) || (leftOut == 0) != (got[0] == c.fresh[0]) {
			t.Errorf("%s: got %+v, with %d left out", c.why, got, leftOut)
		}
	}
}
