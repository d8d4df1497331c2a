package service_test

import (
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/service"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/service/settings"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/storetest"
)

// beginHeldDraft opens a pull request whose first model call is not answered until release.
func (w *world) beginHeldDraft() (pr harness.Pull, release func()) {
	drafting, release := w.Model.Block()
	w.t.Cleanup(release)
	pr = w.Begin(w.Repo, risky(1))
	w.Await(drafting)
	w.eventually("the first step", func() bool { return w.Model.Drafts() == 1 })
	return pr, release
}

// wantOnlyTheHeldCalls allows for the calls that a draft begins with, which are made together.
func (w *world) wantOnlyTheHeldCalls() {
	w.t.Helper()
	if drafts, later := w.Model.Drafts(), len(w.Model.Received("design")); drafts != 1 || later > 0 {
		w.t.Errorf("the model was asked for %d drafts, and %d times to go on with one", drafts, later)
	}
}

func (w *world) flush() {
	_, err := w.GitHub.Flush(w.t.Context())
	w.check(err)
}

// eventually waits for what Settle cannot, as some work is being held.
func (w *world) eventually(what string, holds func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("waited in vain for %s", what)
		}
	}
}

func TestNewsInterruptsADraftThatTheModelNeverAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		act        func(harness.Pull)
		conclusion string
	}{
		"the label": {func(pr harness.Pull) { pr.Label(hub.Maintainer, names.SkipLabel) }, "success"},
		"a waiver":  {func(pr harness.Pull) { pr.Comment(hub.Maintainer, "/testplan waive a prototype") }, "success"},
		"closing":   {func(pr harness.Pull) { pr.Close() }, "cancelled"},
		"a push": {func(pr harness.Pull) {
			pr.Amend(hub.Commit{Files: hub.Files{harness.LogPath: harness.Base()[harness.LogPath], "a.md": "a"}})
		}, "success"},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, harness.Options{Model: true})
			pr, _ := w.beginHeldDraft()
			w.GitHub.Advance(time.Second)
			c.act(pr)
			w.Settle()
			if run := w.Repo.Check(pr.Head()); run.Conclusion != c.conclusion {
				t.Errorf("the check is %+v", run)
			}
			w.wantOnlyTheHeldCalls()
		})
	}
}

func TestNoModelCallFollowsTheLabelsDelivery(t *testing.T) {
	w := start(t, harness.Options{Model: true, Tune: func(o *service.Options) { o.Tick = time.Second }})
	pr, release := w.beginHeldDraft()
	pr.Label(hub.Maintainer, names.SkipLabel)
	w.flush()
	release()
	pr.WantCheck("success")
	w.wantOnlyTheHeldCalls()
}

func TestALabelDeliveredToAnotherReplicaInterruptsADraft(t *testing.T) {
	database := storetest.Postgres(t)
	w := start(t, harness.Options{Model: true, Tune: with(func(s *settings.Settings) { s.DatabaseURL = database })})
	pr, _ := w.beginHeldDraft()
	addReplica(t, w.Rig)
	pr.Label(hub.Maintainer, names.SkipLabel)
	pr.WantCheck("success")
	w.wantOnlyTheHeldCalls()
}

func TestOtherDeliveriesLetADraftGoOn(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	pr, release := w.beginHeldDraft()
	pr.Label(hub.Maintainer, "bug")
	pr.Comment("stranger", "/testplan waive to waste the draft")
	w.eventually("a look at the stranger", func() bool {
		calls := w.GitHub.Calls(hub.OpGetPermission)
		return strings.Contains(calls[len(calls)-1].Path, "stranger")
	})
	release()
	pr.WantCheck("success", "Plan ready")
	if interrupted := w.metric(`testplan_passes_total{kind="pull_request",result="interrupted"}`); interrupted > 0 {
		t.Errorf("%v passes were interrupted", interrupted)
	}
}

func TestAChangeThatNeedsNoModelOvertakesDrafts(t *testing.T) {
	oneWorker := with(func(s *settings.Settings) { s.Workers, s.WorkersPerInstallation = 1, 1 })
	w := start(t, harness.Options{Model: true, Tune: oneWorker})
	_, release := w.Model.Block()
	defer release()
	var drafts []harness.Pull
	for n := range 5 {
		drafts = append(drafts, w.Begin(w.Repo, risky(n)))
	}
	w.eventually("two drafts to await a turn", func() bool {
		return w.metric(`testplan_passes_total{kind="pull_request",result="postponed"}`) >= 2
	})
	docs := w.Begin(w.Repo, harmless(1))
	w.eventually("the docs' check", func() bool { return w.Repo.Check(docs.Head()).Passes() })
	if calls := w.Model.Drafts(); calls > 3 {
		t.Errorf("%d drafts are at the model", calls)
	}
	release()
	for _, pr := range drafts {
		pr.WantCheck("success", "Plan ready")
	}
}
