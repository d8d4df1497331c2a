package e2e

import (
	"net/http"
	"path"
	"regexp"
	"testing"
	"time"

	hub "github.com/testplan/testplan/internal/fakegithub"
	"github.com/testplan/testplan/internal/harness"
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
	pr.Comment(hub.Maintainer, "/testplan approve")
	w.GitHub.OnDelivery(nil)
	w.GitHub.Advance(2 * time.Second)
	w.push(pr, revision(2))
	w.GitHub.Send(w.GitHub.TakeDelayed()...)
	pr.WantCheck("failure", "needs approval", "Lapsed")
}

func TestTestsGate(t *testing.T) {
	w := start(t, harness.Options{Model: true, Config: "gate: tests"})
	pr := w.Open(risky(1))
	pr.Say(hub.Maintainer, "/testplan approve")
	pr.WantCheck("failure", "still to write", "is not a test that this pull request adds")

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
	pr.WantCheck("success", "tests are written or waived")

	w.push(pr, hub.Commit{Delete: []string{target}})
	pr.WantCheck("failure", "1 test still to write")
	pr.Say(hub.Maintainer, "/testplan waive S1 covered by the soak test")
	pr.WantCheck("success", "S1 waived by **maintainer**", "soak test")
}

func TestTestsGateAcceptsACoveringTest(t *testing.T) {
	w := start(t, harness.Options{Model: true, Config: "gate: tests"})
	pr := w.Open(risky(1))
	w.editPlan(pr, func(text string) string {
		return workloadField.ReplaceAllString(text, "$0\n- **Covered by:** `TestAppendSurvivesRestart`")
	})
	pr.Say(hub.Maintainer, "/testplan approve")
	pr.WantCheck("failure", "still to write")
	w.push(pr, hub.Commit{Files: hub.Files{
		"wal/log_test.go": "package wal\n\nimport \"testing\"\n\nfunc TestAppendSurvivesRestart(t *testing.T) { new(Log).Append(nil) }\n",
	}})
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
