package pick

import (
	"testing"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

func TestANameIsAddedOnlyWhereItIsDeclared(t *testing.T) {
	if !syntax.TreeSitter {
		t.Skip("scripts are parsed only with cgo")
	}
	repo := gittest.New(t)
	base := repo.Commit("Before", gittest.Files{"kv.js": "exports.parse = (s) => s\n", "kv.py": "class A:\n def get(s): pass\n"})
	head := repo.Commit("After", gittest.Files{
		"kv.js":  "exports.parse = (s) => s.split(',').map(Number)\nexports.count = () => 0\n",
		"kv.py":  "class A:\n def get(s): pass\nclass B:\n def get(s): pass\n",
		"wal.py": "", "disk/__init__.py": "",
	})
	change, err := source.OpenPair(t.Context(), repo.Open(), git.Range{Base: base, Head: head})
	if err != nil {
		t.Fatal(err)
	}
	defer change.Close()
	for name, want := range map[string]bool{
		"count": true, "get": true, "wal": true, "disk": true, "map": false, "parse": false, "kv": false,
	} {
		if got := AddsName(t.Context(), change, name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
