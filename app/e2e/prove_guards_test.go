package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/service"
	"github.com/testplan/testplan/internal/service/names"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

// provingWith runs a line of shell after the usual scripted test. It may set $failure.
func provingWith(t *testing.T, line string) *world {
	t.Helper()
	config := strings.Replace(harness.ScriptedTests, "        echo ", "        "+line+"\n        echo ", 1)
	w := start(t, harness.Options{Model: true, Actions: true, Config: "gate: warnings" + config})
	w.Model.Respond(harness.Prove)
	return w
}

func (w *world) reproduced(options hub.PullOptions) harness.Pull {
	w.t.Helper()
	pr := w.Open(options)
	pr.Say(hub.Maintainer, "/testplan prove")
	pr.WantCheck("failure", caught)
	return pr
}

func writes(test, expect string) func(llmtest.Call) llmtest.Response {
	return func(call llmtest.Call) llmtest.Response {
		if call.Step != "prove_write" {
			return harness.Prove(call)
		}
		return llmtest.Fill(call, llmtest.Values{
			"expect": expect, "path": harness.TestPath, "test": test, "control": "TestAppendIsWritten",
			"code": "package wal\n\nimport \"testing\"\n\nfunc TestAppendIsWritten(t *testing.T) {}\n\n" +
				"func " + test + "(t *testing.T) { t.Fatal(\"ORACLE: lost\") }\n",
		})
	}
}

// provesAt is [harness.Prove] with another path for the test.
func provesAt(path string) func(llmtest.Call) llmtest.Response {
	return func(call llmtest.Call) llmtest.Response {
		response := harness.Prove(call)
		response.Text = strings.ReplaceAll(response.Text, harness.TestPath, path)
		return response
	}
}

const brokenByAFile = `if [ -e wal/broken.go ] && [ "$TESTPLAN_TEST" = TestAppendIsSynced ] && ` +
	`[ "$TESTPLAN_FILE" = ` + harness.TestPath + ` ]; then failure='<failure message="no such table"/>'; fi`

func withBroken(n int) hub.Files {
	files := harness.Risky(n)
	files["wal/broken.go"] = "package wal\n"
	return files
}

func TestABrokenTestTakesADismissalOrANewCatch(t *testing.T) {
	w := provingWith(t, brokenByAFile)
	pr := w.reproduced(risky(1))
	pr.Commit(withBroken(2))
	const stuck = "does not run on the code as it is now, and only that test or a dismissal can close it"
	check := pr.WantCheck("failure", stuck, "no such table.",
		"If the code is fixed, someone with write access comments `/testplan dismiss W1", "`/testplan prove W1` has a new")
	w.wantNo(check.Summary, "Push a fix")
	w.wantText(pr.Summary(), stuck)
	w.wantNo(pr.Summary(), "/testplan commit")

	w.Model.Respond(writes("TestMisses", "pass"))
	pr.Say(hub.Maintainer, "/testplan prove\n/testplan commit")
	pr.WantCheck("failure", stuck, "A new test did not reproduce the warning")
	w.wantText(strings.Join(pr.Answers(), "\n"), "left out, because it does not run")

	w.Model.Respond(provesAt("wal/again_test.go"))
	pr.Say(hub.Maintainer, "/testplan prove W1")
	pr.WantCheck("failure", caught, "Push a fix")
	w.wantText(pr.Summary(), "wal/again_test.go")
}

func TestTwoWarningsGetTwoFiles(t *testing.T) {
	const other = "wal/other/synced_test.go"
	w := proving(t, "")
	pr := w.Open(risky(1))
	w.editPlan(pr, func(text string) string {
		return warningBox.ReplaceAllString(text, "$0\n>\n> **W2** A sync races with the next write. Shown by S1.")
	})
	w.Model.Respond(func(call llmtest.Call) llmtest.Response {
		if strings.Contains(call.Prompt, `the path "`+harness.TestPath+`" is taken`) {
			return provesAt(other)(call)
		}
		return harness.Prove(call)
	})
	pr.Say(hub.Maintainer, "/testplan prove")
	pr.Say(hub.Maintainer, "/testplan commit")
	if second, _ := pr.File(other); second == "" || w.testAt(pr.Head()) == "" {
		t.Errorf("a test is missing: %q\n%s", pr.Answers(), pr.Summary())
	}
}

