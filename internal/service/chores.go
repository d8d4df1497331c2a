package service

import (
	"context"
	"slices"
	"time"

	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/service/gitcache"
)

const (
	choreTimeout  = time.Minute
	pruneInterval = time.Hour
)

// startChores starts what every replica does on a timer.
func (s *Service) startChores(ctx context.Context) {
	ctx, s.stopChores = context.WithCancel(context.WithoutCancel(ctx))
	s.every(ctx, s.options.Tick, "dispatch", s.store.Dispatch)
	s.every(ctx, s.settings.SweepInterval/10, "sweep", func(ctx context.Context) error {
		return s.store.WantSweep(ctx, s.settings.SweepInterval)
	})
	s.every(ctx, min(s.settings.SweepInterval, time.Minute), "forget", s.forgetRemoved)
	s.every(ctx, pruneInterval, "prune", func(ctx context.Context) error {
		return s.store.Prune(ctx, s.settings.Retention)
	})
}

// every runs a chore now and at each interval. Of a run of failures it logs the start and the end.
func (s *Service) every(ctx context.Context, interval time.Duration, name string, chore func(context.Context) error) {
	s.chores.Go(func() {
		failing := false
		for ticks := time.Tick(interval); ; {
			bounded, cancel := context.WithTimeout(ctx, choreTimeout)
			err := parallel.Try(func() error { return chore(bounded) })
			cancel()
			switch {
			case ctx.Err() != nil:
			case err != nil && !failing:
				s.log.Error("chore failing", "chore", name, "error", err)
			case err == nil && failing:
				s.log.Info("chore working again", "chore", name)
			}
			failing = err != nil
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
	})
}

// forgetRemoved deletes what this process holds of the installations and repositories that the
// database has dropped. Each replica has its own cache, and only one hears of a removal.
func (s *Service) forgetRemoved(ctx context.Context) error {
	// What is held is listed first, so that nothing which arrives meanwhile looks removed.
	cached, called := s.cache.Keys(), s.metrics.installations()
	installations, err := s.store.Installations(ctx)
	if err != nil {
		return err
	}
	for _, id := range called {
		if !slices.Contains(installations, id) {
			s.github.Forget(id)
			s.metrics.forget(id)
		}
	}
	served, err := s.store.Repositories(ctx)
	if err != nil {
		return err
	}
	keep := map[gitcache.Key]bool{}
	for _, repository := range served {
		keep[cacheKey(repository)] = true
	}
	for _, key := range cached {
		if !keep[key] {
			s.cache.Forget(key)
		}
	}
	return nil
}
