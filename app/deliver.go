package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/service/github"
)

// The steps here return no error when they lose a race or are refused: the next step sees to that.

func (p *pass) commitToBranch(ctx context.Context) error {
	own := &p.rec.Plan
	if diverted, err := p.divertIfApproved(ctx); diverted || err != nil {
		return err
	}
	subject := "Add a test plan"
	if own.OnBranch != "" {
		subject = "Update the test plan"
	}
	if p.rec.Request.Stage == record.Unasked {
		own.CountCommit()
	}
	err := p.commitOnHead(ctx, true, github.Change{
		Message: subject + "\n\nDrafted by testplan for this change. Edit it freely: later drafts keep edits.",
		Write:   map[string][]byte{own.Path: []byte(own.Text)},
	})
	switch {
	case err == nil:
		own.NoteCopy(record.Digest(own.Text), p.rec.Head)
		return p.save(ctx)
	case refused(err), errors.Is(err, github.ErrStaleHead):
		own.UncountCommit()
	}
	return p.afterBranchFailure(ctx, err)
}

func (p *pass) removeFromBranch(ctx context.Context) error {
	own := &p.rec.Plan
	if diverted, err := p.divertIfApproved(ctx); diverted || err != nil {
		return err
	}
	// Should the commit fail, the next look finds the copy again.
	own.OnBranch, own.Pardoned = "", true
	err := p.commitOnHead(ctx, true, github.Change{
		Message: "Remove the test plan\n\nThis change no longer needs one.",
		Delete:  []string{own.Path},
	})
	switch {
	case err == nil:
		own.CountRemoval()
	case refused(err):
		own.OnBranch = record.Digest(own.Text)
	}
	return p.afterBranchFailure(ctx, err)
}

func (p *pass) afterBranchFailure(ctx context.Context, err error) error {
	switch {
	case refused(err):
		p.rec.Plan.Diverted = report.Refused
		return nil
	case errors.Is(err, github.ErrStaleHead):
		return p.readPullRequest(ctx)
	default:
		return err
	}
}

// divertIfApproved keeps the bot from dismissing an approving review with a commit.
func (p *pass) divertIfApproved(ctx context.Context) (bool, error) {
	reviews, err := p.GitHub.Reviews(ctx, p.Number)
	latest := map[string]string{}
	for _, review := range reviews {
		if review.State != github.ReviewCommented {
			latest[review.User.Login] = review.State
		}
	}
	approved := slices.Contains(slices.Collect(maps.Values(latest)), github.ReviewApproved)
	if approved {
		p.rec.Plan.Diverted = report.Approved
	}
	return approved, err
}

// commitOnHead commits to the pull request's branch, if that has not moved. A commit that
// touches only the plan leaves the scope as it was.
func (p *pass) commitOnHead(ctx context.Context, onlyPlan bool, change github.Change) error {
	change.Branch, change.Parent = p.pr.Head.Ref, p.rec.Head
	commit, err := p.commit(ctx, p.GitHub.Commit, change)
	if err != nil {
		return err
	}
	p.built[change.Parent] = commit
	p.rec.MoveTo(commit)
	p.runs[commit] = nil
	if onlyPlan {
		scope := *p.work.scope
		scope.Head = commit
		p.work.scope = &scope
	}
	return nil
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

func (p *pass) commitOnSide(ctx context.Context, verb string, change github.Change) error {
	change.Branch, change.Parent = report.SideBranch, p.work.sideTip
	change.Message = fmt.Sprintf("%s the test plan of pull request %d [skip ci]", verb, p.Number)
	send := p.GitHub.Commit
	if change.Parent == "" {
		send = p.GitHub.CreateOrphanBranch
	}
	_, err := p.commit(ctx, send, change)
	switch {
	case refused(err):
		p.rec.Plan.SideRefused = true
	case !errors.Is(err, github.ErrStaleHead):
		return err
	}
	return nil
}

// commit sends a change, signed off where the repository's own commits are.
func (p *pass) commit(ctx context.Context, send func(context.Context, github.Change) (string, error), change github.Change) (id string, err error) {
	signsOff, err := p.signsOff(ctx)
	if err != nil {
		return "", err
	}
	if signsOff {
		name, email, err := p.GitHub.Identity(ctx)
		if err != nil {
			return "", err
		}
		change.Message += fmt.Sprintf("\n\nSigned-off-by: %s <%s>", name, email)
	}
	p.work.fetched = false
	err = p.write(ctx, func() error {
		id, err = send(ctx, change)
		return err
	})
	return id, err
}

func (p *pass) signsOff(ctx context.Context) (bool, error) {
	if p.GitHub.SignoffRequired {
		return true, nil
	}
	return p.work.SignsOff(ctx, p.work.mergeBase)
}

// refused reports a write that it is no use repeating.
func refused(err error) bool {
	return errors.Is(err, github.ErrRefused) || errors.Is(err, github.ErrNotFound)
}
