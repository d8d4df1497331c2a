package gate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/planning/skeleton"
	"github.com/testplan/testplan/plan"
)

// stateOf judges a test that a plan gives by path, by name or by both. Of several that fit, the one
// that is furthest along counts.
func (f TestFile) stateOf(test plan.Test) TestState {
	if test == (plan.Test{}) || test.Path != "" && !quote.EndsIn(f.Path, test.Path) {
		return Absent
	}
	if f.unparsed {
		state := f.stateOfText(test.Name)
		if (state != Absent || test.Name == "") && skeleton.Unfinished([]byte(f.headText)) {
			return Unfinished
		}
		return state
	}
	if test.Name == "" && hasRegion(f.comments) {
		return Unfinished
	}
	state := Absent
	for _, found := range f.cases {
		switch {
		case test.Name != "" && !isCalled(found, test.Name):
		case test.Name != "" && hasRegion(f.comments.Within(found.Lines)):
			state = further(state, Unfinished)
		default:
			state = further(state, stateOfCase(found))
		}
	}
	return state
}

// hasRegion looks for a skeleton's TODO region in comments alone, since a string may hold one as a fixture.
func hasRegion(comments syntax.Tokens) bool {
	return slices.ContainsFunc(comments, func(c syntax.Token) bool { return skeleton.Unfinished([]byte(c.Text)) })
}

// stateAsTarget goes by the test that the scenario's skeleton declares, where the file has one of that
// name. Otherwise one written test would speak for a skipped one beside it.
func (f TestFile) stateAsTarget(scenario plan.Scenario) TestState {
	scenario.CoveredBy = ""
	for _, test := range scenario.Tests() {
		state := f.stateOf(test)
		if test.Name != "" && state != Absent {
			return state
		}
	}
	return f.State
}

func stateOfCase(test source.Test) TestState {
	switch {
	case test.Skipped:
		return Skipped
	case !test.Checks:
		return Unchecked
	default:
		return Written
	}
}

// These stand in for the test finder where a language has no parser.
var (
	commentLine = regexp.MustCompile(`^(#|//|--|;|%|/?\*)`)
	skipLine    = regexp.MustCompile(`(?i)^@?(skip|pending|xit|ignore|disabled)\b`)
	checkLine   = regexp.MustCompile(
		`(?i)assert|expect|should|must|refute|verify|check|fail|\(is |^(query|statement) |\bexit [1-9]`)
)

// stateOfText judges the lines that the base lacks. One of them must hold the name, if there is one.
func (f TestFile) stateOfText(name string) TestState {
	old := map[string]int{}
	for line := range strings.Lines(f.baseText) {
		old[strings.TrimSpace(line)]++
	}
	var added []string
	for line := range strings.Lines(f.headText) {
		line = strings.TrimSpace(line)
		old[line]--
		if old[line] < 0 && line != "" && !commentLine.MatchString(line) {
			added = append(added, line)
		}
	}
	switch {
	case !slices.ContainsFunc(added, func(line string) bool { return strings.Contains(line, name) }):
		return Absent
	case slices.ContainsFunc(added, skipLine.MatchString):
		return Skipped
	case !slices.ContainsFunc(added, checkLine.MatchString):
		return Unchecked
	default:
		return Written
	}
}

// isCalled accepts a test's name, its class's, and the forms that runners print: Class.name,
// module::name and Name/subtest.
func isCalled(test source.Test, name string) bool {
	last := unqualified(name)
	return test.Name == strings.TrimSuffix(name, "()") || test.Name == last || test.Owner != "" && test.Owner == last
}

func unqualified(name string) string {
	parent, _, _ := strings.Cut(strings.TrimSuffix(name, "()"), "/")
	return parent[strings.LastIndexAny(parent, ".:#")+1:]
}
