package prove

import (
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/plan"
)

func TestSubjects(t *testing.T) {
	p := &plan.Plan{
		Claims:     []plan.Claim{{ID: "C1", Text: "Writes survive."}},
		Hypotheses: []plan.Hypothesis{{ID: "H1", Title: "A late sync.", Because: "See `wal.go:9` and `wal.go:4@base`."}},
		Scenarios: []plan.Scenario{
			{ID: "S1", Falsifies: []string{"C1"}, Closes: []string{"H1"}, TargetFiles: []string{"./a_test.go"}},
			{ID: "S2"},
			{ID: "S3", Workload: "Two tenants.", Arms: []plan.Scenario{{ID: "S3/api", Oracle: "No row leaks."}}},
		},
	}
	p.StartHere.Warnings = []plan.Warning{
		{ID: "W1", Text: "A write is lost.", Scenarios: []string{"S1"}, At: []plan.Citation{{Path: "wal.go", Line: 9}}},
		{ID: "W2", Text: "A read is stale.", Scenarios: []string{"S1", "S2"}},
		{ID: "W3", Text: "A row leaks.", Scenarios: []string{"S3"}, State: plan.Dismissed},
		{ID: "W4", Text: "It hangs."},
		{ID: "W5", Text: "It crashes.", State: plan.Reproduced},
	}
	for ids, want := range map[string][]string{
		"":          {"W1 (S1)", "W2 (S2)", "W4"},
		"S2 S2":     {"W2 (S2)"},
		"S3/api W3": {"S3/api", "W3 (S3)"},
	} {
		subjects, err := Subjects(p, strings.Fields(ids))
		var got []string
		for _, subject := range subjects {
			got = append(got, subject.Name())
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v and %v, want %v", ids, got, err, want)
		}
	}

	subjects, _ := Subjects(p, []string{"W1", "S3/api"})
	warned, arm := subjects[0], subjects[1]
	if warned.Target != "a_test.go" || !slices.Equal(warned.At, []string{"wal.go:9", "wal.go:4@base"}) ||
		!strings.Contains(warned.Harm, "Writes survive.") {
		t.Errorf("got %+v", warned)
	}
	if !strings.Contains(arm.Steps, "Two tenants.") || !strings.Contains(arm.Steps, "No row leaks.") {
		t.Errorf("an arm has the steps %q", arm.Steps)
	}
	if _, err := Subjects(p, []string{"S9"}); err == nil || !strings.Contains(err.Error(), "W5, S1") {
		t.Errorf("got %v for an unknown id", err)
	}
}
