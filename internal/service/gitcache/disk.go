package gitcache

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/git"
)

// cloneName is a copy's folder. It ends in a random part, so that a new copy can stand beside a damaged one.
const cloneName = "%d-%d-"

// claimFolder locks the first numbered folder that is free, so that replicas may share a disk.
func claimFolder(parent string) (string, *flock.Flock, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return "", nil, err
	}
	for n := 0; ; n++ {
		dir := filepath.Join(parent, strconv.Itoa(n))
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return "", nil, err
		}
		owner := flock.New(dir + ".owner")
		if locked, err := owner.TryLock(); locked || err != nil {
			return dir, owner, err
		}
	}
}

// adopt takes over the newest copy of each repository, and deletes whatever else is in the folder.
func (c *Cache) adopt() {
	found, _ := os.ReadDir(c.dir) // What cannot be read is fetched again.
	for _, item := range found {
		var key Key
		left := &clone{dir: filepath.Join(c.dir, item.Name()), retired: true}
		info, err := item.Info()
		if err == nil {
			_, err = fmt.Sscanf(item.Name(), cloneName, &key.Installation, &key.Repository)
		}
		if e := c.entries[key]; err != nil || e != nil && e.current.usedAt.After(info.ModTime()) {
			c.deleteIfDone(left)
			continue
		}
		removeUnfinished(left.dir)
		left.retired, left.usedAt, left.bytes = false, info.ModTime(), sizeOf(packDir(left.dir))
		c.replace(c.entry(key), left)
	}
}

// create makes an empty copy that is in use.
func (c *Cache) create(ctx context.Context, key Key) (*clone, error) {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(c.dir, fmt.Sprintf(cloneName, key.Installation, key.Repository))
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "git", "init", "--quiet", "--bare", "--template=", dir)
	cmd.Env = git.Environ()
	if _, err := git.Output(ctx, cmd); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return &clone{dir: dir, users: 1}, nil
}

// retire takes an entry's copy out of service. The caller holds c.mu.
func (c *Cache) retire(e *entry) {
	if old := e.current; old != nil {
		e.current, old.retired = nil, true
		c.deleteIfDone(old)
	}
}

// deleteIfDone deletes a retired copy that nobody uses. The caller holds c.mu.
func (c *Cache) deleteIfDone(old *clone) {
	if !old.retired || old.users > 0 {
		return
	}
	if err := os.RemoveAll(old.dir); err != nil {
		c.options.Log.Error("git cache: a repository was not deleted", "error", err)
	}
}

// evictTo deletes the least recently used copies that are not in use, until the rest fit.
func (c *Cache) evictTo(limit int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	total := c.total()
	if total <= limit {
		return
	}
	idle := slices.DeleteFunc(slices.Collect(maps.Values(c.entries)), func(e *entry) bool {
		return e.current == nil || e.current.users > 0
	})
	slices.SortFunc(idle, func(a, b *entry) int { return a.current.usedAt.Compare(b.current.usedAt) })
	for _, e := range idle {
		if total <= limit {
			return
		}
		total -= e.current.bytes
		c.retire(e)
	}
}

// Bytes is the size of the cache.
func (c *Cache) Bytes() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.total()
}

func (c *Cache) total() (bytes int64) {
	for _, e := range c.entries {
		if e.current != nil {
			bytes += e.current.bytes
		}
	}
	return bytes
}

// Keys lists the repositories that have, or have had, a copy.
func (c *Cache) Keys() []Key {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.entries))
}

// Forget deletes a copy as soon as nobody is using it.
func (c *Cache) Forget(key Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[key]; e != nil {
		e.forgotten = true
		c.retire(e)
		delete(c.entries, key)
	}
}

func sizeOf(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, item fs.DirEntry, err error) error {
		if err != nil || item.IsDir() {
			return nil // Git renames files as it works, and the rest still count.
		}
		if info, err := item.Info(); err == nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

func packDir(dir string) string { return filepath.Join(dir, "objects", "pack") }

// packFiles lists the files among a copy's packs that have a prefix and a suffix.
func packFiles(dir, prefix, suffix string) (paths []string) {
	found, _ := os.ReadDir(packDir(dir)) // A copy without the folder fails its next fetch.
	for _, item := range found {
		if strings.HasPrefix(item.Name(), prefix) && strings.HasSuffix(item.Name(), suffix) {
			paths = append(paths, filepath.Join(packDir(dir), item.Name()))
		}
	}
	return paths
}

// removeUnfinished deletes what a fetch that was cut short has downloaded.
func removeUnfinished(dir string) {
	unfinished := slices.Concat(packFiles(dir, "tmp_", ""), packFiles(dir, ".tmp-", ""), packFiles(dir, "", ".keep"))
	for _, path := range unfinished {
		_ = os.Remove(path) // It only takes room.
	}
}

// sizeInterval is how often a copy is measured while it grows.
const sizeInterval = 200 * time.Millisecond

// whileSmall returns a context that ends with ErrTooLarge if the copy outgrows the limit.
func whileSmall(ctx context.Context, dir string, limit int64) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() { cancel(parallel.Try(func() error { return watchSize(ctx, dir, limit) })) }()
	return ctx, func() { cancel(nil) }
}

func watchSize(ctx context.Context, dir string, limit int64) error {
	for ticks := time.Tick(sizeInterval); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
			if sizeOf(packDir(dir)) > limit {
				return ErrTooLarge
			}
		}
	}
}
