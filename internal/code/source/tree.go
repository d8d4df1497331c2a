// Package source reads one commit: its files, what each is for, and the symbols that they define and use.
package source

import (
	"context"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/git"
)

// MaxFileSize is the size of the largest file that is read.
const MaxFileSize = 8 << 20

// Tree is the files of one commit. It is safe for concurrent use.
type Tree struct {
	repo    *git.Repo
	commit  string
	entries []git.Entry
	blobs   *git.Blobs
	parser  *syntax.Parser

	texts  memo[string, string]
	parsed memo[string, *syntax.File]
	// shelves holds the code that has been loaded for look-ups by name.
	shelves memo[shelfKey, *shelf]
	// packages remembers, for each folder, whether it lies in a package that only tests use.
	packages  memo[string, bool]
	manifests memo[string, cargoManifest]
	indexes   parallel.Memo[reflect.Type, any]
}

// Open lists a commit. The Tree works until Close or the end of ctx.
func Open(ctx context.Context, repo *git.Repo, commit string) (*Tree, error) {
	blobs, err := repo.Blobs(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := repo.List(ctx, commit)
	if err != nil {
		_ = blobs.Close() // the listing's error says more
		return nil, fmt.Errorf("listing %.12s: %w", commit, err)
	}
	return &Tree{repo: repo, commit: commit, entries: entries, blobs: blobs, parser: &syntax.Parser{}}, nil
}

// Close ends the tree's child processes.
func (t *Tree) Close() error {
	t.parser.Close()
	return t.blobs.Close()
}

// Parser is the tree's parser, for source from elsewhere, such as the other side of a change.
func (t *Tree) Parser() *syntax.Parser { return t.parser }

// Paths lists the regular files, sorted. Symbolic links and submodules are left out.
func (t *Tree) Paths() []string {
	paths := make([]string, 0, len(t.entries))
	for _, entry := range t.entries {
		if entry.Mode.Regular() {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// Has reports whether path is a regular file.
func (t *Tree) Has(path string) bool {
	_, ok := t.entry(path)
	return ok
}

func (t *Tree) entry(path string) (git.Entry, bool) {
	i, found := slices.BinarySearchFunc(t.entries, path, func(entry git.Entry, path string) int {
		return strings.Compare(entry.Path, path)
	})
	if !found || !t.entries[i].Mode.Regular() {
		return git.Entry{}, false
	}
	return t.entries[i], true
}

// Read returns a regular file's text. The error is fs.ErrNotExist or git.ErrTooLarge where that is the cause.
func (t *Tree) Read(path string) (string, error) {
	return t.texts.get(path, func() (string, error) {
		entry, ok := t.entry(path)
		if !ok {
			return "", fmt.Errorf("%s: %w", path, fs.ErrNotExist)
		}
		content, err := t.blobs.Read(entry.ID, MaxFileSize)
		if err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		return string(content), nil
	})
}

// Parse returns a whole file's syntax, and remembers it. The error is syntax.ErrNoParser for other languages.
func (t *Tree) Parse(ctx context.Context, path string) (*syntax.File, error) {
	return t.parsed.get(path, func() (*syntax.File, error) {
		text, err := t.Read(path)
		if err != nil {
			return nil, err
		}
		return t.parser.Parse(ctx, path, text)
	})
}

// ParseAll parses files in parallel, and leaves out those that cannot be read or parsed.
func (t *Tree) ParseAll(ctx context.Context, paths []string) map[string]*syntax.File {
	var mu sync.Mutex
	files := make(map[string]*syntax.File, len(paths))
	parallel.Each(len(paths), func(i int) {
		if file, err := t.Parse(ctx, paths[i]); err == nil {
			mu.Lock()
			defer mu.Unlock()
			files[paths[i]] = file
		}
	})
	return files
}

// Keep hands the tree a file that the caller has parsed, so that it is not parsed again.
func (t *Tree) Keep(path string, file *syntax.File) {
	_, _ = t.parsed.get(path, func() (*syntax.File, error) { return file, nil })
}

// ReadEntry returns the content of a file or link, which may be of another commit, and does not remember it.
func (t *Tree) ReadEntry(entry git.Entry) (string, error) {
	content, err := t.blobs.Read(entry.ID, MaxFileSize)
	return string(content), err
}

// Entries lists all that the commit holds, links and submodules too, sorted by path. The caller must not change it.
func (t *Tree) Entries() []git.Entry { return t.entries }
