package local

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/testplan/testplan/internal/digest"
	"github.com/testplan/testplan/internal/git"
)

// tree is a throwaway checkout. Untrusted code works in it, so every write goes through an os.Root.
//
// Build tools go by the times of files, and their caches outlive the tree. So a file gets the time that it had
// last only where its content is the same, and otherwise a time later than any that a build has seen.
type tree struct {
	commit
	dir, keptDir, stateFile string
	// entries is what gets written, and variant tells apart the ways in which that differs from the commit.
	entries []git.Entry
	variant string
	// root is nil until the tree is written.
	root *os.Root
	// tracked holds the commit's files, and folders its folders.
	tracked map[string]trackedFile
	folders map[string]bool
	state   state
}

// state is what one run leaves for the next. It is absent while a tree is in use, so a crash leaves none.
type state struct {
	// Key is the commit and the settings. All but Latest is dropped when it changes.
	Key string
	// Epoch is the time of the commit's files, and Latest is the last time that was given to any.
	Epoch, Latest time.Time
	// Laid holds each path that has ever been laid over the commit.
	Laid map[string]stamp
	// Products holds the files and folders that fetching and building added to the tree.
	Products map[string]bool
	// Fetched holds the digests of the scripts that have fetched all they need, and the toolchain of each.
	Fetched map[string]string
}

// stamp is a path's last change. Digest is empty where the path is back to what the commit has.
type stamp struct {
	Digest string
	Time   time.Time
}

func newTree(dir string, at commit) *tree {
	return &tree{
		commit: at, entries: at.files.Entries(), dir: filepath.Join(dir, treeFolder),
		keptDir: filepath.Join(dir, "kept"), stateFile: filepath.Join(dir, stateName),
	}
}

// open writes the commit and the overlay, and brings back the products of the last run where they still apply.
func (t *tree) open(ctx context.Context, settings string, overlay map[string]string) error {
	saved, _ := os.ReadFile(t.stateFile)
	if json.Unmarshal(saved, &t.state) != nil {
		t.state = state{}
	}
	err := errors.Join(os.RemoveAll(t.stateFile), removeAll(t.dir), os.MkdirAll(t.dir, 0o700))
	if err != nil {
		return err
	}
	if key := t.id + t.variant + settings; t.state.Key != key {
		now := t.tick()
		t.state = state{
			Key: key, Epoch: now, Latest: now,
			Laid: map[string]stamp{}, Products: map[string]bool{}, Fetched: map[string]string{},
		}
		for file, text := range overlay {
			t.state.Laid[file] = stamp{digest.Of(text), now}
		}
	}
	t.root, err = os.OpenRoot(t.dir)
	if err != nil {
		return err
	}
	t.tracked, t.folders = map[string]trackedFile{}, map[string]bool{".": true}
	err = t.checkOut(ctx, t.repo, t.entries, "")
	if err == nil {
		t.restoreProducts()
		t.restamp(overlay)
		err = t.writeLaid(ctx, overlay)
	}
	if err != nil {
		t.state.Key, err = "", t.explain(ctx, err)
	}
	return errors.Join(err, removeAll(t.keptDir))
}

// tick returns a time for new content. It is in a later second than the last, since Python compares whole seconds.
func (t *tree) tick() time.Time {
	time.Sleep(min(time.Second, time.Until(t.state.Latest.Truncate(time.Second).Add(time.Second))))
	t.state.Latest = time.Now()
	return t.state.Latest
}

// lay puts the overlay in the place of the last one, and reports whether they differ.
func (t *tree) lay(ctx context.Context, overlay map[string]string) (bool, error) {
	if !t.restamp(overlay) {
		return false, nil
	}
	err := t.writeLaid(ctx, overlay)
	if err != nil {
		t.state.Key = ""
	}
	return true, err
}

// restamp gives a new time to each path whose content the overlay changes, and reports whether there is one.
func (t *tree) restamp(overlay map[string]string) bool {
	changed := map[string]string{}
	for file, last := range t.state.Laid {
		if _, stays := overlay[file]; !stays && last.Digest != "" {
			changed[file] = ""
		}
	}
	for file, text := range overlay {
		if t.state.Laid[file].Digest != digest.Of(text) {
			changed[file] = digest.Of(text)
		}
	}
	if len(changed) == 0 {
		return false
	}
	now := t.tick()
	for file, content := range changed {
		t.state.Laid[file] = stamp{content, now}
	}
	return true
}

// writeLaid writes the overlay, and puts back what the commit has wherever an earlier one lay.
func (t *tree) writeLaid(ctx context.Context, overlay map[string]string) error {
	times := map[string]time.Time{}
	for folder := range t.folders {
		times[folder] = t.state.Epoch
	}
	for file, last := range t.state.Laid {
		if err := t.root.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		var err error
		text, laid := overlay[file]
		switch original, tracked := t.tracked[file]; {
		case laid && original.Mode == git.ModeExecutable:
			err = t.write(file, git.ModeExecutable, text, last.Time)
		case laid:
			err = t.write(file, git.ModeFile, text, last.Time)
		case tracked:
			err = t.writeBlobs(ctx, original.repo, []git.Entry{original.Entry}, last.Time)
		}
		if err != nil {
			return err
		}
		if folder := path.Dir(file); last.Time.After(times[folder]) {
			times[folder] = last.Time
		}
	}
	for folder, at := range times {
		_ = t.root.Chtimes(folder, at, at) // a folder that keeps a later time only costs a build
	}
	return nil
}

// close keeps the products and the state for the next run, and removes the rest.
func (t *tree) close() error {
	if t.root == nil {
		return nil
	}
	t.keepProducts()
	saved, err := json.Marshal(t.state)
	return errors.Join(err, t.root.Close(), os.WriteFile(t.stateFile, saved, 0o600), removeAll(t.dir))
}

// removeTree removes a tree that was never closed. Its run may have been killed within this very second,
// so the state that stands in for the lost one has that time.
func removeTree(siteDir string) error {
	dir := filepath.Join(siteDir, treeFolder)
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	saved, err := json.Marshal(state{Latest: time.Now()})
	return errors.Join(err, os.WriteFile(filepath.Join(siteDir, stateName), saved, 0o600), removeAll(dir))
}

// removeAll also removes folders that were made read-only.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // the second try reports what is left
		}
		return nil
	})
	return os.RemoveAll(dir)
}
