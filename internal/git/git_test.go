package git_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/git"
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
	for _, rev := range []string{"nope", "--all", "^main", "main..topic", "a commit 5\nb", "main^{tree}"} {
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

func TestEntryTellsAbsentFromUnreadable(t *testing.T) {
	r := gittest.New(t)
	head := r.Commit("start", gittest.Files{"a/b c/d.txt": "d", "a/z": ""})
	blobs, err := r.Open().Blobs(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer blobs.Close()
	want := git.Entry{Path: "a/b c/d.txt", Mode: git.ModeFile, ID: r.Git("rev-parse", "HEAD:a/b c/d.txt")}
	if got, err := blobs.Entry(head, want.Path); err != nil || got != want {
		t.Errorf("a file: %v, %v; want %v", got, err, want)
	}
	if got, err := blobs.Entry(head, "a/b c"); err != nil || got.Mode.Regular() {
		t.Errorf("a folder: %v, %v", got, err)
	}
	for _, path := range []string{"absent", "a/b", "a/z/below"} {
		if _, err := blobs.Entry(head, path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v, want fs.ErrNotExist", path, err)
		}
	}
	if _, err := blobs.Entry(strings.Repeat("1", len(head)), "a"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a commit that the repository lacks: %v, want another error than fs.ErrNotExist", err)
	}
}

func TestAHeldRepositoryOutlivesItsReadersAndSeesNewCommits(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", gittest.Files{"a": "old"})
	repo, err := r.Open().Hold(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	r.Write(gittest.Files{"a": "new"})
	snapshot, err := repo.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for commit, want := range map[string]string{"HEAD": "old", snapshot: "new"} {
		if got, err := repo.ReadFile(t.Context(), commit, "a", 10); err != nil || string(got) != want {
			t.Errorf("%s has %q, %v; want %q", commit, got, err, want)
		}
	}
}

func TestResolveGivesGitsReasonForStopping(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", nil)
	_, err := r.Open().Resolve(t.Context(), "@{upstream}")
	if err == nil || !strings.Contains(err.Error(), "no upstream") {
		t.Errorf("got %v, want git's own words", err)
	}
}

func TestBranchName(t *testing.T) {
	r := gittest.New(t)
	head := r.Commit("start", nil)
	r.Git("tag", "v1")
	r.Git("update-ref", "refs/remotes/origin/release/1", head)
	r.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release/1")
	repo := r.Open()
	for rev, want := range map[string]string{
		"main": "main", "origin/release/1": "release/1", "refs/remotes/origin/HEAD": "release/1", "v1": "", head: "",
	} {
		if got, err := repo.BranchName(t.Context(), rev); err != nil || got != want {
			t.Errorf("BranchName(%q) = %q, %v; want %q", rev, got, err, want)
		}
	}
}

func TestEachBlobReadsAlikeWhetherOrNotTheRepositoryIsHeld(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", gittest.Files{"big": "0123456789", "small": "ok"})
	big, small, _ := strings.Cut(r.Git("rev-parse", "HEAD:big", "HEAD:small"), "\n")
	held, err := r.Open().Hold(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	ids := []string{big, strings.Repeat("1", len(big)), small, small}
	want := []string{"file is too large: 10 bytes", "file does not exist", "ok"}
	for name, repo := range map[string]*git.Repo{"plain": r.Open(), "held": held} {
		var got []string
		err := repo.EachBlob(t.Context(), ids, 5, func(_ int, text string, err error) bool {
			if err != nil {
				text = err.Error()
			}
			got = append(got, text)
			return err != nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestAHeldRepositoryStartsFewProcessesForManyLargeReads(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", gittest.Files{"a": "ok"})
	ids := slices.Repeat([]string{r.Git("rev-parse", "HEAD:a")}, 333)
	held, err := r.Open().Hold(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	for round := range 6 {
		if round == 4 {
			t.Setenv("PATH", "") // no further git can start
		}
		read := 0
		err := held.EachBlob(t.Context(), ids, 5, func(i int, text string, err error) bool {
			if i == read && text == "ok" && err == nil {
				read++
			}
			return true
		})
		if err != nil || read != len(ids) {
			t.Fatalf("round %d: read %d of %d, %v", round, read, len(ids), err)
		}
	}
}
