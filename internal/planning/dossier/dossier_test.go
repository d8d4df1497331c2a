package dossier

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

const logBefore = `package wal

// Append returns once the entry is durable.
func (l *Log) Append(entry []byte) error {
	l.write(entry)
	l.sync()
	return nil
}
`

// open returns the dossier of a change whose riskiest symbol is Append.
func open(t *testing.T, before, after gittest.Files) *Dossier {
	t.Helper()
	repo := gittest.New(t)
	scope := &diffscope.Scope{
		Symbols: []diffscope.Symbol{{Name: "Append", Owner: "Log", Status: "modified", Path: "wal/log.go", Line: 4, EndLine: 8}},
	}
	var trees []*source.Tree
	for _, files := range []gittest.Files{before, after} {
		tree, err := source.Open(t.Context(), repo.Open(), repo.Commit("step", files))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = tree.Close() })
		trees = append(trees, tree)
	}
	for path := range strings.FieldsSeq(repo.Git("diff", "--name-only", "HEAD~")) {
		_, hunks, _ := strings.Cut(repo.Git("diff", "HEAD~", "--", path), "\n@@")
		scope.Files = append(scope.Files, diffscope.File{
			Path: path, Status: "modified", Kind: string(source.RoleOf(path)), Patch: "@@" + hunks + "\n",
		})
	}
	return New(&change.Change{Pair: &source.Pair{Base: trees[0], Head: trees[1]}, Scope: scope})
}

// lazySync is a change that stops Append from syncing.
func lazySync(t *testing.T) *Dossier {
	return open(t, gittest.Files{
		"go.mod":                    "module example.com/ledger\n",
		"wal/log.go":                logBefore,
		"wal/file.go":               "package wal\ntype Log struct{}\nfunc (f *File) sync() { f.flush() }\n\nfunc (l *Log) sync() { l.file.sync() }\n",
		"server/put.go":             "package server\nimport \"example.com/ledger/wal\"\nfunc Put(l *wal.Log) {\n\tl.Append(nil)\n\tacknowledge()\n}\n",
		"docs/testing-plans/old.md": "An invented promise.\n",
	}, gittest.Files{
		"wal/log.go":      strings.Replace(logBefore, "l.sync()", "go l.sync()", 1),
		"wal/log_test.go": "package wal\n\nfunc TestAppend() {}\n",
		"alpha/alpha.go":  "package alpha\n",
		"README.md":       "Now faster.\n",

		"docs/testing-plans/new.md": "A plan.\n",
	})
}

func text(pieces []Piece) string { return pack(100_000, pieces).Text }

func TestDiffIsSplitByRoleWithTheRiskiestFirst(t *testing.T) {
	d := lazySync(t)
	d.scope.Files[0].Harmless = "docs"
	diff := d.Diff(t.Context())
	var got []string
	for _, part := range [][]Piece{diff.Core, diff.Tests, diff.Rest} {
		var paths []string
		for _, piece := range part {
			paths = append(paths, piece.Path)
		}
		got = append(got, strings.Join(paths, " "))
	}
	if got, want := strings.Join(got, " | "), "wal/log.go alpha/alpha.go | wal/log_test.go | README.md"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFunctionShowsBothSidesUnderItsComment(t *testing.T) {
	skipIfShort(t)
	const want = `=== wal/log.go
3   // Append returns once the entry is durable.
4   func (l *Log) Append(entry []byte) error {
5   	l.write(entry)
6 - 	l.sync()
6 + 	go l.sync()
7   	return nil
8   }
`
	if got := text(lazySync(t).Functions()); !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestLongFunctionKeepsItsSignatureAndItsChange(t *testing.T) {
	skipIfShort(t)
	var body strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&body, "\tstep%d()\n", i)
	}
	before := strings.Replace(logBefore, "\tl.write(entry)\n", body.String(), 1)
	d := open(t, gittest.Files{"wal/log.go": before}, gittest.Files{"wal/log.go": strings.Replace(before, "step700", "changed", 1)})
	d.scope.Symbols[0].EndLine = 1007
	got := text(d.Functions())
	if !strings.Contains(got, "func (l *Log) Append") || !strings.Contains(got, "705 + \tchanged()") ||
		!strings.Contains(got, "\n…\n") || strings.Contains(got, "step300") {
		t.Errorf("got:\n%s", got)
	}
}

