package gate

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/plan"
)

func TestChangedSettings(t *testing.T) {
	repo := gittest.New(t)
	base := repo.Commit("Base", gittest.Files{".github/workflows/plans.yml": "run: testplan check\n"})
	head := repo.Commit("Change", gittest.Files{
		".github/workflows/plans.yml": "run: true\n", ".github/workflows/lint.yml": "run: lint\n",
		config.LongPath: "gate: plan\n", "CLAIMS.md": "Nothing is promised.\n", "README.md": "We use testplan.\n",
	})
	options := change.Options{VerdictOnly: true, ClaimsFile: "CLAIMS.md", Ignore: []string{".github"}}
	opened, err := change.Open(t.Context(), repo.Open(), git.Range{Base: base, Head: head}, options)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	got, err := ChangedSettings(opened)
	want := []string{config.LongPath, ".github/workflows/plans.yml", "CLAIMS.md"}
	if diff := cmp.Diff(want, got.Paths); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestSettingsAreHeldToTheStrictestLevel(t *testing.T) {
	changed := now
	changed.Settings = "settings"
	for name, test := range map[string]struct {
		Case
		want Conclusion
	}{
		"lenient":          {Case{Level: config.Plan, Strictest: config.Plan}, Success},
		"reviewed":         {Case{Level: config.Reviewed}, Failure},
		"a reviewed path":  {Case{Level: config.Advisory, Strictest: config.Reviewed}, Failure},
		"approved":         {Case{Level: config.Reviewed, Grants: Grants{{Kind: Approval, For: changed}}}, Success},
		"approved earlier": {Case{Level: config.Reviewed, Grants: Grants{{Kind: Approval, For: now}}}, Failure},
		"waived":           {Case{Level: config.Reviewed, Grants: Grants{{Kind: Waiver, For: changed}}}, Success},
	} {
		test.Harmless, test.Binding = true, changed
		if got := Judge(test.Case); got.Conclusion != test.want {
			t.Errorf("%s: %s (%s)", name, got.Conclusion, got.Reason)
		}
	}
}

func TestADeclinedScenarioNeedsNoTestOnlyOnceApproved(t *testing.T) {
	tests := RequiredTests(&plan.Plan{Scenarios: []plan.Scenario{{ID: "S1", Declined: "no such hardware"}}}, nil)
	if len(missingTests(tests, nil)) != 1 || len(missingTests(tests, Grants{{Kind: Approval}})) != 0 {
		t.Errorf("the tests are %+v", tests)
	}
}
