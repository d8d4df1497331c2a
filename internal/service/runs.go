package service

import (
	"context"
	"errors"

	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/service/actions"
	"github.com/testplan/testplan/internal/service/store"
)

// retriesPerPoll makes a run be looked at every half minute by default, in case its delivery is lost.
const retriesPerPoll = 15

// actionsFor returns the client with which a pass runs tests, under the operator's caps.
func (s *Service) actionsFor(lease *store.Lease, repo *github.Repo) *actions.Client {
	caps := store.RunCaps{PullRequest: s.settings.RunsPerPullRequest, InstallationDay: s.settings.RunsPerDay}
	return &actions.Client{
		Repo: repo, Now: s.options.Now, Poll: retriesPerPoll * s.options.Retry, Observe: s.metrics.observeRun,
		Count: func(ctx context.Context, nonce string) error {
			err := lease.CountRun(ctx, nonce, caps)
			if reached, ok := errors.AsType[*store.CapError](err); ok {
				return &actions.NoResult{
					Reason: "This server's cap of " + reached.Error() + " has been reached.", Lasting: true,
				}
			}
			return err
		},
	}
}

// noteTests logs each test's outcome, and none of what it printed.
func (s *Service) noteTests(lease *store.Lease) func(proof.Report) {
	return func(report proof.Report) {
		s.log.With(describe(lease)...).Info("test", "outcome", report.Outcome, "rounds", report.Rounds)
		if s.options.OnTest != nil {
			s.options.OnTest(report)
		}
	}
}
