package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/prove"
	"github.com/testplan/testplan/internal/service/actions"
	"github.com/testplan/testplan/plan"
)

const askAgain = "`/testplan prove` tries again."

// prove follows a completed check, so that nobody waits for a model or a run to learn of a warning. It takes
// one attempt that waits for no run to its next run or its end, so that each test runs while the next is written.
func (p *pass) prove(ctx context.Context, v *view) (done bool, err error) {
	done, err = p.followRuns(ctx)
	i := slices.IndexFunc(p.rec.Proofs, record.Proof.AwaitsProver)
	if i < 0 || err != nil || p.proofErr != nil {
		return done, err
	}
	if next := &p.rec.Proofs[i]; next.Attempt.Rerun {
		p.proofErr = p.rerun(ctx, v, next)
	} else {
		p.proofErr = p.advance(ctx, v, next)
	}
	if err := p.save(ctx); err != nil {
		return true, err
	}
	// The model takes long enough for a push or the skip label to have come, and then nothing may be dispatched.
	return false, p.readPullRequest(ctx)
}

// rerun sends a reproducing test to run on the present head, or takes in what it did there.
func (p *pass) rerun(ctx context.Context, v *view, of *record.Proof) error {
	attempt, result := of.Attempt, of.Test.Result
	if attempt.Setback.Reason != "" {
		p.rec.SetBack(of, attempt.Setback)
		return nil
	}
	if attempt.Results == nil {
		prover := prove.Prover{Change: v.change}
		return p.prepareRun(v, attempt, prover.Request(ctx, result))
	}
	result = result.RunAgain(v.change.Head, attempt.Results)
	p.reportTest(of.Scenario, result, 0)
	switch result.Outcome {
	case proof.NotRun:
		setback := setbackOf(result, attempt)
		if setback.OfTest {
			setback.Reason = "The test does not run on this code, and `/testplan prove` has another written. " +
				setback.Reason
		}
		p.rec.SetBack(of, setback)
	case proof.Passes, proof.Fixed:
		p.rec.KeepTest(of, result, gate.TestPasses)
	default:
		p.rec.KeepTest(of, result, gate.Reproduced)
	}
	return nil
}

// advance gives the prover the outcome of the last run, and has it ask the model until it needs another.
func (p *pass) advance(ctx context.Context, v *view, of *record.Proof) error {
	attempt := of.Attempt
	if setback := attempt.Setback; setback.Reason != "" && attempt.State.Step != prove.StepTryFix {
		p.rec.SetBack(of, setback)
		return nil
	}
	// A writer asked for the proof or wrote the change, so it has a writer's allowance.
	prover := &prove.Prover{
		Change: v.change, Model: p.modelFor(true), Budget: p.budget(), Fresh: attempt.Fresh, Settings: p.config.Run,
	}
	if attempt.State == nil {
		subjects, err := prove.Subjects(v.planToProve(), []string{attempt.Subject})
		if err != nil {
			p.rec.SetBack(of, record.Setback{Reason: "The plan no longer has this scenario."})
			return nil
		}
		attempt.State = prover.Start(subjects[0], p.pr.Title+"\n\n"+p.pr.Body)
	}
	state := attempt.State
	state.Head = v.change.Range.Head // Only the plan can have changed, or the attempt would have been stopped.
	if err := takeRun(prover, attempt); err != nil {
		return err
	}
	request, err := prover.Advance(ctx, state)
	switch {
	case errors.Is(err, llm.ErrUnavailable) && ctx.Err() == nil:
		p.rec.SetBack(of, record.Setback{Reason: "The model was unavailable. " + askAgain})
	case errors.Is(err, llm.ErrRejected):
		p.rec.SetBack(of, record.Setback{Reason: "The model's server refused the request. `testplan doctor` says why."})
	case err != nil:
		return fmt.Errorf("proving %s: %w", of.ID(), err)
	case request != nil:
		return p.prepareRun(v, attempt, *request)
	default:
		return p.finish(ctx, v, of)
	}
	return nil
}

// takeRun tells the prover how the attempt's last run ended, if it has yet to hear.
func takeRun(prover *prove.Prover, attempt *record.Attempt) error {
	results, setback := attempt.Results, attempt.Setback
	attempt.Results, attempt.Setback = nil, record.Setback{}
	switch {
	case results != nil:
		return prover.Record(attempt.State, results)
	case setback.Reason != "":
		attempt.State.SkipFix(setback.Reason)
	}
	return nil
}

func (p *pass) prepareRun(v *view, attempt *record.Attempt, request proof.Request) (err error) {
	commits := actions.Change{
		Number: p.Number,
		Head:   actions.Commit{ID: v.change.Range.Head, Files: v.change.Head},
		Base:   actions.Commit{ID: v.change.Range.Base, Files: v.change.Base},
	}
	attempt.Run, err = actions.Prepare(commits, request, p.config.Run)
	if lack, ok := errors.AsType[*actions.NoResult](err); ok {
		attempt.Setback = record.Setback{Reason: lack.Reason, OfTest: true}
		return nil
	}
	return err
}

// finish takes in the result of an attempt whose state is done.
func (p *pass) finish(ctx context.Context, v *view, of *record.Proof) error {
	attempt := of.Attempt
	result, subject := attempt.State.Result, attempt.State.Subject
	p.reportTest(subject.Scenario, result, attempt.State.Rounds)
	state := result.WarningState()
	if state == plan.NotTried {
		p.rec.SetBack(of, setbackOf(result, attempt))
		return nil
	}
	outcome := gate.NotConfirmed
	if state == plan.Reproduced {
		outcome = gate.Reproduced
	}
	if state == plan.Reproduced && of.Warning == "" {
		// The plan did not predict this failure, and it must block no less for that.
		found := plan.Warning{
			ID: p.rec.NextWarningID(), Text: markdown.Inline(result.Shows), Scenarios: []string{subject.Scenario},
		}
		for _, at := range subject.At {
			found.At = append(found.At, quote.Parse(at, ""))
		}
		raised, err := gate.Raise(ctx, v.change, found)
		if err != nil {
			return err
		}
		p.rec.Warnings = append(p.rec.Warnings, raised)
		of.Warning, attempt.On.Version = raised.ID, raised.Raised
	}
	of.Scenario = subject.Scenario
	p.rec.KeepTest(of, result, outcome)
	return nil
}

func (p *pass) reportTest(scenario string, result prove.Result, rounds int) {
	if p.OnTest != nil && result.File.Path != "" {
		p.OnTest(proof.Report{
			Scenario: scenario, Path: result.File.Path, Test: result.Runs.Test.Name, Outcome: result.Outcome,
			Message: result.Message, Command: result.Runs.Command, Rounds: rounds,
		})
	}
}

// setbackOf describes a result that shows nothing.
func setbackOf(result prove.Result, attempt *record.Attempt) record.Setback {
	return record.Setback{
		Reason: result.Message, RunURL: attempt.RunURLs[record.Digest(result.File.Content)],
		OfTest: !result.CouldNotBeSetUp(),
	}
}
