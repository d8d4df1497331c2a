package pick

import (
	"context"
	"path"
	"slices"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// AddsName reports whether a change adds a module or a declaration of that name to a file.
func AddsName(ctx context.Context, change *source.Pair, name string) bool {
	count := func(tree *source.Tree, file string) int {
		parsed, err := tree.Parse(ctx, file)
		if err != nil {
			return 0
		}
		isOther := func(symbol *syntax.Symbol) bool { return symbol.Name != name }
		return len(slices.DeleteFunc(slices.Clone(parsed.Symbols), isOther))
	}
	return slices.ContainsFunc(changedPaths(change.Head, change.Base), func(file string) bool {
		isModule := language.Stem(file) == name || path.Base(path.Dir(file)) == name
		return isModule && !change.Base.Has(file) || count(change.Head, file) > count(change.Base, file)
	})
}