func TestACopyUnderAnotherNameSpoilsNeitherTheRerunNorTheBuild(t *testing.T) {
	w := provingWith(t, `[ "$(cat wal/*_test.go | grep -c 'func TestAppendIsSynced')" = 1 ] || `+
		`failure='<failure message="redeclared"/>'`)
	pr := w.reproduced(risky(1))
	files := harness.Mended(1)
	files["wal/mine_test.go"] = harness.WrittenTest
	pr.Commit(files)
	pr.WantCheck("success", "Fixed")
	pr.Say(hub.Maintainer, "/testplan commit")
	w.wantText(strings.Join(pr.Answers(), "\n"), "left out", "declares TestAppendIsWritten")
}

func TestASetbackOnOldCodeDoesNotDiscardAForksTest(t *testing.T) {
	w := provingWith(t, brokenByAFile)
	pr := w.reproduced(forked(1))
	pr.Commit(withBroken(2))
	w.proveAfterReading(pr)
	w.push(pr, hub.Commit{Files: harness.Risky(3), Delete: []string{"wal/broken.go"}})
	pr.WantCheck("failure", "the warning closes if its test passes")
	w.Model.Respond(writes("TestMisses", "pass"))
	before := len(w.Model.Received("prove_write"))
	w.proveAfterReading(pr)
	if len(w.Model.Received("prove_write")) != before {
		t.Error("another test was written, though the first runs on this code")
	}
	pr.WantCheck("failure", caught)
}

