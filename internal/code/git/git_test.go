package git_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/code/git"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

func TestOpen(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", gittest.Files{"a/b/c.txt": "c"})
	repo, err := git.Open(t.Context(), filepath.Join(r.Dir, "a", "b"))
	if err != nil || repo.WorkTree() != r.Open().WorkTree() {
		t.Errorf("from a subfolder: %+v, %v", repo, err)
	}

	bare := t.TempDir()
	r.Git("clone", "--bare", ".", bare)
	if repo, err := git.Open(t.Context(), bare); err != nil || repo.WorkTree() != "" {
		t.Errorf("bare: %+v, %v", repo, err)
	}

	for _, dir := range []string{t.TempDir(), filepath.Join(r.Dir, "absent")} {
		if _, err := git.Open(t.Context(), dir); !errors.Is(err, git.ErrNotRepository) {
			t.Errorf("Open(%s) = %v, want ErrNotRepository", dir, err)
		}
	}
}

func TestResolveRange(t *testing.T) {
	r := gittest.New(t)
	fork := r.Commit("start", nil)
	r.Git("switch", "--create", "topic")
	r.Commit("first", nil)
	topic := r.Commit("second", nil)
	r.Git("switch", "main")
	main := r.Commit("meanwhile", nil)
	repo := r.Open()

	for _, tt := range []struct {
		base, head string
		want       git.Range
	}{
		{"main", "topic", git.Range{Base: fork, Head: topic}},
		{"", "topic", git.Range{Base: fork, Head: topic}},
		{"", "", git.Range{Base: fork, Head: main}},
	} {
		if got, err := repo.ResolveRange(t.Context(), tt.base, tt.head); err != nil || got != tt.want {
			t.Errorf("ResolveRange(%q, %q) = %v, %v; want %v", tt.base, tt.head, got, err, tt.want)
		}
	}
	for _, rev := range []string{"nope", "--all", "^main", "main..topic"} {
		if _, err := repo.ResolveRange(t.Context(), rev, ""); !errors.Is(err, git.ErrUnknownRevision) {
			t.Errorf("base %q: %v, want ErrUnknownRevision", rev, err)
		}
	}

	shallow := t.TempDir()
	r.Git("clone", "--depth=1", "--no-single-branch", "file://"+r.Dir, shallow)
	clone, err := git.Open(t.Context(), shallow)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := clone.ResolveRange(t.Context(), "", "origin/topic"); err == nil || !strings.Contains(err.Error(), "git fetch --unshallow") {
		t.Errorf("shallow clone: %v, want the command that fixes it", err)
	}
}

func TestBlobsStayInStepAfterEveryKindOfMiss(t *testing.T) {
	r := gittest.New(t)
	head := r.Commit("start", gittest.Files{"dir/big": "0123456789", "two\nlines": "ok"})
	blobs, err := r.Open().Blobs(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]error{
		"dir/big":        git.ErrTooLarge,
		"dir":            fs.ErrNotExist,
		"absent":         fs.ErrNotExist,
		"x blob 5\nmore": fs.ErrNotExist,
	} {
		if _, err := blobs.Read(head+":"+path, 5); !errors.Is(err, want) {
			t.Errorf("Read(%q) = %v, want %v", path, err, want)
		}
		if got, err := blobs.Read(head+":two\nlines", 5); err != nil || string(got) != "ok" {
			t.Errorf("after %q: %q, %v", path, got, err)
		}
	}
	if err := blobs.Close(); err != nil {
		t.Error(err)
	}
}

func TestListTakesPathsLiterally(t *testing.T) {
	r := gittest.New(t)
	head := r.Commit("start", gittest.Files{"a.go": "", "[a].go": ""})
	entries, err := r.Open().List(t.Context(), head, "[a].go")
	if err != nil || len(entries) != 1 || entries[0].Path != "[a].go" || !entries[0].Mode.Regular() {
		t.Errorf("List = %v, %v", entries, err)
	}
}
