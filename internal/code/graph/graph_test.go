package graph

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

type files = gittest.Files

func treeOf(t testing.TB, content files) *source.Tree {
	t.Helper()
	made := gittest.New(t)
	commit := made.Commit("Start", content)
	repo, err := git.Open(t.Context(), made.Dir)
	if err != nil {
		t.Fatal(err)
	}
	tree, err := source.Open(t.Context(), repo, commit)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	return tree
}

// A fixture's line ends with what its names must resolve to: functions and fields, in order, and nothing else.
// "Disk>File.Sync" is File.Sync, reached through Disk.
var expectation = regexp.MustCompile(`(?://|#) →(.*)`)

func spell(link Link) string {
	if link.Through != "" {
		return link.Through + ">" + link.To.FullName()
	}
	return link.To.FullName()
}

// checkLinks compares each marked line with the graph, and checks that Users finds every link from its other end.
func checkLinks(t *testing.T, content files) {
	t.Helper()
	t.Parallel()
	tree := treeOf(t, content)
	checked := 0
	for _, path := range slices.Sorted(maps.Keys(content)) {
		for i, line := range strings.Split(content[path], "\n") {
			want := expectation.FindStringSubmatch(line)
			if want == nil {
				continue
			}
			got := []string{}
			for _, link := range linksOnLine(t, tree, path, i+1) {
				got = append(got, spell(link))
				uses := Of(tree).Users(t.Context(), Query{Targets: []Decl{link.To}, Tests: Of(tree).isTest(link.From)})
				if !slices.ContainsFunc(uses, func(use Link) bool { return use.From.ID() == link.From.ID() }) {
					t.Errorf("%s: %s is not among the users of %s", path, link.From.Name, spell(link))
				}
			}
			if diff := cmp.Diff(strings.Fields(want[1]), got); diff != "" {
				t.Errorf("%s: %s\n%s", path, strings.TrimSpace(line), diff)
			}
			checked++
		}
	}
	if checked == 0 {
		t.Error("no line is marked")
	}
}

func linksOnLine(t *testing.T, tree *source.Tree, path string, line int) []Link {
	t.Helper()
	file, err := tree.Parse(t.Context(), path)
	if err != nil && !syntax.TreeSitter {
		t.Skip("only Go is parsed without cgo")
	} else if err != nil {
		t.Fatal(err)
	}
	var links []Link
	from := Decl{file.SymbolAt(line), path, file}
	for _, token := range file.Tokens.Within(syntax.Lines{Line: line, EndLine: line}) {
		links = append(links, Of(tree).Resolve(t.Context(), from, token)...)
	}
	return filter(links, func(l Link) bool { return l.To.Callable() || l.To.Kind == syntax.Field })
}

func TestDefinitionsAreFoundByOwnerAndName(t *testing.T) {
	tree := treeOf(t, files{
		"a.go":      "package a\nfunc (A) Close() {}\nfunc (B) Close() {}\n",
		"a_test.go": "package a\nfunc (C) Close() {}\n",
	})
	for name, want := range map[string][]string{"Close": {"A.Close", "B.Close"}, "B.Close": {"B.Close"}, "C.Close": nil} {
		var got []string
		for _, d := range Of(tree).Definitions(t.Context(), name, source.Query{}) {
			got = append(got, d.FullName())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v; want %v", name, got, want)
		}
	}
}

func TestALargeFileIsReadWithoutItsOtherBodies(t *testing.T) {
	filler := "func pad() {\n" + strings.Repeat("\tprintln(1)\n", 1000) + "}\n"
	tree := treeOf(t, files{
		"a.go": "package a\nfunc start() { save() }\n",
		"b.go": "package a\n" + filler + "func save() {\n\tflush()\n}\nfunc flush() {}\n",
	})
	g := Of(tree)
	save := g.Callees(t.Context(), g.Definitions(t.Context(), "start", source.Query{})[0])[0].To
	if save.Lines != (syntax.Lines{Line: 1004, EndLine: 1006}) || len(save.Body) > 0 {
		t.Errorf("save is at %v with %d steps; want lines 1004 to 1006, and no body", save.Lines, len(save.Body))
	}
	if callees := g.Callees(t.Context(), g.WithBody(t.Context(), save)); len(callees) != 1 {
		t.Errorf("save has %d callees; want flush", len(callees))
	}
}

func TestCyclesAndDeepOrBrokenCodeEnd(t *testing.T) {
	content := files{
		"a.go": "package a\ntype A B\ntype B A\ntype I interface{ I; M() }\nvar x = y\nvar y = x\n" +
			"func f(a A, i I) { a.m(); x.m(); i.M(); a" + strings.Repeat(".b()", 2000) + " }\nfunc g() { ).m(); ].m(); <",
		"a.py":   "from b import x\nclass A(B): pass\nclass B(A):\n    def f(self):\n        self.g(); x.y(); v = v.w()\n",
		"b.py":   "from a import x\n",
		"lib.rs": "use self::a::*;\nuse b as c;\nuse c as b;\nfn f<T: U, U: T>(t: T) { b::g(); t.m(); }\n",
		"a.cc":   "struct A : A {};\ntypedef B C; typedef C B;\nvoid f(A a, B b) { a.m(); b->m(); >(); }\n",
	}
	tree := treeOf(t, content)
	for path, file := range tree.ParseAll(t.Context(), tree.Paths()) {
		for _, symbol := range file.Symbols {
			for _, link := range Of(tree).Callees(t.Context(), Decl{symbol, path, file}) {
				if spell(link) != "I.M" {
					t.Errorf("%s: %s calls %s", path, symbol.Name, spell(link))
				}
			}
		}
	}
}
