package diff

import (
	"testing"

	"github.com/google/go-cmp/cmp"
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
