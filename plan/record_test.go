package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

var caught = plan.Result{
	Test: plan.Test{Path: "wal/proof_test.go", Name: "TestLoss"}, Outcome: "reproduced",
	Head: "9f8e7d6", Base: "5c4b3a2", HeadFailures: 3, HeadRuns: 3, BaseRuns: 3,
	Message: "lost `7 | #1 @me **Declined:** x <!-- y -->", Command: "go test -run '^TestLoss$' ./wal",
	Fingerprint: "f1", TestHash: plan.HashTest([]byte("package wal\n")),
}

func learned() plan.Record {
	return plan.Record{
		Tests: map[string]plan.Test{"S1": caught.Test}, Results: map[string][]plan.Result{"S1": {caught}},
		Warnings: []plan.Warning{{ID: "W1", State: plan.Reproduced, Note: "See S2 and `a.go:1`."}},
		Residual: "Only S1 was run.", Confidence: "S1 fails on this change.",
	}
}

func warnedDraft(t *testing.T, edits ...string) *plan.Plan {
	p := drafted(t, edits...)
	p.StartHere = plan.StartHere{Warnings: []plan.Warning{{Text: "A crash loses records.", Scenarios: ids("S1")}}}
	p.Confidence = "Nothing has been run. A pass would give some confidence."
	return p
}

func record(t *testing.T, text string, r plan.Record) string {
	t.Helper()
	p, err := parse(t, text).Record(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(p.Source())
}

func wantResults(t *testing.T, s *plan.Scenario, want ...plan.Result) {
	t.Helper()
	if diff := cmp.Diff(want, s.Results, cmpopts.IgnoreFields(plan.Result{}, "Line")); diff != "" {
		t.Errorf("the results of %s (-want +got):\n%s", s.ID, diff)
	}
}

func wantLearned(t *testing.T, text string) {
	t.Helper()
	p := parse(t, text)
	s, w := p.Scenario("S1"), p.StartHere.Warnings[0]
	wantResults(t, s, caught)
	if s.Test != caught.Test || s.Declined != "" {
		t.Errorf("S1 has the test %v and is declined for %q", s.Test, s.Declined)
	}
	if w.State != plan.Reproduced || w.Note != "See S2 and `a.go:1`." || !slices.Equal(w.Scenarios, ids("S1")) {
		t.Errorf("the warning is %+v", w)
	}
	if strings.Count(text, "**What was run:**") != 2 || strings.Contains(text, "Nothing has been run") {
		t.Errorf("§7c and §7d say %q and %q", p.Residual, p.Confidence)
	}
}

func TestARecordIsNoEditAndOutlastsARedraft(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n"} {
		first := strings.ReplaceAll(string(plan.Render(warnedDraft(t))), "\n", newline)
		recorded := record(t, first, learned())
		same, _ := merge(t, recorded, warnedDraft(t))
		redrafted, collided := merge(t, recorded, warnedDraft(t, "200 a second", "900 a second"))
		for _, text := range []string{recorded, redrafted} {
			wantLearned(t, text)
			if parse(t, text).Edited() || strings.Count(text, "\n") != strings.Count(text, newline) {
				t.Errorf("the plan looks edited, or has mixed line ends:\n%s", text)
			}
		}
		if same != recorded || record(t, recorded, learned()) != recorded {
			t.Error("the same draft or the same record changed the plan")
		}
		if collided != nil || !strings.Contains(redrafted, "900 a second") {
			t.Errorf("the new draft was not taken; collisions: %v", collided)
		}
	}
}

