package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

// MaxCommentBytes is the longest comment that GitHub is sure to take. A longer one is cut.
const MaxCommentBytes = 65536

// Comment is a comment in the conversation of a pull request or an issue.
type Comment struct {
	ID        int64
	Body      string
	User      User
	HTMLURL   string
	IssueURL  string
	CreatedAt time.Time
	UpdatedAt time.Time
	// appID is that of the App that posted the comment, if one did.
	appID int64
}

func commentOf(c *gogithub.IssueComment, appID int64) Comment {
	return Comment{
		ID: c.GetID(), Body: c.GetBody(), User: userOf(c.GetUser()), HTMLURL: c.GetHTMLURL(), IssueURL: c.GetIssueURL(),
		CreatedAt: c.GetCreatedAt().Time, UpdatedAt: c.GetUpdatedAt().Time, appID: appID,
	}
}

// Number is that of the pull request or issue that the comment is on.
func (c Comment) Number() int {
	n, _ := strconv.Atoi(path.Base(c.IssueURL))
	return n
}

// OnPullRequest tells a pull request's comment from an issue's.
func (c Comment) OnPullRequest() bool { return path.Base(path.Dir(c.HTMLURL)) == "pull" }

// Wrote reports whether this App wrote the comment, which nobody can fake by copying its text.
func (r *Repo) Wrote(c Comment) bool { return c.appID == r.app.id && c.User.IsBot() }

// Comments lists a pull request's comments, oldest first.
func (r *Repo) Comments(ctx context.Context, pull int) ([]Comment, error) {
	ctx = r.begin(ctx, "GET", "issues/{issue_number}/comments")
	return r.listComments(ctx, fmt.Sprintf("issues/%d/comments", pull), url.Values{})
}

// CommentsSince lists the comments on all pull requests and issues that were written or edited
// at or after a time, oldest first. Asking again with the same time is a conditional request.
func (r *Repo) CommentsSince(ctx context.Context, since time.Time) ([]Comment, error) {
	ctx = r.begin(ctx, "GET", "issues/comments")
	// In order of creation, an edit made meanwhile cannot push a comment off the pages.
	query := url.Values{"sort": {"created"}, "direction": {"asc"}, "since": {since.UTC().Format(time.RFC3339)}}
	return r.listComments(ctx, "issues/comments", query)
}

// listComments makes raw requests, because go-github's comment lacks the App that posted it.
func (r *Repo) listComments(ctx context.Context, path string, query url.Values) ([]Comment, error) {
	type listed struct {
		gogithub.IssueComment
		App *gogithub.App `json:"performed_via_github_app"`
	}
	found, err := allPages(ctx, func(page gogithub.ListOptions) ([]listed, *gogithub.Response, error) {
		return raw[[]listed](ctx, r.client, http.MethodGet, r.address(path)+pageQuery(query, page), nil)
	})
	return convert(found, func(c listed) Comment { return commentOf(&c.IssueComment, c.App.GetID()) }), err
}

// CreateComment adds a comment to a pull request. After an error it may exist all the same.
func (r *Repo) CreateComment(ctx context.Context, pull int, body string) (Comment, error) {
	ctx = r.begin(ctx, "POST", "issues/{issue_number}/comments")
	created, _, err := r.client.Issues.CreateComment(ctx, r.owner, r.name, pull, fittedComment(body))
	return commentOf(created, r.app.id), explain(ctx, err)
}

// EditComment replaces the text of one of the App's comments.
func (r *Repo) EditComment(ctx context.Context, id int64, body string) (Comment, error) {
	ctx = r.begin(ctx, "PATCH", "issues/comments/{comment_id}")
	edited, _, err := r.client.Issues.EditComment(ctx, r.owner, r.name, id, fittedComment(body))
	return commentOf(edited, r.app.id), explain(ctx, err)
}

func fittedComment(body string) *gogithub.IssueComment {
	return &gogithub.IssueComment{Body: new(cutBytes(body, MaxCommentBytes))}
}

// DeleteComment removes a comment. One that is already gone is no error.
func (r *Repo) DeleteComment(ctx context.Context, id int64) error {
	ctx = r.begin(ctx, "DELETE", "issues/comments/{comment_id}")
	_, err := r.client.Issues.DeleteComment(ctx, r.owner, r.name, id)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return explain(ctx, err)
}

// Reaction is an emoji on a comment.
type Reaction string

// Reactions that acknowledge a command.
const (
	ReactionThumbsUp Reaction = "+1"
	ReactionConfused Reaction = "confused"
)

// React puts a reaction on a comment. Repeating it changes nothing.
func (r *Repo) React(ctx context.Context, comment int64, reaction Reaction) error {
	ctx = r.begin(ctx, "POST", "issues/comments/{comment_id}/reactions")
	_, _, err := r.client.Reactions.CreateIssueCommentReaction(ctx, r.owner, r.name, comment, string(reaction))
	return explain(ctx, err)
}
