package e2e

import (
	"strings"
	"testing"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/plan"
)

// These stories follow a plan after its pull request has been merged.

func TestTheCheckNamesAPromiseThatLosesItsTest(t *testing.T) {
	const promise, testFile = "An acknowledged append is never lost.", "wal/log_test.go"
	merged := plan.Render(&plan.Plan{
		Slug: "wal", Mode: plan.ChangeScoped, Claims: []plan.Claim{{ID: "C1", Text: promise}},
		Scenarios: []plan.Scenario{{
			ID: "S1", Name: "restart", Falsifies: []string{"C1"}, Language: "go",
			TargetFiles: []string{testFile}, Skeletons: []plan.Skeleton{{Code: writtenTest}},
		}},
	})
	w := start(t, harness.Options{Files: hub.Files{plan.Dir + "/wal-90.md": string(merged), testFile: writtenTest}})
	pr := w.Open(hub.PullOptions{Files: hub.Files{testFile: strings.Replace(writtenTest, "\tif", "\tt.Skip()\n\tif", 1)}})
	check := pr.WantCheck("success", "wal-90.md", "`TestAppendSurvivesRestart` is skipped")
	w.wantText(check.Title, "A promise loses its test: "+promise)

	pr.Commit(hub.Files{testFile: writtenTest + "\nfunc TestAnother(t *testing.T) {}\n"})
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
