package prove

import (
	"github.com/testplan/testplan/internal/proof"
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

// Request runs the test and its control again, as after a push. [Decide] reads the results.
func (r Result) Request() proof.Request {
	return proof.Request{Tests: []proof.Test{r.Runs.Test, r.Control}, Files: []proof.File{r.File}, Race: r.Race}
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
