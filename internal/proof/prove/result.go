package prove

import (
	"slices"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/record"
	"github.com/testplan/testplan/plan"
)

// Result is how a proof ended.
type Result struct {
	Outcome proof.Outcome `json:"outcome,omitempty"`
	// Message is the failure's, or for a test that showed nothing, the reason and the next step.
	Message string `json:"message,omitempty"`
	// Withheld is set where a test failed on the change alone, and the review found that it proves nothing.
	Withheld bool `json:"withheld,omitempty"`
	// File and Runs are the test that the outcome is about. They are empty where none was run.
	File proof.File   `json:"file"`
	Runs proof.Result `json:"runs"`
	// Control is the file's other test, and Race says that both need the race detector.
	Control proof.Test `json:"control"`
	Race    bool       `json:"race,omitempty"`
	// Shows is the reviewing step's word on a catch. It is a model's text.
	Shows string `json:"shows,omitempty"`
	// Fix is set on a catch whose test and control pass under it.
	Fix Fix `json:"fix,omitempty"`
}

// WarningState is what the result makes of its warning. A test that showed nothing leaves it not tried.
func (r Result) WarningState() plan.WarningState {
	switch {
	case r.Outcome.IsCatch():
		return plan.Reproduced
	case r.Outcome == proof.NotRun && !r.Withheld:
		return plan.NotTried
	}
	return plan.NotConfirmed
}

// asRecorded is the result as a plan has it.
func (r Result) asRecorded(seen record.Seen) plan.Result {
	result := seen.Result(r.Runs, r.Outcome, r.Message, r.File.Content)
	result.Control = r.Control.Name
	return result
}

// ForPlan returns what a plan should record of states that are done. Only a catch becomes its scenario's test.
func ForPlan(p *plan.Plan, seen record.Seen, states []*State) plan.Record {
	results, tests := map[string][]plan.Result{}, map[string]plan.Test{}
	for _, s := range states {
		r, scenario := s.Result, p.Scenario(s.Subject.Scenario)
		if scenario == nil || r.File.Path == "" {
			continue
		}
		earlier, isShared := results[scenario.ID]
		if !isShared {
			earlier = slices.Clone(scenario.Results)
		}
		result := r.asRecorded(seen)
		// A test that caught nothing takes nothing away from another that did.
		earlier = slices.DeleteFunc(earlier, func(old plan.Result) bool {
			stands := proof.Outcome(old.Outcome).IsCatch() && !r.Outcome.IsCatch() && old.TestHash != result.TestHash
			return old.Test.Path == r.File.Path && !stands
		})
		results[scenario.ID] = append(earlier, result)
		if r.Outcome.IsCatch() {
			tests[scenario.ID] = result.Test
		}
	}
	var recorded plan.Record
	if len(results) > 0 {
		recorded = record.Of(p, results)
	}
	// A test speaks for its own warning alone, though others may share its scenario.
	recorded.Tests, recorded.Warnings = tests, nil
	for _, w := range p.StartHere.Warnings {
		if state := stateAfter(w, states); state != w.State {
			recorded.Warnings = append(recorded.Warnings, plan.Warning{ID: w.ID, State: state})
		}
	}
	return recorded
}

func stateAfter(w plan.Warning, states []*State) plan.WarningState {
	state := w.State
	for _, s := range states {
		next := s.Result.WarningState()
		isNews := next == plan.Reproduced && state != plan.Dismissed || state == plan.NotTried
		if s.Subject.Warning == w.ID && isNews {
			state = next
		}
	}
	return state
}
