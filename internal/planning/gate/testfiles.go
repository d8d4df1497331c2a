package gate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/plan"
)

// TestFile is a file with tests that may count for a scenario.
type TestFile struct {
	Path string
	// State is that of the test which is furthest along, unless the file has a TODO region.
	State TestState
	// comments are all those of a file that has a parser.
	comments syntax.Tokens
	// cases are the tests that may count. For a change, those are new or differ from the base's.
	cases []source.Test
	// unparsed is set for a language with no parser. The texts are then all that is known.
	unparsed           bool
	headText, baseText string
	// isGuard is set for an old test that a merged plan relies on. It can cover a scenario, and is no target.
	isGuard bool
}

// ChangedTestFiles reads the test files that a change adds or edits, and the source files whose
// inline tests it adds or edits. A file that is too large to read is left out.
func ChangedTestFiles(ctx context.Context, opened *change.Change) ([]TestFile, error) {
	var files []TestFile
	for _, changed := range opened.Scope.Files {
		role := source.Role(changed.Kind)
		if changed.Added+changed.Removed == 0 || !canCover(changed.Path, role) {
			continue
		}
		file, err := readTestFile(ctx, opened.Head, changed.Path)
		if err == nil {
			err = file.leaveOutOld(ctx, opened.Base, cmp.Or(changed.OldPath, changed.Path))
		}
		switch {
		case isUnreadable(err):
		case err != nil:
			return nil, err
		case role != source.RoleSource || len(file.cases) > 0:
			files = append(files, file)
		}
	}
	return files, nil
}

// GuardFiles reads, as a commit has them, the tests that merged plans rely on. Each file holds only its one test.
func GuardFiles(ctx context.Context, tree *source.Tree, guards []plan.Test) ([]TestFile, error) {
	var files []TestFile
	for _, guard := range guards {
		file, err := readTestFile(ctx, tree, guard.Path)
		if isUnreadable(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		file.cases = slices.DeleteFunc(slices.Clone(file.cases), func(test source.Test) bool {
			return guard.Name != "" && !isCalled(test, guard.Name)
		})
		file.isGuard = true
		files = append(files, file)
	}
	return files, nil
}

// TestFilesAt reads the files of one commit that a plan's scenarios name, with all their tests. It
// also finds the files of tests that Covered by gives by their name alone, or by the end of their path.
func TestFilesAt(ctx context.Context, tree *source.Tree, p *plan.Plan) ([]TestFile, error) {
	paths, err := pathsOfTests(ctx, tree, p)
	if err != nil {
		return nil, err
	}
	var files []TestFile
	for _, path := range paths {
		file, err := readTestFile(ctx, tree, path)
		switch {
		case isUnreadable(err):
		case err != nil:
			return nil, err
		case tree.Role(path) != source.RoleSource || len(file.cases) > 0:
			files = append(files, file)
		}
	}
	return files, nil
}

func pathsOfTests(ctx context.Context, tree *source.Tree, p *plan.Plan) ([]string, error) {
	holdsTests := func(file string) bool { return canCover(file, tree.Role(file)) }
	var paths, names []string
	for _, scenario := range p.ScenariosAndArms() {
		for _, target := range scenario.TargetFiles {
			paths = append(paths, path.Clean(target))
		}
		for _, test := range scenario.Tests() {
			switch {
			case tree.Has(test.Path):
				paths = append(paths, test.Path)
			case test.Path != "":
				isOther := func(file string) bool { return !quote.EndsIn(file, test.Path) }
				paths = append(paths, slices.DeleteFunc(slices.Clone(tree.Paths()), isOther)...)
			case unqualified(test.Name) != "":
				names = append(names, unqualified(test.Name))
			}
		}
	}
	if len(names) > 0 {
		hits, err := tree.Search(ctx, source.Search{Patterns: names, Words: true, Keep: holdsTests, MaxPerFile: 1})
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			paths = append(paths, hit.Path)
		}
	}
	paths = slices.DeleteFunc(paths, func(file string) bool { return !holdsTests(file) })
	return slices.Compact(slices.Sorted(slices.Values(paths))), nil
}

// canCover reports whether a file can cover a scenario, which a benchmark may do too.
func canCover(file string, role source.Role) bool {
	return source.MayHoldTests(file, role) || role == source.RoleBenchmark
}

func isUnreadable(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, git.ErrTooLarge)
}

func readTestFile(ctx context.Context, tree *source.Tree, path string) (TestFile, error) {
	text, err := tree.Read(path)
	if err != nil {
		return TestFile{}, err
	}
	file := TestFile{Path: path, headText: text}
	// The text has been read, so what is left to fail is the parser. Such a file is judged as text.
	file.cases, err = tree.Tests(ctx, path)
	file.unparsed = err != nil
	if parsed, err := tree.Parse(ctx, path); err == nil {
		file.comments = parsed.Comments
	}
	file.State = file.stateOf(plan.Test{Path: path})
	return file, ctx.Err()
}

// leaveOutOld keeps the tests that the base already has from counting.
func (f *TestFile) leaveOutOld(ctx context.Context, base *source.Tree, oldPath string) (err error) {
	f.baseText, err = base.Read(oldPath)
	if isUnreadable(err) {
		return nil
	}
	if err != nil {
		return err
	}
	old, _ := base.Tests(ctx, oldPath) // A base that does not parse has no test to leave out.
	f.cases = slices.DeleteFunc(f.cases, func(test source.Test) bool {
		return slices.ContainsFunc(old, func(was source.Test) bool {
			return sameCode(test.Symbol, was.Symbol) && was.Skipped == test.Skipped
		})
	})
	f.State = f.stateOf(plan.Test{Path: f.Path})
	return ctx.Err()
}

func sameCode(a, b *syntax.Symbol) bool {
	sameText := func(x, y syntax.Token) bool { return x.Text == y.Text }
	return a.Name == b.Name && a.Owner == b.Owner && slices.EqualFunc(a.Tokens, b.Tokens, sameText)
}
