// Package service is the GitHub App as a running process. It stores deliveries, makes a pass
// on whatever they concern, and sweeps for what was never delivered.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/service/gitcache"
	"github.com/testplan/testplan/internal/service/settings"
	"github.com/testplan/testplan/internal/service/store"
)

// Options configure a Service. Only Settings are required.
type Options struct {
	Settings settings.Settings
	// Model is nil where rules draft.
	Model *llm.Model
	Log   *slog.Logger
	// OnTest hears what came of each test that was run in Actions. It may be nil.
	OnTest func(proof.Report)
	// Transport carries the requests to GitHub's API.
	Transport http.RoundTripper
	// Tick is how often waits and leases are looked at.
	Tick time.Duration
	// Retry is the wait after a pass has failed once. It doubles with each further failure.
	Retry time.Duration
	// Now is the clock of the store, the sweeps and the passes. Timers and GitHub's tokens keep to the system's.
	Now func() time.Time
}

// Service is a running App.
type Service struct {
	options  Options
	settings settings.Settings
	log      *slog.Logger
	metrics  *metrics
	github   *github.App
	store    *store.Store
	cache    *gitcache.Cache
	handler  http.Handler

	stopChores context.CancelFunc
	chores     sync.WaitGroup
	close      func() error
}

// Start opens the database and the cache and begins to work. It does not wait for GitHub.
// An error names the setting at fault.
func Start(ctx context.Context, options Options) (*Service, error) {
	options.Tick = cmp.Or(options.Tick, 250*time.Millisecond)
	options.Retry = cmp.Or(options.Retry, 2*time.Second)
	if options.Now == nil {
		options.Now = time.Now
	}
	s := &Service{options: options, settings: options.Settings, log: cmp.Or(options.Log, slog.New(slog.DiscardHandler))}
	s.metrics = newMetrics(s)
	if _, err := exec.LookPath("git"); err != nil {
		return nil, errors.New("git is not on PATH; install version 2.39 or later")
	}
	if err := s.connect(); err != nil {
		return nil, err
	}
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	if err := errors.Join(s.Sweep(ctx), s.store.Start(ctx)); err != nil {
		return nil, errors.Join(s.databaseFault(err), s.store.Close(), s.cache.Close())
	}
	s.startChores(ctx)
	s.close = sync.OnceValue(s.drain)
	return s, nil
}

func (s *Service) connect() (err error) {
	s.github, err = github.New(github.Options{
		URL: s.settings.GitHubURL, AppID: s.settings.AppID, PrivateKey: s.settings.PrivateKey,
		Transport: s.options.Transport, Observe: s.metrics.observeCall,
	})
	if err == nil {
		s.handler, err = s.routes()
	}
	return err
}

func (s *Service) open(ctx context.Context) (err error) {
	s.store, err = store.Open(ctx, store.Options{
		Location: store.Location{URL: s.settings.DatabaseURL, Dir: s.settings.DataDir},
		Work:     s.work, Workers: s.settings.Workers, Share: s.settings.WorkersPerInstallation,
		BacklogPace: s.settings.BacklogPace, SweepInterval: s.settings.SweepInterval, Now: s.options.Now,
		Lease: s.settings.Lease, Poll: 4 * s.options.Tick, Drain: s.settings.DrainTimeout, Log: s.log,
	})
	if err != nil {
		return s.databaseFault(err)
	}
	s.cache, err = gitcache.Open(gitcache.Options{
		Dir: filepath.Join(s.settings.DataDir, "git"), Timeout: s.settings.GitTimeout,
		RepositoryBytes: s.settings.RepositoryBytes, TotalBytes: s.settings.CacheBytes, Log: s.log,
	})
	if err != nil {
		return errors.Join(unusable("TESTPLAN_DATA_DIR", err), s.store.Close())
	}
	return nil
}

func (s *Service) databaseFault(err error) error {
	if s.settings.DatabaseURL != "" {
		return unusable("TESTPLAN_DATABASE_URL", err)
	}
	return unusable("TESTPLAN_DATA_DIR", err)
}

func unusable(variable string, err error) error {
	return &settings.Error{Variable: variable, Err: fmt.Errorf("cannot be used: %w", err)}
}

// Close lets running passes finish, for at most the drain timeout, and closes the database.
// Whatever is left is done by another replica, or after the next start.
func (s *Service) Close() error { return s.close() }

func (s *Service) drain() error {
	s.stopChores()
	s.chores.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), s.settings.DrainTimeout+finishTimeout)
	defer cancel()
	if err := s.store.Stop(ctx); err != nil {
		s.log.Warn("a pass did not stop in time, and will be made again once its lease expires", "error", err)
	}
	return errors.Join(s.store.Close(), s.cache.Close())
}

// Sweep asks for a sweep of every repository now.
func (s *Service) Sweep(ctx context.Context) error { return s.store.WantSweep(ctx, 0) }

// WaitIdle returns once no replica has work left, apart from retries of passes that keep failing.
func (s *Service) WaitIdle(ctx context.Context) error {
	for ticks := time.Tick(s.options.Tick); ; {
		backlog, err := s.store.Backlog(ctx)
		if err != nil || backlog.Running+backlog.Due+backlog.Waiting == backlog.Stuck {
			return err
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return fmt.Errorf("work is left (%+v): %w", backlog, context.Cause(ctx))
		}
	}
}
