// Package history lets a merged plan be checked as of its own change. A plan names no commit, since a
// rebase or a squash would replace it, so its change is found from the commits that wrote its file.
package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
)

// lookBack is how many earlier versions of a cited file are searched. A change may have had several
// commits, and the default branch may have moved on between its review and its merge.
const lookBack = 20

// History is the past of one commit. It reads nothing until it is asked, and is not for concurrent use.
type History struct {
	repo *git.Repo
	tip  string
	// written has, by folder and then by file, the commits that wrote it, the newest first.
	written map[string]map[string][]string
}

// New returns the history that ends at the commit tip.
func New(repo *git.Repo, tip string) *History {
	return &History{repo: repo, tip: tip, written: map[string]map[string][]string{}}
}

// Merged returns what to check the merged plan at file against: the head of c with no scope, and its past.
func (h *History) Merged(ctx context.Context, c *change.Change, file string) *change.Change {
	merged := c.HeadOnly()
	merged.HeldThen = h.HeldThen(ctx, file)
	return merged
}

// HeldThen returns the function that judges the citations of the plan at file.
func (h *History) HeldThen(ctx context.Context, file string) func(cited, quotation string) (bool, error) {
	return func(cited, quotation string) (bool, error) {
		commits, err := h.writers(ctx, file)
		if err != nil {
			return false, err
		}
		for _, commit := range commits {
			held, err := h.heldAround(ctx, commit, cited, quotation)
			if held || err != nil {
				return held, err
			}
		}
		if h.repo.IsShallow(ctx) {
			return false, change.ErrShallow
		}
		return false, nil
	}
}

// writers lists the commits that wrote a plan. One walk serves all the plans in its folder.
func (h *History) writers(ctx context.Context, file string) ([]string, error) {
	dir := path.Dir(file)
	if h.written[dir] != nil {
		return h.written[dir][file], nil
	}
	out, err := h.repo.Run(ctx, "log", "--first-parent", "-m", "--root", "--no-renames", "--name-only", "-z",
		"--format=/%H", h.tip, "--", dir)
	if err != nil {
		return nil, fmt.Errorf("reading the history of %s: %w", dir, err)
	}
	written, commit := map[string][]string{}, ""
	for entry := range strings.SplitSeq(string(out), "\x00") {
		entry = strings.TrimPrefix(entry, "\n")
		if id, isCommit := strings.CutPrefix(entry, "/"); isCommit { // no path starts with a slash
			commit = id
		} else {
			written[entry] = append(written[entry], commit)
		}
	}
	h.written[dir] = written
	return written[file], nil
}

// heldAround searches a commit and its parents, which costs no process, and only then looks further back.
func (h *History) heldAround(ctx context.Context, commit, cited, quotation string) (bool, error) {
	near := []string{commit, commit + "^", commit + "^2"}
	held, err := h.heldAt(ctx, near, []string{cited}, quotation)
	if held || err != nil {
		return held, err
	}
	// A citation may leave out its leading folders.
	files := []string{cited}
	for _, rev := range near[:2] {
		entries, _ := h.repo.List(ctx, rev) // a first commit has no parent
		for _, entry := range entries {
			if quote.EndsIn(entry.Path, cited) && !slices.Contains(files, entry.Path) {
				files = append(files, entry.Path)
			}
		}
	}
	out, err := h.repo.Run(ctx, append([]string{"rev-list", "-" + strconv.Itoa(lookBack), commit, "--"}, files...)...)
	if err != nil {
		return false, fmt.Errorf("reading the history of %s: %w", cited, err)
	}
	return h.heldAt(ctx, strings.Fields(string(out)), files, quotation)
}

func (h *History) heldAt(ctx context.Context, revisions, files []string, quotation string) (bool, error) {
	for _, rev := range revisions {
		for _, file := range files {
			text, err := h.repo.ReadFile(ctx, rev, file, source.MaxFileSize)
			switch {
			case errors.Is(err, fs.ErrNotExist):
			case errors.Is(err, git.ErrTooLarge): // as at the head, it gets the benefit of the doubt
				return true, nil
			case err != nil || quote.In(string(text), quotation):
				return err == nil, err
			}
		}
	}
	return false, nil
}
