package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/testplan/testplan/app/internal/command"
	"github.com/testplan/testplan/app/internal/gate"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/markdown"
)

const (
	maxNotes  = 30
	maxGrants = 100
	// maxOutsideAnswers keeps a stranger from filling the conversation through the bot.
	maxOutsideAnswers = 10
)

// sender is who wrote a command, and in what circumstances.
type sender struct {
	Command
	canWrite, isAuthor bool
	closed, labelled   bool
}

// takeCommands turns commands into changes of the record, which is saved together with their
// being done. So each runs once, and what follows from it is retried like all other work.
func (p *pass) takeCommands(ctx context.Context) error {
	if len(p.Commands) == 0 {
		return nil
	}
	if err := p.recoverShown(ctx); err != nil {
		return err
	}
	for _, comment := range p.Commands {
		if commands := command.Parse(comment.Body); len(commands) > 0 {
			canWrite, err := p.GitHub.CanWrite(ctx, comment.Author)
			if err != nil {
				return err
			}
			p.rec.obey(commands, sender{
				Command: comment, canWrite: canWrite, isAuthor: strings.EqualFold(comment.Author, p.pr.User.Login),
				closed: !p.pr.IsOpen(), labelled: p.terms.Labeller != "",
			})
		}
		p.unsavedKeys = append(p.unsavedKeys, comment.Key)
	}
	p.terms.Dormant = p.rec.Dormant != ""
	return p.save(ctx)
}

// obey carries out the commands of one comment, and queues its acknowledgement.
func (r *record) obey(commands []command.Command, from sender) {
	reply := answer{Key: from.Key, CommentID: from.CommentID, To: from.Author, Reaction: github.ReactionThumbsUp}
	var lines []string
	for _, c := range commands {
		if c.Verb == command.Help {
			lines = append(lines, report.Help)
			continue
		}
		refusal := from.refusal(c)
		if refusal == "" {
			refusal = r.apply(c, from)
		}
		if refusal != "" {
			lines, reply.Reaction = append(lines, refusal), github.ReactionConfused
			continue
		}
		r.Recheck, r.Dormant = true, ""
	}
	if len(lines) > 0 && (from.canWrite || r.Answered < maxOutsideAnswers) {
		reply.Text = strings.Join(slices.Compact(lines), "\n\n")
		if !from.canWrite {
			r.Answered++
		}
	}
	r.Outbox = append(r.Outbox, reply)
}

func (s sender) refusal(c command.Command) string {
	name := "`/testplan " + string(c.Verb) + "`"
	if c.Verb == command.Draft {
		name = "`/testplan`"
	}
	switch {
	case c.Mistake != "":
		return c.Mistake
	case c.Verb.NeedsWriteAccess() && !s.canWrite:
		return name + " needs write access to this repository."
	case !s.canWrite && !s.isAuthor:
		return name + " is for this pull request's author, and for people with write access."
	case c.Verb == command.Approve && s.isAuthor:
		return "A plan is approved by someone other than the pull request's author."
	case s.closed:
		return "This pull request is closed."
	case s.labelled && c.Verb != command.Check:
		return "Nothing is drafted or published while the `" + report.SkipLabel + "` label is on."
	default:
		return ""
	}
}

// apply changes the record as a command asks, or returns why it does not.
func (r *record) apply(c command.Command, from sender) (refusal string) {
	switch c.Verb {
	case command.Draft:
		r.Asked, r.Plan.Pardoned = true, true
		r.want(true, from)
	case command.Note:
		if len(r.Notes) >= maxNotes {
			return fmt.Sprintf("This pull request already has %d notes. Edit the plan instead: edits are kept.", maxNotes)
		}
		r.Notes = append(r.Notes, c.Text)
		if r.Plan.Text != "" {
			r.want(false, from)
		}
	case command.Scaffold:
		r.Scaffold = scaffoldRequest{Key: from.Key, By: from.Author}
	case command.Approve:
		return r.grant(gate.Grant{Kind: gate.Approval, By: from.Author, Reason: c.Text}, from.Written)
	case command.Waive:
		return r.grant(gate.Grant{Kind: gate.Waiver, Scenario: c.Scenario, By: from.Author, Reason: c.Text}, from.Written)
	}
	return ""
}

func (r *record) want(fresh bool, from sender) {
	r.Request = request{Stage: wanted, Fresh: fresh || r.Request.Fresh, ByWriter: from.canWrite || r.Request.ByWriter}
}

// grant binds an approval or a waiver to what its writer could have read: the last check
// completed before the comment.
func (r *record) grant(g gate.Grant, written time.Time) (refusal string) {
	seen, ok := r.shownAt(written)
	switch {
	case !ok:
		return "No check had finished when you wrote this. Read its result, then comment again."
	case g.Kind == gate.Approval && seen.Binding.Plan == "":
		return "The last check had no plan to approve."
	case g.Scenario != "" && !slices.Contains(seen.Scenarios, g.Scenario):
		return "The plan, as last checked, has no scenario " + markdown.Code(g.Scenario) + "."
	}
	g.For = seen.Binding
	r.Grants = slices.DeleteFunc(r.Grants, func(old gate.Grant) bool {
		return old.Kind == g.Kind && old.Scenario == g.Scenario && old.By == g.By && old.For.Covers(g.For)
	})
	r.Grants = lastOf(append(r.Grants, g), maxGrants)
	return ""
}

// shownAt compares whole seconds, which is all that GitHub's times have.
func (r *record) shownAt(when time.Time) (shown, bool) {
	for _, s := range slices.Backward(r.Shown) {
		if s.At.Unix() <= when.Unix() {
			return s, true
		}
	}
	return shown{}, false
}

func (r *record) noteShown(at time.Time) {
	const remembered = 50
	subject := r.Verdict.Subject
	if len(r.Shown) == 0 || r.Shown[len(r.Shown)-1].Binding != subject.Binding {
		subject.At = at
		r.Shown = lastOf(append(r.Shown, subject), remembered)
	}
}
