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
	before, after := takeStock(ctx, change.Base, change.Head, with), takeStock(ctx, change.Head, change.Base, with)
	var tests []proof.Test
	for _, path := range changedTestCode(change.Head, change.Base, with) {
		file, err := change.Head.Parse(ctx, path)
		switch {
		case err == nil:
			tests = append(tests, changedIn(path, file, roleOf(change.Head, path), before, after)...)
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

// stock is what one side has in the test code that the change touches.
type stock struct {
	symbols map[string]bool
	// declared counts declarations in each file, and under no path in all.
	declared map[place]int
}

type place struct{ path, key string }

// adds counts, since a copy of a test in another file or module is a new test, while one that is moved is not.
func (s stock) adds(d declaration, before stock) bool {
	here, anywhere := place{d.test.Path, d.key}, place{key: d.key}
	return s.declared[here] > before.declared[here] && s.declared[anywhere] > before.declared[anywhere]
}

func takeStock(ctx context.Context, tree, other *source.Tree, with proof.Settings) stock {
	s := stock{map[string]bool{}, map[place]int{}}
	for _, path := range changedTestCode(tree, other, with) {
		file, err := tree.Parse(ctx, path)
		if err != nil {
			continue
		}
		for _, symbol := range file.Symbols {
			s.symbols[identity(file, symbol)] = true
		}
		for _, d := range declarations(path, file, roleOf(tree, path)) {
			s.declared[place{path, d.key}]++
			s.declared[place{key: d.key}]++
		}
	}
	return s
}

func roleOf(tree *source.Tree, path string) source.Role {
	if language.IsTestFile(path) || tree.IsTestModule(path) {
		return source.RoleTest
	}
	return tree.Role(path)
}

// isForCommand tells a test from its data, among files that cannot be parsed. A command that names no paths
// matches both, so there the file's name has to say.
func isForCommand(path string, with proof.Settings) bool {
	command, ok := with.CommandFor(path)
	return ok && (len(command.Paths) > 0 || isCalledTest(path))
}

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

func changedIn(path string, file *syntax.File, role source.Role, before, after stock) []proof.Test {
	edited := slices.DeleteFunc(slices.Clone(file.Symbols), func(symbol *syntax.Symbol) bool {
		return before.symbols[identity(file, symbol)]
	})
	return testsOf(slices.DeleteFunc(declarations(path, file, role), func(d declaration) bool {
		isUsed := func(symbol *syntax.Symbol) bool { return d.isEditedBy(symbol, role) }
		return !after.adds(d, before) && !slices.ContainsFunc(edited, isUsed)
	}))
}

// isEditedBy reports whether an edit to a symbol is one to the declaration's tests.
func (d declaration) isEditedBy(symbol *syntax.Symbol, role source.Role) bool {
	isTestCode := role == source.RoleTest || symbol.Test
	switch {
	case symbol.Kind == syntax.Variable || symbol.Kind == syntax.Constant: // a table of cases, or a macro
		return (isTestCode || marksTest(symbol.Tokens)) && d.tokens.Has(symbol.Name)
	case !isTestCode:
		return false
	case d.test.Name == "": // The symbol may be a test's body, or a parent class. A class does not use itself.
		return d.tokens.Has(symbol.Name) && !holds(symbol.Tokens, d.tokens[0])
	}
	return slices.Contains(symbol.Modifiers, "static") && d.tokens.Has(`"`+symbol.Name+`"`) // as in @MethodSource
}

// In returns the tests of a file that need not be in the commit, and the whole file if it may hold others.
func In(ctx context.Context, tree *source.Tree, file proof.File) ([]proof.Test, error) {
	parsed, err := tree.Parser().Parse(ctx, file.Path, file.Content)
	if errors.Is(err, syntax.ErrNoParser) {
		return []proof.Test{{Path: file.Path}}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	tests := testsOf(declarations(file.Path, parsed, roleOfGiven(tree, file.Path)))
	if len(tests) == 0 { // Only the tool can tell what it holds, or what is wrong with it.
		return []proof.Test{{Path: file.Path}}, nil
	}
	return tests, nil
}

// roleOfGiven takes a file for tests, unless it is code that holds its own.
func roleOfGiven(tree *source.Tree, path string) source.Role {
	if language.Of(path) == language.Rust && roleOf(tree, path) == source.RoleSource {
		return source.RoleSource
	}
	return source.RoleTest
}

// Named returns the test of a file that has a name, with its class or suite where the file shows one.
func Named(ctx context.Context, tree *source.Tree, file proof.File, name string) proof.Test {
	tests, _ := In(ctx, tree, file) // the tool will say what is wrong with the file
	if at := slices.IndexFunc(tests, func(test proof.Test) bool { return test.Name == name }); at >= 0 {
		return tests[at]
	}
	return proof.Test{Path: file.Path, Name: name}
}
