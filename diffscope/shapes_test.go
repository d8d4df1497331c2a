package diffscope

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

func TestEveryShapeOfDiffKeepsEveryFile(t *testing.T) {
	code := func(name string) string {
		return "package a\n\nfunc " + name + "() {\n" + strings.Repeat("\t"+name+"Step()\n", 20) + "}\n"
	}
	repo := gittest.New(t)
	repo.Commit("Start", files{
		"old.go":         code("moved"),
		"run.sh":         "true\n",
		"source.go":      code("copied"),
		"blob.bin":       "\x00a",
		"link":           "text\n",
		"masked.go":      "package a\nvar x = 1\n",
		"latin.go":       "package a\n// caf\xe9\nvar y = 1",
		"crlf.go":        "package a\r\nvar z = 1\r\n",
		".gitattributes": "masked.go binary\n",
	})
	repo.Git("mv", "old.go", "new.go")
	for _, err := range []error{
		os.Chmod(filepath.Join(repo.Dir, "run.sh"), 0o700),
		os.Remove(filepath.Join(repo.Dir, "link")),
		os.Symlink("run.sh", filepath.Join(repo.Dir, "link")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	repo.Write(files{
		"source.go":     code("copied") + "var v = 1\n",
		"copy.go":       code("copied"),
		"blob.bin":      "\x00b",
		"empty.c":       "",
		"masked.go":     "package a\nvar x = 2\n",
		"latin.go":      "package a\n// caf\xe9\nvar y = 2",
		"crlf.go":       "package a\r\nvar z = 2\r\n",
		"a \"b\"\té.go": "package quoted\nconst W = 7\n",
		"api.pb.go":     "package api\ntype G int\n",
		"vendor/v/v.go": "package v\nvar u = 1\n",
	})
	repo.Git("add", "--all")
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",sub")
	repo.Git("commit", "--quiet", "--message", "Change")
	for key, value := range map[string]string{
		"diff.noprefix": "true", "diff.renames": "false", "color.ui": "always", "diff.external": "false",
	} {
		repo.Git("config", key, value)
	}

	got := map[string]string{}
	for _, f := range analyze(t, repo, Request{}).Files {
		summary := fmt.Sprintf("%s %s +%d -%d %s%s", f.Status, f.Kind, f.Added, f.Removed, f.OldPath, f.Harmless)
		got[f.Path] = strings.TrimSpace(summary)
	}
	want := map[string]string{
		"new.go":        "renamed source +0 -0 old.go",
		"copy.go":       "copied source +0 -0 source.go",
		"source.go":     "modified source +1 -0",
		"run.sh":        "modified source +0 -0",
		"blob.bin":      "modified source +0 -0",
		"link":          "type-changed source +1 -1",
		"empty.c":       "added source +0 -0",
		"sub":           "added source +0 -0",
		"masked.go":     "modified source +1 -1",
		"latin.go":      "modified source +1 -1",
		"crlf.go":       "modified source +1 -1",
		"a \"b\"\té.go": "added source +2 -0",
		"api.pb.go":     "added generated +2 -0",
		"vendor/v/v.go": "added vendored +2 -0",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPastTheLimitsAnalysisIsShallowerAndNeverSkips(t *testing.T) {
	edited := files{"a.go": "package a // «old→new»\n", "b.go": "package a // «old→new»\n"}
	repo := commitEdits(t, edited).Open()
	commits, err := repo.ResolveRange(t.Context(), "", "")
	if err != nil {
		t.Fatal(err)
	}
	for name, small := range map[string]limits{
		"files": {1, 1000, 1000}, "bytes": {10, 1, 1000}, "parsed": {10, 1000, 40},
	} {
		trees, err := source.OpenPair(t.Context(), repo, commits)
		if err != nil {
			t.Fatal(err)
		}
		defer trees.Close()
		scope, err := newAnalysis(Request{Trees: trees}, small).scope(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		saysWhy := len(scope.Limits) == 1 && strings.Contains(scope.Limits[0], "past the limits")
		if scope.Verdict != VerdictPlan || len(scope.Files) != 2 || !saysWhy {
			t.Errorf("%s: %s, %v", name, scope.Verdict, scope.Limits)
		}
	}
}

func TestAHugeFileIsNeverSkipped(t *testing.T) {
	if testing.Short() {
		t.Skip("commits 16 MB")
	}
	huge := scopeOf(t, files{"a.go": "package a // «old→new»" + strings.Repeat("x", source.MaxFileSize)})
	if huge.Verdict != VerdictPlan || len(huge.Limits) != 1 || !strings.Contains(huge.Limits[0], "over 8 MB") {
		t.Errorf("a huge file: %s, %v", huge.Verdict, huge.Limits)
	}
}

func TestAnUnknownLanguageIsReadByItsLines(t *testing.T) {
	scope := scopeOf(t, files{"move.lua": "function move(key)\n  put(key)\n«  wal.sync()\n→»end\n"})
	if len(scope.Symbols) != 1 || scope.Symbols[0].Name != "move" || len(scope.Limits) != 1 || len(scope.Signals) != 1 {
		t.Errorf("got %+v, %+v, %v", scope.Symbols, scope.Signals, scope.Limits)
	}
}

func TestAShallowCloneIsToldHowToDeepen(t *testing.T) {
	origin := commitEdits(t, goFile("var x = «1→2»"))
	origin.Git("checkout", "--quiet", "-b", "topic", "HEAD~")
	origin.Commit("Other", files{"b.txt": "b"})
	dir := filepath.Join(t.TempDir(), "clone")
	origin.Git("-c", "protocol.file.allow=always",
		"clone", "--quiet", "--depth=1", "--no-single-branch", "file://"+origin.Dir, dir)
	_, err := Analyze(t.Context(), Request{Dir: dir, Base: "origin/main"})
	if !errors.Is(err, git.ErrNoMergeBase) || !strings.Contains(err.Error(), "git fetch --unshallow") {
		t.Errorf("got %v", err)
	}
}
