// Package prove has a model turn a warning into a test, and guards against a catch for the wrong reason.
//
// It runs nothing. The loop is a [State] that can be stored between any two steps:
//
//	write ─► run ─► try the fix ─► review ─► done
//	  ▲       │          │           │
//	  └───────┴──────────┴───────────┘ at most MaxRounds times
//
// [Prover.Advance] takes the model's steps until tests must be run, and [Prover.Record] takes their results.
package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/internal/proof"
)

// MaxRounds is how many tests may be written and run for one subject.
const MaxRounds = 4

// Prover advances the states of one change. It is safe for concurrent use on different states.
type Prover struct {
	// Change needs its scope.
	Change *change.Change
	Model  *llm.Model
	// Budget caps the model's work on one subject, over all its steps. Fresh passes over cached replies.
	Budget llm.Budget
	Fresh  bool
	// Settings tells the writer how its test will be set up, built and run.
	Settings proof.Settings
	// Others are the tests of other subjects that the change does not hold yet. A new test must fit beside them.
	Others []proof.File

	// The rest is optional. Libraries lists the folders in which package managers keep source: a Go module
	// cache, a registry of cargo's, site-packages or node_modules. It is asked anew, since a run fetches more.
	Libraries func() []string
	// Format formats a test that is not in Go, and returns the code as it is where it cannot.
	Format func(ctx context.Context, path, code string) string
	// Progress is told of each step before the model is asked.
	Progress func(*State)
}

// Start returns the first state for a subject. The intent is the change's title and description.
func (p *Prover) Start(subject Subject, intent string) *State {
	return &State{
		Base: p.Change.Range.Base, Head: p.Change.Range.Head, Subject: subject, Intent: intent, Step: StepWrite,
	}
}

// Advance asks the model until tests must be run, and returns the request for them, with no Times or
// Timeout. It returns nil once the state is done. Until Record is called, it returns the same request again.
//
// After an error, such as an outage of the model, the state is whole and can be advanced again.
func (p *Prover) Advance(ctx context.Context, s *State) (*proof.Request, error) {
	if err := p.owns(s); err != nil {
		return nil, err
	}
	for {
		var err error
		switch s.Step {
		case StepWrite:
			err = p.ask(ctx, s, p.write)
		case StepReview:
			err = p.ask(ctx, s, p.review)
		case StepRun, StepTryFix:
			return p.pending(ctx, s)
		default:
			return nil, nil
		}
		if reason := lastingFailure(err); reason != "" {
			s.Abandon(reason)
		} else if err != nil {
			return nil, err
		}
	}
}

// Record takes the results of the request that Advance returned. It asks no model.
func (p *Prover) Record(s *State, results []proof.Result) error {
	if err := p.owns(s); err != nil {
		return err
	}
	if s.Step != StepRun && s.Step != StepTryFix {
		return fmt.Errorf("%s is not waiting for results", s.Subject.Name())
	}
	a := s.Attempt
	if len(results) != 2 || results[0].Test != a.Test.Test || results[1].Test != a.Control.Test {
		return fmt.Errorf("the results are not those of %s and its control", a.Test.Test)
	}
	if s.Step == StepRun {
		a.Test, a.Control = results[0], results[1]
		s.afterRun(p.Change.Head)
	} else {
		s.afterFix(results[0].Head, results[1].Head)
	}
	a.Test, a.Control = condensed(a.Test), condensed(a.Control)
	return nil
}

// Drive advances a state to its end, with a runner that can be waited for.
func (p *Prover) Drive(ctx context.Context, s *State, runner proof.Runner) error {
	for {
		request, err := p.Advance(ctx, s)
		if err != nil || request == nil {
			return err
		}
		results, err := runner.Run(ctx, *request)
		if err != nil {
			return err
		}
		if err := p.Record(s, results); err != nil {
			return err
		}
	}
}

// ErrOtherChange is returned for a state that was started on other commits, as after a push.
var ErrOtherChange = errors.New("the proof was started on other commits")

func (p *Prover) owns(s *State) error {
	if s.Base != p.Change.Range.Base || s.Head != p.Change.Range.Head {
		return ErrOtherChange
	}
	return nil
}

// ask takes one of the model's steps, with what is left of the budget.
func (p *Prover) ask(ctx context.Context, s *State, step func(context.Context, *prompt.Asker, *State) error) error {
	if p.Model == nil {
		return errNoModel
	}
	most := llm.DefaultBudget()
	left := llm.Budget{
		Calls:  cmp.Or(p.Budget.Calls, most.Calls) - s.Usage.Calls,
		Tokens: cmp.Or(p.Budget.Tokens, most.Tokens) - s.Usage.Tokens(),
	}
	if left.Calls <= 0 || left.Tokens <= 0 {
		return llm.ErrBudget
	}
	if p.Progress != nil {
		p.Progress(s)
	}
	session := p.Model.Start(left, p.Fresh)
	err := step(ctx, &prompt.Asker{Session: session, System: "prove_system", Enums: enums}, s)
	// Calls that an outage turned away cost nothing, and must not use up the budget of a state that waits it out.
	if used := session.Usage(); used.Tokens() > 0 || !errors.Is(err, llm.ErrUnavailable) {
		s.Usage = s.Usage.Plus(used)
	}
	return err
}

var enums = llm.Enums{
	"lookup":  append(dossier.LookupKinds(), kindDependency),
	"expect":  {expectFail, expectFailOnBoth, expectPass},
	"verdict": verdicts,
}

var errNoModel = errors.New("no model is configured")

// lastingFailure gives the reason and the next step for an error that asking again would not clear.
func lastingFailure(err error) string {
	switch {
	case errors.Is(err, errNoModel):
		return "No model is configured. Set TESTPLAN_MODEL, or write the test and give it to `testplan run`."
	case errors.Is(err, llm.ErrBudget):
		return "The model's spend cap is reached. Raise the limits in the config, or write the test by hand."
	case errors.Is(err, llm.ErrContextTooSmall):
		return "The model's context is too small for this test. Use a model with a larger one."
	case errors.Is(err, llm.ErrBadReply), errors.Is(err, llm.ErrTruncated), errors.Is(err, llm.ErrRefused):
		return "No usable reply came: " + err.Error() + ". Try again, or with a stronger model."
	}
	return ""
}
