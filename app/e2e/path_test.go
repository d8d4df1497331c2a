package e2e

import (
	"net/http"
	"strings"
	"testing"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

func TestPullRequestGetsItsPlanCommitAndCheck(t *testing.T) {
	for _, drafter := range []string{"rules", "model"} {
		t.Run(drafter, func(t *testing.T) {
			w := startEvenIfShort(t, harness.Options{Model: drafter == "model"})
			pr := w.Open(risky(1))

			pr.WantCommits(1)
			commit := pr.BotCommits()[0]
			path, text := w.wantPlan(pr.Plan())
			if commit.SHA != pr.Head() || len(commit.Changes) != 1 || !strings.HasSuffix(path, "-1.md") {
				t.Errorf("the commit is %+v", commit)
			}
			w.wantNo(commit.Message, "[skip ci]", "Signed-off-by")
			w.wantText(text, "Append", harness.LogPath)
			w.wantNo(text, commit.Parents[0])
			check := pr.WantCheck("success", "Plan ready")
			if drafter == "model" {
				w.wantDrafts(1)
				w.wantText(check.Summary, "Drafted by `stand-in`", "tokens in")
			} else {
				w.wantText(check.Summary, "Drafted by rules (no model call)")
			}
			if runs := w.Repo.CheckRuns(pr.Head()); len(runs) != 1 || runs[0].Name != "testplan" {
				t.Errorf("the bot's own commit has the runs %+v", runs)
			}
		})
	}
}

func TestPushDuringADraftIsKept(t *testing.T) {
	w := startEvenIfShort(t, harness.Options{Model: true})
	drafting, release := w.Model.Block()
	pr := w.Begin(w.Repo, risky(1))
	w.Await(drafting)
	if check := pr.Check(); check.Status != "in_progress" {
		t.Errorf("during the draft the check is %q", check.Status)
	}
	pushed := pr.Push(revision(2))
	release()
	w.Settle()

	pr.WantCommits(1)
	if parent := pr.BotCommits()[0].Parents[0]; parent != pushed {
		t.Errorf("the plan was committed on %s, not on the push %s", parent, pushed)
	}
	pr.WantCheck("success", "Plan ready")
	w.wantDrafts(2)
}

func TestPushThatRacesTheCommitIsKept(t *testing.T) {
	w := startEvenIfShort(t, harness.Options{Model: true})
	commit := w.GitHub.Hold(hub.OpCommit)
	pr := w.Begin(w.Repo, risky(1))
	w.Await(commit.Arrived)
	pushed := pr.Push(docs("late"))
	commit.Release()
	w.Settle()

	pr.WantCommits(1)
	if parent := pr.BotCommits()[0].Parents[0]; parent != pushed {
		t.Errorf("the plan was committed on %s, not on the push %s", parent, pushed)
	}
	pr.WantCheck("success", "Plan ready")
	w.wantDrafts(1)
}

func TestDocsOnlyChangeIsLeftAloneUntilAsked(t *testing.T) {
	w := startEvenIfShort(t, harness.Options{Model: true})
	pr := w.Open(harmless())
	pr.WantCheck("success", "No plan needed", "Testing that fits")
	pr.WantCommits(0)
	w.wantDrafts(0)
	w.wantComments(pr, 0)

	pr.Say(hub.Maintainer, "/testplan")
	pr.WantCommits(1)
	pr.WantCheck("success", "Plan drafted on request")

	w.push(pr, docs("more"))
	pr.WantCommits(1)
	w.wantPlan(pr.Plan())
}

func TestModelMayAnswerThatLighterTestingIsEnough(t *testing.T) {
	const greeting = "package greet\n\nfunc greeting(name string) string { return \"Hello, \" + name }\n"
	w := startEvenIfShort(t, harness.Options{Model: true, Files: hub.Files{"greet/greet.go": greeting}})
	w.Model.Respond(llmtest.Lighter)
	pr := w.Open(hub.PullOptions{Files: hub.Files{"greet/greet.go": strings.Replace(greeting, "+ name", `+ name + "!"`, 1)}})
	pr.WantCheck("success", "lighter testing is enough", "A unit test of its text")
	pr.WantCommits(0)
	w.wantComments(pr, 0)

	w.SetConfig("gate: reviewed")
	pr.WantCheck("failure", "needs approval")
	pr.WantCommits(1)
}

func TestRulesMayAnswerSoTooAndTheModelIsAskedOnceItIsBack(t *testing.T) {
	const greeting = "package greet\n\nfunc greeting(name string) string { return \"Hello, \" + name }\n"
	w := start(t, harness.Options{Model: true, Config: "gate: warnings", Files: hub.Files{"greet/greet.go": greeting}})
	w.Model.Fail(http.StatusServiceUnavailable)
	pr := w.Open(hub.PullOptions{Files: hub.Files{"greet/greet.go": strings.Replace(greeting, "+ name", `+ name + "!"`, 1)}})
	pr.WantCheck("success", "lighter testing is enough", "**Blast radius:**", "Not examined")
	pr.WantCommits(0)
	w.wantComments(pr, 0)

	w.Model.Fail(0)
	w.sweepUntil(func() bool { return pr.Plan().Path != "" })
}

func TestDiffIsFromTheMergeBase(t *testing.T) {
	w := startEvenIfShort(t, harness.Options{})
	forkPoint := w.Repo.Branches()["main"]
	w.Repo.Push("main", revision(1))
	w.Open(hub.PullOptions{From: forkPoint, Files: harness.Harmless(0)}).WantCheck("success", "No plan needed", forkPoint[:7])
}
