package cli

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
)

// mergedTree holds the plans that are history: the base or, where there is none, all that is committed.
func (t *checkTarget) mergedTree() *source.Tree {
	if t.change.Base == nil {
		return t.change.Head
	}
	return t.change.Base
}

// isProposed reports whether the head has commits that are yet to be merged, as a pull request does.
func (t *checkTarget) isProposed() bool {
	return t.change != nil && t.change.Base != nil && !t.choice.Landed && t.choice.Base != t.choice.Head
}

// asHistory returns what a merged plan is checked against.
func (t *checkTarget) asHistory(ctx context.Context, path string) *change.Change {
	merged := t.history.Merged(ctx, t.change, path)
	if t.change.Base == nil && !t.choice.Landed {
		return merged // the plan may be a new one, so what cannot be checked is left to give a warning
	}
	heldThen := merged.HeldThen
	merged.HeldThen = func(cited, quotation string) (bool, error) {
		held, err := heldThen(cited, quotation)
		if errors.Is(err, change.ErrShallow) {
			t.cutShort = true
			return true, nil
		}
		return held, err
	}
	return merged
}

// untouchedPlans returns a test for the files of a folder, by their path in it, that the change leaves as
// they were merged. It asks git's index, since to read thousands of plans would take longer than the check.
func (t *checkTarget) untouchedPlans(ctx context.Context, folder string) func(file string) bool {
	none := func(string) bool { return false }
	if t.err != nil || !t.isProposed() {
		return none
	}
	dir := pathInRepository(t.change.Repo, folder)
	if dir == "" {
		return none
	}
	touched, err := t.change.Repo.Touched(ctx, t.choice.Base, dir)
	if err != nil {
		return none // every plan is then checked, which is only slower
	}
	return func(file string) bool {
		path := filepath.ToSlash(filepath.Join(dir, file))
		return t.change.Base.Has(path) && (!touched[path] || t.isAsMerged(path))
	}
}

func (t *checkTarget) isAsMerged(path string) bool {
	text, err := readPlanFile(onDisk(t.change.Repo, path))
	if err != nil {
		return false
	}
	merged, err := t.change.Base.Read(path)
	return err == nil && bytes.Equal(withoutCR([]byte(merged)), withoutCR(text))
}

// pathInRepository is pathInWorkTree for a file that exists, and may be reached through links.
func pathInRepository(repo *git.Repo, file string) string {
	absolute, err := filepath.Abs(file)
	if err != nil {
		return ""
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return ""
	}
	return pathInWorkTree(repo, resolved)
}
