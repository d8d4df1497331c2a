// Package harness is what end-to-end tests are written on: the real service, a GitHub stand-in
// that is held to GitHub's contract, and a repository in which people act.
//
//	h := harness.New(t, harness.Options{})
//	pr := h.Open(fakegithub.PullOptions{Files: harness.Risky(1)})
//	pr.WantCheck("success", "Plan ready")
//	pr.Say(fakegithub.Maintainer, "/testplan waive it is a prototype")
//	pr.WantCheck("success", "Waived")
//
// This package's actions return once the bot has finished reacting, and its Want methods wait
// for that before they look. The stand-in's own methods never wait, which is how a test races the bot.
package harness

import (
	"bytes"
	"context"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/testplan/testplan/deploy"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/service"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/fakegithub/contract"
	"github.com/testplan/testplan/internal/testkit/harness/rig"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

// patience is how long anything may take on a loaded machine before it counts as stuck.
const patience = 3 * time.Minute

// Options describe the world of one test. All are optional.
type Options struct {
	// Files are laid over Base on the default branch.
	Files fakegithub.Files
	// Config is the text of .github/testplan.yml.
	Config string
	// Model has Harness.Model draft, in place of the rules.
	Model bool
	// Actions gives the App that permission, and the repository the shipped workflow.
	Actions bool
	// Tune changes the service's options.
	Tune func(*service.Options)
	// Stopped leaves it to the test to call Start.
	Stopped bool
}

// Harness is one test's world. It ends with the test, and a failed test prints the service's log.
type Harness struct {
	GitHub       *fakegithub.Server
	Installation *fakegithub.Installation
	// Repo is acme/store.
	Repo *fakegithub.Repo
	// Model is nil unless Options.Model is set.
	Model *llmtest.Server
	// Rig has the service's address, and the options of its next start.
	Rig *rig.Rig

	t   testing.TB
	log lockedBuffer
}

// New installs the App in an organization with one repository, and starts the service.
func New(t testing.TB, opts Options) *Harness {
	t.Helper()
	h := &Harness{t: t, GitHub: contract.Start(t)}
	files := Base()
	maps.Copy(files, opts.Files)
	if opts.Config != "" {
		files[config.Path] = opts.Config
	}
	if opts.Actions {
		files[names.ProveWorkflow] = deploy.ProveWorkflow
	}
	h.Rig = rig.New(h.GitHub, t.TempDir())
	h.Rig.Options.Settings.LogFormat, h.Rig.Options.Settings.LogLevel = "text", slog.LevelInfo
	h.Rig.Options.Log = service.NewLog(&h.log, h.Rig.Options.Settings)
	if opts.Model {
		h.Model = llmtest.New(t)
		h.Rig.Options.Model = h.Model.Model()
	}
	if opts.Tune != nil {
		opts.Tune(&h.Rig.Options)
	}
	t.Cleanup(h.end)
	h.Installation = h.GitHub.Install("acme")
	if opts.Actions {
		h.Installation.EnableActions()
	}
	h.Repo = h.Installation.CreateRepo("store", files)
	h.Settle()
	if !opts.Stopped {
		h.Start()
	}
	return h
}

// end also holds every test to the rule that no token shows in the log or in a check.
func (h *Harness) end() {
	if err := h.Rig.Close(); err != nil {
		h.t.Errorf("closing the service: %v", err)
	}
	shown := []string{h.Log()}
	for _, run := range h.Repo.CheckRuns("") {
		shown = append(shown, run.Title, run.Summary, run.Text)
	}
	for _, token := range h.GitHub.Tokens() {
		if strings.Contains(strings.Join(shown, "\n"), token) {
			h.t.Error("an installation token shows in the log or in a check")
		}
	}
	if h.t.Failed() {
		h.t.Logf("the service's log:\n%s", h.Log())
	}
}

// Settle waits until the bot has nothing left to do, apart from retrying what keeps failing.
func (h *Harness) Settle() {
	h.t.Helper()
	h.must("settling", h.Rig.Settle)
}

// Sweep runs the periodic sweep now. It also retries what has been failing.
func (h *Harness) Sweep() {
	h.t.Helper()
	h.must("sweeping", h.Rig.Sweep)
}

// Start starts a stopped service, which begins with a sweep.
func (h *Harness) Start() {
	h.t.Helper()
	h.must("starting", h.Rig.Start)
	h.Settle()
}

// Stop drains the service. Until Start, deliveries are lost.
func (h *Harness) Stop() {
	h.t.Helper()
	h.must("stopping", func(context.Context) error { return h.Rig.Stop() })
}

// Restart stops and starts the service on the same data folder.
func (h *Harness) Restart() {
	h.t.Helper()
	h.Stop()
	h.Start()
}

// Await waits for a signal, such as the arrival of a held request.
func (h *Harness) Await(signal <-chan struct{}) {
	h.t.Helper()
	h.must("awaiting a signal", func(ctx context.Context) error {
		select {
		case <-signal:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// SetConfig commits .github/testplan.yml to the default branch.
func (h *Harness) SetConfig(text string) {
	h.t.Helper()
	h.Repo.Push(fakegithub.DefaultBranch, fakegithub.Commit{Files: fakegithub.Files{config.Path: text}})
	h.Settle()
}

// Log is what the service has logged.
func (h *Harness) Log() string { return h.log.String() }

func (h *Harness) must(what string, do func(context.Context) error) {
	h.t.Helper()
	ctx, cancel := context.WithTimeout(h.t.Context(), patience)
	defer cancel()
	if err := do(ctx); err != nil {
		h.t.Fatalf("%s: %v", what, err)
	}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