func TestLookUp(t *testing.T) {
	skipIfShort(t)
	d := lazySync(t)
	for lookup, want := range map[Lookup]string{
		{"definition", "`(*Log).sync()`"}: "## Looked up\n=== wal/file.go (definition of Log.sync)\n5 ",
		{"definition", "acknowledge"}:     "server/put.go:5 acknowledge()",
		{"callers", "Append"}:             "=== server/put.go (Put uses Log.Append)\n3 ",
		{"search", "f.flush("}:            "wal/file.go:3 func",
		{"lines", "server/put.go:4-5"}:    "=== server/put.go\n4   \tl.Append(nil)\n5   \tacknowledge()\n",
		{"lines", "wal/log.go:6-6@base"}:  "=== wal/log.go @base\n6   \tl.sync()\n",

		{"lines", "server/put.go:90-99"}:           "nothing found",
		{"lines", "../outside.go:1-9"}:             "nothing found",
		{"lines", ".git/config:1-9"}:               "nothing found",
		{"lines", "docs/testing-plans/old.md:1-9"}: "nothing found",
		{"search", "invented"}:                     "nothing found",
		{"search", "--help"}:                       "nothing found",
	} {
		if got := text(d.LookUp(t.Context(), []Lookup{lookup})); !strings.Contains(got, want) {
			t.Errorf("%v: got\n%s\nwant %q in it", lookup, got, want)
		}
	}
}

func TestLookUpsAreBounded(t *testing.T) {
	skipIfShort(t)
	d := open(t, gittest.Files{"long.txt": strings.Repeat("line\n", 5000)}, gittest.Files{"wal/log.go": logBefore})
	lookups := make([]Lookup, 3*MaxLookups)
	for i := range lookups {
		lookups[i] = Lookup{"lines", "long.txt:1-5000"}
	}
	if pieces := d.LookUp(t.Context(), lookups); len(pieces) != MaxLookups || len(pieces[0].Lines) > lookupLines+1 {
		t.Errorf("got %d answers of %d lines", len(pieces), len(pieces[0].Lines))
	}
}

func TestDefinitionIsWholeOrSaysHowToGetTheRest(t *testing.T) {
	skipIfShort(t)
	function := func(name string, lines int) string {
		return "func " + name + "() {\n" + strings.Repeat("\tstep()\n", lines) + "\tlast" + name + "()\n}\n"
	}
	d := open(t, gittest.Files{"wal/long.go": "package wal\n" + function("Long", 300) + function("Longer", 600)}, gittest.Files{"wal/log.go": logBefore})
	long := d.LookUp(t.Context(), []Lookup{{"definition", "Long"}})
	if got := text(long); !strings.Contains(got, "lastLong()") || strings.Contains(got, "…") {
		t.Errorf("got:\n%s", got)
	}
	if got := pack(400, long).Text; !regexp.MustCompile(`look up the lines "wal/long.go:\d+-304"`).MatchString(got) {
		t.Errorf("got:\n%s", got)
	}
	if got := text(d.LookUp(t.Context(), []Lookup{{"definition", "Longer"}})); !strings.Contains(got, `"wal/long.go:705-907"`) {
		t.Errorf("got:\n%s", got)
	}
}

func TestDefinitionThatIsCutKeepsWhereItMeetsTheChange(t *testing.T) {
	skipIfShort(t)
	steps := strings.Repeat("\tstep()\n", 500)
	loop := "package wal\nfunc Loop(l *Log) {\n" + steps + "\tl.Append(nil)\n\tacknowledge()\n" + steps + "}\n"
	d := open(t, gittest.Files{"wal/loop.go": loop, "wal/log.go": logBefore},
		gittest.Files{"wal/log.go": strings.Replace(logBefore, "l.sync()", "go l.sync()", 1)})
	gaps := regexp.MustCompile(`(?s)func Loop.*"wal/loop.go:\d+-[34]\d\d".*l.Append.*acknowledge.*"wal/loop.go:\d+-1005"`)
	for _, room := range []int{600, 100_000} {
		if got := pack(room, d.LookUp(t.Context(), []Lookup{{"definition", "Loop"}})).Text; !gaps.MatchString(got) {
			t.Errorf("in %d tokens, got:\n%s", room, got)
		}
	}
}

