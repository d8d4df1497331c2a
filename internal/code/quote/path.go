package quote

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
)

// Resolve returns the files that a path could mean: the file at that path or else, since people and
// models leave folders out, every file whose path ends in it. A nil tree has none.
func Resolve(tree *source.Tree, path string) []string {
	if tree == nil {
		return nil
	}
	path = strings.TrimPrefix(strings.TrimSpace(path), "./")
	if tree.Has(path) {
		return []string{path}
	}
	return slices.DeleteFunc(tree.Paths(), func(whole string) bool { return !EndsIn(whole, path) })
}

// EndsIn reports whether short is the whole path, or that path without some of its leading folders.
func EndsIn(whole, short string) bool {
	folders, found := strings.CutSuffix(whole, short)
	return found && (folders == "" || strings.HasSuffix(folders, "/"))
}
