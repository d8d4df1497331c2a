package actions

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/service/names"
)

const (
	// appearWithin is how long a dispatch with no reply may take to show in the list of runs. After that
	// it is taken not to have arrived.
	appearWithin = 2 * time.Minute
	maxSends     = 2
	// clockSkew is how far GitHub's clock may be behind.
	clockSkew   = 10 * time.Minute
	startWithin = 30 * time.Minute
	endWithin   = startWithin + (maxJobMinutes+10)*time.Minute
)

// Event is something that happened to a run, for metrics.
type Event string

// The events.
const (
	Dispatched Event = "dispatched"
	Finished   Event = "finished"
	// Fruitless is a run that ended with a NoResult, whether or not it was dispatched.
	Fruitless Event = "no_result"
	Cancelled Event = "cancelled"
)

// Client runs tests for one pull request. Ready needs only Repo, and uses Count if it is set.
type Client struct {
	Repo *github.Repo
	// Count counts a run against the caps, once for each nonce. At a cap it returns a *NoResult. With no
	// nonce it counts nothing.
	Count   func(ctx context.Context, nonce string) error
	Observe func(Event)
	Now     func() time.Time
	// Poll is how long the caller should wait before it calls Advance again, if no delivery comes sooner.
	Poll time.Duration
}

// Advance dispatches a run, finds it, or looks at it, whichever is next. It returns the results once
// there are any, a *NoResult if there will be none, and nothing while the run is under way.
//
// It calls save when run has changed, and always before a dispatch, so that a crash at any point leads
// to no second one. save must fail unless the caller still holds its lease.
func (c *Client) Advance(ctx context.Context, run *Run, save func(context.Context) error) ([]proof.Result, error) {
	results, err := c.advance(ctx, run, save)
	switch {
	case isNoResult(err):
		c.Observe(Fruitless)
	case results != nil && run.ID != 0:
		c.Observe(Finished)
	}
	return results, err
}

func (c *Client) advance(ctx context.Context, run *Run, save func(context.Context) error) ([]proof.Result, error) {
	switch {
	case len(run.sides()) == 0:
		return run.results(nil)
	case run.Sends == 0:
		return nil, c.dispatch(ctx, run, save)
	}
	found, err := c.find(ctx, run)
	switch {
	case err != nil:
		return nil, err
	case found.ID != 0:
		return c.follow(ctx, run, found, save)
	case c.Now().Sub(run.SentAt) < appearWithin:
		return nil, nil
	case run.ID != 0:
		return nil, noResult("The run was deleted before its result was read.")
	case run.Sends < maxSends:
		return nil, c.dispatch(ctx, run, save)
	}
	return nil, noResult("GitHub did not start the workflow, though it was asked twice.")
}

func (c *Client) dispatch(ctx context.Context, run *Run, save func(context.Context) error) error {
	inputs, err := run.inputs()
	if err != nil {
		return err
	}
	checked, err := c.checkDefaultBranch(ctx)
	if err != nil {
		return err
	}
	if err := c.Count(ctx, run.Nonce); err != nil {
		return err
	}
	before := *run
	run.Sends, run.SentAt, run.Checked = run.Sends+1, c.Now(), checked
	if err := save(ctx); err != nil {
		*run = before
		return err
	}
	run.ID, err = c.Repo.Actions().Dispatch(ctx, workflowFile, inputs)
	if _, limited := errors.AsType[*github.RateLimitError](err); limited {
		*run = before
		return errors.Join(err, save(ctx))
	}
	if refusal := forGood(err); isNoResult(refusal) {
		return refusal
	}
	// After any other error the run may have started. The next look will tell.
	c.Observe(Dispatched)
	return save(ctx)
}

