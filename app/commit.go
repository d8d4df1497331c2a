package app

import (
	"context"
	"fmt"

	"github.com/testplan/testplan/internal/github"
)

// commitOnHead commits to the pull request's branch, if that has not moved.
func (p *pass) commitOnHead(ctx context.Context, commit github.Change) error {
	commit.Branch, commit.Parent = p.pr.Head.Ref, p.rec.Head
	id, err := p.commit(ctx, commit)
	if err != nil {
		return err
	}
	p.check.noteOwnCommit(commit.Parent, id)
	p.rec.MoveToOwnCommit(id)
	return nil
}

// commitPlanOnHead is commitOnHead for a commit that touches only the plan, and so leaves the scope as it was.
func (p *pass) commitPlanOnHead(ctx context.Context, commit github.Change) error {
	if err := p.commitOnHead(ctx, commit); err != nil {
		return err
	}
	p.work.carryScopeTo(p.rec.Head)
	return nil
}

// commit sends a commit, signed off where the repository's own are. One with no parent starts its branch.
func (p *pass) commit(ctx context.Context, commit github.Change) (id string, err error) {
	signsOff, err := p.signsOff(ctx)
	if err != nil {
		return "", err
	}
	if signsOff {
		name, email, err := p.GitHub.Identity(ctx)
		if err != nil {
			return "", err
		}
		commit.Message += fmt.Sprintf("\n\nSigned-off-by: %s <%s>", name, email)
	}
	send := p.GitHub.Commit
	if commit.Parent == "" {
		send = p.GitHub.CreateOrphanBranch
	}
	p.work.upToDate = false
	err = p.write(ctx, func() error {
		id, err = send(ctx, commit)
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
