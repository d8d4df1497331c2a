package inventory

import (
	"context"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/graph"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/skeleton"
)

// file is what one file of code adds to the inventory.
type file struct {
	path string
	// role is source, test or generated.
	role      source.Role
	functions []*Function
	// settings are the types that hold configuration.
	settings   []Member
	failpoints []source.FaultTool
	imports    []string
	// takesHandle is set where a function takes the argument through which it can fail a test.
	takesHandle bool
}

var settingsWords = words.Of("config configuration options settings")

// readFile returns nil for a file that cannot be read or parsed.
func readFile(ctx context.Context, tree *source.Tree, name string, isTest bool) *file {
	text, err := tree.Read(name)
	if err != nil {
		return nil
	}
	f := &file{path: name, role: source.RoleSource}
	switch {
	case isTest || tree.IsTestModule(name):
		f.role = source.RoleTest
	case source.SaysGenerated(text):
		return &file{path: name, role: source.RoleGenerated}
	}
	// Tree.Parse would keep every syntax tree, which a large repository has no memory for.
	parsed, err := tree.Parser().Parse(ctx, name, text)
	if err != nil {
		return nil
	}
	f.failpoints = source.Failpoints(name, text)
	for _, imported := range parsed.Imports {
		f.imports = append(f.imports, imported.Path)
	}
	isHandle := func(p syntax.Param) bool { return parsed.Language.Facts().Tests.Handle.Matches(p.Type.Key()) }
	cases, unfilled := source.Cases(parsed, f.role), unfilledSkeletons(ctx, tree, name, text)
	for _, symbol := range parsed.Symbols {
		switch {
		case slices.Contains(unfilled, symbol.Line):
		case symbol.Callable() && !symbol.Abstract:
			decl := graph.Decl{Symbol: symbol, Path: name, File: parsed}
			function := summarise(decl, f.role, graph.Of(tree).Callees(ctx, decl))
			function.isCase = slices.Contains(cases, symbol)
			f.functions = append(f.functions, function)
			f.takesHandle = f.takesHandle || slices.ContainsFunc(symbol.Params, isHandle)
		case symbol.Kind == syntax.Type && symbol.Public && !symbol.Test && settingsWords.Ends(symbol.Name):
			f.settings = append(f.settings, Member{symbol.Name, name, symbol.Line})
		}
	}
	return f
}

// unfilledSkeletons gives the first line of each test that is still a skeleton, and so tests nothing.
func unfilledSkeletons(ctx context.Context, tree *source.Tree, name, text string) []int {
	if !strings.Contains(text, skeleton.SkipReason) {
		return nil
	}
	tests, _ := tree.Tests(ctx, name) // the caller has parsed the file
	var lines []int
	for _, test := range tests {
		if test.Skipped || !test.Checks {
			lines = append(lines, test.Line)
		}
	}
	return lines
}
