package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/planning/gate"
)

// weakenedTest is a test of the base that may guard less at the head. Where its file has no parser, only path is set.
type weakenedTest struct {
	path, name string
	// harm completes "The test …".
	harm string
}

var harms = map[gate.TestState]string{
	gate.Absent:     "is deleted",
	gate.Unfinished: "is left unfinished",
	gate.Skipped:    "is skipped",
	gate.Unchecked:  "checks nothing any more",
}

func weakenedTests(ctx context.Context, c *change.Change) []weakenedTest {
	var weakened []weakenedTest
	for _, file := range c.Scope.Files {
		old := cmp.Or(file.OldPath, file.Path)
		isTest := c.Base.Role(old) == source.RoleTest
		if !c.Base.Has(old) || isIgnored(c.Base, old) || !isTest && !language.Of(old).Facts().Tests.Inline {
			continue
		}
		before, err := c.Base.Tests(ctx, old)
		if err != nil && isTest && file.Removed > 0 {
			weakened = append(weakened, weakenedTest{path: old})
		}
		after, _ := c.Head.Tests(ctx, file.Path) // A file that is gone has no tests.
		for _, was := range before {
			if !isWritten(was) {
				continue
			}
			if harm := harmOf(ctx, c, was, successorOf(was, before, after)); harm != "" {
				weakened = append(weakened, weakenedTest{was.Path, was.Name, harm})
			}
		}
	}
	return weakened
}

func isWritten(test source.Test) bool { return !test.Skipped && test.Checks }

// successorOf returns the test of the same name, or else a new one in the file that may be it renamed, or nil.
func successorOf(was source.Test, before, after []source.Test) *source.Test {
	namedAs := func(test source.Test) func(source.Test) bool {
		return func(other source.Test) bool { return other.FullName() == test.FullName() }
	}
	i := slices.IndexFunc(after, namedAs(was))
	if i < 0 {
		i = slices.IndexFunc(after, func(now source.Test) bool {
			return isWritten(now) && !slices.ContainsFunc(before, namedAs(now)) && callAlike(was, now)
		})
	}
	if i < 0 {
		return nil
	}
	return &after[i]
}

// callAlike reports whether two tests share over half of the calls of the one that makes fewer.
func callAlike(a, b source.Test) bool {
	callees := func(test source.Test) []string {
		var names []string
		for call := range test.Calls() {
			names = append(names, call.Name)
		}
		return slices.Compact(slices.Sorted(slices.Values(names)))
	}
	ofA, ofB := callees(a), callees(b)
	fewer := min(len(ofA), len(ofB))
	shared := slices.DeleteFunc(ofA, func(name string) bool { return !slices.Contains(ofB, name) })
	return fewer == 0 || 2*len(shared) > fewer
}

func harmOf(ctx context.Context, c *change.Change, was source.Test, now *source.Test) string {
	switch {
	case now == nil:
		return harms[gate.Absent]
	case isIgnored(c.Head, now.Path):
		return "is moved to where Go does not run it"
	case now.Skipped:
		return harms[gate.Skipped]
	case !now.Checks:
		return harms[gate.Unchecked]
	}
	// Both have been parsed, to find the tests.
	before, errBefore := c.Base.Parse(ctx, was.Path)
	after, errAfter := c.Head.Parse(ctx, now.Path)
	if errBefore != nil || errAfter != nil {
		return ""
	}
	if countConditions(after, *now) > countConditions(before, was) {
		return "is left out of some runs"
	}
	had, has := countChecks(before, was.Symbol), countChecks(after, now.Symbol)
	// Checks that moved to a helper in the test's file are not lost.
	moved := countChecks(after, source.Helpers(after, c.Head.Role(now.Path))...) -
		countChecks(before, source.Helpers(before, c.Base.Role(was.Path))...)
	if has+max(moved, 0) >= had {
		return ""
	}
	return fmt.Sprintf("loses %d of its %d checks", had-has, had)
}

// countConditions counts what can keep a test from running: in its code, on its class, and on its file.
func countConditions(file *syntax.File, test source.Test) int {
	tests := &file.Language.Facts().Tests
	code := test.Tokens.Key() + " " + strings.Join(test.Attributes, " ")
	for _, symbol := range file.Symbols {
		switch {
		case symbol.Kind == syntax.Type && symbol.Name == test.Owner:
			code += " " + strings.Join(symbol.Attributes, " ")
		case symbol.Name == tests.FileMark:
			code += " " + symbol.Tokens.Key()
		}
	}
	count := tests.Skip.Count(code) + tests.MaySkip.Count(code)
	if build := tests.BuildCondition.Find(file.Source); build != "" {
		count += 1 + strings.Count(build, "&&")
	}
	if language.IsForOnePlatform(test.Path) {
		count++
	}
	for _, statement := range test.Body {
		if tests.Assertion.Matches(statement.Tokens.Key()) {
			break
		}
		if returnsQuietly(statement) {
			count++
		}
	}
	return count
}

// returnsQuietly reports a branch that ends a test with no result, and no failure.
func returnsQuietly(statement *syntax.Node) bool {
	return statement.Kind == syntax.If && slices.ContainsFunc(statement.Body, func(n *syntax.Node) bool {
		return n.Kind == syntax.Return && len(n.Value) == 0
	})
}

// countChecks counts the assertions that the functions among symbols can reach.
func countChecks(file *syntax.File, symbols ...*syntax.Symbol) int {
	count := 0
	for _, symbol := range symbols {
		if symbol.Callable() {
			count += file.Language.Facts().Tests.Assertion.Count(source.LiveCode(symbol).Key())
		}
	}
	return count
}
