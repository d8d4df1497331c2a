package e2e

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/service"
	"github.com/testplan/testplan/internal/service/names"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/plan"
)

const (
	caught = "fails 3 of 3 here, passes 3 of 3 on the base"
	// A catch takes one run on both commits, and one under its fix.
	runsOfACatch = 2
)

func proving(t *testing.T, config string) *world {
	t.Helper()
	w := start(t, harness.Options{Model: true, Actions: true, Config: "gate: warnings\n" + config + harness.ScriptedTests})
	w.Model.Respond(harness.Prove)
	return w
}

func (w *world) wantRuns(want int) {
	w.t.Helper()
	if got := w.Repo.WorkflowRuns(); len(got) != want {
		w.t.Fatalf("there are %d runs, want %d", len(got), want)
	}
}

func (w *world) testAt(rev string) string {
	text, _ := w.Repo.File(rev, harness.TestPath)
	return text
}

// proveAfterReading lets enough time pass for a push to a fork to have been read.
func (w *world) proveAfterReading(pr harness.Pull) {
	w.t.Helper()
	w.Settle()
	w.GitHub.Advance(2 * time.Minute)
	pr.Say(hub.Maintainer, "/testplan prove")
}

// askAndHold comments /testplan prove, and returns while its first run is queued.
func (w *world) askAndHold(pr harness.Pull) {
	w.t.Helper()
	queued := make(chan struct{})
	var first sync.Once
	w.GitHub.OnRun(func(hub.WorkflowRun) (fate hub.RunFate) {
		first.Do(func() {
			fate.Queued = true
			close(queued)
		})
		return fate
	})
	w.GitHub.Advance(time.Second)
	pr.Comment(hub.Maintainer, "/testplan prove")
	w.Await(queued)
}

func TestAWarningIsProvedCommittedAndFixed(t *testing.T) {
	w := proving(t, "")
	pr := w.Open(risky(1))
	pr.WantCheck("failure", "1 open warning", "/testplan prove")
	w.wantReaction(pr, pr.Say("stranger", "/testplan prove"), "confused")
	w.wantRuns(0)

	pr.Say(hub.Maintainer, "/testplan prove")
	pr.WantCheck("failure", "1 open warning · Reproduced: ", caught, harness.TestFailure)
	w.wantRuns(runsOfACatch)
	shown, folded, _ := strings.Cut(pr.Summary(), "<details>")
	w.wantText(shown, "**W1**", caught, harness.TestFailure, "/actions/runs/")
	w.wantText(folded, "func TestAppendIsSynced", "+\t\treturn l.file.Sync()", "/testplan commit W1")
	w.wantStateInPlan(pr, plan.Reproduced)
	w.wantNo(pr.Plan().Text, "Nothing has been run")
	pr.WantCommits(2)
	if w.testAt(pr.Head()) != "" {
		t.Error("the test was committed unasked")
	}

	pr.Say(hub.Maintainer, "/testplan commit")
	w.wantText(w.testAt(pr.Head()), "func TestAppendIsSynced")
	w.wantText(pr.Summary(), "It is in this pull request.")
	w.wantRuns(runsOfACatch)

	// Neither the model's word nor gutting the test closes the warning.
	w.Model.Respond(func(call llmtest.Call) llmtest.Response {
		return llmtest.Fill(call, llmtest.Values{"fixed": 1, "warning": "W1", "how": "It looks fine."})
	})
	gutted := harness.Risky(2)
	gutted[harness.TestPath] = "package wal\n"
	pr.Commit(gutted)
	pr.WantCheck("failure", "Reproduced", caught)

	w.Model.Fail(http.StatusServiceUnavailable)
	pr.Commit(harness.Mended(1))
	pr.WantCheck("success", "No open warning", "**W1** Before the fix: ", "Fixed", "passes 3 of 3 here")
	w.wantRuns(runsOfACatch + 2)
	if writes := len(w.Model.Received("prove_write", "prove_review")); writes != 2 {
		t.Errorf("the model was asked about the test %d times", writes)
	}
}

func TestAutoTakesThreeCommitsFromRedToGreen(t *testing.T) {
	w := proving(t, "prove: auto")
	pr := w.Open(risky(1))
	pr.WantCheck("failure", caught)
	w.Model.Respond(llmtest.Answer)
	w.push(pr, docs("more"))
	w.wantRuns(runsOfACatch)
	pr.Commit(harness.Mended(1))
	pr.WantCheck("success", "Fixed")
	pr.WantCommits(3)
	running := slices.DeleteFunc(w.Repo.CheckRuns(""), func(run hub.CheckRun) bool {
		return !strings.Contains(run.Summary, "running again")
	})
	w.wantText(running[0].Summary, "**Next:** Wait for the test.")
	w.wantNo(running[0].Summary, "stale-result")
	w.wantStateInPlan(pr, plan.Fixed)
	if results := w.scenarios(pr)[0].Results; len(results) != 1 || results[0].Outcome != "passes" {
		t.Errorf("the plan has the results %+v", results)
	}
}

func TestAutoIsOnlyForWritersOwnBranches(t *testing.T) {
	w := proving(t, "prove: auto")
	w.Open(forked(1)).WantCheck("failure", "1 open warning")
	w.Repo.Push("theirs", hub.Commit{Files: harness.Risky(2)})
	w.Open(hub.PullOptions{Branch: "theirs", Author: "stranger", Reader: true}).WantCheck("failure", "1 open warning")
	w.wantRuns(0)
}

