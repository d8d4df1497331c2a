package github

import (
	"context"
	"errors"
	"net/http"
	"path"
	"strconv"
	"time"
)

// MaxCommentBytes is the longest comment that GitHub is sure to take. A longer one is cut.
const MaxCommentBytes = 65536

// Comment is a comment in the conversation of a pull request or an issue.
type Comment struct {
	ID        int64     `json:"id"`
	Body      string    `json:"body"`
	User      User      `json:"user"`
	HTMLURL   string    `json:"html_url"`
	IssueURL  string    `json:"issue_url"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	// App is the App that posted the comment, if one did.
	App AppRef `json:"performed_via_github_app"`
}

// AppRef names the App behind a comment.
type AppRef struct {
	ID int64 `json:"id"`
}

// Number is that of the pull request or issue that the comment is on.
func (c Comment) Number() int {
	n, _ := strconv.Atoi(path.Base(c.IssueURL))
	return n
}

// OnPullRequest tells a pull request's comment from an issue's.
func (c Comment) OnPullRequest() bool { return path.Base(path.Dir(c.HTMLURL)) == "pull" }

// Wrote reports whether this App wrote the comment, which nobody can fake by copying its text.
func (r *Repo) Wrote(c Comment) bool { return c.App.ID == r.app.id && c.User.IsBot() }

// Comments lists a pull request's comments, oldest first.
func (r *Repo) Comments(ctx context.Context, pull int) ([]Comment, error) {
	return list[Comment](ctx, r.caller, r.at("issues/{issue_number}/comments", number(pull)))
}

// CommentsSince lists the comments on all pull requests and issues that were written or edited
// at or after a time, oldest first. Asking again with the same time is a conditional request.
func (r *Repo) CommentsSince(ctx context.Context, since time.Time) ([]Comment, error) {
	// In order of creation, an edit made meanwhile cannot push a comment off the pages.
	from := r.at("issues/comments").with("sort", "created").with("direction", "asc")
	return list[Comment](ctx, r.caller, from.with("since", since.UTC().Format(time.RFC3339)))
}

type commentText struct {
	Body string `json:"body"`
}

// CreateComment adds a comment to a pull request. After an error it may exist all the same.
func (r *Repo) CreateComment(ctx context.Context, pull int, body string) (Comment, error) {
	return r.writeComment(ctx, http.MethodPost, r.at("issues/{issue_number}/comments", number(pull)), body)
}

// EditComment replaces a comment's text.
func (r *Repo) EditComment(ctx context.Context, id int64, body string) (Comment, error) {
	return r.writeComment(ctx, http.MethodPatch, r.at("issues/comments/{comment_id}", number(id)), body)
}

func (r *Repo) writeComment(ctx context.Context, method string, to route, body string) (Comment, error) {
	var comment Comment
	err := r.caller.write(ctx, method, to, commentText{Body: cutBytes(body, MaxCommentBytes)}, &comment)
	return comment, err
}

// DeleteComment removes a comment. One that is already gone is no error.
func (r *Repo) DeleteComment(ctx context.Context, id int64) error {
	err := r.caller.write(ctx, http.MethodDelete, r.at("issues/comments/{comment_id}", number(id)), nil, nil)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// Reaction is an emoji on a comment.
type Reaction string

// Reactions that acknowledge a command.
const (
	ReactionEyes       Reaction = "eyes"
	ReactionThumbsUp   Reaction = "+1"
	ReactionThumbsDown Reaction = "-1"
	ReactionConfused   Reaction = "confused"
)

// React puts a reaction on a comment. Repeating it changes nothing.
func (r *Repo) React(ctx context.Context, comment int64, reaction Reaction) error {
	body := map[string]Reaction{"content": reaction}
	return r.caller.write(ctx, http.MethodPost, r.at("issues/comments/{comment_id}/reactions", number(comment)), body, nil)
}
