package gitcache

import (
	"context"
	"fmt"
	"time"

	"github.com/testplan/testplan/internal/git"
)

const (
	// maxPacks is how many fetches pile up before their packs are merged.
	maxPacks = 32
	// restsPerVerification is the pause after a verification, as a multiple of the time that it took.
	// Without it, a pass that keeps failing for another reason would keep the machine verifying.
	restsPerVerification = 20
)

// maintain verifies a copy that is suspect, and keeps one that is much used quick.
func (c *Cache) maintain(ctx context.Context, target *clone, repo *git.Repo) error {
	if err := c.verify(ctx, target, repo); err != nil {
		return fmt.Errorf("verifying the copy: %w", err)
	}
	if len(packFiles(target.dir, "pack-", ".pack")) < maxPacks {
		return nil
	}
	// A geometric repack leaves the large pack alone, and drops no object that a reader may be using.
	_, err := repo.Run(ctx, "repack", "--quiet", "--geometric=2", "-d", "-n", "--no-write-bitmap-index")
	if err != nil {
		return err
	}
	_, err = repo.Run(ctx, "pack-refs", "--all")
	return err
}

func (c *Cache) verify(ctx context.Context, target *clone, repo *git.Repo) error {
	start := time.Now()
	c.mu.Lock()
	due := target.suspect && start.After(target.trustedUntil)
	c.mu.Unlock()
	if !due {
		return nil
	}
	_, err := repo.Run(ctx, "fsck", "--no-dangling", "--no-progress")
	if err == nil || ctx.Err() != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		target.suspect, target.trustedUntil = false, time.Now().Add(restsPerVerification*time.Since(start))
	}
	return err
}
