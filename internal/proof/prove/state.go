package prove

import (
	"slices"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/proof"
)

// Step is what a state waits for.
type Step string

// The steps. The model takes StepWrite and StepReview, and a runner StepRun and StepTryFix.
const (
	StepWrite  Step = "write"
	StepRun    Step = "run"
	StepTryFix Step = "try-fix"
	StepReview Step = "review"
	StepDone   Step = "done"
)

// State is the proof of one subject, as far as it has come. It can be stored as JSON.
type State struct {
	// Base and Head are the ids of the change's commits.
	Base    string  `json:"base"`
	Head    string  `json:"head"`
	Subject Subject `json:"subject"`
	Intent  string  `json:"intent,omitempty"`

	Step Step `json:"step"`
	// Rounds counts the tests that were written, and Detours the replies that only asked to see more.
	Rounds  int              `json:"rounds"`
	Detours int              `json:"detours,omitempty"`
	Lookups []dossier.Lookup `json:"lookups,omitempty"`
	// Doubts holds the doubts that have had their one further round.
	Doubts  []doubt   `json:"doubts,omitempty"`
	Attempt *attempt  `json:"attempt,omitempty"`
	Usage   llm.Usage `json:"usage"`

	// Result is final once Step is StepDone. Before that it is what would stand if no better test came.
	Result Result `json:"result"`
}

// attempt is the latest test, and what is known of it.
type attempt struct {
	File proof.File `json:"file"`
	// Test and Control have no runs until those are recorded.
	Test    proof.Result `json:"test"`
	Control proof.Result `json:"control"`
	Race    bool         `json:"race,omitempty"`
	// Expected is the writer's own prediction. A result that it foresaw is not sent back to it.
	Expected string `json:"expected,omitempty"`

	Fix Fix `json:"fix,omitempty"`
	// FixWorks says that both tests pass under the fix. Where they do not, FixNote says why.
	FixWorks bool   `json:"fix_works,omitempty"`
	FixNote  string `json:"fix_note,omitempty"`

	// Outcome and Message are those of the runs, before any review.
	Outcome proof.Outcome `json:"outcome,omitempty"`
	Message string        `json:"message,omitempty"`
	// Problem is what the next round must mend.
	Problem string `json:"problem,omitempty"`
}

// Done reports whether the Result is final.
func (s *State) Done() bool { return s.Step == StepDone }

// Files returns the tests that the proof may end with, short of writing another.
func (s *State) Files() (files []proof.File) {
	if s.Attempt != nil {
		files = append(files, s.Attempt.File)
	}
	if kept := s.Result.File; kept.Path != "" && !slices.Contains(files, kept) {
		files = append(files, kept)
	}
	return files
}

// Abandon ends a proof that cannot go on, for a reason that also gives the next step. What an earlier
// round showed stands, unless it is a catch that has not passed its guards.
func (s *State) Abandon(reason string) {
	switch {
	case s.Done():
		return
	case s.Step == StepTryFix || s.Step == StepReview:
		s.Result = s.Attempt.result(proof.NotRun, "The test fails on the change, but that was not checked. "+reason)
	case s.Result.Outcome == "":
		s.Result = Result{Outcome: proof.NotRun, Message: reason}
	case s.Result.Outcome == proof.NotRun && !s.Result.Withheld:
		s.Result.Message = reason + "\n" + s.Result.Message
	}
	s.finish()
}

func (s *State) finish() { s.Step, s.Attempt, s.Lookups = StepDone, nil, nil }

func (a *attempt) result(outcome proof.Outcome, message string) Result {
	return Result{
		Outcome: outcome, Message: message, File: a.File, Runs: condensed(a.Test), Control: a.Control.Test,
		Race: a.Race,
	}
}

// condensed keeps the texts of one run on each side, so that a stored state stays small.
func condensed(result proof.Result) proof.Result {
	for _, runs := range []*proof.Runs{&result.Head, &result.Base} {
		kept := make(proof.Runs, 0, len(*runs))
		told := false
		for _, run := range *runs {
			if told || run.Status == proof.Passed {
				run.Message, run.Trace, run.Output = "", "", ""
			} else {
				run.Message, run.Trace, run.Output = clip(run.Message), clip(run.Trace), clip(run.Output)
				told = true
			}
			kept = append(kept, run)
		}
		*runs = kept
	}
	return result
}
