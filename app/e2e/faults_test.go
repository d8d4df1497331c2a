package e2e

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/service"
	"github.com/testplan/testplan/internal/service/names"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/plan"
)

func TestLostReplyRepeatsNothing(t *testing.T) {
	for _, op := range []hub.Op{hub.OpCreateCheckRun, hub.OpUpdateCheckRun, hub.OpCommit, hub.OpCreateComment} {
		t.Run(string(op), func(t *testing.T) {
			w := start(t, harness.Options{Model: true})
			w.GitHub.Intercept(op, 1, hub.LoseReply)
			pr := w.Open(risky(1))
			pr.WantCheck("success", "Plan ready")
			pr.WantCommits(1)
			w.wantComments(pr, 1)
			w.wantDrafts(1)
		})
	}
}

func TestErrorNeverPasses(t *testing.T) {
	for _, op := range []hub.Op{hub.OpGetFile, hub.OpGit, hub.OpListReviews, hub.OpCommit} {
		t.Run(string(op), func(t *testing.T) {
			w := start(t, harness.Options{})
			// A proxy's error page may well repeat the request's credentials.
			mend := w.GitHub.Intercept(op, hub.Always, func(hub.Call, func() hub.Reply) hub.Reply {
				return hub.Reply{
					Status: http.StatusBadGateway, Header: http.Header{"Content-Type": {"text/plain"}},
					Body: []byte(`{"message":"no route for ` + strings.Join(w.GitHub.Tokens(), " ") + `"}`),
				}
			})
			pr := w.Open(risky(1))
			pr.WantCheck("failure", "Internal error", "not in your change", "/testplan waive")
			for _, run := range w.Repo.CheckRuns("") {
				if run.Passes() {
					t.Errorf("%q passes", run.Title)
				}
			}
			mend()
			w.Sweep()
			pr.WantCheck("success", "Plan ready")
			pr.WantCommits(1)
		})
	}
}

func TestWaiverWorksWhenAnalysisDoesNot(t *testing.T) {
	w := start(t, harness.Options{})
	w.GitHub.Intercept(hub.OpGit, hub.Always, hub.Fail(http.StatusInternalServerError))
	pr := w.Open(risky(1))
	pr.Say(hub.Maintainer, "/testplan waive the bot cannot fetch")
	pr.WantCheck("success", "Waived by maintainer")
	w.push(pr, revision(2))
	pr.WantCheck("failure", "Internal error")
}

func TestRulesStandInUntilTheModelIsBack(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	w.Model.Fail(http.StatusServiceUnavailable)
	untouched, edited := w.Open(risky(1)), w.Open(risky(2))
	untouched.WantCheck("success", "Plan ready", "was unavailable")
	w.editPlan(edited, withWorkloadEdit)

	w.Model.Fail(0)
	w.sweepUntil(func() bool { return strings.Contains(untouched.Check().Summary, "Drafted by `stand-in`") })
	untouched.WantCommits(2)
	edited.WantCommits(1)
}

func TestModelIsAskedAgainByTheServicesClock(t *testing.T) {
	var ahead atomic.Int64
	w := start(t, harness.Options{Model: true, Tune: func(o *service.Options) {
		o.Settings.Quiet = time.Minute // The first retry is then due after twelve.
		o.Now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	}})
	w.Model.Fail(http.StatusServiceUnavailable)
	pr := w.Open(risky(1))
	w.Model.Fail(0)
	w.Sweep()
	pr.WantCheck("success", "was unavailable")

	ahead.Store(int64(time.Hour))
	w.Sweep()
	pr.WantCheck("success", "Drafted by `stand-in`")
}

