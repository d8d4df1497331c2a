package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"
)

// ErrUnknownRevision reports a name that resolves to no commit.
var ErrUnknownRevision = errors.New("unknown revision")

// ErrNoMergeBase reports two commits with no common ancestor in this clone.
var ErrNoMergeBase = errors.New("no merge base")

// Resolve returns the id of the commit that rev names.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	blobs, err := r.Blobs(ctx)
	if err != nil {
		return "", err
	}
	defer blobs.Close()
	return blobs.resolve(rev)
}

func (b *Blobs) resolve(rev string) (string, error) {
	commit, err := b.reader.read(rev+"^{commit}", "commit", math.MaxInt)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%w %q", ErrUnknownRevision, rev)
	}
	return commit.id, err
}

// MergeBase returns the best common ancestor of two commit ids.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	out, err := r.Run(ctx, "merge-base", "--end-of-options", a, b)
	if ExitedWith(err, 1) {
		return "", fmt.Errorf("%w between %.12s and %.12s%s", ErrNoMergeBase, a, b, r.shallowHint(ctx))
	}
	return strings.TrimSpace(string(out)), err
}

// BranchName returns the branch that rev names, without its remote: origin/main gives main.
// It returns nothing for a tag, a commit id or an expression.
func (r *Repo) BranchName(ctx context.Context, rev string) (string, error) {
	out, err := r.Run(ctx, "rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", rev)
	if err != nil {
		return "", err
	}
	ref := strings.TrimSpace(string(out))
	if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return name, nil
	}
	if remoteAndName, ok := strings.CutPrefix(ref, "refs/remotes/"); ok {
		_, name, _ := strings.Cut(remoteAndName, "/")
		return name, nil
	}
	return "", nil
}

// IsShallow reports whether the clone lacks some of its history.
func (r *Repo) IsShallow(ctx context.Context) bool {
	out, err := r.Run(ctx, "rev-parse", "--is-shallow-repository")
	return err == nil && strings.TrimSpace(string(out)) == "true"
}

func (r *Repo) shallowHint(ctx context.Context) string {
	if !r.IsShallow(ctx) {
		return ""
	}
	return ": this clone is shallow; run `git fetch --unshallow` (with actions/checkout, set `fetch-depth: 0`)"
}
