package reach

import (
	"context"
	"maps"
	"slices"

	"github.com/testplan/testplan/diffscope/internal/rank"
	"github.com/testplan/testplan/internal/code/graph"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

const (
	maxTests           = 20
	maxChangedTests    = 40
	testFilesPerSymbol = 3
	testedSymbols      = 5
)

// Test is a test that the change touches, or that calls the changed code or a caller of it.
type Test struct {
	graph.Decl
	// Reaches names the changed symbols that it gets to.
	Reaches  []string
	InChange bool
}

// Tests lists the tests with a line among added, and then those that call one of the riskiest symbols.
func Tests(ctx context.Context, tree *source.Tree, symbols []*rank.Symbol, added map[string][]int) []Test {
	var targets []target
	for _, s := range symbols {
		isFunction := s.After != nil && s.After.Callable() && s.After.Name != "" && s.File.After != nil
		if isFunction && len(targets) < testedSymbols {
			targets = append(targets, target{declOf(s), s.After.Name})
		}
	}
	return addCallers(ctx, tree, changedTests(ctx, tree, added), targets)
}

func changedTests(ctx context.Context, tree *source.Tree, added map[string][]int) []Test {
	var tests []Test
	paths := slices.Sorted(maps.Keys(added))
	paths = paths[:min(len(paths), maxChangedTests)]
	files := make([]*syntax.File, len(paths))
	parallel.Each(len(paths), func(i int) {
		files[i], _ = tree.Excerpt(ctx, paths[i], syntax.Wanted{Lines: added[paths[i]]}) // nil where it has no parser
	})
	for i, path := range paths {
		file, lines := files[i], added[path]
		if file == nil {
			continue
		}
		for _, symbol := range file.Symbols {
			at, _ := slices.BinarySearch(lines, symbol.Line)
			if at < len(lines) && symbol.Contains(lines[at]) && source.IsCase(file.Language, symbol, tree.Role(path)) {
				tests = append(tests, Test{Decl: graph.Decl{Symbol: symbol, Path: path, File: file}, InChange: true})
			}
		}
	}
	return tests[:min(len(tests), maxChangedTests)]
}

// AddIndirect adds the tests of the change's callers, where few tests call it themselves.
func (a *Area) AddIndirect(ctx context.Context, tests []Test) []Test {
	const enough = 3
	if len(tests) >= enough {
		return tests
	}
	var targets []target
	for _, seed := range a.seeds {
		for _, caller := range seed.callers {
			targets = append(targets, target{caller.Decl, seed.Name})
		}
	}
	return addCallers(ctx, a.tree, tests, targets[:min(len(targets), testedSymbols)])
}

// target is a function whose tests reach a changed symbol.
type target struct {
	graph.Decl
	reaches string
}

func addCallers(ctx context.Context, tree *source.Tree, tests []Test, targets []target) []Test {
	query := graph.Query{Tests: true, MaxFiles: testFilesPerSymbol}
	for _, t := range targets {
		query.Targets = append(query.Targets, t.Decl)
	}
	uses := graph.Of(tree).Users(ctx, query)
	for _, t := range targets {
		for _, use := range uses {
			user := use.From
			if use.To.ID() != t.ID() || !source.IsCase(user.File.Language, user.Symbol, tree.Role(user.Path)) {
				continue
			}
			at := slices.IndexFunc(tests, func(test Test) bool { return test.ID() == user.ID() })
			if at < 0 && len(tests) < maxTests {
				at = len(tests)
				tests = append(tests, Test{Decl: user})
			}
			if at >= 0 && !slices.Contains(tests[at].Reaches, t.reaches) {
				tests[at].Reaches = append(tests[at].Reaches, t.reaches)
			}
		}
	}
	return tests
}
