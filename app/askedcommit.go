package app

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/testplan/testplan/app/internal/clone"
	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/github"
)

// testCommit is new test files for the pull request's branch. The bot commits code only when a writer asks.
type testCommit struct {
	message string
	files   map[string][]byte
	// remark says what was left out or, where there are no files, why there are none.
	remark string
	// locally says how to do without the bot.
	locally string
}

// commitAsked carries out a command, answers it if there is anything to say, and clears it.
func (p *pass) commitAsked(ctx context.Context, v *view, asked *record.AskedCommit, commit testCommit) error {
	remark, err := p.tryCommit(ctx, v, asked, commit)
	if errors.Is(err, github.ErrStaleHead) {
		return p.readPullRequest(ctx)
	}
	if err != nil {
		return err
	}
	if remark != "" {
		answer := record.Answer{Key: asked.Key + "/remark", To: asked.By, Text: remark}
		p.rec.Outbox = append(p.rec.Outbox, answer)
	}
	*asked = record.AskedCommit{}
	p.comments.sendAnswers(ctx)
	return p.save(ctx)
}

// takesCode reports whether the bot would commit code to the branch. It never puts a fork's on any.
func (v *view) takesCode() bool { return !v.Fork && !v.FromDefault && v.Commit != config.CommitNever }

// tryCommit returns a remark where it could not do all that was asked.
func (p *pass) tryCommit(ctx context.Context, v *view, asked *record.AskedCommit, commit testCommit) (string, error) {
	if len(commit.files) == 0 && commit.remark != "" {
		return commit.remark, nil
	}
	if !v.takesCode() {
		return "testplan does not commit to this branch. " + commit.locally, nil
	}
	// The commit names its command, as the files are no sign of it: someone may have removed them since.
	mark := "Testplan-Command: " + asked.Key
	landed := false
	taken, err := p.work.dropTaken(ctx, commit.files)
	if asked.Sent && err == nil {
		landed, err = p.work.HasMessageLine(ctx, p.work.mergeBase, p.rec.Head, mark)
	}
	if slices.Contains(taken, clone.Blocked) {
		commit.remark += " A file was left out, because a link or a folder is in its way."
	}
	switch {
	case err != nil:
		return "", err
	case landed, len(commit.files) == 0 && (commit.remark != "" || asked.Sent):
		return commit.remark, nil
	case len(commit.files) == 0:
		return "Every target test file is already there, so nothing was committed.", nil
	}
	if why, err := p.objectionToAnyCommit(ctx); why != "" || err != nil {
		because := report.WhyOffBranch(why)
		return "testplan does not commit to this branch, because " + because + ". " + commit.locally, err
	}
	asked.Sent = true
	err = p.commitOnHead(ctx, github.Change{Message: commit.message + "\n\n" + mark, Write: commit.files})
	if isRefusal(err) {
		return "This branch refused the commit. " + commit.locally, nil
	}
	return commit.remark, err
}

// dropTaken leaves among files those whose paths are free, and returns what stands in the way of the others.
func (w *workspace) dropTaken(ctx context.Context, files map[string][]byte) (taken []clone.Occupant, err error) {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		occupant, err := w.OccupantOf(ctx, w.head, path)
		if err != nil {
			return nil, err
		}
		if occupant != clone.Vacant {
			delete(files, path)
			taken = append(taken, occupant)
		}
	}
	return taken, nil
}
