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

// The states of a test, from the furthest from done.
const (
	Absent     TestState = "absent"
	Unfinished TestState = "unfinished"
	Skipped    TestState = "skipped"
	// Unchecked is a test that cannot fail on a wrong result.
	Unchecked TestState = "unchecked"
	Written   TestState = "written"
	// Declined stands for a test that is not written, where the plan gives a reason to do without.
	Declined TestState = "declined"
)

func further(a, b TestState) TestState {
	order := []TestState{Absent, Unfinished, Skipped, Unchecked, Written}
	return order[max(slices.Index(order, a), slices.Index(order, b), 0)]
}

// Test is one that the tests level asks for.
type Test struct {
	// Scenario is the id of a scenario, or of an arm.
	Scenario string
	Target   string
	State    TestState
}

// Lack says what keeps a test from counting. target is how to spell its file.
func (t Test) Lack(target string) string {
	switch {
	case t.State == Declined:
		return "it is declined, which counts once the plan is approved"
	case t.Target == "":
		return "it names no target test file"
	case t.State == Unfinished:
		return target + " still has a TODO region"
	case t.State == Skipped:
		return "its test in " + target + " is skipped"
	case t.State == Unchecked:
		return "its test in " + target + " checks nothing"
	default:
		return target + " has no test that this pull request adds or edits"
	}
}

// RequiredTests lists the tests of the leading scenarios and of those that the plan warns of.
// The files are those of [ChangedTestFiles] and [GuardFiles], so that a plan cannot pass any old test off as its own.
func RequiredTests(p *plan.Plan, files []TestFile) []Test {
	warned := map[string]bool{}
	for _, warning := range p.StartHere.Warnings {
		for _, id := range warning.Scenarios {
			warned[parentOf(id)] = true
		}
	}
	var tests []Test
	for i, scenario := range p.Scenarios {
		if i >= Leading && !warned[scenario.ID] {
			continue
		}
		for _, test := range TestsOf(scenario, files) {
			if test.State != Written && scenario.Declined+p.Scenario(test.Scenario).Declined != "" {
				test.State = Declined
			}
			tests = append(tests, test)
		}
	}
	return tests
}

// TestsOf returns the state of a scenario's test among files, or that of each of its arms.
func TestsOf(scenario plan.Scenario, files []TestFile) []Test {
	if len(scenario.Arms) == 0 {
		return []Test{targetOf(scenario, files).orAnyOf(coveringFiles(scenario, files))}
	}
	var tests []Test
	for _, arm := range scenario.Arms {
		tests = append(tests, testOfArm(arm, scenario, files))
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
		if test.State == Absent && !isAnotherArms {
			covering = append(covering, file)
		}
	}
	return test.orAnyOf(covering)
}

// orAnyOf lets the covering file that is furthest along stand in for a test that is not written.
func (t Test) orAnyOf(covering []TestFile) Test {
	for _, file := range covering {
		if further(t.State, file.State) != t.State {
			t.Target, t.State = file.Path, file.State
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
		isIt := func(f TestFile) bool { return f.Path == test.Target && !f.isGuard }
		if i := slices.IndexFunc(changed, isIt); i >= 0 {
			test.State = changed[i].stateAsTarget(scenario)
		}
		if test.State != Written {
			break
		}
	}
	return test
}

// coveringFiles returns the files that hold a test which a scenario's Covered by field names, each
// with the state of that test.
func coveringFiles(scenario plan.Scenario, files []TestFile) []TestFile {
	scenario.TargetFiles = nil // Tests would otherwise fall back on them.
	var covering []TestFile
	for _, named := range scenario.Tests() {
		for _, file := range files {
			file.State = file.stateOf(named)
			if file.State != Absent {
				covering = append(covering, file)
			}
		}
	}
	return covering
}

func missingTests(tests []Test, holding Grants) []Test {
	_, approved := holding.Find(Approval, "")
	return slices.DeleteFunc(slices.Clone(tests), func(t Test) bool {
		_, waived := holding.Find(Waiver, t.Scenario)
		_, waivedWhole := holding.Find(Waiver, parentOf(t.Scenario))
		return t.State == Written || t.State == Declined && approved || waived || waivedWhole
	})
}

func parentOf(id string) string {
	parent, _, _ := strings.Cut(id, "/")
	return parent
}
