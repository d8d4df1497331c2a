package app

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/testplan/testplan/app/internal/decide"
	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/service/github"
)

const (
	// maxSteps is reached only by losing one race for a branch after another.
	maxSteps   = 12
	afterRaces = time.Second
)

// errHeadDisputed leaves the check as it is, and has the pass retried until the two agree.
var errHeadDisputed = errors.New("GitHub's API and git do not agree yet on the pull request's head")

// pass is one call of Reconcile.
type pass struct {
	Job
	rec     record.Record
	saved   []byte
	outcome Outcome

	pr     github.PullRequest
	terms  record.Terms
	config repoConfig
	// runs holds the check runs by commit, newest first, as far as they are known.
	runs map[string][]github.CheckRun
	work workspace
	// built maps a head to the commit that this pass put on top of it.
	built map[string]string
	// unsavedKeys are commands that the record reflects, to be marked as done when it is saved.
	unsavedKeys []string
	// lesser collects failures that must not keep the check from being completed.
	lesser error
}

// Reconcile brings one pull request up to date. Where it fails, it has tried to complete
// the check with that failure, and should be called again.
func Reconcile(ctx context.Context, job Job) (Outcome, error) {
	rec, err := record.Decode(job.Record)
	if err != nil {
		return Outcome{}, err
	}
	if job.Now == nil {
		job.Now = time.Now
	}
	p := &pass{Job: job, rec: rec, saved: job.Record, runs: map[string][]github.CheckRun{}, built: map[string]string{}}
	defer p.work.close()
	// A pass that was cancelled is followed by another, and has no failure to report.
	if err = p.runGuarded(ctx); err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		err = errors.Join(err, p.publishFailure(ctx, err))
	}
	if p.work.disputed {
		err = errors.Join(err, errHeadDisputed)
	}
	return p.outcome, errors.Join(err, p.lesser)
}

func (p *pass) run(ctx context.Context) error {
	if err := p.readPullRequest(ctx); err != nil {
		return err
	}
	if err := p.takeCommands(ctx); err != nil {
		return err
	}
	p.sendAnswers(ctx)
	if p.pr.IsOpen() {
		if err := p.readConfig(ctx); err != nil {
			return err
		}
		if err := p.showProgress(ctx); err != nil {
			return err
		}
	}
	for range maxSteps {
		if done, err := p.takeStep(ctx); done || err != nil {
			return err
		}
	}
	p.outcome.Again = afterRaces
	return p.save(ctx)
}

// takeStep observes, decides and acts, once.
func (p *pass) takeStep(ctx context.Context) (done bool, err error) {
	switch {
	case !p.pr.IsOpen():
		return true, errors.Join(p.tidyOtherCommits(ctx, github.Cancelled), p.wakeThoseBuiltOnIt(ctx))
	case p.terms.Labeller != "":
		return true, p.publishLabelled(ctx)
	}
	if err := p.fetch(ctx); err != nil {
		return false, err
	}
	if settled, err := p.isSettled(ctx); settled || err != nil {
		return true, errors.Join(err, p.save(ctx))
	}
	v, err := p.observe(ctx)
	if err != nil {
		return false, err
	}
	switch next := decide.Next(v.State); next {
	case decide.Draft, decide.RetryModel:
		return false, p.draft(ctx, v, next == decide.RetryModel)
	case decide.CommitToBranch:
		return false, p.commitToBranch(ctx)
	case decide.CommitToSide:
		return false, p.commitToSide(ctx)
	case decide.RemoveFromBranch:
		return false, p.removeFromBranch(ctx)
	case decide.RemoveFromSide:
		return false, p.removeFromSide(ctx)
	case decide.Scaffold:
		return false, p.scaffold(ctx, v)
	case decide.Wait:
		return true, p.waitForCalm(ctx)
	default:
		return true, p.publish(ctx, v)
	}
}

// isSettled spares the analysis where the last verdict and comment are up and nothing that they
// rest on has changed, as after the bot's own commit.
func (p *pass) isSettled(ctx context.Context) (bool, error) {
	rec := p.rec
	retry := rec.Plan.Draft.Retry
	pending := rec.Request.Stage != record.Unasked || rec.Scaffold.Key != "" || len(rec.Open)+len(rec.Left) > 0 ||
		!retry.IsZero() && !p.Now().Before(retry)
	if pending || rec.Verdict.Sources != p.work.sources() || !p.verdictIsShown() {
		return false, nil
	}
	peers, err := p.Store.Peers(ctx, rec.Head)
	if err != nil || len(peers) > 0 {
		return false, err
	}
	p.outcome.Revisit = !retry.IsZero()
	return p.commentIsShown(ctx)
}

func (p *pass) waitForCalm(ctx context.Context) error {
	p.outcome.Again = max(p.rec.Calm.Sub(p.Now()), time.Millisecond)
	if err := p.showProgress(ctx); err != nil {
		return err
	}
	return p.tidyOtherCommits(ctx, github.Cancelled)
}

// save stores the record, if it has changed, and marks commands as done.
func (p *pass) save(ctx context.Context) error {
	data, err := json.Marshal(p.rec)
	if err != nil {
		return err
	}
	if len(p.unsavedKeys) == 0 && bytes.Equal(data, p.saved) {
		return nil
	}
	if err := p.Store.Save(ctx, p.rec.Head, data, p.unsavedKeys...); err != nil {
		return fmt.Errorf("saving the pull request's record: %w", err)
	}
	p.saved, p.unsavedKeys = data, nil
	return nil
}

// write makes a change on GitHub, which cannot fence a worker that has lost its lease. The record
// is saved first. The lease is checked on both sides, so that a late write gets another pass
// to correct it.
func (p *pass) write(ctx context.Context, change func() error) error {
	if err := p.save(ctx); err != nil {
		return err
	}
	if err := p.Store.Held(ctx); err != nil {
		return err
	}
	err := change()
	// Losing the lease cancels ctx, and the write may have gone through all the same.
	detached, cancel := detach(ctx)
	defer cancel()
	if lost := p.Store.Held(detached); lost != nil {
		return lost
	}
	return err
}

// detach gives work that must follow a cancelled job a short while of its own.
func detach(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
}
