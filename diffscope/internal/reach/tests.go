package reach

import (
	"context"
	"maps"
	"slices"

	"github.com/testplan/testplan/diffscope/internal/rank"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

const (
	maxTests         = 20
	maxChangedTests  = 40
	testFilesPerName = 3
	testedSymbols    = 5
)

// Test is a test that names the changed code, or a function that calls it.
type Test struct {
	Name, Path    string
	Line, EndLine int
	Reaches       []string
	InChange      bool
}

// Tests lists the tests with a line among added, and then those that call one of the riskiest symbols.
func Tests(ctx context.Context, tree *source.Tree, symbols []*rank.Symbol, added map[string][]int) []Test {
	var tests []Test
	paths := slices.Sorted(maps.Keys(added))
	paths = paths[:min(len(paths), maxChangedTests)]
	files := tree.ParseAll(ctx, paths)
	for _, path := range paths {
		if files[path] == nil {
			continue
		}
		for _, symbol := range files[path].Symbols {
			at, _ := slices.BinarySearch(added[path], symbol.Line)
			if source.IsTest(symbol, tree.Role(path)) && at < len(added[path]) && symbol.Contains(added[path][at]) && len(tests) < maxChangedTests {
				tests = append(tests, Test{Name: symbol.Name, Path: path, Line: symbol.Line, EndLine: symbol.EndLine, InChange: true})
			}
		}
	}
	var targets []target
	for _, s := range symbols {
		if s.After != nil && s.After.Callable() && s.After.Name != "" && len(targets) < testedSymbols {
			targets = append(targets, target{s.After, s.File.Path, s.After.Name})
		}
	}
	return addCallers(ctx, tree, tests, targets)
}

// AddIndirect adds the tests of the change's callers, where few tests call it themselves.
func (g *Graph) AddIndirect(ctx context.Context, tests []Test) []Test {
	const enough = 3
	if len(tests) >= enough {
		return tests
	}
	var targets []target
	for _, seed := range g.seeds {
		for _, caller := range seed.callers {
			if len(targets) < testedSymbols {
				targets = append(targets, target{caller.Symbol, caller.path, seed.Name})
			}
		}
	}
	return addCallers(ctx, g.tree, tests, targets)
}

// target is a function whose tests reach a changed symbol.
type target struct {
	*syntax.Symbol
	path, reaches string
}

func addCallers(ctx context.Context, tree *source.Tree, tests []Test, targets []target) []Test {
	if len(targets) == 0 || syntax.LanguageOf(targets[0].path) == "" {
		return tests
	}
	query := source.Query{Language: syntax.LanguageOf(targets[0].path), Tests: true, MaxFiles: testFilesPerName}
	for _, t := range targets {
		query.Names, query.Near = append(query.Names, t.Name), append(query.Near, t.path)
	}
	matches, _ := tree.Callers(ctx, query) // the scope does without them
	for _, t := range targets {
		for _, m := range matches {
			// A method's name means little in a file that is far away and never names its type.
			near := source.Distance(m.Path, t.path) <= 1 || t.Owner == "" || syntax.IndexWord(m.File.Source, t.Owner) >= 0
			if m.Name != t.Name || !near || !source.IsTest(m.Symbol, tree.Role(m.Path)) {
				continue
			}
			at := slices.IndexFunc(tests, func(test Test) bool { return test.Path == m.Path && test.Line == m.Symbol.Line })
			if at < 0 && len(tests) < maxTests {
				at, tests = len(tests), append(tests, Test{Name: m.Symbol.Name, Path: m.Path, Line: m.Symbol.Line, EndLine: m.Symbol.EndLine})
			}
			if at >= 0 && !slices.Contains(tests[at].Reaches, t.reaches) {
				tests[at].Reaches = append(tests[at].Reaches, t.reaches)
			}
		}
	}
	return tests
}
