package gate

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/service/github"
	"github.com/testplan/testplan/plan"
)

var now = Binding{Head: "head", Base: "main", Analysed: true, Fingerprint: "change", Plan: "plan"}

func TestJudge(t *testing.T) {
	approval, waiver := Grant{Kind: Approval, For: now}, Grant{Kind: Waiver, For: now}
	waiverOfS1 := Grant{Kind: Waiver, Scenario: "S1", For: now}
	finding := func(rule string, severity checks.Severity) []checks.Finding {
		return []checks.Finding{{Rule: rule, Severity: severity}}
	}
	all := func(r Reason) [3]Reason { return [3]Reason{r, r, r} }
	unwritten := []Test{{Scenario: "S1/api", State: Unfinished}, {Scenario: "S2", State: Written}}

	for name, test := range map[string]struct {
		Case
		// want is by level: plan, reviewed, tests.
		want [3]Reason
	}{
		"nothing":           {Case{}, all(Missing)},
		"harmless":          {Case{Harmless: true}, all(NotNeeded)},
		"lighter":           {Case{Lighter: true}, [3]Reason{Lighter, Missing, Missing}},
		"deleted":           {Case{Deleted: true, Lighter: true}, all(Deleted)},
		"plan":              {Case{HasPlan: true}, [3]Reason{Ready, Unapproved, Unapproved}},
		"warning":           {Case{HasPlan: true, Findings: finding("citation", checks.Warning), Grants: Grants{approval}}, all(Ready)},
		"stale":             {Case{HasPlan: true, Findings: finding("citation", checks.Error)}, all(Stale)},
		"approved, faulty":  {Case{HasPlan: true, Findings: finding("adequacy", checks.Error), Grants: Grants{approval}}, all(Faulty)},
		"approved, no test": {Case{HasPlan: true, Tests: unwritten, Grants: Grants{approval}}, [3]Reason{Ready, Ready, Untested}},
		"test waived":       {Case{HasPlan: true, Tests: unwritten, Grants: Grants{approval, waiverOfS1}}, all(Ready)},
		"only test waived":  {Case{Grants: Grants{waiverOfS1}}, all(Missing)},
		"error":             {Case{InternalError: true, Harmless: true, HasPlan: true, Grants: Grants{approval}}, all(InternalError)},
		"error, waived":     {Case{InternalError: true, Grants: Grants{waiver}}, all(Waived)},
		"error, labelled":   {Case{InternalError: true, Labelled: true}, all(Labelled)},
		"broken config":     {Case{BrokenConfig: true, Harmless: true}, all(BrokenConfig)},
		"breaks config":     {Case{BreaksConfig: true, Harmless: true}, all(BreaksConfig)},
	} {
		c := test.Case
		c.Binding = now
		for i, level := range []config.Level{config.Plan, config.Reviewed, config.Tests} {
			c.Level = level
			got := Judge(c)
			if got.Reason != test.want[i] || (got.Conclusion == github.Failure) == got.Reason.Passes() {
				t.Errorf("%s at %s: %s, %s; want %s", name, level, got.Reason, got.Conclusion, test.want[i])
			}
		}
		c.Level = config.Advisory
		if got := Judge(c); got.Reason != test.want[0] || got.Conclusion == github.Failure {
			t.Errorf("%s at advisory: %s, %s", name, got.Reason, got.Conclusion)
		}
	}
}

func TestCovers(t *testing.T) {
	unanalysed := Binding{Head: "head", Base: "main"}
	for name, test := range map[string]struct {
		granted, now Binding
		want         bool
	}{
		"rebased":                {now, Binding{Head: "other", Analysed: true, Fingerprint: "change", Plan: "plan"}, true},
		"code changed":           {now, Binding{Head: "head", Analysed: true, Fingerprint: "other", Plan: "plan"}, false},
		"plan changed":           {now, Binding{Head: "head", Analysed: true, Fingerprint: "change", Plan: "other"}, false},
		"analysis fails":         {Binding{Analysed: true}, unanalysed, false},
		"analysis works again":   {unanalysed, now, true},
		"unanalysed, pushed":     {unanalysed, Binding{Head: "other", Base: "main"}, false},
		"unanalysed, retargeted": {unanalysed, Binding{Head: "head", Base: "release"}, false},
	} {
		if got := test.granted.Covers(test.now); got != test.want {
			t.Errorf("%s: covers is %v", name, got)
		}
	}
}

