package source

import (
	"context"
	"path"
	"slices"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/syntax"
)

// maxHelperFiles is how many other files are searched for the helpers of one file's tests.
const maxHelperFiles = 64

// helpersByName holds the functions, macros and tables of test code. A test is matched to them by name alone.
type helpersByName map[string][]*syntax.Symbol

func (h helpersByName) add(file *syntax.File, role Role) {
	for _, symbol := range file.Symbols {
		holdsCode := symbol.Callable() && !symbol.Abstract || len(symbol.Value) > 0
		if holdsCode && (role == RoleTest || symbol.Test) {
			h[symbol.Name] = append(h[symbol.Name], symbol)
		}
	}
}

// checkFinder tells whether the tests of one file can fail on a wrong result.
type checkFinder struct {
	tree        *Tree
	path        string
	file        *syntax.File
	conventions *language.Tests
	// own holds the file's own helpers. all adds those of the files around it, once a test needs them.
	own, all helpersByName
}

func newCheckFinder(tree *Tree, path string, file *syntax.File) *checkFinder {
	own := helpersByName{}
	own.add(file, tree.Role(path))
	return &checkFinder{tree: tree, path: path, file: file, conventions: &file.Language.Facts().Tests, own: own}
}

func (f *checkFinder) find(ctx context.Context, test *syntax.Symbol) bool {
	if f.reachesCheck(test, f.own) {
		return true
	}
	if f.all == nil {
		f.all = helpersByName{}
		f.all.add(f.file, f.tree.Role(f.path))
		for _, file := range f.tree.ParseAll(ctx, f.helperFiles()) {
			f.all.add(file, RoleTest)
		}
	}
	return f.reachesCheck(test, f.all)
}

func (f *checkFinder) reachesCheck(test *syntax.Symbol, helpers helpersByName) bool {
	seen := map[string]bool{test.Name: true}
	for queue := []*syntax.Symbol{test}; len(queue) > 0; queue = queue[1:] {
		var rest syntax.Tokens
		code := LiveCode(queue[0])
		for i, token := range code {
			isHelper := token.Kind == syntax.Ident && helpers[token.Text] != nil
			if isHelper && !seen[token.Text] {
				seen[token.Text] = true
				queue = append(queue, helpers[token.Text]...)
			}
			// A function is judged by what it does, and not by its name. After a dot, the name may be another's.
			if !isHelper || !helpers[token.Text][0].Callable() || i > 0 && code[i-1].Text == "." {
				rest = append(rest, token)
			}
		}
		text := spell(rest)
		if f.conventions.Assertion.Matches(text) || f.conventions.Failure.Matches(text) ||
			f.handsOnArgument(queue[0], helpers) {
			return true
		}
	}
	return false
}

// handsOnArgument reports whether a function gives the means of failing its test to code that is not at hand.
func (f *checkFinder) handsOnArgument(function *syntax.Symbol, helpers helpersByName) bool {
	at := slices.IndexFunc(function.Params, func(param syntax.Param) bool {
		return f.conventions.Handle.Matches(spell(param.Type))
	})
	if at < 0 {
		return false
	}
	isHandle := func(arg syntax.Tokens) bool { return len(arg) == 1 && arg[0].Text == function.Params[at].Name }
	live := LiveCode(function)
	for call := range function.Calls() {
		handsOn := helpers[call.Name] == nil && slices.ContainsFunc(call.Args, isHandle)
		if handsOn && slices.Contains(live, call.Tokens[0]) {
			return true
		}
	}
	return false
}

// helperFiles lists the test code that lies beside the file, or whose name or folder the file mentions.
func (f *checkFinder) helperFiles() []string {
	mentioned := map[string]bool{}
	for name := range f.file.Tokens.Identifiers() {
		mentioned[name] = true
	}
	for _, imported := range f.file.Imports {
		mentioned[language.Stem(imported.Path)] = true
	}
	var named, beside []string
	for _, other := range f.tree.Paths() {
		if other == f.path || language.Of(other).Family() != f.file.Language.Family() {
			continue
		}
		isNamed := mentioned[language.Stem(other)]
		isNear := path.Dir(other) == path.Dir(f.path) || mentioned[path.Base(path.Dir(other))]
		switch {
		case !isNamed && !isNear || f.tree.Role(other) != RoleTest:
		case isNamed:
			named = append(named, other)
		default:
			beside = append(beside, other)
		}
	}
	SortByNearness(named, []string{f.path})
	SortByNearness(beside, []string{f.path})
	files := append(named, beside...)
	return files[:min(len(files), maxHelperFiles)]
}
