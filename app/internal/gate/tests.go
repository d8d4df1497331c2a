package gate

import (
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/plan"
)

// Leading is how many of a plan's first scenarios need their tests.
const Leading = 3

// TestState is how far a pull request has got with a scenario's test.
type TestState string

// The states of a test.
const (
	Absent     TestState = "absent"
	Unfinished TestState = "unfinished"
	Written    TestState = "written"
)

// Test is one that the tests level asks for.
type Test struct {
	// Scenario is the id of a scenario, or of an arm.
	Scenario string
	Target   string
	State    TestState
}

// RequiredTests lists the tests of the leading scenarios and of those that the plan warns of.
// Only a changed file can hold one, so that a plan cannot pass an old test off as its own.
func RequiredTests(p *plan.Plan, changed []TestFile) []Test {
	warned := map[string]bool{}
	for _, warning := range p.StartHere.Warnings {
		for _, id := range warning.Scenarios {
			warned[parentOf(id)] = true
		}
	}
	var tests []Test
	for i, scenario := range p.Scenarios {
		switch {
		case i >= Leading && !warned[scenario.ID]:
		case len(scenario.Arms) == 0:
			tests = append(tests, targetOf(scenario, changed).orAnyOf(coveringFiles(scenario, changed)))
		default:
			for _, arm := range scenario.Arms {
				tests = append(tests, testOfArm(arm, scenario, changed))
			}
		}
	}
	return tests
}

// testOfArm also accepts what the whole scenario is covered by, unless that is another arm's test
// or the arm's own is begun and unfinished.
func testOfArm(arm, scenario plan.Scenario, changed []TestFile) Test {
	test := targetOf(arm, changed)
	covering := coveringFiles(arm, changed)
	for _, file := range coveringFiles(scenario, changed) {
		isAnotherArms := !isTarget(file.Path, arm) && isTarget(file.Path, scenario.Arms...)
		if test.State != Unfinished && !isAnotherArms {
			covering = append(covering, file)
		}
	}
	return test.orAnyOf(covering)
}

// orAnyOf lets the first written file stand in for a test that is not written.
func (t Test) orAnyOf(covering []TestFile) Test {
	for _, file := range covering {
		if t.State != Written && file.State == Written {
			t.Target, t.State = file.Path, Written
		}
	}
	return t
}

func isTarget(file string, scenarios ...plan.Scenario) bool {
	return slices.ContainsFunc(scenarios, func(s plan.Scenario) bool {
		return slices.ContainsFunc(s.TargetFiles, func(target string) bool { return path.Clean(target) == file })
	})
}

// targetOf returns the first target file that is not written, or else the last.
func targetOf(scenario plan.Scenario, changed []TestFile) Test {
	test := Test{Scenario: scenario.ID, State: Absent}
	for _, target := range scenario.TargetFiles {
		test.Target, test.State = path.Clean(target), Absent
		if i := slices.IndexFunc(changed, func(f TestFile) bool { return f.Path == test.Target }); i >= 0 {
			test.State = changed[i].State
		}
		if test.State != Written {
			break
		}
	}
	return test
}

// coveringFiles returns the changed files that hold a test which a scenario's Covered by field names.
func coveringFiles(scenario plan.Scenario, changed []TestFile) []TestFile {
	scenario.TargetFiles = nil // Tests would otherwise fall back on them.
	named := scenario.Tests()
	return slices.DeleteFunc(slices.Clone(changed), func(f TestFile) bool {
		return !slices.ContainsFunc(named, f.holds)
	})
}

func missingTests(tests []Test, holding Grants) []Test {
	return slices.DeleteFunc(slices.Clone(tests), func(t Test) bool {
		_, waived := holding.Find(Waiver, t.Scenario)
		_, waivedWhole := holding.Find(Waiver, parentOf(t.Scenario))
		return t.State == Written || waived || waivedWhole
	})
}

func parentOf(id string) string {
	parent, _, _ := strings.Cut(id, "/")
	return parent
}
