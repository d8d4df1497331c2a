package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	gogithub "github.com/google/go-github/v60/github"
)

// Ref is a branch and the commit at its tip.
type Ref struct {
	// Branch has no refs/heads/ before it.
	Branch string
	SHA    string
}

// BranchTip returns the commit at a branch, or ErrNotFound.
func (r *Repo) BranchTip(ctx context.Context, branch string) (string, error) {
	ctx = r.begin(ctx, "GET", "git/ref/{ref}")
	ref, _, err := r.client.Git.GetRef(ctx, r.owner, r.name, "heads/"+branch)
	return ref.GetObject().GetSHA(), explain(ctx, err)
}

// Branches lists the branches whose names start with prefix.
func (r *Repo) Branches(ctx context.Context, prefix string) ([]Ref, error) {
	ctx = r.begin(ctx, "GET", "git/matching-refs/{ref}")
	// This list is documented as one reply, with no pages.
	matching := &gogithub.ReferenceListOptions{Ref: "heads/" + strings.TrimRight(prefix, "/")}
	found, _, err := r.client.Git.ListMatchingRefs(ctx, r.owner, r.name, matching)
	var refs []Ref
	for _, ref := range found {
		if branch := strings.TrimPrefix(ref.GetRef(), "refs/heads/"); strings.HasPrefix(branch, prefix) {
			refs = append(refs, Ref{Branch: branch, SHA: ref.GetObject().GetSHA()})
		}
	}
	return refs, explain(ctx, err)
}

// LastPusher returns who last moved a branch, leaving out the App itself. It is the zero value where
// GitHub's newest hundred entries do not say, or the account has been deleted.
func (r *Repo) LastPusher(ctx context.Context, branch string) (User, error) {
	self, err := r.app.Self(ctx)
	if err != nil {
		return User{}, err
	}
	ctx = r.begin(ctx, "GET", "activity")
	query := url.Values{"ref": {"refs/heads/" + branch}, "direction": {"desc"}, "per_page": {"100"}}
	// The request is raw because go-github lacks it.
	address := r.address("activity?" + query.Encode())
	moves, _, err := raw[[]struct{ Actor User }](ctx, r.client, http.MethodGet, address, nil)
	for _, move := range moves {
		if move.Actor.Login != self.BotLogin() {
			return move.Actor, nil
		}
	}
	return User{}, explain(ctx, err)
}
