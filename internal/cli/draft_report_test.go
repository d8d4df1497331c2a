package cli

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

func TestSummaryHasEveryWarning(t *testing.T) {
	warnings := []plan.Warning{
		{ID: "W2", Text: "`Append` loses a write.", Scenarios: []string{"S2"}, At: []plan.Citation{{Path: "wal.go", Line: 6}}},
		{ID: "W1", Text: "A read hangs.", State: plan.Fixed, Note: "The lock is released."},
	}
	got := summarise(drafted{Result: &planner.Result{Plan: &plan.Plan{StartHere: plan.StartHere{Warnings: warnings}}}})
	want := []warningSummary{
		{ID: "W2", Text: "Append loses a write.", Scenarios: []string{"S2"}, At: []string{"wal.go:6"}, State: "not tried"},
		{ID: "W1", Text: "A read hangs.", Scenarios: []string{}, At: []string{}, State: "fixed", Note: "The lock is released."},
	}
	if diff := cmp.Diff(want, got.Warnings); diff != "" {
		t.Error(diff)
	}
}
