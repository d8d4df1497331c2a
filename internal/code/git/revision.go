package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

// ErrUnknownRevision reports a name that resolves to no commit.
var ErrUnknownRevision = errors.New("unknown revision")

// ErrNoMergeBase reports two commits with no common ancestor in this clone.
var ErrNoMergeBase = errors.New("no merge base")

// Range is a change: all that Head has and its merge base, Base, has not. Both are commit ids.
type Range struct{ Base, Head string }

// Resolve returns the id of the commit that rev names.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	out, err := r.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	id := strings.TrimSpace(string(out))
	if ExitedWith(err, 1) || strings.HasPrefix(id, "^") {
		return "", fmt.Errorf("%w %q", ErrUnknownRevision, rev)
	}
	return id, err
}

// MergeBase returns the best common ancestor of two commit ids.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	out, err := r.Run(ctx, "merge-base", "--end-of-options", a, b)
	if ExitedWith(err, 1) {
		return "", fmt.Errorf("%w between %.12s and %.12s%s", ErrNoMergeBase, a, b, r.shallowHint(ctx))
	}
	return strings.TrimSpace(string(out)), err
}

// ResolveRange turns the user's revisions into a Range. An empty head is HEAD. An empty base
// is the default branch, or head's parent where that leaves nothing to compare.
func (r *Repo) ResolveRange(ctx context.Context, base, head string) (Range, error) {
	headID, err := r.Resolve(ctx, cmp.Or(head, "HEAD"))
	if err != nil {
		return Range{}, err
	}
	if base == "" {
		return r.defaultRange(ctx, headID)
	}
	baseID, err := r.Resolve(ctx, base)
	if err != nil {
		return Range{}, fmt.Errorf("%w%s", err, r.shallowHint(ctx))
	}
	baseID, err = r.MergeBase(ctx, baseID, headID)
	return Range{Base: baseID, Head: headID}, err
}

func (r *Repo) defaultRange(ctx context.Context, head string) (Range, error) {
	if tip := r.DefaultBranchTip(ctx); tip != "" {
		base, err := r.MergeBase(ctx, tip, head)
		if err != nil || base != head {
			return Range{Base: base, Head: head}, err
		}
	}
	parent, err := r.Resolve(ctx, head+"^")
	if errors.Is(err, ErrUnknownRevision) {
		err = fmt.Errorf("commit %.12s has no parent to compare with%s", head, r.shallowHint(ctx))
	}
	return Range{Base: parent, Head: head}, err
}

// DefaultBranchTip returns the commit at the default branch, or "" where no branch looks like one.
func (r *Repo) DefaultBranchTip(ctx context.Context) string {
	candidates := []string{"refs/remotes/origin/HEAD"}
	if r.workTree == "" {
		candidates = append(candidates, "HEAD")
	}
	for _, prefix := range []string{"refs/remotes/origin/", "refs/heads/"} {
		candidates = append(candidates, prefix+"main", prefix+"master", prefix+"trunk")
	}
	for _, ref := range candidates {
		if id, err := r.Resolve(ctx, ref); err == nil {
			return id
		}
	}
	return ""
}

func (r *Repo) shallowHint(ctx context.Context) string {
	out, err := r.Run(ctx, "rev-parse", "--is-shallow-repository")
	if err != nil || strings.TrimSpace(string(out)) != "true" {
		return ""
	}
	return ": this clone is shallow; run `git fetch --unshallow` (with actions/checkout, set `fetch-depth: 0`)"
}
