package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/git"
)

// loadConfig reads the default branch's config, as the bot does, so that a branch cannot loosen
// its own checks. An uncommitted edit can only be the user's own, and wins so that they can try it.
func loadConfig(ctx context.Context, repo *git.Repo) (config.Config, error) {
	for _, path := range config.Paths() {
		edited, err := isUncommitted(ctx, repo, path)
		if err != nil {
			return config.Config{}, err
		}
		if edited {
			return config.Find(func(path string) ([]byte, error) { return readRegular(onDisk(repo, path)) })
		}
	}
	var err error
	_, tip := repo.DefaultBranch(ctx)
	if tip == "" {
		tip, err = repo.Resolve(ctx, "HEAD")
	}
	if errors.Is(err, git.ErrUnknownRevision) { // the repository has no commit yet
		return config.Default(), nil
	}
	if err != nil {
		return config.Config{}, err
	}
	loaded, err := config.Load(ctx, repo, tip)
	if err != nil {
		err = fmt.Errorf("the default branch's config: %w", err)
	}
	return loaded, err
}

// isUncommitted reports whether the work tree has a file that differs from HEAD's.
func isUncommitted(ctx context.Context, repo *git.Repo, path string) (bool, error) {
	if repo.WorkTree() == "" {
		return false, nil
	}
	text, err := readRegular(onDisk(repo, path))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	committed, err := repo.ReadFile(ctx, "HEAD", path, len(text))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, git.ErrTooLarge) {
		return true, nil
	}
	// A checkout may have rewritten the line ends.
	return err == nil && !bytes.Equal(withoutCR(text), withoutCR(committed)), err
}

// readRegular takes a link or a folder for no file.
func readRegular(file string) ([]byte, error) {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(file)
}

func withoutCR(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r"), nil) }
