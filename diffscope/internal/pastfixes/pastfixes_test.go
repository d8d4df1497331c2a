package pastfixes

import (
	"fmt"
	"testing"

	"github.com/testplan/testplan/internal/testkit/gittest"
)

func TestFixesStopAtTheBaseAndFindTheirFunction(t *testing.T) {
	const path = "wal \"é\".go"
	version := func(flush, load string) gittest.Files {
		const code = "package wal\n\nfunc flush() {\n\t%s\n}\n\nfunc load() {\n\t%s\n}\n"
		return gittest.Files{path: fmt.Sprintf(code, flush, load)}
	}
	repo := gittest.New(t)
	repo.Commit("Fix everything in the first commit", version("write()", "read()"))
	fixed := repo.Commit("Fix lost writes", version("writeAndSyncTheSegment()", "read()"))
	repo.Commit("Fix a typo", version("writeAndSyncTheSegment()", "reed()"))
	repo.Commit("Add a prefix", version("writeAndSyncTheSegment()", "scan()"))
	atBase := version("writeAndSyncTheSegment()", "reed()")
	reverted := repo.Commit(`Revert "Add a prefix"`, atBase)
	repo.Commit("Fix what comes later", version("later()", "later()"))

	fixes, err := Fixes(t.Context(), repo.Open(), reverted, []string{path})
	if err != nil {
		t.Fatal(err)
	}
	if len(fixes) != 2 || fixes[0].Commit != reverted || fixes[1].Commit != fixed {
		t.Fatalf("got %+v, want the revert and then the fix", fixes)
	}
	file := Index(path, []byte(atBase[path]))
	if !fixes[1].Touched(file, "flush", 3, 5) || fixes[1].Touched(file, "load", 7, 9) {
		t.Error("the fix's surviving line should place it in flush alone")
	}
	if fixes[0].Touched(file, "flush", 3, 5) || !fixes[0].Touched(file, "load", 7, 9) {
		t.Error("the revert's heading should place it in load alone")
	}
}
