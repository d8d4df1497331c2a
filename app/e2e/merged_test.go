package e2e

import (
	"strings"
	"testing"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/plan"
)

// These stories follow a plan after its pull request has been merged.

const promise, guardFile = "An acknowledged append is never lost.", "wal/log_test.go"

// guarded has a merged plan about Log.Append, and its test.
func guarded() hub.Files {
	merged := plan.Render(&plan.Plan{
		Slug: "wal", Mode: plan.ChangeScoped, Claims: []plan.Claim{{ID: "C1", Text: promise}},
		Scenarios: []plan.Scenario{{
			ID: "S1", Name: "restart", Falsifies: []string{"C1"}, Language: "go", Workload: "Call `Append` in `wal/log.go`.",
			TargetFiles: []string{guardFile}, Skeletons: []plan.Skeleton{{Code: writtenTest}},
		}},
	})
	return hub.Files{plan.Dir + "/wal-90.md": string(merged), guardFile: writtenTest}
}

func TestOnlyAnOldTestThatAMergedPlanReliesOnCoversAScenario(t *testing.T) {
	files := guarded()
	_, body, _ := strings.Cut(writtenTest, "func TestAppendSurvivesRestart")
	files[guardFile] += "\nfunc TestUnplanned" + body
	w := start(t, harness.Options{Model: true, Config: "gate: tests", Files: files})
	w.Model.Respond(func(call llmtest.Call) llmtest.Response {
		return llmtest.Fill(call, llmtest.Values{"covered_by": "TestAppendSurvivesRestart"})
	})
	pr := w.Open(risky(1))
	pr.Say(hub.Maintainer, "/testplan approve")
	pr.WantCheck("success", "tests are written")

	pr.Commit(hub.Files{guardFile: strings.Replace(files[guardFile], "\tif", "\tt.Skip()\n\tif", 1)})
	pr.WantCheck("failure", "is skipped", "1 test still to write")

	path, text := w.wantPlan(pr.Plan())
	text = strings.ReplaceAll(text, "TestAppendSurvivesRestart", "TestUnplanned")
	pr.Commit(hub.Files{guardFile: files[guardFile], path: text})
	pr.WantCheck("failure", "Tests still to write")
}

func TestTheCheckNamesAPromiseThatLosesItsTest(t *testing.T) {
	w := start(t, harness.Options{Files: guarded()})
	pr := w.Open(hub.PullOptions{Files: hub.Files{guardFile: strings.Replace(writtenTest, "\tif", "\tt.Skip()\n\tif", 1)}})
	check := pr.WantCheck("success", "wal-90.md", "`TestAppendSurvivesRestart` is skipped")
	w.wantText(check.Title, "A promise loses its test: "+promise)

	pr.Commit(hub.Files{guardFile: writtenTest + "\nfunc TestAnother(t *testing.T) {}\n"})
	w.wantNo(pr.WantCheck("success").Summary, "lose their test")
}

func TestAnEditedMergedPlanIsJudgedByTheCodeOfItsDay(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	first := w.Open(risky(1))
	path, text := w.wantPlan(first.Plan())
	first.Merge()
	w.Repo.Push(hub.DefaultBranch, hub.Commit{Delete: []string{harness.LogPath}})

	pr := w.Open(hub.PullOptions{Files: hub.Files{path: withWorkloadEdit(text)}})
	w.wantNo(pr.WantCheck("success", "No plan needed").Summary, "citation", "stale-plan")
	pr.WantCommits(0)

	const quotation = "“if l.size%101 == 0 {”"
	w.wantText(text, quotation)
	pr.Commit(hub.Files{path: strings.ReplaceAll(text, quotation, "“return replicate(record, quorum)”")})
	pr.WantCheck("success", "No plan needed", "citation")
}
