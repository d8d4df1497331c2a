package diff

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

const sample = "@@ -1,5 +1,5 @@\n--- a comment\n+a\n+b\n c\n-d\n e\n+f\n-g\n\\ No newline at end of file\n"

func TestBlocks(t *testing.T) {
	patch, err := ParsePatch(sample)
	if err != nil {
		t.Fatal(err)
	}
	want := []Block{
		{[]Line{{1, "-- a comment"}}, []Line{{1, "a"}, {2, "b"}}},
		{[]Line{{3, "d"}}, []Line{}},
		{[]Line{{5, "g"}}, []Line{{5, "f"}}},
	}
	if diff := cmp.Diff(want, patch.Blocks()); diff != "" {
		t.Error(diff)
	}
}

func TestParsePatchKeepsContentAsItIs(t *testing.T) {
	for name, tt := range map[string]struct {
		patch          string
		removed, added []Line
	}{
		"carriage returns": {"@@ -1 +1 @@\n-a\r\n+a\n", []Line{{1, "a\r"}}, []Line{{1, "a"}}},
		"no final line feed": {
			"@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+b\n\\ No newline at end of file\n",
			[]Line{{1, "a"}}, []Line{{1, "b"}},
		},
		"lines that look like a file's header": {
			"@@ -1,2 +1,2 @@\n--- x\n+++ x\n c\n@@ -9 +9,2 @@ heading\n c\n+\n",
			[]Line{{1, "-- x"}}, []Line{{1, "++ x"}, {10, ""}},
		},
	} {
		got, err := ParsePatch(tt.patch)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if diff := cmp.Diff(Patch{tt.patch, tt.removed, tt.added}, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestParsePatchRefusesWhatIsNotWholeHunks(t *testing.T) {
	for _, patch := range []string{"@@ -1,2 +1,2 @@\n-a\n+b\n", "@@ -1 +1 @@\n-a\n+b\n+c\n", "not a patch\n"} {
		if _, err := ParsePatch(patch); err == nil {
			t.Errorf("%q was accepted", patch)
		}
	}
}

func TestReadListsEveryFileWhenABlobIsMissing(t *testing.T) {
	repo := gittest.New(t)
	base := repo.Commit("Start", gittest.Files{"a.txt": "one\n", "gone.txt": "lost\n", "z.txt": "one\n"})
	blob := strings.TrimSpace(repo.Git("rev-parse", "HEAD:gone.txt"))
	repo.Git("rm", "--quiet", "gone.txt")
	head := repo.Commit("Change", gittest.Files{"a.txt": "two\n", "new.txt": "found\n", "z.txt": "three\n"})
	if err := os.Remove(filepath.Join(repo.Dir, ".git", "objects", blob[:2], blob[2:])); err != nil {
		t.Fatal(err)
	}

	read, err := Read(t.Context(), repo.Open(), git.Range{Base: base, Head: head}, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, change := range read.Changes {
		paths = append(paths, change.Path())
	}
	if diff := cmp.Diff([]string{"a.txt", "gone.txt", "new.txt", "z.txt"}, paths); diff != "" {
		t.Fatal(diff)
	}
	patch, err := read.Patch(t.Context(), read.Changes[3], "one\n", "three\n")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]Line{{1, "three"}}, patch.Added); diff != "" {
		t.Error(diff)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(":100644 100644 a b R90\x00old\x00new\x00")
	f.Add("diff --git a b\nindex a..b 100644\n@@ -1 +1 @@\n-a\n+b\n")
	f.Fuzz(func(t *testing.T, text string) {
		splitSections(text, true)
		changes, _ := parseRecords(text)
		for _, change := range changes {
			if change.Path() == "" {
				t.Errorf("no path in %+v", change)
			}
		}
		patch, err := ParsePatch(text)
		if err != nil {
			return
		}
		lines := 0
		for _, block := range patch.Blocks() {
			lines += len(block.Removed) + len(block.Added)
		}
		if lines != len(patch.Removed)+len(patch.Added) {
			t.Errorf("the blocks hold %d lines of %+v", lines, patch)
		}
		if whole, err := ParsePatch(wholeFile("", text)); text != "" && (err != nil || len(whole.Added) == 0) {
			t.Errorf("as a new file: %v", err)
		}
	})
}
