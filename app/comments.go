package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/github"
)

// conversation keeps the bot's comments on a pull request: its one summary, and its answers to commands.
type conversation struct {
	*journal
	github *github.Repo
	number int
	// err collects failures to comment. They have the pass retried, but must not keep it from completing the check.
	err error
}

// sendAnswers empties the outbox. What it cannot send stays there for the next pass.
func (c *conversation) sendAnswers(ctx context.Context) {
	for len(c.rec.Outbox) > 0 {
		// A refusal means that the comment is deleted or the conversation locked.
		err := c.sendAnswer(ctx, c.rec.Outbox[0])
		if err != nil && !isRefusal(err) {
			c.err = errors.Join(c.err, err)
			return
		}
		c.rec.Outbox = c.rec.Outbox[1:]
	}
}

func (c *conversation) sendAnswer(ctx context.Context, a record.Answer) error {
	if a.CommentID != 0 {
		react := func() error { return c.github.React(ctx, a.CommentID, github.Reaction(a.Reaction)) }
		// The text is owed even where the App may not react.
		if err := c.write(ctx, react); err != nil && !isRefusal(err) {
			return err
		}
	}
	if a.Text == "" {
		return nil
	}
	return c.keepComment(ctx, report.AnswerMarker(a.Key), report.Answer(a.Key, a.To, a.Text))
}

// showSummary makes body the pull request's one comment, or removes that if body is empty. It reports whether
// people can now read body.
func (c *conversation) showSummary(ctx context.Context, body string) (isUp bool) {
	c.rec.CommentDigest = record.Digest(body)
	// A plan may be older than the record, and then so may a comment.
	c.rec.Commented = c.rec.Commented || body != "" || c.rec.Plan.Path != ""
	if !c.rec.Commented {
		return false
	}
	err := c.keepComment(ctx, report.CommentMarker, body)
	if err != nil && !isRefusal(err) {
		c.err = errors.Join(c.err, err)
	}
	return err == nil && body != ""
}

func (c *conversation) summaryIsShown(ctx context.Context) (bool, error) {
	if !c.rec.Commented {
		return true, nil
	}
	found, err := c.ownComments(ctx, report.CommentMarker)
	if len(found) == 0 {
		return err == nil && c.rec.CommentDigest == "", err
	}
	return len(found) == 1 && record.Digest(found[0].Body) == c.rec.CommentDigest, nil
}

// keepComment leaves exactly one of the bot's comments that open with marker, or none if body is
// empty. A lost reply or a late worker may have left more.
func (c *conversation) keepComment(ctx context.Context, marker, body string) error {
	found, err := c.ownComments(ctx, marker)
	switch {
	case err != nil:
		return err
	case body == "":
	case len(found) == 0:
		return c.write(ctx, func() error { return errorOf(c.github.CreateComment(ctx, c.number, body)) })
	default:
		kept := found[0]
		found = found[1:]
		if kept.Body != body {
			err = c.write(ctx, func() error { return errorOf(c.github.EditComment(ctx, kept.ID, body)) })
		}
	}
	for _, extra := range found {
		err = errors.Join(err, c.write(ctx, func() error { return c.github.DeleteComment(ctx, extra.ID) }))
	}
	return err
}

func (c *conversation) ownComments(ctx context.Context, marker string) ([]github.Comment, error) {
	comments, err := c.github.Comments(ctx, c.number)
	return slices.DeleteFunc(comments, func(comment github.Comment) bool {
		return !c.github.Wrote(comment) || !strings.HasPrefix(comment.Body, marker)
	}), err
}
