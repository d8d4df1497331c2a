package service_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/service/settings"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
)

// cost counts the API requests that something causes. GitHub charges neither for a 304 nor for git.
type cost struct{ charged, writes, free int }

func (w *world) costOf(name string, act func()) (c cost) {
	before := len(w.GitHub.Calls())
	act()
	w.Settle()
	for _, call := range w.GitHub.Calls()[before:] {
		switch {
		case call.Op == hub.OpGit:
		case call.Status == http.StatusNotModified:
			c.free++
		case call.Method != http.MethodGet:
			c.writes++
			fallthrough
		default:
			c.charged++
		}
	}
	w.t.Logf("%s: %+v", name, c)
	return c
}

// The budgets leave room for one more pass, which a delivery that lands mid-pass can cause.
func TestGitHubCallsOfAPullRequest(t *testing.T) {
	w := start(t, harness.Options{})
	var pr harness.Pull
	for _, event := range []struct {
		name   string
		act    func()
		budget int
	}{
		{"a harmless change opens", func() { w.Open(harmless(1)) }, 10},
		{"a risky change opens", func() { pr = w.Open(risky(1)) }, 22},
		{"a push that keeps the plan", func() { pr.Commit(harness.Harmless(2)) }, 14},
		{"a push that needs a new plan", func() { pr.Commit(harness.Risky(2)) }, 24},
	} {
		if got := w.costOf(event.name, event.act); got.charged > event.budget || got.writes == 0 {
			t.Errorf("%s costs %+v, over the budget of %d", event.name, got, event.budget)
		}
	}
}

func TestAnIdleSweepIsFree(t *testing.T) {
	w := start(t, harness.Options{})
	// A pull request that has only just changed gets a pass from every sweep.
	w.GitHub.Advance(time.Hour)
	w.Open(risky(1))
	w.Open(harmless(1))
	w.Sweep()
	w.Sweep()
	if got := w.costOf("an idle sweep", w.Sweep); got.charged > 0 || got.free == 0 {
		t.Errorf("it costs %+v", got)
	}
}

func TestTwentyQuickPushesCostTwoDrafts(t *testing.T) {
	w := start(t, harness.Options{Model: true, Tune: with(func(s *settings.Settings) { s.Quiet = settings.Default().Quiet })})
	drafting, release := w.Model.Block()
	pr := w.Begin(w.Repo, risky(1))
	w.Await(drafting)
	release()
	for n := 2; n <= 20; n++ {
		// The pause lets the bot see each push.
		time.Sleep(100 * time.Millisecond)
		pr.Push(hub.Commit{Files: harness.Risky(n)})
	}
	pr.WantCheck("success", "Plan ready")
	if drafts := w.Model.Drafts(); drafts > 2 {
		t.Errorf("%d drafts", drafts)
	}
}
