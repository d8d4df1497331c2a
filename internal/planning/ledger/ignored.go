package ledger

import (
	"context"
	"path"
	"slices"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/plan"
)

// isIgnored reports a Go file that `go test ./...` passes over in its module. Other tools go by their settings.
func isIgnored(tree *source.Tree, file string) bool {
	if language.Of(file) != language.Go {
		return false
	}
	for ; path.Dir(file) != file && !tree.Has(path.Join(file, "go.mod")); file = path.Dir(file) {
		if name := path.Base(file); name[0] == '_' || name[0] == '.' || name == "testdata" {
			return true
		}
	}
	return false
}

func withoutIgnored(tree *source.Tree, files []gate.TestFile) []gate.TestFile {
	return slices.DeleteFunc(files, func(file gate.TestFile) bool { return isIgnored(tree, file.Path) })
}

// testFilesAt reads the files that a plan's tests are in, as far as their tool would run them.
func testFilesAt(ctx context.Context, tree *source.Tree, p *plan.Plan) ([]gate.TestFile, error) {
	files, err := gate.TestFilesAt(ctx, tree, p)
	return withoutIgnored(tree, files), err
}
