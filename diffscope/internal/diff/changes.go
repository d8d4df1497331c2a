// Package diff lists what differs between two commits. Paths come from git's NUL-separated records
// and hunks are tied to them by blob id, so no path is ever read out of a patch.
package diff

import (
	"context"
	"fmt"
	"strings"

	"github.com/testplan/testplan/internal/code/git"
)

// Status is what happened to a path.
type Status string

// The statuses. TypeChanged is a file that became a link or a submodule, or the reverse.
const (
	Added       Status = "added"
	Modified    Status = "modified"
	Deleted     Status = "deleted"
	Renamed     Status = "renamed"
	Copied      Status = "copied"
	TypeChanged Status = "type-changed"
)

// Change is one changed path. The side that an added or deleted file lacks is zero.
type Change struct {
	Status   Status
	Old, New git.Entry
}

// Path is the file's path at the head, or at the base where it was deleted.
func (c Change) Path() string {
	if c.Status == Deleted {
		return c.Old.Path
	}
	return c.New.Path
}

func diffTree(change git.Range, options ...string) []string {
	args := append([]string{"diff-tree", "-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none", "--find-copies", "-l1000"}, options...)
	return append(args, change.Base, change.Head, "--")
}

// List returns every changed path, in git's order.
func List(ctx context.Context, repo *git.Repo, change git.Range) ([]Change, error) {
	out, err := repo.Run(ctx, diffTree(change, "--raw", "-z", "--no-abbrev")...)
	if err != nil && ctx.Err() == nil {
		// Finding renames reads blobs, and a clone may lack one.
		out, err = repo.Run(ctx, diffTree(change, "--raw", "-z", "--no-abbrev", "--no-renames")...)
	}
	if err != nil {
		return nil, fmt.Errorf("comparing %.12s with %.12s: %w", change.Head, change.Base, err)
	}
	return parseRecords(string(out))
}

// parseRecords reads `:mode mode id id status NUL path NUL`, with a second path for a rename or copy.
func parseRecords(raw string) ([]Change, error) {
	statuses := map[byte]Status{'A': Added, 'M': Modified, 'D': Deleted, 'R': Renamed, 'C': Copied, 'T': TypeChanged}
	var changes []Change
	for raw != "" {
		var header, oldPath string
		header, raw, _ = strings.Cut(raw, "\x00")
		fields := strings.Fields(strings.TrimPrefix(header, ":"))
		if len(fields) != 5 || statuses[fields[4][0]] == "" {
			return nil, fmt.Errorf("git diff-tree: unexpected record %.80q", header)
		}
		change := Change{Status: statuses[fields[4][0]]}
		oldPath, raw, _ = strings.Cut(raw, "\x00")
		newPath := oldPath
		if change.Status == Renamed || change.Status == Copied {
			newPath, raw, _ = strings.Cut(raw, "\x00")
		}
		if oldPath == "" || newPath == "" {
			return nil, fmt.Errorf("git diff-tree: no path in record %.80q", header)
		}
		if change.Status != Added {
			change.Old = git.Entry{Path: oldPath, Mode: git.Mode(fields[0]), ID: fields[2]}
		}
		if change.Status != Deleted {
			change.New = git.Entry{Path: newPath, Mode: git.Mode(fields[1]), ID: fields[3]}
		}
		changes = append(changes, change)
	}
	return changes, nil
}
