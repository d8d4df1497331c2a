package app

import (
	"context"
	"errors"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/service/names"
)

// The steps here return no error when they lose a race or are refused: the next step sees to that.

func (p *pass) commitToBranch(ctx context.Context) error {
	own := &p.rec.Plan
	keptOff, err := p.keepOffIfNeeded(ctx)
	if keptOff || err != nil {
		return err
	}
	subject := "Add a test plan"
	if own.OnBranch != "" {
		subject = "Update the test plan"
	}
	if p.rec.Request.Stage == record.Unasked {
		own.CountCommit()
	}
	err = p.commitPlanOnHead(ctx, github.Change{
		Message: subject + "\n\nDrafted by testplan for this change. Edit it freely: later drafts keep edits.",
		Write:   map[string][]byte{own.Path: []byte(own.Text)},
	})
	switch {
	case err == nil:
		own.NoteCopy(record.Digest(own.Text), p.rec.Head)
		return p.save(ctx)
	case isRefusal(err), errors.Is(err, github.ErrStaleHead):
		own.UncountCommit()
	}
	return p.afterBranchFailure(ctx, err)
}

func (p *pass) removeFromBranch(ctx context.Context) error {
	own := &p.rec.Plan
	keptOff, err := p.keepOffIfNeeded(ctx)
	if keptOff || err != nil {
		return err
	}
	// Should the commit fail, the next look finds the copy again.
	own.OnBranch, own.RemovalExcused = "", true
	err = p.commitPlanOnHead(ctx, github.Change{
		Message: "Remove the test plan\n\nThis change no longer needs one.",
		Delete:  []string{own.Path},
	})
	switch {
	case err == nil:
		own.CountRemoval()
	case isRefusal(err):
		own.OnBranch = record.Digest(own.Text)
	}
	return p.afterBranchFailure(ctx, err)
}

func (p *pass) afterBranchFailure(ctx context.Context, err error) error {
	switch {
	case isRefusal(err):
		// The branch may have been deleted, which closes the pull request.
		p.rec.Plan.KeptOffBranch = record.Refused
		return p.readPullRequest(ctx)
	case errors.Is(err, github.ErrStaleHead):
		return p.readPullRequest(ctx)
	default:
		return err
	}
}

func (p *pass) commitToSide(ctx context.Context) error {
	own := p.rec.Plan
	verb := "Add"
	if own.OnSide != "" {
		verb = "Update"
	}
	return p.commitOnSide(ctx, verb, github.Change{Write: map[string][]byte{own.Path: []byte(own.Text)}})
}

func (p *pass) removeFromSide(ctx context.Context) error {
	return p.commitOnSide(ctx, "Remove", github.Change{Delete: []string{p.rec.Plan.Path}})
}

func (p *pass) commitOnSide(ctx context.Context, verb string, commit github.Change) error {
	commit.Branch, commit.Parent, commit.Message = names.SideBranch, p.work.sideTip, names.SideSubject(verb, p.Number)
	_, err := p.commit(ctx, commit)
	switch {
	case isRefusal(err):
		p.rec.Plan.SideRefused = true
	case !errors.Is(err, github.ErrStaleHead):
		return err
	}
	return nil
}
