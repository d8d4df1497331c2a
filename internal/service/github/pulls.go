package github

import (
	"context"
	"slices"
	"strings"
	"time"
)

// PullRequest is a pull request's present state.
type PullRequest struct {
	Number    int       `json:"number"`
	State     string    `json:"state"`
	Draft     bool      `json:"draft"`
	Title     string    `json:"title"`
	Body      string    `json:"body"`
	HTMLURL   string    `json:"html_url"`
	User      User      `json:"user"`
	Labels    []Label   `json:"labels"`
	Head      Branch    `json:"head"`
	Base      Branch    `json:"base"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	MergedAt  time.Time `json:"merged_at"`
}

// Branch is one side of a pull request. The base's SHA is neither its tip nor the merge base:
// fetch Ref and ask git.
type Branch struct {
	Ref string `json:"ref"`
	SHA string `json:"sha"`
	// Repo is the zero value once a fork is deleted.
	Repo Repository `json:"repo"`
}

// Label is a label on a pull request.
type Label struct {
	Name string `json:"name"`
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
	return get[PullRequest](ctx, r.caller, r.at("pulls/{pull_number}", number(pull)))
}

// OpenPullRequests lists the open pull requests, oldest first, so that a new one changes only
// the last page.
func (r *Repo) OpenPullRequests(ctx context.Context) ([]PullRequest, error) {
	from := r.at("pulls").with("state", "open").with("sort", "created").with("direction", "asc")
	return list[PullRequest](ctx, r.caller, from)
}

// MaxListedFiles is where GitHub's list of a pull request's files stops.
const MaxListedFiles = 3000

// ChangedFile is a file that a pull request changes.
type ChangedFile struct {
	Path string `json:"filename"`
	// OldPath is set for a renamed file.
	OldPath string `json:"previous_filename"`
}

// Files lists what a pull request changes, for when git cannot. A list of MaxListedFiles may
// be incomplete.
func (r *Repo) Files(ctx context.Context, pull int) ([]ChangedFile, error) {
	return list[ChangedFile](ctx, r.caller, r.at("pulls/{pull_number}/files", number(pull)))
}

// The states of a Review.
const (
	ReviewApproved         = "APPROVED"
	ReviewChangesRequested = "CHANGES_REQUESTED"
	ReviewCommented        = "COMMENTED"
	ReviewDismissed        = "DISMISSED"
)

// Review is one submitted review.
type Review struct {
	ID          int64     `json:"id"`
	User        User      `json:"user"`
	State       string    `json:"state"`
	CommitID    string    `json:"commit_id"`
	SubmittedAt time.Time `json:"submitted_at"`
}

// Reviews lists a pull request's reviews, oldest first.
func (r *Repo) Reviews(ctx context.Context, pull int) ([]Review, error) {
	return list[Review](ctx, r.caller, r.at("pulls/{pull_number}/reviews", number(pull)))
}

// Labeling is the act of putting a label on a pull request.
type Labeling struct {
	By User
	At time.Time
}

// LabeledBy says who last put a label on a pull request. It is the zero value if nobody did.
func (r *Repo) LabeledBy(ctx context.Context, pull int, label string) (Labeling, error) {
	type event struct {
		Event     string    `json:"event"`
		Actor     User      `json:"actor"`
		Label     Label     `json:"label"`
		CreatedAt time.Time `json:"created_at"`
	}
	events, err := list[event](ctx, r.caller, r.at("issues/{issue_number}/events", number(pull)))
	for _, e := range slices.Backward(events) {
		if e.Event == "labeled" && strings.EqualFold(e.Label.Name, label) {
			return Labeling{By: e.Actor, At: e.CreatedAt}, nil
		}
	}
	return Labeling{}, err
}

// Commit is one commit of a pull request.
type Commit struct {
	SHA     string
	Message string
	// Author is the account that GitHub matches with the author's address, if any.
	Author User
	// Verified reports a signature that GitHub accepts.
	Verified bool
}

// Commits lists a pull request's commits, oldest first. GitHub stops at 250.
func (r *Repo) Commits(ctx context.Context, pull int) ([]Commit, error) {
	type listed struct {
		SHA    string `json:"sha"`
		Author User   `json:"author"`
		Commit struct {
			Message      string `json:"message"`
			Verification struct {
				Verified bool `json:"verified"`
			} `json:"verification"`
		} `json:"commit"`
	}
	found, err := list[listed](ctx, r.caller, r.at("pulls/{pull_number}/commits", number(pull)))
	var commits []Commit
	for _, c := range found {
		commits = append(commits, Commit{
			SHA: c.SHA, Message: c.Commit.Message, Author: c.Author, Verified: c.Commit.Verification.Verified,
		})
	}
	return commits, err
}