func TestOddNamesStayNames(t *testing.T) {
	w := start(t, harness.Options{Config: "claims_file: --output=claims\nignore: ['--upload-pack=x']"})
	const base, branch = "-b/$(id)", "--upload-pack=x;é#%20"
	w.Repo.SetBranch(base, "main")
	pr := w.Open(hub.PullOptions{
		Title: "../../.github/workflows/x @everyone", Base: base, Branch: branch,
		Files: hub.Files{"--output=[a] `b`.go": lease},
	})
	pr.WantCheck("success", "Plan ready")
	for path := range pr.BotCommits()[0].Changes {
		if name, inFolder := strings.CutPrefix(path, plan.Dir+"/"); !inFolder || strings.Contains(name, "/") {
			t.Errorf("the bot wrote %s", path)
		}
	}
}

func TestScaffoldWritesOnlyTestFiles(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	w.Repo.Push("main", hub.Commit{Symlinks: map[string]string{"tests": "."}})
	pr := w.Open(risky(1))
	path, text := w.wantPlan(pr.Plan())
	target := w.scenarios(pr)[0].TargetFiles[0]
	for _, odd := range []string{"../escape_test.go", ".github/workflows/a_test.go", "tests/linked_test.go", "main.go"} {
		w.push(pr, hub.Commit{Files: hub.Files{path: strings.ReplaceAll(text, target, odd)}})
		pr.Say(hub.Maintainer, "/testplan scaffold")
		comments := pr.Comments()
		w.wantText(comments[len(comments)-1].Body, "left out")
	}
	pr.WantCommits(1)
}

func TestExpiredTokenAndRateLimitOnlyDelayTheCheck(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(risky(1))
	w.GitHub.ExpireTokens()
	w.push(pr, revision(2))
	pr.WantCheck("success", "Plan ready")

	w.GitHub.Intercept(hub.OpCommit, 1, hub.SecondaryLimit(http.StatusTooManyRequests, time.Second))
	pr.Push(revision(3))
	w.sweepUntil(func() bool { return pr.Check().Passes() })
	pr.WantCommits(3)
}

func TestCheckCompletesWithoutTheRightToCommitOrComment(t *testing.T) {
	w := start(t, harness.Options{})
	w.Installation.Grant("contents", "read")
	w.Installation.Grant("pull_requests", "read")
	pr := w.Open(risky(1))
	w.wantText(pr.WantCheck("success", "Plan ready", "carries the plan").Text, "Scenario S1")
	pr.Say(hub.Maintainer, "/testplan waive nothing can be acknowledged")
	pr.WantCheck("success", "Waived")
}

func TestCommentIsFoundPastTheFirstPage(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(harmless())
	for range 110 {
		pr.Comment("stranger", "<!-- testplan:summary -->\nNot the bot's.")
	}
	w.push(pr, revision(1))
	w.push(pr, revision(2))
	w.wantComments(pr, 1)

	pr.DeleteComment(pr.BotComments()[0].ID)
	w.push(pr, docs("more"))
	w.wantComments(pr, 1)
}

func TestModelsEarlierPlanOutlastsAnOutage(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	pr := w.Open(risky(1))
	w.Model.Fail(http.StatusServiceUnavailable)
	w.push(pr, revision(2))
	pr.WantCheck("success", "Plan ready", "was unavailable", "earlier text stays", "acked writes survive restart")

	w.Model.Fail(0)
	w.sweepUntil(func() bool { return strings.Contains(pr.Check().Summary, "Drafted by `stand-in`") })
	_, text := w.wantPlan(pr.Plan())
	w.wantNo(text, "earlier version of this change", "could not be used")
}