func TestCommonNameIsFoundByItsOwner(t *testing.T) {
	skipIfShort(t)
	method := func(pkg, owner string) string {
		return fmt.Sprintf("package %s\n\ntype %s struct{}\n\nfunc (x *%[2]s) Close() {}\n", pkg, owner)
	}
	files := gittest.Files{"far/away/pool.go": method("away", "Pool")}
	for i := range 2 * lookupFiles {
		files[fmt.Sprintf("wal/part%d.go", i)] = method("wal", fmt.Sprint("Part", i))
	}
	got := text(open(t, files, gittest.Files{"wal/log.go": logBefore}).LookUp(t.Context(), []Lookup{{"definition", "Pool.Close"}}))
	if !strings.Contains(got, "definition of Pool.Close") || strings.Contains(got, "Part") {
		t.Errorf("got:\n%s", got)
	}
}

func TestPrototypeIsShownOnlyWhereThereIsNoBody(t *testing.T) {
	skipIfShort(t)
	if !syntax.TreeSitter {
		t.Skip("this build cannot parse C")
	}
	d := open(t, gittest.Files{
		"disk.h": "int flush(void);\n\nint seal(void);\n",
		"disk.c": "#include \"disk.h\"\n\nint flush(void) {\n\treturn 0;\n}\n",
	}, gittest.Files{"wal/log.go": logBefore})
	got := text(d.LookUp(t.Context(), []Lookup{{"definition", "flush"}, {"definition", "seal"}}))
	if strings.Contains(got, "flush(void);") || !strings.Contains(got, "return 0;") || !strings.Contains(got, "seal(void);") {
		t.Errorf("got:\n%s", got)
	}
}

func TestNoLineIsShownTwice(t *testing.T) {
	skipIfShort(t)
	d := lazySync(t)
	opening := pack(10_000, d.Diff(t.Context()).Core, d.Functions())
	got := opening.Then(10_000, d.LookUp(t.Context(), []Lookup{{"definition", "Append"}})).Text
	for _, line := range []string{"- \tl.sync()", "go l.sync()", "l.write(entry)", "shown in another place"} {
		if strings.Count(got, line) != 1 || !strings.HasPrefix(got, opening.Text) {
			t.Errorf("want %q once, after an unchanged opening, in:\n%s", line, got)
		}
	}
}

func TestLockFileIsOnlyNamed(t *testing.T) {
	skipIfShort(t)
	for _, name := range []string{"go.sum", "Cargo.lock", "web/package-lock.json", "pnpm-lock.yaml"} {
		diff := open(t, gittest.Files{name: "before\n"}, gittest.Files{name: "bumped\n", "wal/file-lock.go": logBefore}).Diff(t.Context())
		got := text(slices.Concat(diff.Core, diff.Rest))
		if strings.Contains(got, "bumped") || !strings.Contains(got, "not shown: "+name) || !strings.Contains(got, "l.sync()") {
			t.Errorf("got:\n%s", got)
		}
	}
}

func TestRustTestsInASourceFileAreNotTheChange(t *testing.T) {
	skipIfShort(t)
	if !syntax.TreeSitter {
		t.Skip("Rust is parsed only with cgo")
	}
	before := "fn quorum() -> u8 {\n    2\n}\n" + strings.Repeat("\n", 10) + "#[cfg(test)]\nmod tests {\n    #[test]\n    fn two() {\n        check(2);\n    }\n}\n"
	d := open(t, gittest.Files{"src/lib.rs": before}, gittest.Files{"src/lib.rs": strings.ReplaceAll(before, "2", "3")})
	if diff := d.Diff(t.Context()); diff.Lines != 2 || len(diff.Core) != 1 || !strings.Contains(text(diff.Tests), "check(3)") {
		t.Errorf("got %+v", diff)
	}
}

func TestPatchNumbersBothSidesWithoutAFinalNewline(t *testing.T) {
	const marker = "\\ No newline at end of file\n"
	got := parsePatch("@@ -4,2 +6,2 @@ func f() {\n same\n-old\n" + marker + "+new\n" + marker).hunks
	want := []Line{
		{Number: 6, Text: "same", enclosing: "func f() {"},
		{Number: 5, Mark: Deleted, Text: "old", above: 7}, {Number: 7, Mark: Added, Text: "new"},
	}
	if len(got) != 1 || !slices.Equal(got[0].lines, want) {
		t.Errorf("got %+v", got)
	}
}
