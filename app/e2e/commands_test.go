package e2e

import (
	"fmt"
	"testing"

	"github.com/testplan/testplan/internal/service/names"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
)

func TestWhoMayGiveWhichCommand(t *testing.T) {
	w := start(t, harness.Options{})
	w.Repo.SetRole("triager", hub.RoleTriage)
	pr := w.Open(forked(1))
	for _, test := range []struct{ from, command, reaction, answer string }{
		{"stranger", "/testplan help", "+1", "`/testplan waive [S2] <reason>`"},
		{"stranger", "/testplan", "confused", "author, and for people with write access"},
		{"stranger", "/testplan note trust me", "confused", "author, and for people with write access"},
		{"triager", "/testplan waive no time", "confused", "needs write access"},
		{hub.Author, "/testplan approve", "confused", "needs write access"},
		{hub.Author, "/testplan scaffold", "confused", "needs write access"},
		{hub.Author, "  /TestPlan   CHECK \r\n\r\nOn Monday, testplan wrote:\r\n> /testplan help\r\n", "+1", ""},
		{hub.Author, "/testplan chekc", "confused", "Did you mean `/testplan check`?"},
		{hub.Maintainer, "/testplan waive", "confused", "needs a reason"},
		{hub.Maintainer, "/testplan waive S99 later", "confused", "no scenario `S99`"},
		{hub.Maintainer, "/testplan scaffold", "+1", "`testplan scaffold docs/"},
		{hub.Maintainer, "> /testplan waive quoted\n\n```\n/testplan waive fenced\n```", "", ""},
		{"other[bot]", "/testplan help", "", ""},
	} {
		id := pr.Say(test.from, test.command)
		w.wantReaction(pr, id, test.reaction)
		comments := pr.Comments()
		if last := comments[len(comments)-1]; test.answer != "" {
			w.wantText(last.Body, test.answer)
		} else if last.ID != id {
			t.Errorf("%q was answered with %q", test.command, last.Body)
		}
	}
	w.Sweep()
	w.wantComments(pr, 11)
	pr.WantCheck("success", "Plan ready")
}

func TestCommandRunsOnce(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	pr := w.Open(risky(1))
	w.GitHub.OnDelivery(hub.Every(hub.Duplicate))
	w.GitHub.Intercept(hub.OpCreateComment, 1, hub.LoseReply)
	id := pr.Say(hub.Author, "/testplan\n/testplan help")
	pr.EditComment(id, "/testplan\n/testplan help\n\nEdited.")
	w.Restart()
	w.Sweep()
	w.wantDrafts(2)
	w.wantComments(pr, 2)

	w.GitHub.OnDelivery(hub.Every(hub.Drop))
	id = pr.Comment(hub.Author, "/testplan")
	w.Sweep()
	w.wantReaction(pr, id, "+1")
	w.wantDrafts(3)
}

func TestNoteIsRemembered(t *testing.T) {
	const note = "The log is on battery-backed storage."
	w := start(t, harness.Options{Model: true})
	pr := w.Open(risky(1))
	pr.Say(hub.Author, "/testplan note "+note)
	w.Restart()
	w.push(pr, revision(2))
	w.wantDrafts(3)
	for _, call := range w.Model.Received("investigate", "redraft")[1:] {
		w.wantText(call.Prompt, note)
	}
}

func TestRerunAndButtons(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	pr := w.Open(forked(1)) // the events of a fork's check name no pull request
	for i, press := range []func(){
		func() { w.Repo.Rerun(hub.Maintainer, pr.Head()) },
		func() { w.Repo.RerunAll(hub.Maintainer, pr.Head()) },
		func() { w.Repo.Press(hub.Maintainer, pr.Head(), "Check again") },
		func() { pr.Comment(hub.Author, "/testplan check") },
	} {
		press()
		w.Settle()
		if got := len(w.Repo.CheckRuns(pr.Head())); got != i+2 {
			t.Errorf("request %d left %d runs", i+1, got)
		}
	}
	w.wantDrafts(1)
	w.Repo.Press(hub.Maintainer, pr.Head(), "Draft again")
	w.Settle()
	w.wantDrafts(2)
	pr.WantCheck("success", "Plan ready")
}

func TestWaiverLapsesWithTheChange(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: tests"})
	pr := w.Open(risky(1))
	pr.Say(hub.Maintainer, "/testplan waive reverts last week's change")
	w.push(pr, docs("same fingerprint"))
	pr.WantCheck("success", "Waived by maintainer", "reverts last week's change")
	w.push(pr, revision(2))
	pr.WantCheck("failure", "needs approval", "Lapsed")
}

func TestSkipLabel(t *testing.T) {
	w := start(t, harness.Options{Model: true, Config: "gate: tests"})
	w.Repo.SetRole("triager", hub.RoleTriage)
	pr := w.Open(hub.PullOptions{Commits: []hub.Commit{{Message: "An empty commit"}}})
	pr.WantCheck("success", "No plan needed")
	pr.Label(hub.Maintainer, names.SkipLabel)
	pr.Push(revision(1))
	w.wantReaction(pr, pr.Say(hub.Author, "/testplan"), "confused")
	check := pr.WantCheck("success", names.SkipLabel)
	w.wantText(check.Summary, hub.Maintainer)
	w.wantNo(fmt.Sprint(check), harness.LogPath, "Append")
	w.wantDrafts(0)
	pr.WantCommits(0)

	pr.Unlabel(hub.Maintainer, names.SkipLabel)
	pr.Label("triager", names.SkipLabel)
	pr.WantCheck("failure", "needs approval", "only when someone with write access")

	pr.Unlabel("triager", names.SkipLabel)
	pr.Label(hub.Maintainer, names.SkipLabel)
	w.Settle()
	w.wantComments(pr, 1) // the refusal, with the plan's comment taken down
}

func TestSkipLabelDuringADraftPublishesNothing(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	drafting, release := w.Model.Block()
	pr := w.Begin(w.Repo, risky(1))
	w.Await(drafting)
	pr.Label(hub.Maintainer, names.SkipLabel)
	release()
	pr.WantCheck("success", names.SkipLabel)
	pr.WantCommits(0)
	w.wantComments(pr, 0)
}

func TestSkipLabelStopsWritesToTheSideBranch(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(forked(1))
	w.wantPlan(pr.SidePlan())
	pr.Label(hub.Maintainer, names.SkipLabel)
	w.push(pr, revision(2))
	if commits := len(w.Repo.Log(names.SideBranch)); commits != 1 {
		t.Errorf("the side branch has %d commits", commits)
	}
}
