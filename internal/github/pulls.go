package github

import (
	"context"
	"slices"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

// PullRequest is a pull request's present state.
type PullRequest struct {
	Number    int
	State     string
	Draft     bool
	Title     string
	Body      string
	User      User
	Labels    []Label
	Head      Branch
	Base      Branch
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

func pullRequestOf(p *gogithub.PullRequest) PullRequest {
	if p == nil {
		return PullRequest{}
	}
	return PullRequest{
		Number: p.GetNumber(), State: p.GetState(), Draft: p.GetDraft(), Title: p.GetTitle(), Body: p.GetBody(),
		User: userOf(p.User), Head: branchOf(p.Head), Base: branchOf(p.Base),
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

// HasLabel ignores letter case, as GitHub does.
func (p PullRequest) HasLabel(name string) bool {
	return slices.ContainsFunc(p.Labels, func(l Label) bool { return strings.EqualFold(l.Name, name) })
}

// PullRequest returns one pull request, open or not.
func (r *Repo) PullRequest(ctx context.Context, pull int) (PullRequest, error) {
	ctx = r.begin(ctx, "GET", "pulls/{pull_number}")
	found, _, err := r.client.PullRequests.Get(ctx, r.owner, r.name, pull)
	return pullRequestOf(found), explain(ctx, err)
}

// OpenPullRequests lists the open pull requests, oldest first, so that a new one changes only
// the last page.
func (r *Repo) OpenPullRequests(ctx context.Context) ([]PullRequest, error) {
	ctx = r.begin(ctx, "GET", "pulls")
	return allPages(ctx, func(page gogithub.ListOptions) ([]PullRequest, *gogithub.Response, error) {
		open := &gogithub.PullRequestListOptions{State: "open", Sort: "created", Direction: "asc", ListOptions: page}
		found, resp, err := r.client.PullRequests.List(ctx, r.owner, r.name, open)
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
