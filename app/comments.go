package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/service/github"
)

// sendAnswers empties the outbox. What it cannot send stays there for the next pass.
func (p *pass) sendAnswers(ctx context.Context) {
	for len(p.rec.Outbox) > 0 {
		// A refusal means that the comment is deleted or the conversation locked.
		if err := p.sendAnswer(ctx, p.rec.Outbox[0]); err != nil && !refused(err) {
			p.lesser = errors.Join(p.lesser, err)
			return
		}
		p.rec.Outbox = p.rec.Outbox[1:]
	}
}

func (p *pass) sendAnswer(ctx context.Context, a record.Answer) error {
	if a.CommentID != 0 {
		if err := p.write(ctx, func() error { return p.GitHub.React(ctx, a.CommentID, a.Reaction) }); err != nil {
			return err
		}
	}
	if a.Text == "" {
		return nil
	}
	return p.keepComment(ctx, report.AnswerMarker(a.Key), report.Answer(a.Key, a.To, a.Text))
}

// showComment makes body the pull request's one comment, or removes that if body is empty.
func (p *pass) showComment(ctx context.Context, body string) {
	p.rec.Comment = record.Digest(body)
	p.rec.Commented = p.rec.Commented || body != "" || p.rec.Plan.Path != "" // a plan may be older than the record
	if !p.rec.Commented {
		return
	}
	if err := p.keepComment(ctx, report.CommentMarker, body); err != nil && !refused(err) {
		p.lesser = errors.Join(p.lesser, err)
	}
}

func (p *pass) commentIsShown(ctx context.Context) (bool, error) {
	if !p.rec.Commented || p.terms.Dormant {
		return true, nil
	}
	found, err := p.ownComments(ctx, report.CommentMarker)
	if len(found) == 0 {
		return err == nil && p.rec.Comment == "", err
	}
	return len(found) == 1 && record.Digest(found[0].Body) == p.rec.Comment, nil
}

// keepComment leaves exactly one of the bot's comments that open with marker, or none if body is
// empty. A lost reply or a late worker may have left more.
func (p *pass) keepComment(ctx context.Context, marker, body string) error {
	found, err := p.ownComments(ctx, marker)
	switch {
	case err != nil:
		return err
	case body == "":
	case len(found) == 0:
		return p.write(ctx, func() error { return errorOf(p.GitHub.CreateComment(ctx, p.Number, body)) })
	default:
		kept := found[0]
		found = found[1:]
		if kept.Body != body {
			err = p.write(ctx, func() error { return errorOf(p.GitHub.EditComment(ctx, kept.ID, body)) })
		}
	}
	for _, extra := range found {
		err = errors.Join(err, p.write(ctx, func() error { return p.GitHub.DeleteComment(ctx, extra.ID) }))
	}
	return err
}

func (p *pass) ownComments(ctx context.Context, marker string) ([]github.Comment, error) {
	comments, err := p.GitHub.Comments(ctx, p.Number)
	return slices.DeleteFunc(comments, func(c github.Comment) bool {
		return !p.GitHub.Wrote(c) || !strings.HasPrefix(c.Body, marker)
	}), err
}

func errorOf[T any](_ T, err error) error { return err }
