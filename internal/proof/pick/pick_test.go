package pick

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

var withScripts = proof.Settings{Commands: []proof.Command{{Paths: []string{"checks"}}}}

// picked returns the tests of a change, and what it lays over the base.
func picked(t *testing.T, before, after gittest.Files, removed ...string) ([]proof.Test, map[string]string) {
	t.Helper()
	repo := gittest.New(t)
	base := repo.Commit("Before", before)
	for _, path := range removed {
		repo.Git("rm", "-q", path)
	}
	change, err := source.OpenPair(t.Context(), repo.Open(), git.Range{Base: base, Head: repo.Commit("After", after)})
	if err != nil {
		t.Fatal(err)
	}
	defer change.Close()
	tests, err := Changed(t.Context(), change, withScripts)
	if err != nil {
		t.Fatal(err)
	}
	files, err := BaseFiles(t.Context(), change, withScripts)
	if err != nil {
		t.Fatal(err)
	}
	return tests, proof.Request{BaseFiles: files}.Overlay(proof.Base)
}

func TestOnlyNewAndEditedTestsArePicked(t *testing.T) {
	const header = "package wal\nimport \"testing\"\n"
	edited := header + `var rows = []int{1, 2}
func TestTable(t *testing.T) { t.Log(rows) }
// A comment is no edit.
func TestSame(t *testing.T) {
	t.Log(1)
}
func TestMoved(t *testing.T) { t.Log(2) }
func TestEdited(t *testing.T) { t.Log(4) }
func TestNew(t *testing.T) {}
`
	tests, laid := picked(t, gittest.Files{
		"wal.go": "package wal", "old_test.go": header + "func TestMoved(t *testing.T) { t.Log(2) }",
		"wal_test.go": header + `var rows = []int{1}
func TestTable(t *testing.T) { t.Log(rows) }
func TestSame(t *testing.T) { t.Log(1) }
func TestEdited(t *testing.T) { t.Log(3) }`,
	}, gittest.Files{"wal.go": "package wal\nvar fixed int", "wal_test.go": edited, "testdata/log": "x"}, "old_test.go")
	want := []proof.Test{
		{Path: "wal_test.go", Name: "TestTable"}, {Path: "wal_test.go", Name: "TestEdited"},
		{Path: "wal_test.go", Name: "TestNew"},
	}
	if diff := cmp.Diff(want, tests); diff != "" {
		t.Error(diff)
	}
	wantLaid := gittest.Files{"wal_test.go": edited, "testdata/log": "x", "old_test.go": leftOut}
	if diff := cmp.Diff(wantLaid, laid); diff != "" {
		t.Error(diff)
	}
}

func TestTheBaseGetsInlineRustTestsWithoutTheFix(t *testing.T) {
	file := func(size, test string) string {
		return "#![deny(warnings)]\nuse a::{b, c};\n#[cfg(test)]\nuse d::{e, f};\nconst S: T = T { n: 1 };\n" +
			"#[cfg(not(test))]\nfn real() {}\npub fn size() -> u8 { " + size + " }\n" +
			"#[cfg(test)]\nmod tests {\n    #[test]\n    fn " + test + "() {}\n}\n"
	}
	tests, laid := picked(t,
		gittest.Files{"Cargo.toml": "[package]", "src/lib.rs": file("1", "old")},
		gittest.Files{"src/lib.rs": file("2", "new")})
	if diff := cmp.Diff([]proof.Test{{Path: "src/lib.rs", Name: "new", Owner: "tests"}}, tests); diff != "" {
		t.Error(diff)
	}
	want := "#![deny(warnings)] use a::{b, c}; const S: T = T { n: 1 }; #[cfg(not(test))] fn real() {} " +
		"pub fn size() -> u8 { 1 } #[cfg(test)] use d::{e, f}; #[cfg(test)] mod tests { #[test] fn new() {} }"
	if got := strings.Join(strings.Fields(laid["src/lib.rs"]), " "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestGeneratedTitlesRunTheWholeFile(t *testing.T) {
	const plain = "import { it } from 'vitest'\nit('one', () => {})\n"
	tests, _ := picked(t, gittest.Files{"a.test.js": plain}, gittest.Files{
		"a.test.js": plain + "it.each([1, 2])('size %d', (n) => {})\n", "b.test.js": plain + "it('two', () => {})\n",
	})
	want := []proof.Test{{Path: "a.test.js"}, {Path: "b.test.js", Name: "one"}, {Path: "b.test.js", Name: "two"}}
	if diff := cmp.Diff(want, tests); diff != "" {
		t.Error(diff)
	}
}

func TestTestsAreFoundOutsideTestFolders(t *testing.T) {
	const test = "package a\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n"
	tests, laid := picked(t, gittest.Files{"go.mod": ""}, gittest.Files{
		"bench/a_test.go": test, "bench/a.go": "package a", "vendor/a/a_test.go": test,
		"checks/size_test.sh": "true", "checks/size.sh": "true", "scripts/load_test.sh": "true",
	})
	want := []proof.Test{{Path: "bench/a_test.go", Name: "TestA"}, {Path: "checks/size_test.sh"}}
	if diff := cmp.Diff(want, tests); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(gittest.Files{"bench/a_test.go": test, "checks/size_test.sh": "true"}, laid); diff != "" {
		t.Error(diff)
	}
}

func TestAGoExampleIsATestIfItStatesItsOutput(t *testing.T) {
	const before = "package wal\nfunc ExampleOpen() {\n\tshow()\n\t// Output: 1\n}\n"
	after := strings.Replace(before, "1", "2", 1) + "func ExampleClose() { show() }\n"
	tests, _ := picked(t, gittest.Files{"wal_test.go": before}, gittest.Files{"wal_test.go": after})
	if diff := cmp.Diff([]proof.Test{{Path: "wal_test.go", Name: "ExampleOpen"}}, tests); diff != "" {
		t.Error(diff)
	}
}
