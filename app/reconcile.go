package app

import (
	"context"
	"errors"
	"time"

	"github.com/testplan/testplan/app/internal/decide"
	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/github"
)

const (
	// maxSteps is reached by many proofs at once, or by losing one race for a branch after another.
	maxSteps       = 12
	waitAfterSteps = time.Second
)

// errHeadDisputed leaves the check as it is, and has the pass retried until the two agree.
var errHeadDisputed = errors.New("GitHub's API and git do not agree yet on the pull request's head")

// pass is one call of Reconcile. It reads the pull request and takes the steps that package decide
// picks. Its parts share the journal, and none of them knows of the pass or of another part.
type pass struct {
	Job
	*journal
	work     *workspace
	check    *check
	comments *conversation

	pr         github.PullRequest
	config     repoConfig
	conditions record.Conditions
	outcome    Outcome
	// proverErr and runErr kept a proof from going on. They have the pass retried, but must not fail the check.
	proverErr, runErr error
}

// Reconcile brings one pull request up to date. Where it fails, it has tried to complete
// the check with that failure, and should be called again.
func Reconcile(ctx context.Context, job Job) (Outcome, error) {
	p, err := newPass(job)
	if err != nil {
		return Outcome{}, err
	}
	defer p.work.close()
	err = p.runGuarded(ctx)
	// A pass that was cancelled is followed by another, and has no failure to report.
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		err = errors.Join(err, p.publishFailure(ctx, err))
	}
	if p.work.headDisputed {
		err = errors.Join(err, errHeadDisputed)
	}
	p.outcome.Conclusion = string(p.check.runs.lastConclusion)
	p.outcome.Seen, p.outcome.ConfigID = p.pr.Digest(), p.config.blobID
	p.outcome.OnSideBranch = p.rec.Plan.Place() == record.OnSide
	if awaitsRuns := p.rec.IsProving() || len(p.rec.UnwantedRuns) > 0; awaitsRuns && p.outcome.Again == 0 {
		p.outcome.Again = p.Actions.Poll
	}
	return p.outcome, errors.Join(err, p.comments.err, p.proverErr, p.runErr)
}

func newPass(job Job) (*pass, error) {
	rec, err := record.Decode(job.Record)
	if err != nil {
		return nil, err
	}
	if job.Now == nil {
		job.Now = time.Now
	}
	if job.Actions == nil {
		rec.StopAttempts()
		rec.UnwantedRuns = nil
	}
	j := &journal{store: job.Store, rec: rec, saved: job.Record}
	return &pass{
		Job: job, journal: j,
		work:     &workspace{fetch: job.Fetch, number: job.Number},
		check:    newCheck(j, job.GitHub, job.Number),
		comments: &conversation{journal: j, github: job.GitHub, number: job.Number},
	}, nil
}

func (p *pass) run(ctx context.Context) error {
	err := p.readPullRequest(ctx)
	if p.pr.Number != 0 {
		// A waiver has to work whatever else fails.
		err = errors.Join(err, p.takeCommands(ctx))
		p.comments.sendAnswers(ctx)
	}
	if err != nil {
		return err
	}
	if p.pr.IsOpen() {
		if err := p.readConfig(ctx); err != nil {
			return err
		}
		if err := p.check.showProgress(ctx, p.conditions); err != nil {
			return err
		}
	}
	for range maxSteps {
		if done, err := p.takeStep(ctx); done || err != nil {
			return err
		}
	}
	p.outcome.Again = waitAfterSteps
	return p.save(ctx)
}

// takeStep observes, decides and acts, once.
func (p *pass) takeStep(ctx context.Context) (done bool, err error) {
	switch {
	case !p.pr.IsOpen():
		p.stopProving(ctx)
		return true, errors.Join(p.check.leaveOldHeads(ctx, github.Cancelled), p.wakeThoseBuiltOnIt(ctx))
	case p.conditions.LabelledBy != "":
		p.stopProving(ctx)
		return true, p.publishLabelled(ctx)
	}
	if err := p.fetchCommits(ctx); err != nil {
		return false, err
	}
	if err := p.fileUnderFirstCommits(ctx); err != nil {
		return false, err
	}
	switch settled, err := p.isSettled(ctx); {
	case err != nil:
		return true, errors.Join(err, p.save(ctx))
	case settled:
		return p.followRuns(ctx)
	}
	v, err := p.observe(ctx)
	if err != nil {
		return false, err
	}
	if err := p.reviewAttempts(ctx, v); err != nil {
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
	case decide.CommitTests:
		return false, p.commitTests(ctx, v)
	case decide.Wait:
		return true, p.waitForPushesToPause(ctx)
	}
	if err := p.publish(ctx, v); err != nil {
		return true, err
	}
	return p.prove(ctx, v)
}

// isSettled spares the analysis where the last verdict and comment are up and nothing that they
// rest on has changed, as after the bot's own commit.
func (p *pass) isSettled(ctx context.Context) (bool, error) {
	unchanged := p.rec.Verdict.GitDigest == p.work.digest() && p.check.showsOwnVerdict(p.conditions)
	if !unchanged || p.rec.HasUnfinishedWork(p.Now()) {
		return false, nil
	}
	peers, err := p.Store.Peers(ctx, p.rec.Head)
	if err != nil || len(peers) > 0 {
		return false, err
	}
	p.outcome.Revisit = !p.rec.Plan.LastDraft.RetryAt.IsZero()
	if p.conditions.Backlog {
		return true, nil
	}
	return p.comments.summaryIsShown(ctx)
}

func (p *pass) waitForPushesToPause(ctx context.Context) error {
	p.outcome.Again = max(p.rec.DraftAfter.Sub(p.Now()), time.Millisecond)
	if err := p.check.showProgress(ctx, p.conditions); err != nil {
		return err
	}
	return p.check.leaveOldHeads(ctx, github.Cancelled)
}
