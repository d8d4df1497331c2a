package inventory

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
)

// setHarnessesApart reads again, as test code, each package that takes a test's handle and that the rest of
// the product does not import. A request keeps one in scope by naming its folder.
func (inv *Inventory) setHarnessesApart(ctx context.Context, request Request, files []*file) {
	isHarness := map[string]bool{".": false}
	for _, pattern := range request.Include {
		isHarness[path.Clean(pattern)] = false
	}
	production := slices.DeleteFunc(slices.Clone(files), func(f *file) bool {
		return f == nil || f.role != source.RoleSource
	})
	for _, f := range production {
		folder := path.Dir(f.path)
		if _, judged := isHarness[folder]; f.takesHandle && !judged {
			importsIt := func(other *file) bool { return other.importsFolder(folder) }
			isHarness[folder] = !slices.ContainsFunc(production, importsIt)
		}
	}
	for i, f := range files {
		if f != nil && f.role == source.RoleSource && isHarness[path.Dir(f.path)] {
			files[i] = readFile(ctx, request.Tree, f.path, true)
			inv.Left = leaveOut(inv.Left, "test harnesses", path.Dir(f.path))
		}
	}
}

func (f *file) importsFolder(folder string) bool {
	return slices.ContainsFunc(f.imports, func(imported string) bool { return strings.HasSuffix(imported, "/"+folder) })
}