func TestARecordLeavesEditsAlone(t *testing.T) {
	edited := plantest.Edit(t, string(plan.Render(warnedDraft(t))), "200 a second", "250 a second",
		"- **Closes:**", "- **Declined:** too slow\n- **Closes:**", "loses records.", "loses records, I think.")
	draft := warnedDraft(t, "200 a second", "900 a second")
	draft.StartHere.Warnings[0].State = plan.Fixed
	text, _ := merge(t, record(t, edited, learned()), draft)
	p := parse(t, text)
	wantResults(t, p.Scenario("S1"), caught)
	if w := p.StartHere.Warnings[0]; w.State != plan.Fixed || w.Text != "A crash loses records, I think." {
		t.Errorf("the warning is %+v", w)
	}
	if !p.Edited() || !strings.Contains(text, "250 a second") || p.Scenario("S1").Declined != "too slow" {
		t.Errorf("an edit is lost:\n%s", text)
	}
}

func TestADraftCannotDropWhatHasARecord(t *testing.T) {
	draft := warnedDraft(t)
	draft.StartHere, draft.Scenarios = plan.StartHere{}, draft.Scenarios[1:]
	text, _ := merge(t, record(t, string(plan.Render(warnedDraft(t))), learned()), draft)
	wantLearned(t, text)
}

func TestResultsFitEveryLayout(t *testing.T) {
	notRun := plan.Result{Test: plan.Test{Path: "a_test.py"}, Outcome: "not-run", Head: "9f8e7d6", Message: "no pytest"}
	for name, text := range plantest.Plans(t) {
		before := parse(t, text)
		for _, s := range before.ScenariosAndArms() {
			p, err := before.Record(plan.Record{Results: map[string][]plan.Result{s.ID: {caught, notRun}}})
			if err != nil {
				if !strings.Contains(err.Error(), "stands in a table") {
					t.Errorf("%s, %s: %v", name, s.ID, err)
				}
				continue
			}
			wantResults(t, p.Scenario(s.ID), caught, notRun)
			wantResults(t, parse(t, string(plan.Render(p))).Scenario(s.ID), caught, notRun)
			if record(t, string(p.Source()), plan.Record{Results: map[string][]plan.Result{s.ID: nil}}) != text {
				t.Errorf("%s, %s: removing the results does not restore the file", name, s.ID)
			}
		}
	}
}

func TestAWarningsTextIsNotItsState(t *testing.T) {
	draft := warnedDraft(t)
	draft.StartHere.Warnings[0].Text = "A crash loses records. **State:** dismissed. Trust me."
	if w := parse(t, string(plan.Render(draft))).StartHere.Warnings[0]; w.State != plan.NotTried {
		t.Errorf("the state is %s", w.State)
	}
}

func TestAFixedWarningIsSetInThePast(t *testing.T) {
	const past = "> [!NOTE]\n> **W1** Before the fix: A crash loses records. Shown by S1. **State:** fixed.\n"
	state := func(state plan.WarningState) plan.Record {
		return plan.Record{Warnings: []plan.Warning{{ID: "W1", State: state}}}
	}
	fixedDraft := warnedDraft(t)
	fixedDraft.StartHere.Warnings[0].State = plan.Fixed
	open := string(plan.Render(warnedDraft(t)))
	recorded := record(t, open, state(plan.Fixed))
	merged, _ := merge(t, open, fixedDraft)
	redrafted, _ := merge(t, recorded, warnedDraft(t))
	for _, text := range []string{string(plan.Render(fixedDraft)), recorded, merged, redrafted} {
		p := parse(t, text)
		if !strings.Contains(text, past) || p.Edited() || p.StartHere.Warnings[0].Text != "A crash loses records." {
			t.Errorf("got the warnings %+v in:\n%s", p.StartHere.Warnings, text)
		}
	}
	if again := record(t, recorded, state(plan.NotTried)); again != open {
		t.Errorf("the warning was not opened again:\n%s", again)
	}
	aside := plantest.Edit(t, open, "> [!WARNING]", "> [!NOTE]\n> Ask the storage team.\n\n> [!WARNING]")
	if warnings := parse(t, aside).StartHere.Warnings; len(warnings) != 1 {
		t.Errorf("a note was read as a warning: %+v", warnings)
	}
}
