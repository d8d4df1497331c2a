package e2e

import (
	"net/http"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/plan"
)

func TestReviewedGate(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: reviewed"})
	pr := w.Open(risky(1))
	pr.WantCheck("failure", "needs approval", "/testplan approve")
	pr.Say(hub.Author, "/testplan approve")
	pr.WantCheck("failure", "needs approval")

	pr.Say(hub.Maintainer, "/testplan approve S1 is the one")
	w.Restart()
	w.Repo.Push("main", docs("moved on"))
	pr.Rebase()
	pr.WantCheck("success", "Plan approved", "Approved by **maintainer**", "S1 is the one")

	w.editPlan(pr, withWorkloadEdit)
	pr.WantCheck("failure", "needs approval", "Lapsed")
	pr.Say(hub.Maintainer, "/testplan approve")
	pr.WantCheck("success", "Plan approved")
	w.push(pr, revision(2))
	pr.WantCheck("failure", "needs approval")
}

func TestLateApprovalDoesNotCoverALaterPush(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: reviewed"})
	pr := w.Open(risky(1))
	w.GitHub.OnDelivery(hub.Every(hub.Delay))
	pr.Say(hub.Maintainer, "/testplan approve")
	w.GitHub.OnDelivery(nil)
	w.GitHub.Advance(2 * time.Second)
	w.push(pr, revision(2))
	w.GitHub.Send(w.GitHub.TakeDelayed()...)
	pr.WantCheck("failure", "needs approval", "Lapsed")
}

const writtenTest = `package wal

import "testing"

func TestAppendSurvivesRestart(t *testing.T) {
	if err := new(Log).Append(nil); err != nil {
		t.Fatal(err)
	}
}
`

func TestTestsGate(t *testing.T) {
	w := start(t, harness.Options{Model: true, Config: "gate: tests"})
	pr := w.Open(risky(1))
	pr.Say(hub.Maintainer, "/testplan approve")
	pr.WantCheck("failure", "still to write", "has no test that this pull request adds")

	pr.Say(hub.Maintainer, "/testplan scaffold")
	pr.WantCheck("failure", "still to write", "still has a TODO region")
	scenarios := w.scenarios(pr)
	if got := pr.BotCommits()[1].Changes; got[scenarios[0].TargetFiles[0]] != "A" {
		t.Fatalf("the skeletons' commit changes %v", got)
	}

	for _, scenario := range scenarios[1:] {
		pr.Say(hub.Maintainer, "/testplan waive "+scenario.ID+" needs three hosts")
	}
	target := scenarios[0].TargetFiles[0]
	skeleton, _ := pr.File(target)
	w.push(pr, hub.Commit{Files: hub.Files{target: regexp.MustCompile(`(?m)^.*TODO.*\n`).ReplaceAllString(skeleton, "")}})
	pr.WantCheck("failure", "1 test still to write", "is skipped")
	pr.Commit(hub.Files{target: "\n"})
	pr.WantCheck("failure", "1 test still to write", "has no test")
	pr.Commit(hub.Files{target: writtenTest})
	pr.WantCheck("success", "tests are written or waived")

	w.push(pr, hub.Commit{Delete: []string{target}})
	pr.WantCheck("failure", "1 test still to write")
	pr.Say(hub.Maintainer, "/testplan waive S1 covered by the soak test")
	pr.WantCheck("success", "S1 waived by **maintainer**", "soak test")
}

func TestTestsGateAcceptsACoveringTest(t *testing.T) {
	w := startEvenIfShort(t, harness.Options{Model: true, Config: "gate: tests"})
	pr := w.Open(risky(1))
	w.editPlan(pr, func(text string) string {
		return workloadField.ReplaceAllString(text, "$0\n- **Covered by:** `TestAppendSurvivesRestart`")
	})
	pr.Say(hub.Maintainer, "/testplan approve")
	pr.WantCheck("failure", "still to write")
	pr.Commit(hub.Files{"wal/log_test.go": strings.Replace(writtenTest, "t.Fatal(err)", "_ = err", 1)})
	pr.WantCheck("failure", "still to write", "checks nothing")
	pr.Commit(hub.Files{"wal/log_test.go": writtenTest})
	pr.WantCheck("success", "tests are written")
}

func TestAdvisoryNeverBlocks(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: advisory"})
	pr := w.Open(risky(1))
	w.editPlan(pr, withVagueOracle)
	pr.WantCheck("neutral", "self-check error", "does not block")

	for _, op := range []hub.Op{hub.OpGit, hub.OpGetFile} {
		w.GitHub.Intercept(op, hub.Always, hub.Fail(http.StatusInternalServerError))
		w.push(pr, docs(path.Base(string(op))))
		pr.WantCheck("neutral", "Internal error")
	}
}

