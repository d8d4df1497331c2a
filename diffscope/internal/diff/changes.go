// Package diff lists what differs between two commits. Paths come from git's NUL-separated records
// and hunks are tied to them by blob id, so no path is ever read out of a patch.
package diff

import (
	"fmt"
	"strings"

	"github.com/testplan/testplan/internal/git"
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

var statuses = map[byte]Status{'A': Added, 'M': Modified, 'D': Deleted, 'R': Renamed, 'C': Copied, 'T': TypeChanged}

// parseRecords reads `:mode mode id id status NUL path NUL`, with a second path for a rename or copy.
func parseRecords(raw string) ([]Change, error) {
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
