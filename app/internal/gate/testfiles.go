package gate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/planning/skeleton"
	"github.com/testplan/testplan/plan"
)

// TestFile is a file whose tests a change adds to or edits.
type TestFile struct {
	Path  string
	State TestState
	// cases are the tests that are new, or differ from the base's.
	cases []*syntax.Symbol
	// unparsed is set for a language with no parser. The texts are then all that is known.
	unparsed           bool
	headText, baseText string
}

// ChangedTestFiles reads the test files that a change adds lines to, and the source files whose
// inline tests it adds or edits. A file that is too large to read is left out.
func ChangedTestFiles(ctx context.Context, opened *change.Change) ([]TestFile, error) {
	var files []TestFile
	for _, changed := range opened.Scope.Files {
		role := source.Role(changed.Kind)
		if role == source.RoleBenchmark {
			role = source.RoleTest
		}
		if changed.Added == 0 || role != source.RoleTest && role != source.RoleSource {
			continue
		}
		file, err := readTestFile(ctx, opened, changed, role)
		switch {
		case isUnreadable(err):
		case err != nil:
			return nil, err
		case role == source.RoleTest || len(file.cases) > 0:
			files = append(files, file)
		}
	}
	return files, nil
}

func isUnreadable(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, git.ErrTooLarge)
}

func readTestFile(
	ctx context.Context, opened *change.Change, changed diffscope.File, role source.Role,
) (file TestFile, err error) {
	file = TestFile{Path: changed.Path, State: Written}
	file.headText, err = opened.Head.Read(changed.Path)
	if err != nil {
		return file, err
	}
	if skeleton.Unfinished([]byte(file.headText)) {
		file.State = Unfinished
	}
	oldPath := cmp.Or(changed.OldPath, changed.Path)
	file.baseText, err = opened.Base.Read(oldPath)
	if err != nil && !isUnreadable(err) {
		return file, err
	}
	// The text has been read, so what is left to fail is the parser. Such a file is judged as text.
	after, err := opened.Head.Parse(ctx, changed.Path)
	if err != nil {
		file.unparsed = true
		return file, ctx.Err()
	}
	file.cases = source.Cases(after, role)
	if before, err := opened.Base.Parse(ctx, oldPath); err == nil {
		old := source.Cases(before, role)
		file.cases = slices.DeleteFunc(slices.Clone(file.cases), func(test *syntax.Symbol) bool {
			return slices.ContainsFunc(old, func(oldTest *syntax.Symbol) bool { return sameCode(test, oldTest) })
		})
	}
	return file, ctx.Err()
}

func sameCode(a, b *syntax.Symbol) bool {
	sameText := func(x, y syntax.Token) bool { return x.Text == y.Text }
	return a.Name == b.Name && a.Owner == b.Owner && slices.EqualFunc(a.Tokens, b.Tokens, sameText)
}

// holds reports whether a test that a plan gives by path, by name or by both is among the file's changes.
func (f TestFile) holds(test plan.Test) bool {
	switch {
	case test.Path != "" && !quote.EndsIn(f.Path, test.Path):
		return false
	case test.Name == "":
		return test.Path != ""
	case f.unparsed:
		return strings.Count(f.headText, test.Name) > strings.Count(f.baseText, test.Name)
	default:
		return slices.ContainsFunc(f.cases, func(found *syntax.Symbol) bool { return isCalled(found, test.Name) })
	}
}

// isCalled accepts a test's name, its class's, and the forms that runners print: Class.name,
// module::name and Name/subtest.
func isCalled(test *syntax.Symbol, name string) bool {
	name = strings.TrimSuffix(name, "()")
	parent, _, _ := strings.Cut(name, "/")
	unqualified := parent[strings.LastIndexAny(parent, ".:#")+1:]
	return test.Name == name || test.Name == unqualified || test.Owner != "" && test.Owner == unqualified
}
