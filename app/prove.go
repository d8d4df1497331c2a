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
	if i < 0 || err != nil || p.proverErr != nil {
		return done, err
	}
	if next := &p.rec.Proofs[i]; next.Attempt.Rerun {
		p.proverErr = p.rerun(ctx, v, next)
	} else {
		p.proverErr = p.advance(ctx, v, next)
	}
	if err := p.save(ctx); err != nil {
		return true, err
	}
	// The model takes long enough for a push or the skip label to have come, and then nothing may be dispatched.
	return false, p.readPullRequest(ctx)
}

// rerun sends a reproducing test to run on the present head, or takes in what it did there.
func (p *pass) rerun(ctx context.Context, v *view, proving *record.Proof) error {
	switch attempt := proving.Attempt; proving.Phase() {
	case record.Ran:
		p.finishRerun(v, proving)
	case record.Fruitless:
		p.rec.SetBack(proving, attempt.Setback)
	default:
		prover := prove.Prover{Change: v.change}
		return p.prepareRun(v, attempt, prover.Request(ctx, proving.Test.Result))
	}
	return nil
}

func (p *pass) finishRerun(v *view, proving *record.Proof) {
	attempt := proving.Attempt
	result := proving.Test.RunAgain(v.change.Head, attempt.Results)
	p.reportTest(proving.Scenario, result, 0)
	w, _ := v.warning(proving.Warning)
	switch passes := result.Runs.Head.All(proof.Passed); {
	case result.Outcome == proof.NotRun:
		p.rec.SetBack(proving, setbackOf(result, attempt))
	case passes && w.Proof.Outcome == gate.Reproduced && w.TestIsCurrent():
		p.rec.SetBack(proving, record.Setback{
			Reason: "The test has now passed on the very code on which it failed. That is luck, and no fix.",
			RunURL: attempt.RunURLOf(result.File),
		})
	case passes:
		p.rec.KeepTest(proving, result, gate.TestPasses)
	default:
		p.rec.KeepTest(proving, result, gate.Reproduced)
	}
}

// advance gives the prover the outcome of the last run, and has it ask the model until it needs another.
func (p *pass) advance(ctx context.Context, v *view, proving *record.Proof) error {
	attempt := proving.Attempt
	if proving.Phase() == record.Fruitless && attempt.State.Step != prove.StepTryFix {
		p.rec.SetBack(proving, attempt.Setback)
		return nil
	}
	// A writer asked for the proof or wrote the change, so it has a writer's allowance.
	prover := &prove.Prover{
		Change: v.change, Model: p.modelFor(true), Budget: p.budget(), Fresh: attempt.Fresh, Settings: p.config.Run,
		Others: p.rec.TestsBeside(proving),
	}
	if proving.Phase() == record.Starting {
		subjects, err := prove.Subjects(v.planToProve(), []string{attempt.Subject})
		if err != nil {
			p.rec.SetBack(proving, record.Setback{Reason: "The plan no longer has this scenario."})
			return nil
		}
		attempt.State = prover.Start(subjects[0], p.pr.Title+"\n\n"+p.pr.Body)
	}
	state := attempt.State
	state.Head = v.change.Range.Head // Only plans or docs can have changed, or the attempt would have been stopped.
	if err := takeRun(prover, proving); err != nil {
		return err
	}
	request, err := prover.Advance(ctx, state)
	switch {
	case errors.Is(err, llm.ErrUnavailable) && ctx.Err() == nil:
		p.rec.SetBack(proving, record.Setback{Reason: "The model was unavailable.", Next: askAgain})
	case errors.Is(err, llm.ErrRejected):
		p.rec.SetBack(proving, record.Setback{
			Reason: "The model's server refused the request.", Next: "`testplan doctor` tells its operator why.",
		})
	case err != nil:
		return fmt.Errorf("proving %s: %w", proving.ID(), err)
	case request != nil:
		return p.prepareRun(v, attempt, *request)
	default:
		return p.finish(ctx, v, proving)
	}
	return nil
}

// takeRun tells the prover how the attempt's last run ended, if it has yet to hear.
func takeRun(prover *prove.Prover, proving *record.Proof) (err error) {
	attempt := proving.Attempt
	switch proving.Phase() {
	case record.Ran:
		err = prover.Record(attempt.State, attempt.Results)
	case record.Fruitless:
		attempt.State.SkipFix(attempt.Setback.Reason)
	}
	attempt.Results, attempt.Setback = nil, record.Setback{}
	return err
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
func (p *pass) finish(ctx context.Context, v *view, proving *record.Proof) error {
	attempt := proving.Attempt
	result, subject := attempt.State.Result, attempt.State.Subject
	p.reportTest(subject.Scenario, result, attempt.State.Rounds)
	state := result.WarningState()
	if state == plan.NotTried {
		p.rec.SetBack(proving, setbackOf(result, attempt))
		return nil
	}
	if w, _ := v.warning(proving.Warning); w.HasReproducingTest() && state != plan.Reproduced {
		p.rec.SetBack(proving, record.Setback{
			Reason: "A new test did not reproduce the warning.", RunURL: attempt.RunURLOf(result.File), OfTest: true,
		})
		return nil
	}
	outcome := gate.NotConfirmed
	if state == plan.Reproduced {
		outcome = gate.Reproduced
	}
	if state == plan.Reproduced && proving.Warning == "" && v.NeedsPlan {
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
		proving.Warning, attempt.On.Cited = raised.ID, raised.Raised.Cited
	}
	proving.Scenario = subject.Scenario
	p.rec.KeepTest(proving, result, outcome)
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

// setbackFor describes a run that could not be made, or that showed nothing.
func setbackFor(lack *actions.NoResult) record.Setback {
	if lack.Lasting {
		return record.Setback{Reason: lack.Reason}
	}
	return record.Setback{Reason: lack.Reason, Next: askAgain}
}

// setbackOf describes a result that shows nothing.
func setbackOf(result prove.Result, attempt *record.Attempt) record.Setback {
	return record.Setback{
		Reason: result.Message, RunURL: attempt.RunURLOf(result.File),
		OfTest: !result.CouldNotBeSetUp(),
	}
}