func TestEditSurvivesADraftThatWaitsToBeCommitted(t *testing.T) {
	const redrafted = "Cut the power during the second append, and restart."
	for name, test := range map[string]struct{ fork, restart bool }{
		"branch": {}, "branch, restart": {restart: true}, "side": {fork: true}, "side, restart": {fork: true, restart: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, harness.Options{Model: true})
			pr := w.Open(hub.PullOptions{Files: harness.Risky(1), Fork: test.fork})
			branch, current := pr.Branch, pr.Plan
			if test.fork {
				branch, current = names.SideBranch, pr.SidePlan
			}
			path, text := w.wantPlan(current())
			w.Model.Respond(func(call llmtest.Call) llmtest.Response {
				return llmtest.Fill(call, llmtest.Values{"faults": redrafted})
			})
			commit := w.GitHub.Hold(hub.OpCommit)
			pr.Comment(hub.Maintainer, "/testplan")
			w.Await(commit.Arrived)
			edit := w.Repo.Push(branch, hub.Commit{Author: hub.Author, Files: hub.Files{path: strings.Replace(text, "\n## 7d.", "\n- "+handEdit+"\n\n## 7d.", 1)}})
			if test.restart {
				// The bot gets no further look at the branch until it has been restarted.
				mend := w.GitHub.Intercept(hub.OpGit, hub.Always, hub.Fail(http.StatusBadGateway))
				commit.Release()
				w.Settle()
				w.Stop()
				mend()
				w.Start()
			}
			commit.Release()
			w.Sweep()

			pr.WantCheck("success", "Plan ready")
			for _, part := range []string{handEdit, "**Faults:** " + redrafted} {
				if n := strings.Count(current().Text, part); n != 1 {
					t.Errorf("the plan has %q %d times:\n%s", part, n, current().Text)
				}
			}
			if !slices.ContainsFunc(w.Repo.Log(branch), func(c hub.CommitInfo) bool { return c.SHA == edit }) {
				t.Error("the edit's commit is gone")
			}
			writes := func() int {
				return len(w.GitHub.Calls(hub.OpCommit, hub.OpCreateCheckRun, hub.OpUpdateCheckRun, hub.OpCreateComment, hub.OpEditComment))
			}
			before := writes()
			if w.Sweep(); writes() != before {
				t.Error("another sweep wrote something")
			}
		})
	}
}

func TestForkIsCheckedWhenTheAPITrailsItsPush(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(hub.PullOptions{Files: harness.Harmless(0), Fork: true})
	old := pr.Head()
	w.GitHub.Intercept(hub.OpGetPull, 1, func(_ hub.Call, serve func() hub.Reply) hub.Reply {
		reply := serve()
		reply.Body = bytes.ReplaceAll(reply.Body, []byte(pr.Head()), []byte(old))
		reply.Header.Del("ETag")
		return reply
	})
	w.push(pr, revision(1))
	pr.WantCheck("success", "Plan ready")
	w.wantComments(pr, 1)
}

func TestScaffoldWhoseReplyIsLostDoesNotUndoARevert(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	pr := w.Open(risky(1))
	target := w.scenarios(pr)[0].TargetFiles[0]
	w.GitHub.Intercept(hub.OpCommit, 1, func(_ hub.Call, serve func() hub.Reply) hub.Reply {
		serve()
		pr.Push(hub.Commit{Delete: []string{target}})
		return hub.Reply{}
	})
	pr.Say(hub.Maintainer, "/testplan scaffold")
	pr.WantCheck("success", "Plan ready")
	pr.WantCommits(2) // the plan and the skeletons
	if _, there := pr.File(target); there {
		t.Error("the skeleton is back")
	}

	pr.Say(hub.Maintainer, "/testplan scaffold")
	if _, there := pr.File(target); !there {
		t.Error("a new command brought no skeleton")
	}
}

func TestLateApprovalBindsByGitHubsClock(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: reviewed"})
	w.GitHub.Advance(30 * time.Second) // the service's clock is now that far behind
	pr := w.Open(risky(1))
	w.GitHub.OnDelivery(hub.Every(hub.Delay))
	approval := pr.Say(hub.Maintainer, "/testplan approve")
	w.GitHub.OnDelivery(nil)
	w.GitHub.Advance(5 * time.Second)
	w.push(pr, revision(2))

	w.GitHub.Send(w.GitHub.TakeDelayed()...)
	pr.WantCheck("failure", "needs approval")
	w.wantReaction(pr, approval, "+1")
}
