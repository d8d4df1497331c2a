package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/testplan/testplan/app"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/service/store"
)

const (
	finishTimeout = 5 * time.Second
	// longestRetry is the wait after many failures, and hopelessRetry after more than any outage explains.
	longestRetry  = 5 * time.Minute
	hopelessRetry = time.Hour
	// crowdedBackoff makes a draft for which its replica has no room wait as if it had failed that often.
	crowdedBackoff = 3
)

var errPassTimeout = fmt.Errorf(
	"the work took longer than the server's TESTPLAN_PASS_TIMEOUT: %w", context.DeadlineExceeded)

// ending is how a pass ended, in logs and metrics.
type ending string

const (
	done        ending = "done"
	postponed   ending = "postponed"
	failed      ending = "failed"
	rateLimited ending = "rate_limited"
	// interrupted is a pass cut short by a shutdown, by news of its pull request or by the loss of its lease.
	interrupted ending = "interrupted"
)

// work makes one pass under its lease, and says when the next is due.
func (s *Service) work(ctx context.Context, lease *store.Lease) {
	start := time.Now()
	held, stop := s.hold(ctx, lease)
	var outcome app.Outcome
	err := parallel.Try(func() (err error) {
		outcome, err = s.attempt(held, lease)
		return err
	})
	cancelled := held.Err() != nil
	stop()
	end, result := s.judge(lease, outcome, err, cancelled)

	took := time.Since(start)
	s.metrics.observePass(lease, outcome, end, took)
	log := s.log.With(describe(lease)...)
	seconds := took.Round(time.Millisecond).Seconds()
	logPass(ctx, log.With("result", string(end), "seconds", seconds), lease, outcome, err)

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTimeout)
	defer cancel()
	if err := lease.Finish(ctx, result); err != nil && !errors.Is(err, store.ErrLeaseLost) {
		log.Warn("the pass was not recorded, and will be made again once its lease expires", "error", err)
	}
}

// hold renews the lease until stop is called. The context ends if the lease is lost.
func (s *Service) hold(ctx context.Context, lease *store.Lease) (held context.Context, stop func()) {
	held, cancel := context.WithCancelCause(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		cancel(parallel.Try(func() error { return s.renew(held, lease) }))
	}()
	return held, func() { cancel(nil); <-stopped }
}

// renew returns when the context ends or the lease is lost.
func (s *Service) renew(ctx context.Context, lease *store.Lease) error {
	for ticks := time.Tick(s.settings.Lease / 4); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
			// The pass outlives other errors: it checks the lease itself before each write.
			if err := lease.Renew(ctx); errors.Is(err, store.ErrLeaseLost) {
				return err
			}
		}
	}
}

func (s *Service) attempt(ctx context.Context, lease *store.Lease) (outcome app.Outcome, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.settings.PassTimeout, errPassTimeout)
	defer cancel()
	switch {
	case lease.Installation == 0:
		return outcome, s.sweepApp(ctx)
	case lease.Repository == 0:
		err = s.sweepInstallation(ctx, lease)
	default:
		outcome, err = s.passInRepository(ctx, lease)
	}
	if errors.Is(err, github.ErrSuspended) {
		// The App's sweep confirms it, and holds back the installation's other work.
		err = errors.Join(err, s.store.Wake(ctx, store.Subject{}))
	}
	return outcome, err
}

func (s *Service) judge(lease *store.Lease, outcome app.Outcome, err error, cancelled bool) (ending, store.Result) {
	var limit *github.RateLimitError
	switch {
	case err == nil && outcome.Again > 0:
		return postponed, store.Result{Unfinished: true, Wait: outcome.Again}
	case err == nil:
		return done, store.Result{
			Revisit: outcome.Revisit, Config: outcome.ConfigID,
			Digest: outcome.Seen, OnSideBranch: outcome.OnSideBranch,
		}
	case errors.Is(err, store.ErrNoTurn):
		return postponed, store.Result{Unfinished: true, AwaitsTurn: true}
	case errors.Is(err, store.ErrNoRoom):
		return postponed, store.Result{Unfinished: true, AwaitsTurn: true, Wait: s.backoff(crowdedBackoff)}
	case cancelled || errors.Is(err, store.ErrLeaseLost) || isNews(err):
		return interrupted, store.Result{Unfinished: true, Interrupted: true}
	case errors.As(err, &limit):
		return rateLimited, store.Result{Unfinished: true, Wait: limit.Wait, Pause: limit.Wait}
	default:
		return failed, store.Result{Unfinished: true, Failed: true, Wait: s.backoff(lease.Failures)}
	}
}

// backoff is spread a little, so that passes which failed together do not return together.
func (s *Service) backoff(earlierFailures int) time.Duration {
	wait := hopelessRetry
	if earlierFailures < store.RetriedBySweep {
		wait = min(s.options.Retry<<earlierFailures, longestRetry)
	}
	return wait + rand.N(wait/4+1)
}

func kindOf(subject store.Subject) string {
	switch {
	case subject.Number != 0:
		return "pull_request"
	case subject.MergeGroup != "":
		return "merge_group"
	default:
		return "sweep"
	}
}

// describe names a pass with the attributes that its delivery's line has.
func describe(lease *store.Lease) []any {
	attributes := []any{"kind", kindOf(lease.Subject)}
	if lease.Delivery != "" {
		attributes = append(attributes, "delivery", lease.Delivery)
	}
	if lease.Installation != 0 {
		attributes = append(attributes, "installation", lease.Installation)
	}
	if lease.Repository != 0 {
		attributes = append(attributes, "repository", lease.Repo.Owner+"/"+lease.Repo.Name)
	}
	if lease.Number != 0 {
		attributes = append(attributes, "pull_request", lease.Number)
	}
	if lease.MergeGroup != "" {
		attributes = append(attributes, "merge_group", lease.MergeGroup)
	}
	return attributes
}

func logPass(ctx context.Context, log *slog.Logger, lease *store.Lease, outcome app.Outcome, err error) {
	if outcome.Conclusion != "" {
		log = log.With("conclusion", outcome.Conclusion)
	}
	if outcome.Drafted {
		log = log.With("drafted", true, "tokens", outcome.Usage.Tokens())
	}
	switch {
	case isNews(err) || errors.Is(err, store.ErrNoTurn) || errors.Is(err, store.ErrNoRoom):
		log.InfoContext(ctx, "pass", "reason", err)
	case err != nil:
		log.WarnContext(ctx, "pass", "failures", lease.Failures, "error", err)
	case lease.IsSweep():
		log.DebugContext(ctx, "pass")
	default:
		log.InfoContext(ctx, "pass")
	}
}
