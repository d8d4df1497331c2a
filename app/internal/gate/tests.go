package gate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/markdown"
	"github.com/testplan/testplan/internal/source"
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
// stateOf judges the contents of a test file that the change adds or edits.
func RequiredTests(p *plan.Plan, scope *diffscope.Scope, stateOf func(path string) TestState) []Test {
	var tests []Test
	for i, scenario := range p.Scenarios {
		warned := slices.ContainsFunc(p.StartHere.Warned, func(id string) bool { return parentOf(id) == scenario.ID })
		if i >= Leading && !warned {
			continue
		}
		parts := scenario.Arms
		if len(parts) == 0 {
			parts = []plan.Scenario{scenario}
		}
		for _, part := range parts {
			test := targetOf(part, scope, stateOf)
			for _, file := range coveringFiles(scenario.CoveredBy+" "+part.CoveredBy, scope) {
				if test.State != Written && stateOf(file) == Written {
					test.Target, test.State = file, Written
				}
			}
			tests = append(tests, test)
		}
	}
	return tests
}

// targetOf returns the first target file that is not written, or else the last.
func targetOf(scenario plan.Scenario, scope *diffscope.Scope, stateOf func(string) TestState) Test {
	test := Test{Scenario: scenario.ID, State: Absent}
	for _, target := range scenario.TargetFiles {
		test.Target, test.State = path.Clean(target), Absent
		if changesTestsIn(scope, test.Target) {
			test.State = stateOf(test.Target)
		}
		if test.State != Written {
			break
		}
	}
	return test
}

// changesTestsIn keeps a plan from naming the changed code, or an old test, as its own test.
func changesTestsIn(scope *diffscope.Scope, file string) bool {
	return slices.ContainsFunc(scope.Files, func(f diffscope.File) bool { return f.Path == file && addsToTests(f) }) ||
		slices.ContainsFunc(scope.Tests, func(t diffscope.Test) bool { return t.Path == file && t.InChange })
}

func addsToTests(f diffscope.File) bool {
	role := source.Role(f.Kind)
	return f.Added > 0 && (role == source.RoleTest || role == source.RoleBenchmark)
}

var (
	identifier = regexp.MustCompile(`[\pL_][\pL\d_]*`)
	testName   = regexp.MustCompile(`^(?i:test|fuzz|benchmark)[\p{Lu}\d_].*|.+(Test|_test|_TEST)$`)
)

// coveringFiles returns the files of the change that hold a test which a Covered by field names.
func coveringFiles(coveredBy string, scope *diffscope.Scope) []string {
	text := markdown.Plain(coveredBy)
	var files []string
	for _, test := range scope.Tests {
		if test.InChange && mentions(text, test.Name) {
			files = append(files, test.Path)
		}
	}
	// The scope lists only tests that it can trace to the changed code, which few whole-cluster tests are.
	for _, file := range scope.Files {
		if !addsToTests(file) {
			continue
		}
		for _, name := range identifier.FindAllString(text, -1) {
			if testName.MatchString(name) && addsWord(file.Patch, name) {
				files = append(files, file.Path)
			}
		}
	}
	return files
}

func addsWord(patch, word string) bool {
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++ ") && mentions(line, word) {
			return true
		}
	}
	return false
}

// mentions matches whole words. A test's name may be a sentence.
func mentions(text, name string) bool {
	words := func(s string) string { return " " + strings.Join(identifier.FindAllString(s, -1), " ") + " " }
	return identifier.MatchString(name) && strings.Contains(words(text), words(name))
}

func owed(tests []Test, holding Grants) []Test {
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
