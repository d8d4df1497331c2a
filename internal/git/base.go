package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNoDefaultBranch reports a clone in which only the user can say where a change starts.
var ErrNoDefaultBranch = errors.New("cannot tell where this change starts, as no default branch is here")

// Range is a change: all that Head has and its merge base, Base, has not. Both are commit ids.
type Range struct{ Base, Head string }

// Choice is a Range, and how its base was chosen.
type Choice struct {
	Range
	// Reason reads after the base's id, as in "the merge base with origin/main".
	Reason string
	// Landed is set where the default branch has the head already.
	Landed bool
}

// ResolveRange is ChooseRange without the reason.
func (r *Repo) ResolveRange(ctx context.Context, base, head string) (Range, error) {
	choice, err := r.ChooseRange(ctx, base, head)
	return choice.Range, err
}

// ChooseRange turns the user's revisions into a Range. An empty head is HEAD. An empty base is the
// default branch, or head's parent where that branch has the head already.
func (r *Repo) ChooseRange(ctx context.Context, base, head string) (Choice, error) {
	blobs, err := r.Blobs(ctx)
	if err != nil {
		return Choice{}, err
	}
	defer blobs.Close()
	headID, err := blobs.resolve(cmp.Or(head, "HEAD"))
	if err != nil {
		return Choice{}, err
	}
	if base == "" {
		return r.defaultRange(ctx, blobs, headID)
	}
	baseID, err := blobs.resolve(base)
	if err != nil {
		return Choice{}, fmt.Errorf("%w%s", err, r.shallowHint(ctx))
	}
	baseID, err = r.MergeBase(ctx, baseID, headID)
	return Choice{Range: Range{Base: baseID, Head: headID}, Reason: "the merge base with " + base}, err
}

func (r *Repo) defaultRange(ctx context.Context, blobs *Blobs, head string) (Choice, error) {
	ref, tip := r.defaultBranch(ctx, blobs)
	if tip == "" {
		return Choice{}, r.noDefaultBranch(ctx)
	}
	name := r.shortName(ctx, ref)
	if tip != head {
		base, err := r.MergeBase(ctx, tip, head)
		if err != nil || base != head {
			reason := "the merge base with " + name + ", taken as the default branch"
			return Choice{Range: Range{Base: base, Head: head}, Reason: reason}, err
		}
	}
	parent, err := blobs.resolve(head + "^")
	if errors.Is(err, ErrUnknownRevision) {
		const commitFirst = "; commit your change on top of it, or run `testplan draft --uncommitted`"
		err = fmt.Errorf("commit %.12s has no parent to compare with%s", head, cmp.Or(r.shallowHint(ctx), commitFirst))
	}
	reason := "the head's parent, since the head is on " + name + ", taken as the default branch; " +
		"give --base to cover more than one commit"
	return Choice{Range: Range{Base: parent, Head: head}, Reason: reason, Landed: true}, err
}

// shortName is what the user calls a ref, or the branch that it points to.
func (r *Repo) shortName(ctx context.Context, ref string) string {
	if strings.HasSuffix(ref, "HEAD") {
		target, _ := r.Run(ctx, "symbolic-ref", "--quiet", ref) // a detached HEAD has no other name
		ref = cmp.Or(strings.TrimSpace(string(target)), ref)
	}
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/")
}

func (r *Repo) noDefaultBranch(ctx context.Context) error {
	const orBase = "give --base BRANCH, or --base HEAD^ for the last commit alone"
	remotes := r.lines(ctx, "remote")
	if len(remotes) == 0 {
		return fmt.Errorf("%w; %s", ErrNoDefaultBranch, orBase)
	}
	fetch := "git fetch"
	if r.IsShallow(ctx) {
		fetch += " --unshallow"
	}
	// The command asks the remote for its default branch, whatever that is called.
	return fmt.Errorf("%w; run `%s %s +HEAD:refs/remotes/origin/HEAD` (with actions/checkout, set `fetch-depth: 0`), "+
		"or %s", ErrNoDefaultBranch, fetch, remoteOf(remotes), orBase)
}

func remoteOf(remotes []string) string {
	if slices.Contains(remotes, "origin") {
		return "origin"
	}
	return remotes[0]
}

// DefaultBranch returns the default branch's ref and the commit there, or nothing where no branch looks like one.
func (r *Repo) DefaultBranch(ctx context.Context) (ref, tip string) {
	blobs, err := r.Blobs(ctx)
	if err != nil {
		return "", ""
	}
	defer blobs.Close()
	return r.defaultBranch(ctx, blobs)
}

func (r *Repo) defaultBranch(ctx context.Context, blobs *Blobs) (ref, tip string) {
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
	// A repository that is no clone, and has one branch, leaves no doubt.
	branches := r.lines(ctx, "for-each-ref", "--count=2", "--format=%(refname)", "refs/heads", "refs/remotes")
	if len(branches) != 1 || len(r.lines(ctx, "remote")) > 0 {
		return "", ""
	}
	tip, _ = blobs.resolve(branches[0]) // a broken ref is no default branch
	return branches[0], tip
}

// lines runs a command that lists names. A failure lists none.
func (r *Repo) lines(ctx context.Context, args ...string) []string {
	out, _ := r.Run(ctx, args...)
	return strings.Fields(string(out))
}
