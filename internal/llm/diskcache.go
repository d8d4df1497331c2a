package llm

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// keepFor is how long a reply stays on disk.
const keepFor = 30 * 24 * time.Hour

// DiskCache is a [Cache] in the folder that it names, readable by its owner alone.
type DiskCache string

// UserCache returns the command line's cache: under TESTPLAN_CACHE_DIR, or else the user's cache
// folder. It returns nil where the environment names neither.
func UserCache(getenv func(string) string) Cache {
	const replies = "replies-v1"
	if dir := getenv("TESTPLAN_CACHE_DIR"); dir != "" {
		return DiskCache(filepath.Join(dir, replies))
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return nil
	}
	return DiskCache(filepath.Join(dir, "testplan", replies))
}

// Get implements [Cache].
func (d DiskCache) Get(_ context.Context, key string) ([]byte, bool, error) {
	reply, err := os.ReadFile(d.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return reply, err == nil, err
}

// Put implements [Cache]. A reader never sees half a reply.
func (d DiskCache) Put(_ context.Context, key string, reply []byte) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	d.prune()
	file, err := os.CreateTemp(string(d), "part-*.json")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(reply)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), d.path(key))
}

func (d DiskCache) path(key string) string { return filepath.Join(string(d), key+".json") }

func (d DiskCache) prune() {
	entries, _ := os.ReadDir(string(d))
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && filepath.Ext(entry.Name()) == ".json" && time.Since(info.ModTime()) > keepFor {
			_ = os.Remove(filepath.Join(string(d), entry.Name()))
		}
	}
}
