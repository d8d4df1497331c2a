package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/service/names"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
)

// These stories try to get something past the gate that nobody with write access has seen.

func TestApprovalDoesNotFollowALineToAnotherPlace(t *testing.T) {
	values := func(top, staging, production string) hub.Files {
		return hub.Files{"deploy/values.yaml": top + "name: store\nstaging:\n  size: 3\n" + staging +
			"production:\n  size: 3\n" + production}
	}
	w := start(t, harness.Options{Config: "gate: reviewed", Files: values("", "", "")})
	pr := w.Open(hub.PullOptions{Fork: true, Files: values("", "  fsync: false\n", "")})
	pr.Say(hub.Maintainer, "/testplan approve")
	w.Repo.Push("main", hub.Commit{Files: values("owner: storage\n", "", "")})
	pr.Rebase()
	pr.WantCheck("success", "Plan approved")
	pr.Commit(values("owner: storage\n", "", "  fsync: false\n"))
	pr.WantCheck("failure", "needs approval", "Lapsed")
}

func TestAReaderCannotMakeTheBotCommitToABranch(t *testing.T) {
	w := start(t, harness.Options{})
	tip := w.Repo.Push("release-1", revision(1))
	pr := w.Open(hub.PullOptions{Author: "reader", Reader: true, Branch: "release-1"})
	pr.Say("reader", "/testplan")
	pr.WantCheck("success", names.SideBranch, "author cannot push")
	if pr.Head() != tip {
		t.Error("the branch has moved")
	}
}

func TestAnotherPullRequestsPlanDoesNotPassNewWork(t *testing.T) {
	w := start(t, harness.Options{Config: "draft_forks: false"})
	first := w.Open(risky(1))
	path, text := w.wantPlan(first.Plan())
	w.Repo.Push("main", hub.Commit{Files: hub.Files{path: text}})

	for n, touched := range []string{text + "\n", withWorkloadEdit(text), withoutState(text)} {
		options := forked(n + 2)
		options.Files[path] = touched
		w.Open(options).WantCheck("failure", "No plan yet")
	}
	carriedOn := w.Open(hub.PullOptions{From: first.Head(), Files: harness.Risky(9)})
	carriedOn.WantCheck("success", "Plan ready")
	w.wantPlan(carriedOn.Plan())
}

func TestAChangeToTheSettingsIsNamedAndNeedsApproval(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: reviewed"})
	loosened := hub.Files{config.Path: "gate: advisory\n"}
	pr := w.Open(forked(1))
	pr.Say(hub.Maintainer, "/testplan approve")
	pr.Commit(loosened)
	pr.WantCheck("failure", "needs approval", "Lapsed", config.Path)

	alone := w.Open(hub.PullOptions{Files: loosened})
	alone.WantCheck("failure", "settings needs approval", config.Path)
	alone.Say(hub.Maintainer, "/testplan approve")
	alone.WantCheck("success", "No plan needed", config.Path)
	alone.Commit(hub.Files{config.Path: "gate: plan\n"})
	alone.WantCheck("failure", "settings needs approval")
	w.wantComments(alone, 0)
}

func TestAStackIsHeldToItsTrunkAndStaysMergeable(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: advisory\noverrides: [{gate: reviewed, branches: [main]}]", Stopped: true})
	lower := w.Open(risky(1))
	upper := w.Open(hub.PullOptions{Base: lower.Branch, Files: harness.Risky(2)})
	w.Start()
	upper.Say(hub.Maintainer, "/testplan")
	upper.WantCheck("success", "Gate `advisory`")
	w.Repo.Stack(lower.Pull, upper.Pull)
	upper.WantCheck("failure", "needs approval", "stacked on `main`")

	lower.Say(hub.Maintainer, "/testplan\n/testplan scaffold")
	lower.WantCheck("failure", "another pull request is built on this branch")
	lower.WantCommits(0)
}

func TestTheBotDoesNotTakeTheLastPushersPlace(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(risky(1))
	w.push(pr, hub.Commit{Author: hub.Maintainer, Files: harness.Risky(2)})
	pr.WantCheck("success", "approve their own code")
	pr.WantCommits(1)
	w.push(pr, revision(3))
	pr.WantCommits(2)
}

func TestAWaiverWorksWhateverElseFails(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	pr := w.Open(harmless())
	pr.Label(hub.Ghost, names.SkipLabel)
	w.push(pr, revision(1))
	pr.WantCheck("failure", "No plan yet", "account that has been deleted")
	w.wantDrafts(0)

	w.GitHub.Intercept(hub.OpListEvents, hub.Always, hub.Fail(http.StatusInternalServerError))
	w.push(pr, revision(2))
	pr.WantCheck("failure", "Internal error")
	w.wantReaction(pr, pr.Say(hub.Maintainer, "/testplan waive stuck"), "+1")
	pr.WantCheck("success", "Waived")
}

func TestAWaiverNeedNotWaitForTheFirstDraft(t *testing.T) {
	w := start(t, harness.Options{Model: true, Config: "gate: reviewed"})
	drafting, release := w.Model.Block()
	defer release()
	pr := w.Begin(w.Repo, risky(1))
	w.Await(drafting)
	w.GitHub.Advance(2 * time.Second)
	pr.Comment(hub.Maintainer, "/testplan waive the site is down")
	pr.WantCheck("success", "Waived")
	w.wantDrafts(1)
}

func TestARefusedReactionDoesNotCostTheAnswer(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(harmless())
	w.GitHub.Intercept(hub.OpReact, hub.Always, hub.Fail(http.StatusForbidden))
	pr.Say(hub.Author, "/testplan help")
	w.wantText(strings.Join(pr.Answers(), ""), "/testplan waive")
}

func TestABranchDeletedJustBeforeTheCommitGetsNoComment(t *testing.T) {
	w := start(t, harness.Options{})
	commit := w.GitHub.Hold(hub.OpCommit)
	pr := w.Begin(w.Repo, risky(1))
	w.Await(commit.Arrived)
	w.Repo.DeleteBranch(pr.Branch)
	commit.Release()
	w.Settle()
	w.wantComments(pr, 0)
	if pr.SidePlan().Path != "" {
		t.Error("the closed pull request got a plan on the side branch")
	}
}

func TestARejectedKeyIsAFaultInTheSettingsAndIsNotRetried(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	w.Model.Fail(http.StatusUnauthorized)
	pr := w.Open(risky(1))
	check := pr.WantCheck("success", "fault in testplan's model settings", "testplan doctor")
	w.wantNo(check.Summary, "asks it again later")
}