// find returns the zero value for a run that GitHub does not show.
func (c *Client) find(ctx context.Context, run *Run) (github.WorkflowRun, error) {
	if run.ID != 0 {
		found, err := c.Repo.Actions().Run(ctx, run.ID)
		if errors.Is(err, github.ErrNotFound) {
			return github.WorkflowRun{}, nil
		}
		return found, forGood(err)
	}
	own, err := c.Repo.Actions().OwnRuns(ctx, workflowFile, run.SentAt.Add(-appearWithin-clockSkew))
	for _, found := range slices.Backward(own) {
		if found.Title == names.RunTitle(run.Nonce) {
			return found, nil
		}
	}
	return github.WorkflowRun{}, forGood(err)
}

func (c *Client) follow(
	ctx context.Context, run *Run, found github.WorkflowRun, save func(context.Context) error,
) ([]proof.Result, error) {
	if found.Commit != run.Checked {
		// The default branch moved between the check and the dispatch.
		if err := c.checkFile(ctx, found.Commit); isNoResult(err) {
			return nil, c.giveUp(ctx, found, err)
		} else if err != nil {
			return nil, err
		}
	}
	run.ID, run.URL, run.Checked, run.Work = found.ID, found.URL, found.Commit, ""
	if err := save(ctx); err != nil {
		return nil, err
	}
	switch waited := c.Now().Sub(run.SentAt); {
	case found.Conclusion == "success":
		return c.collect(ctx, run)
	case found.Conclusion == "cancelled":
		return nil, noResult("The run was cancelled.")
	case found.Completed():
		return nil, noResult("The run ended as %.40q before it had a result. Its log says why.", found.Conclusion)
	case found.Status != "in_progress" && waited > startWithin:
		return nil, c.giveUp(ctx, found, noResult("The run did not start within %.0f minutes.", startWithin.Minutes()))
	case waited > endWithin:
		return nil, c.giveUp(ctx, found, noResult("The run did not end within %.0f minutes.", endWithin.Minutes()))
	}
	return nil, nil
}

// giveUp cancels a run and returns the reason, unless cancelling is worth another try.
func (c *Client) giveUp(ctx context.Context, found github.WorkflowRun, reason error) error {
	if err := c.stop(ctx, found); err != nil {
		return err
	}
	return reason
}

func (c *Client) stop(ctx context.Context, found github.WorkflowRun) error {
	if found.ID == 0 || found.Completed() {
		return nil
	}
	if err := forGood(c.Repo.Actions().Cancel(ctx, found.ID)); err != nil && !isNoResult(err) {
		return err
	}
	c.Observe(Cancelled)
	return nil
}

// Cancel stops a run that is no longer wanted, as after a push. It is safe in any state, and to repeat.
// gone is false while GitHub may yet list a run whose dispatch had no reply.
func (c *Client) Cancel(ctx context.Context, run *Run) (gone bool, err error) {
	if run.Sends == 0 {
		return true, nil
	}
	found, err := c.find(ctx, run)
	switch {
	case isNoResult(err):
		return true, nil
	case err != nil:
		return false, err
	case found.ID == 0:
		return run.ID != 0 || c.Now().Sub(run.SentAt) >= appearWithin, nil
	}
	return true, c.stop(ctx, found)
}

func (c *Client) collect(ctx context.Context, run *Run) ([]proof.Result, error) {
	archives := map[proof.Side][]byte{}
	for _, side := range run.sides() {
		archive, err := c.Repo.Actions().Artifact(ctx, run.ID, "testplan-"+string(side), maxArtifactBytes)
		lost, isLost := errors.AsType[github.ArtifactError](err)
		switch {
		case isLost:
			return nil, noResult("The run's result for the %s %s.", side, string(lost))
		case err != nil && c.Now().Sub(run.SentAt) > endWithin:
			return nil, noResult("The run's result could not be downloaded. The service must be able to reach " +
				"the host on which GitHub stores artifacts.")
		case err != nil:
			return nil, forGood(err)
		}
		archives[side] = archive
	}
	return run.results(archives)
}
