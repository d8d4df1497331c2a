package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"
)

// Mode is the kind of a tree entry, as git writes it.
type Mode string

// The modes that an entry can have.
const (
	ModeFile       Mode = "100644"
	ModeExecutable Mode = "100755"
	ModeSymlink    Mode = "120000"
	ModeSubmodule  Mode = "160000"
	modeFolder     Mode = "40000"
)

// Regular reports whether the entry is an ordinary file.
func (m Mode) Regular() bool { return strings.HasPrefix(string(m), "100") }

// Entry is one file of a commit.
type Entry struct {
	Path string
	Mode Mode
	ID   string
}

// List returns a commit's files in git's order: all of them, or those at or under paths.
func (r *Repo) List(ctx context.Context, commit string, paths ...string) ([]Entry, error) {
	args := []string{"ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit}
	out, err := r.Run(ctx, append(args, paths...)...)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for record := range strings.SplitSeq(string(out), "\x00") {
		meta, path, ok := strings.Cut(record, "\t")
		if !ok {
			continue
		}
		mode, rest, _ := strings.Cut(meta, " ")
		_, id, _ := strings.Cut(rest, " ")
		entries = append(entries, Entry{Path: path, Mode: Mode(mode), ID: id})
	}
	return entries, nil
}

// Entry returns what a commit has at a path, which may be a folder. The error is fs.ErrNotExist
// only where the commit could be read and has nothing there.
func (b *Blobs) Entry(commit, path string) (Entry, error) {
	entry := Entry{Mode: modeFolder, ID: commit + "^{tree}"}
	for name := range strings.SplitSeq(path, "/") {
		if entry.Mode != modeFolder {
			return Entry{}, fs.ErrNotExist
		}
		tree, err := b.reader.read(entry.ID, "tree", math.MaxInt)
		if errors.Is(err, fs.ErrNotExist) {
			return Entry{}, fmt.Errorf("the repository lacks the object %s", entry.ID)
		}
		if err != nil {
			return Entry{}, err
		}
		entry, err = findInTree(tree, name)
		if err != nil {
			return Entry{}, err
		}
	}
	entry.Path = path
	return entry, nil
}

// findInTree searches a tree object, whose records are "mode name", a zero byte and a binary id.
func findInTree(tree object, name string) (Entry, error) {
	idSize := hex.DecodedLen(len(tree.id))
	for records := tree.content; len(records) > 0; {
		label, rest, _ := bytes.Cut(records, []byte{0})
		if len(rest) < idSize {
			return Entry{}, fmt.Errorf("the tree %s is damaged", tree.id)
		}
		mode, recorded, _ := strings.Cut(string(label), " ")
		if recorded == name {
			return Entry{Mode: Mode(mode), ID: hex.EncodeToString(rest[:idSize])}, nil
		}
		records = rest[idSize:]
	}
	return Entry{}, fs.ErrNotExist
}
