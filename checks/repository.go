package checks

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/testplan/testplan/internal/code/git"
)

// maxCitedFile is the largest file that is searched for a quotation.
const maxCitedFile = 16 << 20

// repository answers the rules' questions about two commits. It keeps its first failure in err and
// answers nothing after that, so that the rules need no error paths.
type repository struct {
	list  func(commit string) ([]git.Entry, error)
	blobs *git.Blobs
	// base may be empty. workTree is set where uncommitted files count.
	base, head, workTree string
	trees                map[string]*tree
	letters              map[string]string // of each blob that was searched
	err                  error
}

// tree indexes a commit's paths.
type tree struct {
	byName     map[string][]git.Entry
	folders    map[string]bool
	extensions map[string]bool
}

func openRepository(ctx context.Context, request Request) (*repository, error) {
	repo, err := git.Open(ctx, request.Dir)
	if err != nil {
		return nil, err
	}
	r := &repository{base: request.Base, trees: map[string]*tree{}, letters: map[string]string{}}
	r.list = func(commit string) ([]git.Entry, error) { return repo.List(ctx, commit) }
	r.workTree = request.WorkTree
	if request.Head == "" {
		r.workTree = repo.WorkTree()
	}
	if r.head, err = repo.Resolve(ctx, cmp.Or(request.Head, "HEAD")); err != nil {
		return nil, err
	}
	r.blobs, err = repo.Blobs(ctx)
	return r, err
}

func (r *repository) close() { _ = r.blobs.Close() } // all that was read has been checked

func (r *repository) tree(commit string) *tree {
	if t := r.trees[commit]; t != nil {
		return t
	}
	t := &tree{byName: map[string][]git.Entry{}, folders: map[string]bool{}, extensions: map[string]bool{}}
	entries, err := r.list(commit)
	r.trees[commit], r.err = t, cmp.Or(r.err, err)
	for _, entry := range entries {
		name := path.Base(entry.Path)
		t.byName[name], t.extensions[path.Ext(name)] = append(t.byName[name], entry), true
		for dir := path.Dir(entry.Path); !t.folders[dir]; dir = path.Dir(dir) {
			t.folders[dir] = true
		}
	}
	return t
}

// find returns the file at a path or else, as people shorten paths, those whose path ends in it.
func (t *tree) find(file string) []git.Entry {
	var found []git.Entry
	for _, entry := range t.byName[path.Base(file)] {
		if entry.Path == file {
			return []git.Entry{entry}
		} else if strings.HasSuffix(entry.Path, "/"+file) {
			found = append(found, entry)
		}
	}
	return found
}

// read returns nil for what is absent, too large or no file.
func (r *repository) read(name string) []byte {
	text, err := r.blobs.Read(name, maxCitedFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, git.ErrTooLarge) {
		r.err = cmp.Or(r.err, err)
	}
	return text
}

// readTest returns a file of the work tree where that counts, and else of the head commit.
func (r *repository) readTest(file string) []byte {
	if file = path.Clean(file); !fs.ValidPath(file) {
		return nil
	}
	if r.workTree == "" {
		if found := r.tree(r.head).find(file); len(found) == 1 && found[0].Path == file {
			return r.read(found[0].ID)
		}
		return nil
	}
	root, err := os.OpenRoot(r.workTree)
	if err != nil {
		return nil
	}
	defer root.Close()
	if info, err := root.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxCitedFile {
		return nil
	}
	text, _ := root.ReadFile(file) // a test that cannot be read is not known to be stale
	return text
}
