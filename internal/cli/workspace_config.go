package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/git"
)

// loadConfig reads the default branch's config, as the bot does, so that a branch cannot loosen
// its own checks. An uncommitted edit can only be the user's own, and wins so that they can try it.
func loadConfig(ctx context.Context, repo *git.Repo) (config.Config, error) {
	edited, err := uncommittedConfig(ctx, repo)
	if err != nil {
		return config.Config{}, err
	}
	if edited != nil {
		return config.Parse(edited)
	}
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

// uncommittedConfig returns the work tree's config where it differs from HEAD's, or else nil.
func uncommittedConfig(ctx context.Context, repo *git.Repo) ([]byte, error) {
	if repo.WorkTree() == "" {
		return nil, nil
	}
	path := filepath.Join(repo.WorkTree(), config.Path)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	onDisk, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	committed, err := repo.ReadFile(ctx, "HEAD", config.Path, len(onDisk))
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, git.ErrTooLarge):
		return onDisk, nil
	case err != nil:
		return nil, err
	case bytes.Equal(withoutCR(onDisk), withoutCR(committed)): // a checkout may have rewritten the line ends
		return nil, nil
	}
	return onDisk, nil
}

func withoutCR(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r"), nil) }
