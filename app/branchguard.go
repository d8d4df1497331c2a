package app

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/github"
)

// These questions cost requests, and their answers go out of date, so they are asked just before a commit.

// keepOffIfNeeded notes in the record why the plan must stay off the pull request's branch, if it must.
func (p *pass) keepOffIfNeeded(ctx context.Context) (keptOff bool, err error) {
	why, err := p.objectionToPlan(ctx)
	if why == "" || err != nil {
		return false, err
	}
	p.rec.Plan.KeptOffBranch = why
	return true, nil
}

func (p *pass) objectionToPlan(ctx context.Context) (record.OffBranchReason, error) {
	// Anyone who can read the repository can open a pull request from one of its branches.
	forWriter, err := p.actsForWriter(ctx)
	if !forWriter || err != nil {
		return record.NoAccess, err
	}
	reviews, err := p.GitHub.Reviews(ctx, p.Number)
	if hasStandingApproval(reviews) || err != nil {
		return record.Approved, err
	}
	return p.objectionToAnyCommit(ctx)
}

// actsForWriter reports whether the author, or whoever asked for the draft, has write access.
func (p *pass) actsForWriter(ctx context.Context) (bool, error) {
	if p.rec.Request.ByWriter {
		return true, nil
	}
	return p.GitHub.CanWrite(ctx, p.pr.User.Login)
}

// objectionToAnyCommit holds even where someone with write access asks for the commit.
func (p *pass) objectionToAnyCommit(ctx context.Context) (record.OffBranchReason, error) {
	// A stack merges only while each layer holds the head of the one below.
	above, err := p.GitHub.OpenPullRequestsInto(ctx, p.pr.Head.Ref)
	if len(above) > 0 || err != nil {
		return record.Stacked, err
	}
	// GitHub can bar the last pusher from approving, and the bot would take their place. The author is always barred.
	pusher, err := p.GitHub.LastPusher(ctx, p.pr.Head.Ref)
	if pusher.Login != "" && !strings.EqualFold(pusher.Login, p.pr.User.Login) {
		return record.OtherPusher, err
	}
	return "", err
}

// hasStandingApproval reports whether anyone's last review, comments apart, approves.
func hasStandingApproval(reviews []github.Review) bool {
	latest := map[string]string{}
	for _, review := range reviews {
		if review.State != github.ReviewCommented {
			latest[review.User.Login] = review.State
		}
	}
	return slices.Contains(slices.Collect(maps.Values(latest)), github.ReviewApproved)
}
