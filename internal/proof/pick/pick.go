// Package pick finds the tests to run in a change, and what the base needs in order to run them.
package pick

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/proof"
)

// changedPaths lists the regular files of one tree that the other lacks, or has with other content.
func changedPaths(tree, other *source.Tree) []string {
	ids := map[string]string{}
	for _, entry := range other.Entries() {
		ids[entry.Path] = entry.ID
	}
	var paths []string
	for _, entry := range tree.Entries() {
		if entry.Mode.Regular() && ids[entry.Path] != entry.ID {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// isTestByName finds tests that lie among examples or benchmarks, and those of a language that has no custom for their
// names, where the config gives a command for them.
func isTestByName(path string, with proof.Settings) bool {
	role := source.RoleOf(path)
	if len(language.Of(path).Facts().Tests.Files) > 0 {
		return role != source.RoleVendored && language.IsTestFile(path)
	}
	command, _ := with.CommandFor(path)
	return role == source.RoleSource && len(command.Paths) > 0 && isCalledTest(path)
}

func isCalledTest(path string) bool { return slices.Contains(words.Split(filepath.Base(path)), "test") }

// changedTestCode lists the files of one tree that may hold tests or serve them, and that differ in the other.
func changedTestCode(tree, other *source.Tree, with proof.Settings) []string {
	return slices.DeleteFunc(changedPaths(tree, other), func(path string) bool {
		return !source.MayHoldTests(path, tree.Role(path)) && !isTestByName(path, with)
	})
}

// Changed returns the tests that a change adds or edits. One that is only moved or reformatted is left out.
func Changed(ctx context.Context, change *source.Pair, with proof.Settings) ([]proof.Test, error) {
	before := map[string]bool{}
	for _, path := range changedTestCode(change.Base, change.Head, with) {
		if file, err := change.Base.Parse(ctx, path); err == nil {
			for _, symbol := range file.Symbols {
				before[identity(file, symbol)] = true
			}
			for _, statement := range file.TopLevel {
				before[statement.Tokens.Key()] = true
			}
		}
	}
	var tests []proof.Test
	for _, path := range changedTestCode(change.Head, change.Base, with) {
		file, err := change.Head.Parse(ctx, path)
		switch {
		case err == nil && language.IsTestFile(path):
			tests = append(tests, changedIn(path, file, source.RoleTest, before)...)
		case err == nil:
			tests = append(tests, changedIn(path, file, change.Head.Role(path), before)...)
		case errors.Is(err, syntax.ErrNoParser):
			if source.IsScriptedTest(path) || isForCommand(path, with) {
				tests = append(tests, proof.Test{Path: path})
			}
		case language.IsTestFile(path):
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return tests, ctx.Err()
}

// isForCommand tells a test from its data, among files that cannot be parsed. A command that names no paths
// matches both, so there the file's name has to say.
func isForCommand(path string, with proof.Settings) bool {
	command, ok := with.CommandFor(path)
	return ok && (len(command.Paths) > 0 || isCalledTest(path))
}

var testCall = regexp.MustCompile(`(^|[^.\w])((it|test)\(|(it|test|describe)\.)`)

func identity(file *syntax.File, symbol *syntax.Symbol) string {
	return symbol.Owner + " " + symbol.Tokens.Key() + wantedOutput(file, symbol)
}

// casesOf adds to a file's tests the examples that go test runs.
func casesOf(file *syntax.File, role source.Role) []*syntax.Symbol {
	cases := slices.Clone(source.Cases(file, role))
	for _, symbol := range file.Symbols {
		if role == source.RoleTest && wantedOutput(file, symbol) != "" {
			cases = append(cases, symbol)
		}
	}
	return cases
}

var outputComment = regexp.MustCompile(`(?is)// *(unordered )?output:.*`)

// wantedOutput returns the comment that says what a Go example must print.
func wantedOutput(file *syntax.File, symbol *syntax.Symbol) string {
	isExample := symbol.Callable() && symbol.Owner == "" && strings.HasPrefix(symbol.Name, "Example")
	if file.Language != language.Go || !isExample {
		return ""
	}
	return outputComment.FindString(file.Source[symbol.Tokens[0].Offset:symbol.Tokens[len(symbol.Tokens)-1].End()])
}

func changedIn(path string, file *syntax.File, role source.Role, before map[string]bool) []proof.Test {
	// Only running a file tells the titles of tests that it generates, as with test.each or a loop.
	generates := func(statement *syntax.Node) bool {
		return !before[statement.Tokens.Key()] && testCall.MatchString(statement.Tokens.String())
	}
	isScript := file.Language == language.JavaScript || file.Language == language.TypeScript
	if isScript && language.IsTestFile(path) && slices.ContainsFunc(file.TopLevel, generates) {
		return []proof.Test{{Path: path}}
	}
	// A new row in a table of cases edits the tests that read the table.
	var tables []string
	for _, symbol := range file.Symbols {
		isData := symbol.Kind == syntax.Variable || symbol.Kind == syntax.Constant
		if isData && (role == source.RoleTest || symbol.Test) && !before[identity(file, symbol)] {
			tables = append(tables, symbol.Name)
		}
	}
	cases := slices.DeleteFunc(casesOf(file, role), func(test *syntax.Symbol) bool {
		return before[identity(file, test)] && !slices.ContainsFunc(tables, test.Tokens.Has)
	})
	return named(path, cases)
}

// In returns the tests of a file that need not be in the commit.
func In(ctx context.Context, tree *source.Tree, file proof.File) ([]proof.Test, error) {
	parsed, err := tree.Parser().Parse(ctx, file.Path, file.Content)
	if errors.Is(err, syntax.ErrNoParser) {
		return []proof.Test{{Path: file.Path}}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	tests := named(file.Path, casesOf(parsed, source.RoleTest))
	if len(tests) == 0 { // Only the tool can tell what it holds, or what is wrong with it.
		return []proof.Test{{Path: file.Path}}, nil
	}
	return tests, nil
}

// Named returns the test of a file that has a name, with its class or suite where the file shows one.
func Named(ctx context.Context, tree *source.Tree, file proof.File, name string) proof.Test {
	tests, _ := In(ctx, tree, file) // the tool will say what is wrong with the file
	if at := slices.IndexFunc(tests, func(test proof.Test) bool { return test.Name == name }); at >= 0 {
		return tests[at]
	}
	return proof.Test{Path: file.Path, Name: name}
}

// placeholder matches a title that is filled in at run time.
var placeholder = regexp.MustCompile(`%[sdifjop#]|\$[{a-z]`)

func named(path string, cases []*syntax.Symbol) []proof.Test {
	var tests []proof.Test
	for _, symbol := range cases {
		test := proof.Test{Path: path, Name: symbol.Name, Owner: symbol.Owner}
		if placeholder.MatchString(test.Name) {
			test.Name = ""
		}
		if !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	return tests
}
