package app

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/testplan/testplan/app/internal/command"
	"github.com/testplan/testplan/app/internal/record"
)

// takeCommands turns commands into changes of the record, which is saved together with their
// being done. So each runs once, and what follows from it is retried like all other work.
func (p *pass) takeCommands(ctx context.Context) error {
	if len(p.Commands) == 0 {
		return nil
	}
	if err := p.check.recoverShown(ctx); err != nil {
		return err
	}
	// One person's access may be unknown for a while. Their commands wait, and hold up nobody else's.
	unknown, failure := map[string]bool{}, error(nil)
	for _, comment := range p.Commands {
		if unknown[comment.Author] {
			continue
		}
		if commands := command.Parse(comment.Body); len(commands) > 0 {
			canWrite, err := p.GitHub.CanWrite(ctx, comment.Author)
			if err != nil {
				unknown[comment.Author], failure = true, cmp.Or(failure, err)
				continue
			}
			p.rec.TakeCommands(commands, record.Sender{
				Key: comment.Key, CommentID: comment.CommentID, Author: comment.Author, Written: comment.Written,
				CanWrite: canWrite, IsAuthor: strings.EqualFold(comment.Author, p.pr.User.Login),
				Closed: !p.pr.IsOpen(), Labelled: p.conditions.LabelledBy != "",
			})
		}
		p.doneCommands = append(p.doneCommands, comment.Key)
	}
	p.conditions.Backlog = p.rec.BacklogHead != ""
	return errors.Join(failure, p.save(ctx))
}
