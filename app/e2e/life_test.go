package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/plan"
)

func TestSameFingerprintGetsOnlyItsCheck(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	pr := w.Open(risky(1))
	_, before := w.wantPlan(pr.Plan())
	calls := w.Model.Calls()
	for _, event := range []func(){
		func() {
			pr.Push(hub.Commit{Files: hub.Files{harness.LogPath: "// A comment.\n\n" + harness.Risky(1)[harness.LogPath]}})
		},
		func() { w.Repo.Push("main", docs("rebased")); pr.Rebase() },
		func() { w.Repo.Push("main", docs("merged")); pr.UpdateBranch() },
		func() { pr.Close(); w.Settle(); pr.Push(hub.Commit{Files: hub.Files{"NOTES.md": "n\n"}}); pr.Reopen() },
	} {
		event()
		pr.WantCheck("success", "Plan ready")
	}
	if _, after := w.wantPlan(pr.Plan()); after != before || w.Model.Calls() != calls || len(w.GitHub.Calls(hub.OpCommit)) != 1 {
		t.Errorf("%d model calls, was %d; %d commits", w.Model.Calls(), calls, len(w.GitHub.Calls(hub.OpCommit)))
	}
}

func TestRedraftKeepsIDsAndEdits(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	pr := w.Open(risky(1))
	path, _ := w.wantPlan(pr.Plan())
	w.editPlan(pr, withWorkloadEdit)
	w.wantDrafts(1)

	w.Model.Respond(func(call llmtest.Call) llmtest.Response {
		return llmtest.Fill(call, llmtest.Values{"workload": "Nine clients write at once.", "blast_radius": "Every writer now feels it."})
	})
	w.push(pr, revision(2))
	now, text := w.wantPlan(pr.Plan())
	if now != path {
		t.Errorf("the plan moved from %s to %s", path, now)
	}
	w.wantText(text, "Scenario S1: acked_writes_survive_restart", handEdit, "Every writer now feels it.")
	w.wantNo(text, "Nine clients")
	w.wantText(pr.Summary(), "The edits were kept in: S1")
	pr.WantCommits(2)
}

func TestEditDuringADraftWins(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	pr := w.Open(risky(1))
	path, text := w.wantPlan(pr.Plan())
	drafting, release := w.Model.Block()
	pr.Comment(hub.Author, "/testplan")
	w.Await(drafting)
	pr.Push(hub.Commit{Files: hub.Files{path: withWorkloadEdit(text)}})
	release()
	w.Settle()
	_, text = w.wantPlan(pr.Plan())
	w.wantText(text, handEdit)
}

func TestAuthorsPlanIsCheckedAndNotReplaced(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	_, text := w.wantPlan(w.Open(risky(1)).Plan())
	const path = plan.Dir + "/my-own.md"
	options := risky(1)
	options.Files[path] = withVagueOracle(withoutState(text))
	pr := w.Open(options)
	pr.WantCheck("failure", "self-check error", "came with the pull request")

	w.push(pr, hub.Commit{Files: hub.Files{path: withoutState(text)}})
	pr.WantCheck("success", "Plan ready")
	pr.WantCommits(0)
	w.wantDrafts(1)
}

func TestPlanThatIsNoLongerNeeded(t *testing.T) {
	for name, test := range map[string]struct {
		touch func(*world, harness.Pull)
		kept  int
	}{
		"untouched": {func(*world, harness.Pull) {}, 0},
		"edited":    {func(w *world, pr harness.Pull) { w.editPlan(pr, withWorkloadEdit) }, 1},
		"asked for": {func(_ *world, pr harness.Pull) { pr.Say(hub.Author, "/testplan") }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, harness.Options{})
			pr := w.Open(risky(1))
			test.touch(w, pr)
			w.push(pr, reverted())
			pr.WantCheck("success")
			if got := len(w.Repo.Files(pr.Head(), plan.Dir)); got != test.kept {
				t.Fatalf("%d plans, want %d", got, test.kept)
			}
			if test.kept == 0 {
				w.wantComments(pr, 0)
				w.push(pr, revision(1))
				pr.WantCheck("success", "Plan ready")
			}
		})
	}
}

