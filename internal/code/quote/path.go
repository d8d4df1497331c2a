package quote

import (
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
	return meantBy(path, tree.Paths())
}

// meantBy picks the paths that a short one could mean.
func meantBy(short string, paths []string) []string {
	var meant []string
	for _, whole := range paths {
		if whole == short {
			return []string{whole}
		}
		if EndsIn(whole, short) {
			meant = append(meant, whole)
		}
	}
	return meant
}

// EndsIn reports whether short is the whole path, or that path without some of its leading folders.
func EndsIn(whole, short string) bool {
	folders, found := strings.CutSuffix(whole, short)
	return found && (folders == "" || strings.HasSuffix(folders, "/"))
}
