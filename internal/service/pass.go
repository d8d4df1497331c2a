package service

import (
	"context"
	"errors"

	"github.com/testplan/testplan/app"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/service/gitcache"
	"github.com/testplan/testplan/internal/service/settings"
	"github.com/testplan/testplan/internal/service/store"
)

// passInRepository finds the repository by its id each time, as its name may have gone to another.
func (s *Service) passInRepository(ctx context.Context, lease *store.Lease) (app.Outcome, error) {
	if lease.IsSweep() && lease.Delivery == "" && s.github.QuotaIsLow(lease.Installation) {
		// What is left is for pull requests. The repository stays due, so each later sweep asks again.
		s.metrics.yieldedSweeps.Inc()
		return app.Outcome{}, nil
	}
	repo, err := s.github.OpenRepo(ctx, lease.Installation, lease.Repository)
	switch {
	case errors.Is(err, github.ErrNotFound):
		// The installation's sweep deletes the repository's data or, if it is still there, asks again.
		return app.Outcome{Revisit: true}, s.lookForRemoval(ctx, lease)
	case err != nil:
		return app.Outcome{}, err
	case repo.Archived || !s.settings.Serves(repo.Owner.Login):
		return app.Outcome{Revisit: true}, nil
	case lease.IsSweep():
		return app.Outcome{}, s.sweepRepository(ctx, lease, repo)
	case lease.MergeGroup != "":
		return app.Outcome{}, app.ReconcileMergeGroup(ctx, app.MergeGroup{
			GitHub: repo, HeadSHA: lease.MergeGroup, HeadRef: lease.Ref, Record: lease.RecordOf, Wake: lease.Wake,
		})
	default:
		return s.passOnPullRequest(ctx, lease, repo)
	}
}

func (s *Service) lookForRemoval(ctx context.Context, lease *store.Lease) error {
	if lease.IsSweep() {
		// The installation's sweep may be what asked for this one, and they would take turns for ever.
		return nil
	}
	return s.store.Wake(ctx, store.Subject{Installation: lease.Installation})
}

func (s *Service) passOnPullRequest(ctx context.Context, lease *store.Lease, repo *github.Repo) (app.Outcome, error) {
	commands, err := lease.Commands(ctx)
	if err != nil {
		return app.Outcome{}, err
	}
	job := app.Job{
		Number: lease.Number, GitHub: repo, Fetch: s.fetcher(lease, repo), Store: lease, Lineage: lease,
		Record: lease.Record, Backlog: lease.Inherited, Quiet: s.settings.Quiet, Now: s.options.Now,
		Actions: s.actionsFor(lease, repo), OnTest: s.noteTests(lease),
	}
	for _, command := range commands {
		job.Commands = append(job.Commands, app.Command(command))
	}
	ctx, calls := s.superviseModelCalls(ctx, lease, repo)
	defer calls.close()
	if model := s.options.Model; model != nil {
		job.Model = func(allowance app.Allowance) *llm.Model {
			return model.With(lease.Replies(), calls.meter(lease.Meter(capsFor(s.settings.Spend, allowance))))
		}
	}
	outcome, err := app.Reconcile(ctx, job)
	if reason, ok := errors.AsType[gaveWay](context.Cause(ctx)); ok {
		outcome.Drafted = false
		return outcome, reason
	}
	var refused *github.Error
	if err != nil && ctx.Err() == nil && !errors.As(err, &refused) {
		s.cache.Suspect(cacheKey(lease.Subject))
	}
	return outcome, err
}

func cacheKey(subject store.Subject) gitcache.Key {
	return gitcache.Key{Installation: subject.Installation, Repository: subject.Repository}
}

func (s *Service) fetcher(lease *store.Lease, repo *github.Repo) app.Fetch {
	remote := gitcache.Remote{
		Key: cacheKey(lease.Subject), URL: repo.CloneURL(), Bytes: repo.SizeKB << 10, Token: repo.GitToken,
	}
	return func(ctx context.Context, refs []string, commit string) (*git.Repo, map[string]string, func(), error) {
		return s.cache.Fetch(ctx, remote, refs, commit)
	}
}

// capsFor lowers the operator's caps to the repository's own, and to those for outsiders.
func capsFor(spend settings.Spend, allowance app.Allowance) store.Caps {
	lowered := func(limit, own int) int {
		if own > 0 {
			return min(limit, own)
		}
		return limit
	}
	caps := store.Caps{
		PullRequest:     lowered(spend.PullRequest, allowance.PullRequestTokens),
		RepositoryDay:   lowered(spend.Day, allowance.DailyTokens),
		InstallationDay: spend.Day,
		Outsider:        !allowance.Trusted,
		OutsiderDay:     spend.OutsiderDay,
	}
	if caps.Outsider {
		caps.PullRequest = min(caps.PullRequest, spend.OutsiderPullRequest)
	}
	return caps
}