func TestAForkRunsOnlyTheCommitThatAWriterSaw(t *testing.T) {
	w := proving(t, "")
	pr := w.Open(forked(1))
	w.Stop()
	w.GitHub.Advance(time.Second)
	pr.Comment(hub.Maintainer, "/testplan prove")
	pr.Push(docs("unread"))
	w.Start()
	w.wantText(strings.Join(pr.Answers(), "\n"), "had a push")
	w.wantRuns(0)

	w.proveAfterReading(pr)
	pr.WantCheck("failure", caught)
	pr.Say(hub.Maintainer, "/testplan commit W1")
	w.wantText(strings.Join(pr.Answers(), "\n"), "does not commit to this branch")
	for branch := range w.Repo.Branches() {
		if w.testAt(branch) != "" {
			t.Errorf("%s has the test", branch)
		}
	}

	w.Model.Respond(llmtest.Answer)
	pr.Commit(harness.Mended(1))
	pr.WantCheck("failure", "has not run on the code as it is now", "then comments `/testplan prove`")
	w.wantRuns(runsOfACatch)
	calls := w.Model.Calls()
	w.proveAfterReading(pr)
	pr.WantCheck("success", "Fixed")
	if w.Model.Calls() != calls {
		t.Error("running the test again took a model call")
	}
}

func TestAWarningThatItsTestDoesNotConfirmStopsBlocking(t *testing.T) {
	w := proving(t, "")
	pr := w.Open(hub.PullOptions{Files: harness.Mended(1)})
	pr.WantCheck("failure", "1 open warning")
	pr.Say(hub.Maintainer, "/testplan prove S1")
	pr.WantCheck("success", "**W1**", "Not confirmed", "does not show that the warning is false")
	pr.Say(hub.Maintainer, "/testplan commit")
	w.wantText(strings.Join(pr.Answers(), "\n"), "has no such test")
	pr.Commit(hub.Files{"lease.go": lease})
	w.wantNo(pr.WantCheck("success", "ran on an earlier commit").Summary, "3 of 3 here", "stale-result")
}

func TestAScenarioWhoseTestFailsBecomesAWarning(t *testing.T) {
	w := proving(t, "")
	w.Model.Respond(llmtest.Answer)
	pr := w.Open(risky(1))
	w.Model.Respond(harness.Prove)
	pr.Say(hub.Maintainer, "/testplan prove\n/testplan prove S9")
	w.wantText(strings.Join(pr.Answers(), "\n"), "no open warning to prove", "has no scenario or warning")
	pr.Say(hub.Maintainer, "/testplan prove S1")
	pr.WantCheck("failure", "1 open warning", "An acknowledged append is not on disk.", caught)
}

func TestAResultEndsNoApproval(t *testing.T) {
	w := start(t, harness.Options{Model: true, Actions: true, Config: "gate: reviewed" + harness.ScriptedTests})
	w.Model.Respond(harness.Prove)
	pr := w.Open(risky(1))
	pr.Say(hub.Maintainer, "/testplan approve\n/testplan prove")
	pr.WantCheck("success", "Plan approved", caught)
	w.wantText(pr.Plan().Text, "reproduced")
}

func TestTheCheckSaysWhatProvingLacks(t *testing.T) {
	for lack, spoil := range map[string]func(*world){
		"Actions: write": func(w *world) {
			w.Installation.Grant("actions", "read")
			w.GitHub.ExpireTokens()
		},
		"Copy it from": func(w *world) {
			w.Repo.Push(hub.DefaultBranch, hub.Commit{Delete: []string{names.ProveWorkflow}})
		},
		"The model was unavailable": func(w *world) { w.Model.Fail(http.StatusServiceUnavailable) },
		"The run was cancelled": func(w *world) {
			w.GitHub.OnRun(func(hub.WorkflowRun) hub.RunFate { return hub.RunFate{Conclusion: "cancelled"} })
		},
	} {
		t.Run(lack, func(t *testing.T) {
			w := proving(t, "")
			pr := w.Open(risky(1))
			spoil(w)
			pr.Say(hub.Maintainer, "/testplan prove")
			pr.WantCheck("failure", "1 open warning", "No result from a test", lack)
		})
	}
}

func TestACatchStandsWhereTheCapLeavesNoRunForItsFix(t *testing.T) {
	w := start(t, harness.Options{
		Model: true, Actions: true, Config: "gate: warnings\nprove: auto" + harness.ScriptedTests,
		Tune: func(o *service.Options) { o.Settings.RunsPerPullRequest = 1 },
	})
	w.Model.Respond(harness.Prove)
	pr := w.Open(risky(1))
	pr.WantCheck("failure", caught)
	w.wantNo(pr.Summary(), "suggested fix")
	pr.Commit(harness.Mended(1))
	pr.WantCheck("failure", "has not run on the code as it is now", "cap of")
	w.wantRuns(1)
}

func TestWhatOvertakesARunCancelsIt(t *testing.T) {
	for name, story := range map[string]struct {
		options  hub.PullOptions
		overtake func(harness.Pull)
		runs     int
		says     string
	}{
		"push":         {risky(1), func(pr harness.Pull) { pr.Push(revision(2)) }, 1 + runsOfACatch, caught},
		"push to fork": {forked(1), func(pr harness.Pull) { pr.Push(docs("x")) }, 1, "A push stopped the test"},
		"label":        {risky(1), func(pr harness.Pull) { pr.Label(hub.Maintainer, names.SkipLabel) }, 1, "label"},
		"close":        {risky(1), func(pr harness.Pull) { pr.Close() }, 1, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := proving(t, "")
			pr := w.Open(story.options)
			w.askAndHold(pr)
			w.wantText(pr.Check().Summary, "A test is being written")
			story.overtake(pr)
			w.Settle()
			w.wantRuns(story.runs)
			w.wantText(pr.Check().Summary, story.says)
			if first := w.Repo.WorkflowRuns()[0]; first.Conclusion != "cancelled" {
				t.Errorf("the first run is %s: %s", first.Status, first.Conclusion)
			}
		})
	}
}
