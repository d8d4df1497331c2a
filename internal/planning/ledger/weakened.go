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
		if !c.Base.Has(old) || !isTest && !language.Of(old).Facts().Tests.Inline {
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

// successorOf returns the test of the same name, or else a new one in the file, which may be it renamed, or nil.
func successorOf(was source.Test, before, after []source.Test) *source.Test {
	namedAs := func(test source.Test) func(source.Test) bool {
		return func(other source.Test) bool { return other.FullName() == test.FullName() }
	}
	i := slices.IndexFunc(after, namedAs(was))
	if i < 0 {
		i = slices.IndexFunc(after, func(now source.Test) bool {
			return isWritten(now) && !slices.ContainsFunc(before, namedAs(now))
		})
	}
	if i < 0 {
		return nil
	}
	return &after[i]
}

func harmOf(ctx context.Context, c *change.Change, was source.Test, now *source.Test) string {
	switch {
	case now == nil:
		return harms[gate.Absent]
	case now.Skipped:
		return harms[gate.Skipped]
	case !now.Checks:
		return harms[gate.Unchecked]
	case countSkips(c.Head, *now) > countSkips(c.Base, was):
		return "is left out of some runs"
	}
	had, has := countChecks(was), countChecks(*now)
	// Checks that moved to a helper in the test's file are not lost.
	if has >= had || countChecksIn(ctx, c.Head, now.Path) >= countChecksIn(ctx, c.Base, was.Path) {
		return ""
	}
	return fmt.Sprintf("loses %d of its %d checks", had-has, had)
}

// countSkips counts what can keep a test from running, on whatever condition.
func countSkips(tree *source.Tree, test source.Test) int {
	tests := &language.Of(test.Path).Facts().Tests
	code := test.Tokens.Key() + " " + strings.Join(test.Attributes, " ")
	text, _ := tree.Read(test.Path) // it has been read once
	return tests.Skip.Count(code) + tests.MaySkip.Count(code) + tests.BuildCondition.Count(text)
}

func countChecks(test source.Test) int {
	return language.Of(test.Path).Facts().Tests.Assertion.Count(test.Tokens.Key())
}

func countChecksIn(ctx context.Context, tree *source.Tree, path string) int {
	file, err := tree.Parse(ctx, path)
	if err != nil {
		return 0
	}
	return file.Language.Facts().Tests.Assertion.Count(file.Tokens.Key())
}