func TestLevelByPathAndBase(t *testing.T) {
	w := start(t, harness.Options{Config: `
ignore: ["tools/**"]
overrides:
  - {gate: reviewed, paths: [lease.go]}
  - {gate: advisory, branches: ["scratch/*"]}`})
	w.Repo.SetBranch("scratch/a", "main")
	w.wantText(w.Open(risky(1)).Check().Summary, "Gate `plan`")
	pr := w.Open(hub.PullOptions{Files: hub.Files{"lease.go": lease}})
	pr.WantCheck("failure", "needs approval", "Gate `reviewed`")
	pr.Retarget("scratch/a")
	pr.WantCheck("success", "Plan ready", "Gate `advisory`")
	w.Open(hub.PullOptions{Files: hub.Files{"tools/lease.go": lease}}).WantCheck("success", "No plan needed")
}

func TestApprovalNeedsAFinishedCheck(t *testing.T) {
	w := start(t, harness.Options{Model: true, Config: "gate: reviewed"})
	drafting, release := w.Model.Block()
	pr := w.Begin(w.Repo, risky(1))
	w.Await(drafting)
	early := pr.Comment(hub.Maintainer, "/testplan approve")
	w.GitHub.Advance(2 * time.Second)
	release()
	pr.WantCheck("failure", "needs approval")
	w.wantReaction(pr, early, "confused")

	pr.Review(hub.Maintainer, hub.Approved) // that approves the code
	pr.WantCheck("failure", "needs approval")
}

func TestWarnedScenarioNeedsItsTestWhereverItStands(t *testing.T) {
	w := start(t, harness.Options{Model: true, Config: "gate: tests"})
	w.Model.Respond(llmtest.Warn)
	pr := w.Open(risky(1))
	w.editPlan(pr, func(text string) string {
		from, to := strings.Index(text, "### Scenario S1:"), strings.Index(text, "## 7b.")
		var ahead string
		for _, n := range []string{"2", "3", "4", "5"} {
			ahead += strings.NewReplacer("S1", "S"+n, "acked_writes", "batch"+n+"_writes").Replace(text[from:to])
		}
		return text[:from] + ahead + text[from:]
	})
	w.SetConfig("gate: tests\nrules: {adequacy: 'off'}")
	pr.Say(hub.Maintainer, "/testplan approve\n/testplan waive S2 later\n/testplan waive S3 later\n/testplan waive S4 later")
	pr.WantCheck("failure", "1 test still to write", "/testplan waive S1 ")
}

func TestEditedStateCommentOpensNoGate(t *testing.T) {
	w := start(t, harness.Options{})
	first := w.Open(risky(1))
	_, text := w.wantPlan(first.Plan())
	other := w.Open(hub.PullOptions{Files: hub.Files{"lease.go": lease}})
	path, own := w.wantPlan(other.Plan())

	// The state says that this is the bot's draft for this very change, and the text is another's.
	other.Commit(hub.Files{path: withoutState(text) + stateComment.FindString(own) + "\n"})
	other.WantCheck("failure", "out of date")
}

// The self-check does not ask a project-wide plan to name the change.
func TestProjectWidePlanOpensNoGate(t *testing.T) {
	w := start(t, harness.Options{Config: "rules: {missing-section: warning, coverage-matrix: warning}"})
	pr := w.Open(risky(1))
	_, text := w.wantPlan(pr.Plan())
	projectWide := func(text string) string { return strings.Replace(text, "change-scoped", "project-wide", 1) }
	w.editPlan(pr, projectWide)
	pr.WantCheck("failure", "out of date", "project-wide")

	options := risky(1)
	options.Files[plan.Dir+"/project.md"] = projectWide(withoutState(text))
	w.Open(options).WantCommits(1)
}

func TestPlansHaveTheSizeLimitOfTheCommandLine(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(risky(1))
	path, text := w.wantPlan(pr.Plan())
	paddedTo := func(size int) hub.Files {
		return hub.Files{path: text + "\n```\n" + strings.Repeat("history\n", size/8) + "```\n"}
	}
	pr.Commit(paddedTo(1 << 20))
	pr.WantCheck("success", "Plan ready")
	pr.Commit(paddedTo(plan.MaxSize))
	pr.WantCheck("failure", "unreadable-plan")
}
