package gitcache

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/testplan/testplan/internal/git"
)

var errTimeout = errors.New("git took longer than the server's TESTPLAN_GIT_TIMEOUT")

// says reports whether err is a git command that failed with one of the phrases.
func says(err error, phrases ...string) bool {
	var failed *git.Error
	return errors.As(err, &failed) &&
		slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(failed.Stderr, phrase) })
}

// isRejected recognizes a 401, after which git tries to ask for a password.
func isRejected(err error) bool {
	return says(err, "could not read Username", "Authentication failed", "error: 401")
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || says(err, "No space left", "Out of diskspace", "quota exceeded")
}

// mayBeDamage reports whether a new copy could succeed where an old one failed. Git has too many
// words for damage to list, so this lists those for the other faults. An old copy may also be too
// large only for what has since been force-pushed away.
func mayBeDamage(err error) bool {
	var failed *git.Error
	var unreadable *fs.PathError
	if !errors.As(err, &failed) {
		return errors.Is(err, ErrTooLarge) || errors.As(err, &unreadable)
	}
	return !isRejected(err) && !isDiskFull(err) &&
		!says(err, "unable to access 'http", "RPC failed", "' not found", "not our ref", "remote error", "hung up")
}

// withoutPaths keeps the server's folders out of an error that a check may show.
func (c *Cache) withoutPaths(err error) error {
	if !strings.Contains(err.Error(), c.dir) {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), c.dir, "<cache>"))
}