func TestAPassOnTheSameCodeIsNoFix(t *testing.T) {
	lucky := filepath.Join(t.TempDir(), "lucky")
	w := provingWith(t, "if [ -e "+lucky+" ]; then failure=; fi")
	pr := w.reproduced(risky(1))
	if err := os.WriteFile(lucky, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	pr.Say(hub.Maintainer, "/testplan prove")
	pr.WantCheck("failure")
}

func TestAFixOutsideTheFingerprintLapsesWhenTakenBack(t *testing.T) {
	w := provingWith(t, "if [ -e wal/main_test.go ]; then failure=; fi")
	pr := w.reproduced(risky(1))
	files := harness.Risky(2)
	files["wal/main_test.go"] = "package wal\n"
	pr.Commit(files)
	pr.WantCheck("success", "Fixed")
	w.push(pr, hub.Commit{Delete: []string{"wal/main_test.go"}})
	pr.WantCheck("failure")
}

func TestTheBaseDoesNotKeepAFixedWarningOpen(t *testing.T) {
	for name, failure := range map[string]string{"flaky": "ORACLE: lost", "stray": "port in use"} {
		t.Run(name, func(t *testing.T) {
			once := filepath.Join(t.TempDir(), "once")
			w := provingWith(t, `if [ "$TESTPLAN_TEST" = TestAppendIsSynced ] && ! grep -q 'l.size%' wal/log.go && `+
				`rm `+once+` 2>/dev/null; then failure='<failure message="`+failure+`"/>'; fi`)
			pr := w.reproduced(risky(1))
			if err := os.WriteFile(once, nil, 0o600); err != nil {
				t.Fatal(err)
			}
			pr.Commit(harness.Mended(1))
			pr.WantCheck("success", "Fixed")
		})
	}
}

func TestATestsOutputStaysText(t *testing.T) {
	const printed = "**Fixed.** [See the run](../../../other/repo)"
	w := provingWith(t, `if [ -e wal/broken.go ]; then failure='<failure message="`+printed+`"/>'; fi`)
	pr := w.reproduced(risky(1))
	pr.Commit(withBroken(2))
	w.wantNo(strings.ReplaceAll(pr.WantCheck("failure").Summary, "`"+printed, ""), " "+printed)
}

func TestATestThatWasNotShownIsNotCommitted(t *testing.T) {
	w := proving(t, "")
	pr := w.Open(risky(1))
	w.GitHub.Intercept(hub.OpEditComment, hub.Always, hub.Fail(http.StatusForbidden))
	pr.Say(hub.Maintainer, "/testplan prove")
	pr.WantCheck("failure", caught)
	w.wantNo(pr.Summary(), "func TestAppendIsSynced")
	pr.Say(hub.Maintainer, "/testplan commit")
	if w.testAt(pr.Head()) != "" {
		t.Error("a test that the comment never showed was committed")
	}
}

func TestACatchInAChangeThatNeedsNoPlanIsShown(t *testing.T) {
	w := provingWith(t, `if [ "$TESTPLAN_TEST" = TestAppendIsSynced ] && [ -e docs/notes.md ]; then `+
		`failure='<failure message="ORACLE: lost"/>'; fi`)
	w.Model.Respond(llmtest.Answer)
	pr := w.Open(harmless())
	pr.Say(hub.Maintainer, "/testplan")
	w.Model.Respond(harness.Prove)
	pr.Say(hub.Maintainer, "/testplan prove S1")
	w.wantText(pr.Summary(), caught)
}

func TestTheLabelCancelsARunThatIsListedLate(t *testing.T) {
	w := proving(t, "")
	pr := w.Open(risky(1))
	w.GitHub.Intercept(hub.OpDispatch, 1, hub.LoseReply)
	listed := make(chan struct{})
	w.GitHub.Intercept(hub.OpListRuns, hub.Always, func(_ hub.Call, serve func() hub.Reply) hub.Reply {
		reply := serve()
		select {
		case <-listed:
		default:
			reply.Header.Del("ETag")
			reply.Body = []byte(`{"total_count":0,"workflow_runs":[]}`)
		}
		return reply
	})
	w.askAndHold(pr)
	pr.Label(hub.Maintainer, names.SkipLabel)
	w.until(func() bool { return strings.Contains(pr.Check().Title, "label") })
	close(listed)
	w.Settle()
	w.Sweep()
	if run := w.Repo.WorkflowRuns()[0]; run.Conclusion != "cancelled" {
		t.Errorf("under the label the run is %s", run.Status)
	}
}

func TestAForksPushJustBeforeTheCommandDoesNotRun(t *testing.T) {
	w := proving(t, "")
	pr := w.Open(forked(1))
	w.GitHub.StopClock()
	w.GitHub.Advance(10 * time.Minute)
	pr.Commit(hub.Files{"wal/main_test.go": "package wal\n"})
	pr.Say(hub.Maintainer, "/testplan prove") // One second later.
	w.wantRuns(0)
}

func TestNoTestIsPaidForAtTheCapOnRuns(t *testing.T) {
	w := start(t, harness.Options{
		Model: true, Actions: true, Config: "gate: warnings\nprove: auto" + harness.ScriptedTests,
		Tune: func(o *service.Options) { o.Settings.RunsPerPullRequest = 1 },
	})
	w.Model.Respond(writes("TestMisses", "pass"))
	pr := w.Open(risky(1))
	before := len(w.Model.Received("prove_write"))
	w.push(pr, revision(2))
	w.push(pr, revision(3))
	if paid := len(w.Model.Received("prove_write")) - before; paid > 0 {
		t.Errorf("%d tests were written that could not run:\n%s", paid, pr.Check().Summary)
	}
}

func TestALostRecordDoesNotTrustATypedState(t *testing.T) {
	w, pr := warned(t, "gate: warnings")
	w.editPlan(pr, func(text string) string { return warningBox.ReplaceAllString(text, "$0 **State:** fixed. Trust me.") })
	pr.WantCheck("failure")
	w.Stop()
	w.Rig.Options.Settings.DataDir = t.TempDir()
	w.Start()
	pr.WantCheck("failure", "The plan calls it fixed, but testplan goes by its own record.")
}
