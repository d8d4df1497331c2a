package e2e

import (
	"testing"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
)

const strictRelease = "commit: never\noverrides:\n  - gate: reviewed\n    branches: [release]"

func TestTwoPullRequestsOnOneCommit(t *testing.T) {
	for _, bases := range [][2]string{{"main", "release"}, {"release", "main"}} {
		t.Run(bases[0]+" first", func(t *testing.T) {
			w := start(t, harness.Options{Config: strictRelease})
			w.Repo.SetBranch("release", "main")
			w.Repo.Push("topic", revision(1))
			pulls := map[string]harness.Pull{}
			for _, base := range bases {
				pulls[base] = w.Open(hub.PullOptions{Branch: "topic", Base: base})
			}
			lenient := pulls["main"]
			lenient.WantCheck("failure", "needs approval")
			lenient.Say(hub.Author, "/testplan check")
			lenient.WantCheck("failure", "needs approval")

			pulls["release"].Close()
			lenient.WantCheck("success", "Plan ready")

			pulls["release"].Reopen()
			lenient.WantCheck("failure", "needs approval")
		})
	}
}

func TestPassIsNotLentToAPullRequestThatIsStillBeingJudged(t *testing.T) {
	w := start(t, harness.Options{Model: true, Config: strictRelease})
	w.Repo.SetBranch("release", "main")
	lenient := w.Open(risky(1))
	drafting, release := w.Model.Block()
	strict := w.Begin(w.Repo, hub.PullOptions{Title: "Backport", Branch: lenient.Branch, Base: "release"})
	w.Await(drafting)

	// Passes on one pull request run in turn: once the second command is seen to, the first pass is over.
	for _, command := range []string{"/testplan check", "/testplan help"} {
		reacted := w.GitHub.HoldReply(hub.OpReact)
		lenient.Comment(hub.Author, command)
		w.Await(reacted.Arrived)
		reacted.Release()
	}
	if check := strict.Check(); check.Completed() {
		t.Errorf("while its plan is drafted, the stricter pull request shows %q", check.Title)
	}
	release()
	strict.WantCheck("failure", "needs approval")
}

func TestMergeGroupGetsItsPullRequestsVerdicts(t *testing.T) {
	w := start(t, harness.Options{Model: true, Config: "gate: reviewed"})
	first, unapproved := w.Open(harmless()), w.Open(risky(1))
	last := w.Open(hub.PullOptions{Files: hub.Files{"NOTES.md": "Notes.\n"}})
	calls, commits := w.Model.Calls(), len(w.GitHub.Calls(hub.OpCommit))
	want := func(group hub.MergeGroup, conclusion string) {
		t.Helper()
		if check := w.Repo.Check(group.Head); check.Conclusion != conclusion {
			t.Errorf("%s is %q (%s), want %s", group.Branch, check.Conclusion, check.Title, conclusion)
		}
	}

	groups := []hub.MergeGroup{first.Enqueue(), unapproved.Enqueue(), last.Enqueue()}
	w.Settle()
	want(groups[0], "success")
	want(groups[1], "failure")
	want(groups[2], "failure")
	w.wantText(w.Repo.Check(groups[2].Head).Summary, "#1 (success)", "#2 (failure)", "#3 (success)")

	for _, pr := range []harness.Pull{last, unapproved, first} {
		pr.Dequeue()
	}
	unapproved.Say(hub.Maintainer, "/testplan approve")
	w.GitHub.OnDelivery(hub.Every(hub.Drop))
	undelivered := unapproved.Enqueue()
	w.Sweep()
	want(undelivered, "success")
	if w.Model.Calls() != calls || len(w.GitHub.Calls(hub.OpCommit)) != commits {
		t.Error("the queue caused a model call or a commit")
	}
}

func TestQueuedPullRequestIsNotPushedToAndItsGroupFollowsItsVerdict(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: reviewed"})
	pr := w.Open(harmless())
	group := pr.Enqueue()
	pr.Say(hub.Maintainer, "/testplan")
	pr.WantCommits(0)
	pr.WantCheck("success", "refused the commit")

	w.SetConfig("gate: strict")
	w.Repo.Rerun(hub.Maintainer, group.Head)
	w.Settle()
	if check := w.Repo.Check(group.Head); check.Conclusion != "failure" {
		t.Errorf("after Re-run the group has %q (%s)", check.Conclusion, check.Title)
	}
}
