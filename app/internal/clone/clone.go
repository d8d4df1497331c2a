// Package clone answers the bot's questions about a repository's trees and history.
// Commits are given by id, and paths are taken literally.
package clone

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/plan"
)

// Clone is a repository that holds a pull request's commits.
type Clone struct{ *git.Repo }

// Plans lists the Markdown files in a commit's plans folder. The empty commit id has none.
func (c Clone) Plans(ctx context.Context, commit string) ([]git.Entry, error) {
	if commit == "" {
		return nil, nil
	}
	entries, err := c.List(ctx, commit, plan.Dir)
	return slices.DeleteFunc(entries, func(e git.Entry) bool {
		return !e.Mode.Regular() || !strings.EqualFold(path.Ext(e.Path), ".md")
	}), err
}

// Occupant says what a commit has in the way of a file.
type Occupant int

// Blocked is a link, folder or submodule at the path, or anything but a folder above it.
const (
	Vacant Occupant = iota
	OrdinaryFile
	Blocked
)

// OccupantOf looks at a path, and at each folder above it.
func (c Clone) OccupantOf(ctx context.Context, commit, file string) (Occupant, error) {
	if commit == "" {
		return Vacant, nil
	}
	args := []string{"ls-tree", "-t", "-z", "--full-tree", "--end-of-options", commit}
	for above := file; above != "." && above != "/"; above = path.Dir(above) {
		args = append(args, above)
	}
	out, err := c.Run(ctx, args...)
	for entry := range strings.SplitSeq(string(out), "\x00") {
		details, name, _ := strings.Cut(entry, "\t")
		switch mode, _, _ := strings.Cut(details, " "); {
		case name == file && git.Mode(mode).Regular():
			return OrdinaryFile, err
		case name == file, strings.HasPrefix(file, name+"/") && mode != folderMode:
			return Blocked, err
		}
	}
	return Vacant, err
}

const folderMode = "040000"

// RemovedSince reports whether a commit between base and head removes the file. It leaves out
// the history of since, which may be empty or gone.
func (c Clone) RemovedSince(ctx context.Context, base, since, head, file string) (bool, error) {
	args := []string{
		"log", "-1", "--ignore-missing", "--full-history", "-m", "--no-renames", "--diff-filter=D",
		"--no-patch", "--format=%H", head, "^" + base,
	}
	if since != "" {
		args = append(args, "^"+since)
	}
	out, err := c.Run(ctx, append(args, "--", file)...)
	return len(out) > 0, err
}

// Descends reports whether ancestor lies between base and head. A commit that was force-pushed
// away may be gone from the clone.
func (c Clone) Descends(ctx context.Context, base, head, ancestor string) (bool, error) {
	out, err := c.Run(ctx, "rev-list", head, "^"+base)
	return slices.Contains(strings.Fields(string(out)), ancestor), err
}

// HasMessageLine reports whether a commit between base and head has that line in its message.
func (c Clone) HasMessageLine(ctx context.Context, base, head, line string) (bool, error) {
	out, err := c.Run(ctx, "log", "--format=%B", head, "^"+base)
	return slices.Contains(strings.Split(string(out), "\n"), line), err
}

// FirstCommits returns the commits of head that base lacks, and whose parents it has. Two heads that
// have any commit in common beyond base have one of these in common.
func (c Clone) FirstCommits(ctx context.Context, base, head string) ([]string, error) {
	const most = 100
	out, err := c.Run(ctx, "rev-list", "--parents", "--topo-order", "--reverse", head, "^"+base)
	var first []string
	own := map[string]bool{}
	for line := range strings.Lines(string(out)) {
		ids := strings.Fields(line)
		if len(first) < most && !slices.ContainsFunc(ids[1:], func(parent string) bool { return own[parent] }) {
			first = append(first, ids[0])
		}
		own[ids[0]] = true
	}
	return first, err
}

// LastChange returns the newest commit that changed the file, so that links to it outlast later pushes.
func (c Clone) LastChange(ctx context.Context, tip, file string) (string, error) {
	out, err := c.Run(ctx, "rev-list", "-1", tip, "--", file)
	return strings.TrimSpace(string(out)), err
}

// SignsOff reports whether most of the recent commits up to tip carry Signed-off-by.
func (c Clone) SignsOff(ctx context.Context, tip string) (bool, error) {
	const format = "--format=>%(trailers:key=Signed-off-by,separator=%x20,unfold)"
	out, err := c.Run(ctx, "log", "-20", "--no-merges", format, tip)
	commits := strings.Split(strings.TrimSpace(string(out)), "\n")
	signed := 0
	for _, trailers := range commits {
		if len(trailers) > len(">") {
			signed++
		}
	}
	return signed*2 > len(commits), err
}
