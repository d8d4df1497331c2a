package app

import (
	"context"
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
	for _, comment := range p.Commands {
		if commands := command.Parse(comment.Body); len(commands) > 0 {
			canWrite, err := p.GitHub.CanWrite(ctx, comment.Author)
			if err != nil {
				return err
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
	return p.save(ctx)
}
