package git

import (
	"cmp"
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

// Range is a change: all that Head has and its merge base, Base, has not. Both are commit ids.
type Range struct{ Base, Head string }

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

// ResolveRange turns the user's revisions into a Range. An empty head is HEAD. An empty base
// is the default branch, or head's parent where that leaves nothing to compare.
func (r *Repo) ResolveRange(ctx context.Context, base, head string) (Range, error) {
	blobs, err := r.Blobs(ctx)
	if err != nil {
		return Range{}, err
	}
	defer blobs.Close()
	headID, err := blobs.resolve(cmp.Or(head, "HEAD"))
	if err != nil {
		return Range{}, err
	}
	if base == "" {
		return r.defaultRange(ctx, blobs, headID)
	}
	baseID, err := blobs.resolve(base)
	if err != nil {
		return Range{}, fmt.Errorf("%w%s", err, r.shallowHint(ctx))
	}
	baseID, err = r.MergeBase(ctx, baseID, headID)
	return Range{Base: baseID, Head: headID}, err
}

func (r *Repo) defaultRange(ctx context.Context, blobs *Blobs, head string) (Range, error) {
	if _, tip := r.defaultBranch(blobs); tip != "" && tip != head {
		base, err := r.MergeBase(ctx, tip, head)
		if err != nil || base != head {
			return Range{Base: base, Head: head}, err
		}
	}
	parent, err := blobs.resolve(head + "^")
	if errors.Is(err, ErrUnknownRevision) {
		err = fmt.Errorf("commit %.12s has no parent to compare with%s", head, r.shallowHint(ctx))
	}
	return Range{Base: parent, Head: head}, err
}

// DefaultBranch returns the default branch's ref and the commit there, or nothing where no branch looks like one.
func (r *Repo) DefaultBranch(ctx context.Context) (ref, tip string) {
	blobs, err := r.Blobs(ctx)
	if err != nil {
		return "", ""
	}
	defer blobs.Close()
	return r.defaultBranch(blobs)
}

func (r *Repo) defaultBranch(blobs *Blobs) (ref, tip string) {
	candidates := []string{"refs/remotes/origin/HEAD"}
	if r.workTree == "" {
		candidates = append(candidates, "HEAD")
	}
	for _, prefix := range []string{"refs/remotes/origin/", "refs/heads/"} {
		candidates = append(candidates, prefix+"main", prefix+"master", prefix+"trunk")
	}
	for _, ref := range candidates {
		if id, err := blobs.resolve(ref); err == nil {
			return ref, id
		}
	}
	return "", ""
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

func (r *Repo) shallowHint(ctx context.Context) string {
	out, err := r.Run(ctx, "rev-parse", "--is-shallow-repository")
	if err != nil || strings.TrimSpace(string(out)) != "true" {
		return ""
	}
	return ": this clone is shallow; run `git fetch --unshallow` (with actions/checkout, set `fetch-depth: 0`)"
}