func TestForcePushIsNoDeletion(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	pr := w.Begin(w.Repo, risky(1))
	authors := pr.Commits()[0].SHA
	w.Settle()
	w.editPlan(pr, withWorkloadEdit)
	_, edited := w.wantPlan(pr.Plan())
	calls := w.Model.Calls()

	pr.ForcePush(authors)
	pr.Amend(docs("amended"))
	w.Settle()
	if _, onSide := w.wantPlan(pr.SidePlan()); onSide != edited || w.Model.Calls() != calls {
		t.Errorf("after %d more model calls the side branch has:\n%s", w.Model.Calls()-calls, onSide)
	}
	pr.WantCheck("success", "Plan ready", "a force-push dropped it")
	pr.WantCommits(0)

	pr.Say(hub.Author, "/testplan")
	_, text := w.wantPlan(pr.Plan())
	w.wantText(text, handEdit)
}

func TestDeletedPlanFailsUntilAskedForOrWaived(t *testing.T) {
	for command, title := range map[string]string{"/testplan": "Plan ready", "/testplan waive it is a revert": "Waived"} {
		t.Run(title, func(t *testing.T) {
			w := start(t, harness.Options{})
			pr := w.Open(risky(1))
			path, _ := w.wantPlan(pr.Plan())
			w.push(pr, hub.Commit{Delete: []string{path}})
			pr.WantCheck("failure", "The plan was deleted")

			pr.Push(revision(2))
			w.Repo.Push("main", docs("moved on"))
			pr.Rebase()
			pr.WantCheck("failure", "The plan was deleted")

			pr.Say(hub.Maintainer, command)
			pr.WantCheck("success", title)
		})
	}
}

func TestRetargetingJudgesTheSameCommitAgain(t *testing.T) {
	w := start(t, harness.Options{})
	w.Repo.Push("groundwork", revision(1))
	options := harmless()
	options.Base = "groundwork"
	pr := w.Open(options)
	pr.WantCheck("success", "No plan needed")

	pr.Retarget("main")
	pr.WantCheck("success", "Plan ready", "base `main`")
	pr.WantCommits(1)
}

func TestClosingDuringADraftEndsTheWork(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	drafting, release := w.Model.Block()
	pr := w.Begin(w.Repo, risky(1))
	w.Await(drafting)
	pr.Close()
	release()
	pr.WantCommits(0)
	w.wantComments(pr, 0)
	pr.WantCheck("cancelled")

	pr.Reopen()
	pr.WantCheck("success", "Plan ready")
	w.wantDrafts(1)
}

func TestPullRequestThatCarriesAnothersPlan(t *testing.T) {
	w := start(t, harness.Options{})
	w.Repo.SetBranch("release", "main")
	first := w.Open(risky(1))
	path, text := w.wantPlan(first.Plan())

	backport := w.Open(hub.PullOptions{Base: "release", Files: hub.Files{harness.LogPath: harness.Risky(1)[harness.LogPath], path: text}})
	backport.WantCheck("success", "Plan ready")
	backport.WantCommits(0)

	// One stack is judged from the branch below it. The other also carries that branch's plan, which is stale for it.
	for _, options := range []hub.PullOptions{
		{Base: first.Branch, Files: harness.Risky(2)},
		{From: first.Branch, Files: hub.Files{"lease.go": lease}, Commits: []hub.Commit{reverted()}},
	} {
		stacked := w.Open(options)
		stacked.WantCheck("success", "Plan ready")
		if files := w.Repo.Files(stacked.Head(), plan.Dir); len(files) != 2 || files[path] != text {
			t.Errorf("#%d has %d plans, or changed the other's", stacked.Number, len(files))
		}
	}
}

func TestRenamedSuspendedAndRemoved(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(risky(1))

	w.Repo.Rename("vault")
	w.push(pr, revision(2))
	pr.WantCommits(2)
	w.wantText(pr.Summary(), "/vault/blob/")

	w.Installation.Suspend()
	pr.Push(docs("suspended"))
	w.Sweep()
	pr.WantCheck("")
	w.Installation.Unsuspend()
	pr.WantCheck("success", "Plan ready")

	w.Installation.Uninstall()
	pr.Push(docs("removed"))
	w.Sweep()
	pr.WantCheck("")
}

