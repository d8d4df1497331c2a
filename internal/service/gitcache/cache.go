// Package gitcache keeps one bare repository on disk for each repository of each installation.
// The cache is disposable: a copy that is damaged or locked is fetched anew, and the least
// recently used ones make room for others.
package gitcache

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/testplan/testplan/internal/git"
)

// ErrTooLarge reports a repository over Options.RepositoryBytes.
var ErrTooLarge = errors.New("the repository is larger than the server's TESTPLAN_MAX_REPOSITORY_SIZE")

// Options configure a Cache. All are required.
type Options struct {
	Dir string
	// Timeout bounds one fetch.
	Timeout time.Duration
	// RepositoryBytes bounds one copy, and TotalBytes all that are not in use.
	RepositoryBytes, TotalBytes int64
	Log                         *slog.Logger
}

// Key names a copy. Installations share nothing, even of one repository.
type Key struct{ Installation, Repository int64 }

// Remote is where a copy comes from.
type Remote struct {
	Key
	// URL holds no credentials.
	URL string
	// Bytes is the size that GitHub states.
	Bytes int64
	// Token returns a token other than the one that was rejected, if one was.
	Token func(ctx context.Context, rejected string) (string, error)
}

// Cache is a folder of bare repositories that belongs to one process. It is safe for concurrent use.
type Cache struct {
	options Options
	dir     string
	owner   *flock.Flock

	mu      sync.Mutex
	entries map[Key]*entry
}

// entry is the place of one repository. Cache.mu guards all of it except turn.
type entry struct {
	// turn admits one fetch at a time.
	turn    chan struct{}
	current *clone
	// forgotten keeps a fetch that was under way from bringing the copy back.
	forgotten bool
}

// clone is one bare repository. It is deleted once it is retired and its last user has gone.
type clone struct {
	dir     string
	bytes   int64
	usedAt  time.Time
	users   int
	retired bool
	// suspect asks for a verification, which is not repeated before trustedUntil.
	suspect      bool
	trustedUntil time.Time
}

// Open takes a free folder under Options.Dir, with the copies that an earlier process left there.
func Open(options Options) (*Cache, error) {
	dir, owner, err := claimFolder(options.Dir)
	if err != nil {
		return nil, err
	}
	c := &Cache{options: options, dir: dir, owner: owner, entries: map[Key]*entry{}}
	c.adopt()
	c.evictTo(options.TotalBytes)
	return c, nil
}

// Close leaves the folder to the next process.
func (c *Cache) Close() error { return c.owner.Close() }

// Fetch brings refs, given by full name, and a commit, unless it is empty, into the remote's copy.
// The tips leave out refs that do not exist. The repository stays until release is called.
func (c *Cache) Fetch(ctx context.Context, remote Remote, refs []string, commit string) (
	repo *git.Repo, tips map[string]string, release func(), err error,
) {
	want := fetchRequest{remote: remote, refs: refs, commit: commit}
	if err := want.validate(); err != nil {
		return nil, nil, nil, err
	}
	if remote.Bytes > c.options.RepositoryBytes {
		return nil, nil, nil, ErrTooLarge
	}
	e := c.entry(remote.Key)
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return nil, nil, nil, context.Cause(ctx)
	}
	used, got, err := c.refresh(ctx, e, want)
	if isDiskFull(err) {
		// The database may share the disk, and matters more.
		c.evictTo(0)
	}
	if err != nil {
		return nil, nil, nil, c.withoutPaths(err)
	}
	c.evictTo(c.options.TotalBytes)
	return got.repo, got.tips, sync.OnceFunc(func() { c.release(used) }), nil
}

// refresh updates the present copy or, where the fault may lie with that, makes another.
// The old one goes only once the new one is whole, so no outage empties the cache.
func (c *Cache) refresh(ctx context.Context, e *entry, want fetchRequest) (*clone, fetched, error) {
	if old := c.use(e); old != nil {
		got, err := c.update(ctx, old, want)
		if err == nil {
			return old, got, nil
		}
		if old.bytes > c.options.RepositoryBytes {
			c.replace(e, nil)
		}
		c.release(old)
		if ctx.Err() != nil || !mayBeDamage(err) {
			return nil, fetched{}, err
		}
		c.options.Log.Warn("git cache: fetching a repository anew",
			"installation", want.remote.Installation, "repository_id", want.remote.Repository, "error", err)
	}
	fresh, err := c.create(ctx, want.remote.Key)
	if err != nil {
		return nil, fetched{}, err
	}
	got, err := c.update(ctx, fresh, want)
	if err != nil {
		return nil, fetched{}, errors.Join(err, os.RemoveAll(fresh.dir))
	}
	c.replace(e, fresh)
	return fresh, got, nil
}

func (c *Cache) entry(key Key) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[key] == nil {
		c.entries[key] = &entry{turn: make(chan struct{}, 1)}
	}
	return c.entries[key]
}

// use returns the entry's copy, if it has one, and keeps it from deletion until it is released.
func (c *Cache) use(e *entry) *clone {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.current != nil {
		e.current.users++
	}
	return e.current
}

func (c *Cache) release(used *clone) {
	c.mu.Lock()
	defer c.mu.Unlock()
	used.users--
	used.usedAt = time.Now()
	// The folder's time carries the order of eviction over a restart.
	_ = os.Chtimes(used.dir, used.usedAt, used.usedAt)
	c.deleteIfDone(used)
}

func (c *Cache) replace(e *entry, fresh *clone) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.retire(e)
	e.current = fresh
	if e.forgotten {
		c.retire(e)
	}
}

// Suspect has a copy verified before its next use, as damage to an object shows only when it is read.
func (c *Cache) Suspect(key Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[key]; e != nil && e.current != nil {
		e.current.suspect = true
	}
}
