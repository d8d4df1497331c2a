package github

import (
	"context"
	"strings"
)

// Ref is a branch and the commit at its tip.
type Ref struct {
	// Branch has no refs/heads/ before it.
	Branch string
	SHA    string
}

type gitRef struct {
	Ref    string    `json:"ref"`
	Object gitObject `json:"object"`
}

type gitObject struct {
	SHA string `json:"sha"`
}

// BranchTip returns the commit at a branch, or ErrNotFound.
func (r *Repo) BranchTip(ctx context.Context, branch string) (string, error) {
	ref, err := get[gitRef](ctx, r.caller, r.at("git/ref/{ref}", "heads/"+branch))
	return ref.Object.SHA, err
}

// Branches lists the branches whose names start with prefix.
func (r *Repo) Branches(ctx context.Context, prefix string) ([]Ref, error) {
	// This list is documented as one reply, with no pages.
	found, err := get[[]gitRef](ctx, r.caller, r.at("git/matching-refs/{ref}", "heads/"+strings.TrimRight(prefix, "/")))
	var refs []Ref
	for _, ref := range found {
		if branch := strings.TrimPrefix(ref.Ref, "refs/heads/"); strings.HasPrefix(branch, prefix) {
			refs = append(refs, Ref{Branch: branch, SHA: ref.Object.SHA})
		}
	}
	return refs, err
}
