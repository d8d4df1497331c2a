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
		p.work.close()
		if p.work.Repo, _, p.work.release, err = p.Fetch(ctx, []string{pullRef(p.Number)}, p.pr.Head.SHA); err != nil {
			return fmt.Errorf("fetching the merged pull request: %w", err)
		}
	}
	for number, head := range heads {
		// A head that the clone lacks is an error here, and its own pass finds out.
		if shares, err := p.work.SharesCommits(ctx, forkPoint, p.pr.Head.SHA, head); shares || err != nil {
			if err := p.Store.Wake(ctx, number); err != nil {
				return err
			}
		}
	}
	p.rec.Verdict.MergeBase = ""
	return p.save(ctx)
}
