package app

import (
	"context"
	"fmt"
)

// wakeThoseBuiltOnIt has the pull requests that hold commits of this merged one judged again.
// Their merge base has moved, and with it their change, but GitHub sends no event for them.
func (p *pass) wakeThoseBuiltOnIt(ctx context.Context) error {
	forkPoint := p.rec.Verdict.MergeBase
	if p.pr.MergedAt.IsZero() || forkPoint == "" {
		return nil
	}
	open, err := p.GitHub.OpenPullRequests(ctx)
	if err != nil {
		return err
	}
	heads := map[int]string{}
	for _, other := range open {
		if other.Base.Ref == p.pr.Base.Ref && other.Number != p.Number {
			heads[other.Number] = other.Head.SHA
		}
	}
	if len(heads) > 0 {
		if _, err := p.work.fetchRefs(ctx, p.pr.Head.SHA, pullRef(p.Number)); err != nil {
			return fmt.Errorf("fetching the merged pull request: %w", err)
		}
	}
	for number, head := range heads {
		// The clone may lack that head. Its pull request is then woken to find out for itself.
		if shares, err := p.work.SharesCommits(ctx, forkPoint, p.pr.Head.SHA, head); shares || err != nil {
			if err := p.Store.Wake(ctx, number); err != nil {
				return err
			}
		}
	}
	p.rec.Verdict.MergeBase = ""
	return p.save(ctx)
}
