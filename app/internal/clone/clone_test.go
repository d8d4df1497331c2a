package clone

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/testplan/testplan/internal/testkit/gittest"
)

func TestOccupantOf(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Write(gittest.Files{"docs/a.md": "a", "docs/quo\"te\t.md": "b", "docs/folder.md/x": "c"})
	for link, target := range map[string]string{"docs/link.md": "a.md", "linked": "docs"} {
		if err := os.Symlink(target, filepath.Join(repo.Dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	commit, c := repo.Commit("files", nil), Clone{repo.Open()}
	for file, want := range map[string]Occupant{
		"docs/a.md": OrdinaryFile, "docs/quo\"te\t.md": OrdinaryFile,
		"docs/b.md": Vacant, "docs/*.md": Vacant, "new/folder/a.md": Vacant, "--output=x": Vacant,
		"docs/link.md": Blocked, "docs/folder.md": Blocked, "linked/b.md": Blocked, "linked/deep/b.md": Blocked, "docs/a.md/b.md": Blocked,
	} {
		if got, err := c.OccupantOf(t.Context(), commit, file); got != want || err != nil {
			t.Errorf("OccupantOf(%q) = %v, %v, want %v", file, got, err, want)
		}
	}
}

func TestRemovedSince(t *testing.T) {
	t.Parallel()
	const gone = "1111111111111111111111111111111111111111"
	repo := gittest.New(t)
	base := repo.Commit("base", gittest.Files{"code": "1"})
	added := repo.Commit("add", gittest.Files{"plan.md": "plan"})
	repo.Git("rm", "-q", "plan.md")
	removed := repo.Commit("remove", nil)
	later := repo.Commit("later", gittest.Files{"code": "2"})
	c := Clone{repo.Open()}
	for name, test := range map[string]struct {
		since, head string
		want        bool
	}{
		"a commit removes it":      {added, later, true},
		"never seen":               {"", later, true},
		"seen at a vanished head":  {gone, later, true},
		"removed before last seen": {removed, later, false},
		"rewound past it":          {added, base, false},
	} {
		if got, err := c.RemovedSince(t.Context(), base, test.since, test.head, "plan.md"); got != test.want || err != nil {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestSignsOffWhereMostCommitsDo(t *testing.T) {
	t.Parallel()
	const signed = "Change\n\nSigned-off-by: A <a@example.com>"
	repo := gittest.New(t)
	repo.Commit("Say why Signed-off-by: is asked for", gittest.Files{"a": "1"})
	half, most := repo.Commit(signed, gittest.Files{"a": "2"}), repo.Commit(signed, gittest.Files{"a": "3"})
	for tip, want := range map[string]bool{half: false, most: true} {
		if got, err := (Clone{repo.Open()}).SignsOff(t.Context(), tip); got != want || err != nil {
			t.Errorf("got %v, %v, want %v", got, err, want)
		}
	}
}
