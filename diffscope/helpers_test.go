package diffscope

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

type files = gittest.Files

// An edit is written in place, as «old→new».
var edit = regexp.MustCompile(`(?s)«(.*?)→(.*?)»`)

// sides returns a text before and after its edits.
func sides(text string) (before, after string) {
	return edit.ReplaceAllString(text, "$1"), edit.ReplaceAllString(text, "$2")
}

// commitEdits commits files before and after their edits. A file that is empty on a side is absent there.
func commitEdits(t testing.TB, edited files) *gittest.Repo {
	t.Helper()
	repo := gittest.New(t)
	before, after := files{}, files{}
	for name, text := range edited {
		if lang := language.Of(name); lang != "" && lang != language.Go && !syntax.TreeSitter {
			t.Skip("only Go is parsed without cgo")
		}
		old, now := sides(text)
		if old != "" {
			before[name] = old
		}
		if now != "" {
			after[name] = now
		}
	}
	repo.Commit("Start", before)
	for name := range before {
		if _, kept := after[name]; !kept {
			repo.Git("rm", "--quiet", name)
		}
	}
	repo.Commit("Change", after)
	return repo
}

func analyze(t testing.TB, repo *gittest.Repo, request Request) *Scope {
	t.Helper()
	request.Dir = repo.Dir
	scope, err := Analyze(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return scope
}

func scopeOf(t testing.TB, edited files) *Scope {
	t.Helper()
	return analyze(t, commitEdits(t, edited), Request{})
}

// frames put statements into a method. Those that use only calls, assignments and ifs are valid in every one.
var frames = map[string]string{
	".go":   "package store\n\nfunc (s *Store) NAME(key Key, n int) error {\nBODY\n}\n",
	".java": "class Store {\n  public Result NAME(Key key, int n) {\nBODY\n  }\n}\n",
	".ts":   "export class Store {\n  NAME(key: Key, n: number) {\nBODY\n  }\n}\n",
	".js":   "class Store {\n  NAME(key, n) {\nBODY\n  }\n}\n",
	".rs":   "impl Store {\n    pub fn NAME(&mut self, key: Key, n: u64) {\nBODY\n    }\n}\n",
	".cc":   "int Store::NAME(Key key, int n) {\nBODY\n}\n",
	".c":    "int NAME(struct store s, Key key, int n) {\nBODY\n}\n",
}

var receivers = map[string]string{".java": "this.", ".ts": "this.", ".js": "this.", ".rs": "self.", ".cc": "this->"}

// method frames statements for a file's language. They call the receiver s.
func method(file, name, body string) string {
	if receiver, renamed := receivers[path.Ext(file)]; renamed {
		body = regexp.MustCompile(`\bs\.`).ReplaceAllString(body, receiver)
	}
	body = strings.ReplaceAll(body, "; ", ";\n")
	return strings.NewReplacer("NAME", name, "BODY", body).Replace(frames[path.Ext(file)])
}
