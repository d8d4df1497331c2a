package service_test

import (
	"fmt"
	"net/http"
	"path"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/service"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/service/settings"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
)

// cost counts the API requests that something causes. GitHub charges an installation neither for a 304
// nor for git, nor for the App's own list of installations.
type cost struct{ charged, writes, free int }

func (w *world) costOf(name string, act func()) (c cost) {
	before := len(w.GitHub.Calls())
	act()
	w.Settle()
	for _, call := range w.GitHub.Calls()[before:] {
		switch {
		case call.Op == hub.OpGit, call.Op == hub.OpListInstallations, call.Status == http.StatusUnauthorized:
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
		{"a harmless change opens", func() { w.Open(harmless(1)) }, 12},
		{"a risky change opens", func() { pr = w.Open(risky(1)) }, 28},
		{"a push that keeps the plan", func() { pr.Commit(harness.Harmless(2)) }, 14},
		{"a push that needs a new plan", func() { pr.Commit(harness.Risky(2)) }, 24},
	} {
		if got := w.costOf(event.name, event.act); got.charged > event.budget || got.writes == 0 {
			t.Errorf("%s costs %+v, over the budget of %d", event.name, got, event.budget)
		}
	}
}

func TestAMergeCostsNothingForOtherOpenPullRequests(t *testing.T) {
	const others = 10
	w := start(t, harness.Options{Config: "gate: plan"})
	merged := w.Open(harmless(0))
	for n := range others {
		w.Begin(w.Repo, hub.PullOptions{Files: hub.Files{fmt.Sprintf("docs/%d.md", n): "Text.\n"}})
	}
	w.Settle()
	before := len(w.GitHub.Calls())
	w.costOf("a merge", merged.Merge)
	calls := w.GitHub.Calls()[before:]
	for _, call := range calls {
		readsAnother := call.Op == hub.OpGetPull && path.Base(call.Path) != fmt.Sprint(merged.Number)
		if readsAnother || call.Op == hub.OpListPulls || call.Op == hub.OpGit {
			t.Errorf("the merge led to %s %s", call.Method, call.Path)
		}
	}
	if len(calls) == 0 || len(calls) >= others {
		t.Errorf("the merge led to %d requests", len(calls))
	}
}

func TestAnIdleSweepIsFreeWhileItsTokensLast(t *testing.T) {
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
	w.GitHub.ExpireTokens()
	// The only writes are those that mint the tokens.
	if got := w.costOf("an idle sweep with new tokens", w.Sweep); got.charged == got.writes {
		t.Errorf("with new tokens it costs %+v", got)
	}
}

func TestASweepDoesNotRedoWhatDeliveriesSettled(t *testing.T) {
	const passes = `testplan_passes_total{kind="pull_request",result="done"}`
	var c clock
	w := start(t, harness.Options{Config: "gate: plan", Tune: func(o *service.Options) { o.Now = c.now }})
	pr := w.Open(risky(1))
	w.Open(harmless(1))
	fork := w.Open(hub.PullOptions{Files: harness.Risky(2), Fork: true})
	fork.WantCheck("success", "Plan ready")
	c.advance(time.Minute)
	before := w.metric(passes)
	w.Sweep()
	if again := w.metric(passes) - before; again > 0 {
		t.Errorf("the sweep made %v passes", again)
	}

	w.GitHub.OnDelivery(hub.Every(hub.Drop))
	w.Repo.Push(names.SideBranch, hub.Commit{Files: hub.Files{fork.SidePlan().Path: fork.SidePlan().Text + "\n"}})
	w.Sweep()
	if again := w.metric(passes) - before; again != 1 {
		t.Errorf("a person's edit on the side branch led to %v passes", again)
	}
	pr.Label(hub.Maintainer, names.SkipLabel)
	c.advance(time.Minute)
	w.Sweep()
	pr.WantCheck("success", names.SkipLabel)
}

func TestASweepRestoresASideBranchThatCameAndWentUnheard(t *testing.T) {
	var c clock
	w := start(t, harness.Options{Tune: func(o *service.Options) { o.Now = c.now }})
	fork := w.Open(hub.PullOptions{Files: harness.Risky(1), Fork: true})
	w.GitHub.OnDelivery(hub.Every(hub.Drop))
	w.Repo.DeleteBranch(names.SideBranch)
	c.advance(time.Minute)
	w.Sweep()
	if fork.SidePlan().Path == "" {
		t.Error("the plan is still gone")
	}
}

func TestSweepsYieldWhileTheQuotaIsLow(t *testing.T) {
	w := start(t, harness.Options{})
	w.Installation.Spend(w.Installation.HourlyLimit() * 3 / 5)
	w.Open(harmless(1)).WantCheck("success")
	w.GitHub.OnDelivery(hub.Every(hub.Drop))
	unheard := w.Begin(w.Repo, harmless(2))
	w.Sweep()
	if w.Repo.Check(unheard.Head()).Passes() || w.metric("testplan_sweeps_yielded_total") != 1 {
		t.Error("the sweep did not yield")
	}
	w.GitHub.Advance(time.Hour)
	w.Sweep()
	unheard.WantCheck("success")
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
