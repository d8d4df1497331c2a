package planner_test

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

func TestTestOfAMergedPlanIsRunAndNotPlannedAgain(t *testing.T) {
	skipIfShort(t)
	promise := draft(t, nil, unsynced, planner.Request{}).Plan.Claims[0].Text
	const guard = "package wal\n\nfunc TestPowerLoss(t *testing.T) {\n\tif lost() != 0 {\n\t\tt.Fatal(1)\n\t}\n}\n"
	merged := gittest.Files{"wal/power_test.go": guard, plan.Dir + "/sync-3.md": string(plan.Render(&plan.Plan{
		Slug: "sync-3", Mode: plan.ChangeScoped, Scope: "It changes `Append` in `wal/log.go`.",
		StartHere: plan.StartHere{Warnings: []plan.Warning{
			{Text: "A full disk is ignored.", Scenarios: []string{"S1"}, State: plan.Dismissed, Note: "Writes are reserved."},
			{Text: "A torn record is read back.", State: plan.Reproduced},
		}},
		Claims: []plan.Claim{{ID: "C1", Text: promise, Categories: []string{"durability"}}},
		Scenarios: []plan.Scenario{{
			ID: "S1", Name: "survives", Falsifies: []string{"C1"}, Language: "go",
			TargetFiles: []string{"wal/power_test.go"}, Skeletons: []plan.Skeleton{{Code: guard}},
		}},
	}))}
	byRules := draft(t, merged, unsynced, planner.Request{}).Plan
	wantText(t, byRules.ScenarioNotes, "Run these", "`TestPowerLoss` in `wal/power_test.go`: "+promise)
	wantText(t, byRules.Scenarios[len(byRules.Scenarios)-1].CoveredBy, "TestPowerLoss")

	server := llmtest.New(t)
	byModel := draft(t, merged, unsynced, planner.Request{Model: server.Model()}).Plan
	wantText(t, byModel.ScenarioNotes, "TestPowerLoss")
	wantText(t, server.Received()[0].Prompt, "guarded by TestPowerLoss", promise, "dismissed: A full disk", "Writes are reserved.",
		"reproduced: A torn record")

	gutting := gittest.Files{"wal/log.go": unsynced["wal/log.go"], "wal/power_test.go": "package wal\n"}
	if notes := draft(t, merged, gutting, planner.Request{}).Plan.ScenarioNotes; strings.Contains(notes, "TestPowerLoss") {
		t.Errorf("a deleted test is offered: %s", notes)
	}
}