func TestRequiredTests(t *testing.T) {
	target := func(id, file string) plan.Scenario { return plan.Scenario{ID: id, TargetFiles: []string{file}} }
	covered := func(id, by string) plan.Scenario {
		return plan.Scenario{ID: id, TargetFiles: []string{"absent_test.go"}, CoveredBy: by}
	}
	p := &plan.Plan{
		StartHere: plan.StartHere{Warned: []string{"S5", "S6", "S7", "S8/api"}},
		Scenarios: []plan.Scenario{
			target("S1", "./new_test.go"), target("S2", "todo_test.go"), target("S3", "old_test.go"), target("S4", "later_test.go"),
			target("S5", "store.go"), covered("S6", "`TestCrash` in new_test.go"), covered("S7", "`TestOld`"),
			{ID: "S8", Arms: []plan.Scenario{target("S8/api", "new_test.go"), {ID: "S8/admin"}}},
		},
	}
	scope := &diffscope.Scope{Files: []diffscope.File{
		{Path: "store.go", Kind: "source", Added: 1},
		{Path: "new_test.go", Kind: "test", Added: 1, Patch: " func TestOld() {}\n+func TestCrash() {}\n"},
		{Path: "todo_test.go", Kind: "test", Added: 1},
	}}
	got := RequiredTests(p, scope, func(path string) TestState {
		if path == "todo_test.go" {
			return Unfinished
		}
		return Written
	})
	want := []Test{
		{"S1", "new_test.go", Written}, {"S2", "todo_test.go", Unfinished}, {"S3", "old_test.go", Absent},
		{"S5", "store.go", Absent}, {"S6", "new_test.go", Written}, {"S7", "absent_test.go", Absent},
		{"S8/api", "new_test.go", Written}, {"S8/admin", "", Absent},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAMentionOfATestIsNoTest(t *testing.T) {
	p := &plan.Plan{Scenarios: []plan.Scenario{{ID: "S1", TargetFiles: []string{"absent_test.go"}, CoveredBy: "`TestCrash`"}}}
	for patch, want := range map[string]TestState{
		"+func TestCrash(t *testing.T) { // slow\n":         Written,
		"+// It's new.\n+func TestCrash() {}\n":             Written,
		"+glob(\"a/*\")\n+func TestCrash() {}\n+/* */\n":    Written,
		" /* cut\n@@ -9 +9 @@\n+func TestCrash() {} /**/\n": Written,
		"+#[test] fn TestCrash<'a>(x: &'a u8) {}\n":         Written,
		"+it('TestCrash', () => {})\n":                      Written,
		"+// TestCrash is to come\n":                        Absent,
		"+x = 1 # TestCrash\n":                              Absent,
		"+/* TestCrash */\n":                                Absent,
		" /*\n+func TestCrash() {}\n */\n":                  Absent,
		"+var name = \"a \\\" TestCrash\"\n":                Absent,
		"+log('TestCrash', `TestCrash`)\n":                  Absent,
	} {
		scope := &diffscope.Scope{Files: []diffscope.File{{Path: "new_test.go", Kind: "test", Added: 1, Patch: patch}}}
		if got := RequiredTests(p, scope, func(string) TestState { return Written }); got[0].State != want {
			t.Errorf("%q: the test is %s, want %s", patch, got[0].State, want)
		}
	}
}

func TestOneArmsTestDoesNotCoverAnother(t *testing.T) {
	api := diffscope.File{Path: "api_test.go", Kind: "test", Added: 1, Patch: "+func TestAPI() {}\n"}
	admin := diffscope.File{Path: "admin_test.go", Kind: "test", Added: 1, Patch: "+func TestAdmin() {}\n"}
	both := diffscope.File{Path: "both_test.go", Kind: "test", Added: 1, Patch: "+func TestBoth() {}\n"}
	p := &plan.Plan{Scenarios: []plan.Scenario{{ID: "S1", CoveredBy: "`TestAPI`, `TestAdmin`, `TestBoth`", Arms: []plan.Scenario{
		{ID: "S1/api", TargetFiles: []string{api.Path}}, {ID: "S1/admin", TargetFiles: []string{admin.Path}},
	}}}}
	stateOf := func(path string) TestState {
		if path == admin.Path {
			return Unfinished
		}
		return Written
	}
	for name, test := range map[string]struct {
		files []diffscope.File
		want  []Test
	}{
		"a skeleton":        {[]diffscope.File{api, admin}, []Test{{"S1/admin", admin.Path, Unfinished}}},
		"no file":           {[]diffscope.File{api}, []Test{{"S1/admin", admin.Path, Absent}}},
		"one test for both": {[]diffscope.File{both}, []Test{}},
	} {
		if diff := cmp.Diff(test.want, owed(RequiredTests(p, &diffscope.Scope{Files: test.files}, stateOf), nil)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
