// Package rig runs the real service, in this process, as the App of a GitHub stand-in.
// The tests' harness, the simulation and the demo all stand on it.
package rig

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/testplan/testplan/internal/service"
	"github.com/testplan/testplan/internal/service/settings"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

// Rig is a service and the address at which it takes webhooks, which outlives restarts.
type Rig struct {
	GitHub *fakegithub.Server
	// Options are what the next Start uses. The waits are short, and only Sweep sweeps again.
	Options service.Options
	// URL is where the service's routes are. It answers 503 while the service is stopped.
	URL string

	front   *httptest.Server
	running atomic.Pointer[service.Service]
}

// New registers a service with the stand-in, and does not start it yet.
func New(gh *fakegithub.Server, dataDir string) *Rig {
	app, s := gh.App(), settings.Default()
	s.AppID, s.PrivateKey, s.WebhookSecret = app.ID, app.PrivateKey, app.WebhookSecret
	s.GitHubURL, s.DataDir = gh.URL, dataDir
	s.Quiet, s.SweepInterval = 20*time.Millisecond, 24*time.Hour
	// A loaded machine must not cost a pass its lease, nor a held request delay the end.
	s.Lease, s.DrainTimeout = 5*time.Minute, time.Second

	options := service.Options{Settings: s, Tick: 20 * time.Millisecond, Retry: 20 * time.Millisecond}
	r := &Rig{GitHub: gh, Options: options}
	r.front = httptest.NewServer(http.HandlerFunc(r.forward))
	r.URL = r.front.URL
	gh.SetWebhookURL(r.URL + "/webhook")
	return r
}

func (r *Rig) forward(w http.ResponseWriter, req *http.Request) {
	if running := r.running.Load(); running != nil {
		running.Handler().ServeHTTP(w, req)
	} else {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

// Start starts the service, with whatever an earlier one left in the data folder.
func (r *Rig) Start(ctx context.Context) error {
	started, err := service.Start(ctx, r.Options)
	r.running.Store(started)
	return err
}

// Stop drains the service, if it is running.
func (r *Rig) Stop() error {
	if running := r.running.Swap(nil); running != nil {
		return running.Close()
	}
	return nil
}

// Close stops the service for good. The stand-in stays.
func (r *Rig) Close() error {
	defer r.front.Close()
	return r.Stop()
}

// Settle waits until no webhook is due and the service has no work, apart from retries of passes
// that keep failing.
func (r *Rig) Settle(ctx context.Context) error {
	for before := -1; ; {
		attempts, err := r.GitHub.Flush(ctx)
		if err != nil {
			return fmt.Errorf("delivering webhooks: %w", err)
		}
		running := r.running.Load()
		if attempts == before || running == nil {
			return nil
		}
		if err := running.WaitIdle(ctx); err != nil {
			return err
		}
		before = attempts
	}
}

// Sweep has the running service sweep, and settles.
func (r *Rig) Sweep(ctx context.Context) error {
	if err := r.running.Load().Sweep(ctx); err != nil {
		return err
	}
	return r.Settle(ctx)
}
