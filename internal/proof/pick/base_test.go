package pick

import (
	"testing"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

func TestOnlyANewRustModuleNeedsTheCodeThatDeclaresIt(t *testing.T) {
	wants := map[string]bool{
		"tests/multi/part.rs": true, "src/log/tests.rs": true,
		"tests/multi/old.rs": false, "tests/root.rs": false, "log/a_test.go": false,
	}
	files := gittest.Files{}
	for path := range wants {
		files[path] = "// new"
	}
	repo := gittest.New(t)
	base := repo.Commit("Before", gittest.Files{"Cargo.toml": "", "tests/multi/old.rs": ""})
	change, err := source.OpenPair(t.Context(), repo.Open(), git.Range{Base: base, Head: repo.Commit("After", files)})
	if err != nil {
		t.Fatal(err)
	}
	defer change.Close()
	for path, want := range wants {
		if got := HasNewModule(change, []proof.Test{{Path: path}}); got != want {
			t.Errorf("%s: got %t", path, got)
		}
	}
}
