package prove

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/proof"
)

var withEveryDeclaration = proof.File{Path: "kv/lost_test.go", Content: `package kv

const tries, pause = 3, 1

var seen []int

type disk[T any] struct{ last T }

func (d *disk[T]) sync() { seen = append(seen, tries) }

func init() {}

func TestLost() { new(disk[int]).sync() }
`}

func TestTestsClashByPathOrByAGoName(t *testing.T) {
	for other, want := range map[proof.File]string{
		{Path: "kv/Lost_test.go"}:                                                   "has the path of another file",
		{Path: "kv/b_test.go", Content: "package kv\nvar pause int"}:                "declares pause, and so does kv/b_test.go",
		{Path: "kv/b_test.go", Content: "package kv\nfunc (disk[U]) sync() {}"}:     "declares disk.sync, and so does kv/b_test.go",
		{Path: "kv/b_test.go", Content: "package kv\nfunc (net) sync() {}"}:         "",
		{Path: "kv/b_test.go", Content: "package kv\nfunc init() { var seen int }"}: "",
		{Path: "kv/b_test.go", Content: "package kv_test\nfunc TestLost() {}"}:      "",
		{Path: "kv/inner/b_test.go", Content: "package kv\nfunc TestLost() {}"}:     "",
	} {
		if got := Clash(withEveryDeclaration, []proof.File{other}); got != want {
			t.Errorf("beside %v it %q, want %q", other, got, want)
		}
	}
}

func TestATestBuildsBesideItsCopy(t *testing.T) {
	const own = "\nfunc TestOwn() { new(disk[string]).sync() }\n"
	copied := proof.File{Path: "kv/mine_test.go", Content: withEveryDeclaration.Content + own}
	changed := makeRoom(withEveryDeclaration, []proof.File{copied, withEveryDeclaration})
	if len(changed) != 1 || !strings.HasSuffix(changed[0].Content, own) {
		t.Fatalf("the changed files are %v", changed)
	}
	set := token.NewFileSet()
	var parsed []*ast.File
	for _, file := range append(changed, withEveryDeclaration) {
		syntax, err := parser.ParseFile(set, file.Path, file.Content, 0)
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, syntax)
	}
	if _, err := new(types.Config).Check("kv", set, parsed, nil); err != nil {
		t.Error(err)
	}
}
