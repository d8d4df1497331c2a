package gate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/planning/markdown"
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
			files := coveringFiles(part.CoveredBy, scope)
			if len(scenario.Arms) > 0 && test.State != Unfinished {
				// What the whole scenario names covers an arm, unless it is another arm's test.
				files = append(files, slices.DeleteFunc(coveringFiles(scenario.CoveredBy, scope), func(file string) bool {
					return !targets(file, part) && targets(file, parts...)
				})...)
			}
			for _, file := range files {
				if test.State != Written && stateOf(file) == Written {
					test.Target, test.State = file, Written
				}
			}
			tests = append(tests, test)
		}
	}
	return tests
}

func targets(file string, scenarios ...plan.Scenario) bool {
	return slices.ContainsFunc(scenarios, func(s plan.Scenario) bool {
		return slices.ContainsFunc(s.TargetFiles, func(target string) bool { return path.Clean(target) == file })
	})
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

// addsWord reports whether a patch adds the word as code, or as the title of a test.
func addsWord(patch, word string) bool {
	for hunk := range strings.SplitSeq(patch, "\n@@") {
		var after strings.Builder
		var added []bool
		for line := range strings.Lines(hunk) {
			if !strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "+++ ") {
				after.WriteString(strings.TrimPrefix(line, "+"))
				added = append(added, strings.HasPrefix(line, "+"))
			}
		}
		for i, line := range slices.Collect(strings.Lines(withoutProse(after.String()))) {
			if added[i] && mentions(line, word) {
				return true
			}
		}
	}
	return false
}

// Of strings, only those on one line are known: a hunk may begin inside a longer one.
const quoted = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`\n]*`"

// prose matches a comment or a string, and captures one that is a test's title.
var prose = regexp.MustCompile(
	`(\b(?:it|test|describe|Run|It|TEST_CASE)[( ]\s*(?:` + quoted + `))|` + quoted + `|(?s:/\*.*?\*/)|//.*|(?m:#(?:[^[\n].*)?$)`)

// withoutProse keeps the lines where they are.
func withoutProse(code string) string {
	return prose.ReplaceAllStringFunc(code, func(match string) string {
		if prose.FindStringSubmatch(match)[1] != "" {
			return match
		}
		return " " + strings.Repeat("\n", strings.Count(match, "\n"))
	})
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
