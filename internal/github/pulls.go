package github

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

// PullRequest is a pull request's present state.
type PullRequest struct {
	Number int
	State  string
	Draft  bool
	Title  string
	Body   string
	User   User
	Labels []Label
	Head   Branch
	Base   Branch
	// Trunk is the branch that the pull request's stack merges into. It is empty outside a stack.
	Trunk     string
	CreatedAt time.Time
	UpdatedAt time.Time
	MergedAt  time.Time
}

// Branch is one side of a pull request. The base's SHA is neither its tip nor the merge base:
// fetch Ref and ask git.
type Branch struct {
	Ref string
	SHA string
	// Repo is the zero value once a fork is deleted.
	Repo Repository
}

// Label is a label on a pull request.
type Label struct {
	Name string
}

// stackedPullRequest is read with raw requests, because go-github's type lacks the stack.
type stackedPullRequest struct {
	gogithub.PullRequest
	Stack struct{ Base struct{ Ref string } }
}

func pullRequestOf(p *stackedPullRequest) PullRequest {
	if p == nil {
		return PullRequest{}
	}
	return PullRequest{
		Number: p.GetNumber(), State: p.GetState(), Draft: p.GetDraft(), Title: p.GetTitle(), Body: p.GetBody(),
		User: userOf(p.User), Head: branchOf(p.Head), Base: branchOf(p.Base), Trunk: p.Stack.Base.Ref,
		Labels:    convert(p.Labels, func(l *gogithub.Label) Label { return Label{Name: l.GetName()} }),
		CreatedAt: p.GetCreatedAt().Time, UpdatedAt: p.GetUpdatedAt().Time, MergedAt: p.GetMergedAt().Time,
	}
}

func branchOf(b *gogithub.PullRequestBranch) Branch {
	return Branch{Ref: b.GetRef(), SHA: b.GetSHA(), Repo: repositoryOf(b.GetRepo())}
}

// IsOpen reports whether the pull request is neither closed nor merged.
func (p PullRequest) IsOpen() bool { return p.State == "open" }

// FromFork reports whether the head branch lies in another repository, or in a deleted one.
func (p PullRequest) FromFork() bool { return p.Head.Repo.ID != p.Base.Repo.ID }

// Target is the branch whose rules the pull request is held to: its stack's trunk, or else its base.
func (p PullRequest) Target() string { return cmp.Or(p.Trunk, p.Base.Ref) }

// Digest changes with the pull request's state, base, trunk, labels and being a draft. It leaves out
// the head and the time of the last update, which the App's own writes change.
func (p PullRequest) Digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %t %q", p.State, p.Base.Ref, p.Trunk, p.Draft, p.Labels))
	return hex.EncodeToString(sum[:12])
}

// HasLabel ignores letter case, as GitHub does.
func (p PullRequest) HasLabel(name string) bool {
	return slices.ContainsFunc(p.Labels, func(l Label) bool { return strings.EqualFold(l.Name, name) })
}

// PullRequest returns one pull request, open or not.
func (r *Repo) PullRequest(ctx context.Context, pull int) (PullRequest, error) {
	ctx = r.begin(ctx, "GET", "pulls/{pull_number}")
	found, _, err := raw[*stackedPullRequest](ctx, r.client, http.MethodGet, r.address(fmt.Sprint("pulls/", pull)), nil)
	return pullRequestOf(found), explain(ctx, err)
}

// OpenPullRequests lists the open pull requests, oldest first, so that a new one changes only
// the last page.
func (r *Repo) OpenPullRequests(ctx context.Context) ([]PullRequest, error) {
	return r.openPullRequests(ctx, url.Values{})
}

// OpenPullRequestsInto lists the open pull requests whose base is a branch, oldest first.
func (r *Repo) OpenPullRequestsInto(ctx context.Context, base string) ([]PullRequest, error) {
	return r.openPullRequests(ctx, url.Values{"base": {base}})
}

func (r *Repo) openPullRequests(ctx context.Context, query url.Values) ([]PullRequest, error) {
	ctx = r.begin(ctx, "GET", "pulls")
	maps.Copy(query, url.Values{"state": {"open"}, "sort": {"created"}, "direction": {"asc"}})
	return allPages(ctx, func(page gogithub.ListOptions) ([]PullRequest, *gogithub.Response, error) {
		address := r.address("pulls" + pageQuery(query, page))
		found, resp, err := raw[[]*stackedPullRequest](ctx, r.client, http.MethodGet, address, nil)
		return convert(found, pullRequestOf), resp, err
	})
}

// MaxListedFiles is where GitHub's list of a pull request's files stops.
const MaxListedFiles = 3000

// ChangedFile is a file that a pull request changes.
type ChangedFile struct {
	Path string
	// OldPath is set for a renamed file.
	OldPath string
}

// Files lists what a pull request changes, for when git cannot. A list of MaxListedFiles may
// be incomplete.
func (r *Repo) Files(ctx context.Context, pull int) ([]ChangedFile, error) {
	ctx = r.begin(ctx, "GET", "pulls/{pull_number}/files")
	found, err := allPages(ctx, func(page gogithub.ListOptions) ([]*gogithub.CommitFile, *gogithub.Response, error) {
		return r.client.PullRequests.ListFiles(ctx, r.owner, r.name, pull, &page)
	})
	return convert(found, func(f *gogithub.CommitFile) ChangedFile {
		return ChangedFile{Path: f.GetFilename(), OldPath: f.GetPreviousFilename()}
	}), err
}

// The states of a Review that the bot tells apart.
const (
	ReviewApproved  = "APPROVED"
	ReviewCommented = "COMMENTED"
)

// Review is one submitted review.
type Review struct {
	User  User
	State string
}

func reviewOf(r *gogithub.PullRequestReview) Review {
	return Review{User: userOf(r.GetUser()), State: r.GetState()}
}

// Reviews lists a pull request's reviews, oldest first.
func (r *Repo) Reviews(ctx context.Context, pull int) ([]Review, error) {
	ctx = r.begin(ctx, "GET", "pulls/{pull_number}/reviews")
	return allPages(ctx, func(page gogithub.ListOptions) ([]Review, *gogithub.Response, error) {
		found, resp, err := r.client.PullRequests.ListReviews(ctx, r.owner, r.name, pull, &page)
		return convert(found, reviewOf), resp, err
	})
}

// Labeling is the act of putting a label on a pull request.
type Labeling struct {
	// By is the zero value where the account has been deleted.
	By User
	At time.Time
}

// LabeledBy says who last put a label on a pull request. It is the zero value if nobody did.
func (r *Repo) LabeledBy(ctx context.Context, pull int, label string) (Labeling, error) {
	ctx = r.begin(ctx, "GET", "issues/{issue_number}/events")
	events, err := allPages(ctx, func(page gogithub.ListOptions) ([]*gogithub.IssueEvent, *gogithub.Response, error) {
		return r.client.Issues.ListIssueEvents(ctx, r.owner, r.name, pull, &page)
	})
	for _, e := range slices.Backward(events) {
		if e.GetEvent() == "labeled" && strings.EqualFold(e.GetLabel().GetName(), label) {
			return Labeling{By: userOf(e.GetActor()), At: e.GetCreatedAt().Time}, nil
		}
	}
	return Labeling{}, err
}