func TestBacklogGetsACheckOnly(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	planned := w.Open(risky(1))
	w.Stop()
	w.GitHub.Advance(-time.Hour)
	pushed, commanded, docsOnly := w.Begin(w.Repo, risky(2)), w.Begin(w.Repo, risky(3)), w.Begin(w.Repo, harmless())
	old := commanded.Comment(hub.Maintainer, "/testplan waive an old command")
	w.GitHub.Advance(time.Hour)
	w.Settle()
	w.Rig.Options.Settings.DataDir = t.TempDir()
	w.Start()

	planned.WantCheck("success", "Plan ready")
	docsOnly.WantCheck("success", "No plan needed")
	for _, pr := range []harness.Pull{pushed, commanded} {
		pr.WantCheck("failure", "comment /testplan")
		pr.WantCommits(0)
		w.wantComments(pr, 0)
	}
	w.wantDrafts(1)
	w.wantReaction(commanded, old, "")

	w.push(pushed, docs("pushed"))
	commanded.Say(hub.Author, "/testplan")
	w.push(planned, revision(4))
	for _, pr := range []harness.Pull{pushed, commanded, planned} {
		pr.WantCheck("success", "Plan ready")
		if paths := w.Repo.Paths(pr.Head(), plan.Dir); len(paths) != 1 {
			t.Errorf("#%d has the plans %q", pr.Number, paths)
		}
	}
}

func TestMergeOfThePullRequestBelowMovesTheMergeBase(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: reviewed"})
	below := w.Open(risky(1))
	fromBelow := func(commit hub.Commit) harness.Pull {
		return w.Open(hub.PullOptions{From: below.Commits()[0].SHA, Fork: true, Commits: []hub.Commit{commit}})
	}
	documents, reverts, unrelated := fromBelow(docs("above")), fromBelow(reverted()), w.Open(harmless())
	documents.WantCheck("failure", "needs approval")
	reverts.WantCheck("success", "No plan needed")

	before := len(w.GitHub.Calls(hub.OpGetPull))
	below.Merge()
	documents.WantCheck("success", "No plan needed")
	reverts.WantCheck("failure", "needs approval")
	for _, call := range w.GitHub.Calls(hub.OpGetPull)[before:] {
		if strings.HasSuffix(call.Path, fmt.Sprint("/", unrelated.Number)) {
			t.Error("a pull request that shares no commit was looked at again")
		}
	}
}

func TestBranchThatIsDeletedDuringADraftStaysDeleted(t *testing.T) {
	w := start(t, harness.Options{})
	commit := w.GitHub.Hold(hub.OpCommit)
	pr := w.Begin(w.Repo, risky(1))
	w.Await(commit.Arrived)
	w.Repo.DeleteBranch(pr.Branch)
	commit.Release()
	w.Settle()
	if _, exists := w.Repo.Branches()[pr.Branch]; exists {
		t.Error("the commit brought the branch back")
	}
}

func TestForkIsFollowedWhileItsRefTrailsAndUntilItIsDeleted(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(hub.PullOptions{Files: harness.Harmless(0), Fork: true})
	catchUp := w.Repo.LagPullRefs()
	w.push(pr, revision(1))
	if check := pr.Check(); check.Passes() && pr.SidePlan().Path == "" {
		t.Errorf("the new head passes on what the old one changed: %q", check.Title)
	}
	catchUp()
	w.Sweep()
	pr.WantCheck("success", "Plan ready")

	pr.DeleteFork()
	w.Sweep()
	pr.WantCheck("success", "Plan ready")
}

func TestForcePushFromAnOlderCloneKeepsTheNewestPlan(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	pr := w.Open(risky(1))
	pulled := pr.Head()
	w.editPlan(pr, withWorkloadEdit)
	pr.ForcePush(pulled)
	pr.WantCheck("success", "Plan ready", "a force-push dropped it")
	_, text := w.wantPlan(pr.SidePlan())
	w.wantText(text, handEdit)
	w.wantDrafts(1)
}

func TestPlanOverwrittenWithSomethingElseFails(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(risky(1))
	path, _ := w.wantPlan(pr.Plan())
	for _, text := range []string{"Trust me.\n", "", strings.Repeat("x", 1<<20+1)} {
		pr.Commit(hub.Files{path: text})
		pr.WantCheck("failure", "unreadable-plan", "take the file out")
	}
	w.push(pr, hub.Commit{Delete: []string{path}})
	pr.Say(hub.Author, "/testplan")
	pr.WantCheck("success", "Plan ready")
}
