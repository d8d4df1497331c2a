package source_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

// In a fixture, the line that names a test ends in a comment such as "want: skipped, checks".
var wantMark = regexp.MustCompile(`want: ([a-z, ]+)`)

func TestTestsOfEachLanguage(t *testing.T) {
	for _, lang := range language.Families() {
		t.Run(string(lang), func(t *testing.T) {
			archive, err := txtar.ParseFile(filepath.Join("..", "language", "testdata", string(lang)+".txtar"))
			if err != nil {
				t.Fatal(err)
			}
			if lang != language.Go && !syntax.TreeSitter {
				t.Skip("this build parses only Go")
			}
			files := gittest.Files{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			tree := treeOf(t, files)
			for _, file := range archive.Files {
				compareTests(t, tree, file.Name, string(file.Data))
			}
		})
	}
}

func compareTests(t *testing.T, tree *source.Tree, path, code string) {
	t.Helper()
	tests, err := tree.Tests(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	got := map[int]string{}
	for _, test := range tests {
		got[test.Line] = map[bool]string{true: "skipped, "}[test.Skipped] +
			map[bool]string{true: "checks", false: "no check"}[test.Checks]
	}
	for i, line := range strings.Split(code, "\n") {
		want := ""
		if match := wantMark.FindStringSubmatch(line); match != nil {
			want = match[1]
		}
		if got[i+1] != want {
			t.Errorf("%s:%d: got %q for %s", path, i+1, got[i+1], strings.TrimSpace(line))
		}
	}
}

func TestHelpersAreTestCodeButNoCases(t *testing.T) {
	tree := treeOf(t, gittest.Files{"a_test.go": `package a
type cluster struct{}
func newCluster(t *testing.T) *cluster { return nil }
func TestStart(t *testing.T) {}
`})
	file, err := tree.Parse(t.Context(), "a_test.go")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, helper := range source.Helpers(file, source.RoleTest) {
		got = append(got, helper.Name)
	}
	if want := []string{"cluster", "newCluster"}; !slices.Equal(got, want) {
		t.Errorf("helpers = %v, want %v", got, want)
	}
}

func TestFaultToolsAreKnownByTheWordsOfTheirPaths(t *testing.T) {
	tree := treeOf(t, gittest.Files{
		"src/default/simple.go": "", "src/framework/a.go": "", "docs/chaos.md": "", "tests/framework/a.go": "",
		"src/FaultInjector.java": "", "tests/jepsen/a.clj": "", "tests/jepsen/b.clj": "",
		"framework/src/test/java/app/framework/MenuTest.java": "",
	})
	var got []string
	for _, tool := range tree.FaultTools(nil) {
		got = append(got, tool.Kind+" "+tool.Name)
	}
	want := []string{"fault injector src/FaultInjector.java", "checker tests/jepsen", "cluster harness tests/framework"}
	if !slices.Equal(got, want) {
		t.Errorf("tools = %q, want %q", got, want)
	}
}

func treeOf(t *testing.T, files gittest.Files) *source.Tree {
	t.Helper()
	repo := gittest.New(t)
	commit := repo.Commit("Start", files)
	tree, err := source.Open(t.Context(), repo.Open(), commit)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	return tree
}
