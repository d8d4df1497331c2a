package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
)

// commit is one side's commit.
type commit struct {
	repo  *git.Repo
	id    string
	files *source.Tree
}

// trackedFile is a file of the commit, or of a submodule in it. Its path is from the root of the tree.
type trackedFile struct {
	git.Entry
	repo *git.Repo
}

const maxBlob = 1 << 30

// checkOut writes blobs as they are stored. It uses no index, hook or filter of the user's.
func (t *tree) checkOut(ctx context.Context, repo *git.Repo, entries []git.Entry, under string) error {
	var blobs []git.Entry
	for _, entry := range entries {
		inRepo := entry.Path
		entry.Path = path.Join(under, inRepo)
		if entry.Mode != git.ModeSubmodule {
			blobs = append(blobs, entry)
			t.tracked[entry.Path] = trackedFile{entry, repo}
			continue
		}
		if err := t.makeFolder(entry.Path); err != nil {
			return err
		}
		if inner, entries := submodule(ctx, repo, inRepo, entry.ID); inner != nil {
			if err := t.checkOut(ctx, inner, entries, entry.Path); err != nil {
				return err
			}
		}
	}
	return t.writeBlobs(ctx, repo, blobs, t.state.Epoch)
}

// submodule lists a submodule's commit, where the user's work tree has it.
func submodule(ctx context.Context, outer *git.Repo, dir, id string) (*git.Repo, []git.Entry) {
	if outer.WorkTree() == "" || !filepath.IsLocal(dir) {
		return nil, nil
	}
	inner, err := git.Open(ctx, filepath.Join(outer.WorkTree(), dir))
	if err != nil || inner.WorkTree() != filepath.Join(outer.WorkTree(), dir) {
		return nil, nil
	}
	entries, err := inner.List(ctx, id)
	if err != nil {
		return nil, nil
	}
	return inner, entries
}

func (t *tree) writeBlobs(ctx context.Context, repo *git.Repo, entries []git.Entry, at time.Time) error {
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.ID
	}
	var failure error
	err := repo.EachBlob(ctx, ids, maxBlob, func(i int, text string, err error) bool {
		if err != nil {
			failure = fmt.Errorf("%s: %w", entries[i].Path, err)
			return false
		}
		failure = t.makeFolder(path.Dir(entries[i].Path))
		if failure == nil {
			failure = t.write(entries[i].Path, entries[i].Mode, text, at)
		}
		return failure == nil
	})
	return errors.Join(failure, err)
}

// explain names a file that the clone lacks, which git's own error does not.
func (t *tree) explain(ctx context.Context, failure error) error {
	missing, _ := t.repo.Missing(ctx, t.id) // without the list, the failure stands as it is
	at := slices.IndexFunc(t.entries, func(entry git.Entry) bool { return slices.Contains(missing, entry.ID) })
	if at < 0 {
		return failure
	}
	return fmt.Errorf("this clone lacks the content of %s; use a full clone, or in a partial one check out %.7s once",
		t.entries[at].Path, t.id)
}

// makeFolder makes one of the commit's folders.
func (t *tree) makeFolder(folder string) error {
	if t.folders[folder] {
		return nil
	}
	for parent := folder; !t.folders[parent]; parent = path.Dir(parent) {
		t.folders[parent] = true
	}
	return t.root.MkdirAll(folder, 0o755)
}

func (t *tree) write(file string, mode git.Mode, text string, at time.Time) error {
	if !t.folders[path.Dir(file)] {
		if err := t.root.MkdirAll(path.Dir(file), 0o755); err != nil {
			return err
		}
	}
	if !mode.Regular() {
		return t.root.Symlink(text, file)
	}
	permissions := fs.FileMode(0o644)
	if mode == git.ModeExecutable {
		permissions = 0o755
	}
	if err := t.root.WriteFile(file, []byte(text), permissions); err != nil {
		return err
	}
	return t.root.Chtimes(file, at, at)
}
