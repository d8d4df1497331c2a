package app

import (
	"context"
	"slices"
)

// fileUnderFirstCommits lets the merge of another pull request find this one, if it holds some of its commits.
func (p *pass) fileUnderFirstCommits(ctx context.Context) error {
	v := p.rec.Verdict
	unmoved := v.Head == p.work.head && v.MergeBase == p.work.mergeBase && len(p.rec.FirstCommits) > 0
	if p.Lineage == nil || unmoved {
		return nil
	}
	first, err := p.work.FirstCommits(ctx, p.work.baseTip, p.work.head)
	// With none, git may be ahead of the API in showing the pull request as merged.
	if err != nil || len(first) == 0 {
		return err
	}
	return p.fileUnder(ctx, first)
}

func (p *pass) fileUnder(ctx context.Context, commits []string) error {
	if slices.Equal(commits, p.rec.FirstCommits) {
		return nil
	}
	if err := p.Lineage.FileUnder(ctx, commits); err != nil {
		return err
	}
	p.rec.FirstCommits = commits
	return nil
}

// wakeThoseBuiltOnIt has the pull requests that hold commits of this one judged again, if it was merged.
// Their merge base has moved, and with it their change, but GitHub sends no event for them.
func (p *pass) wakeThoseBuiltOnIt(ctx context.Context) error {
	if p.Lineage == nil || len(p.rec.FirstCommits) == 0 {
		return nil
	}
	if !p.pr.MergedAt.IsZero() {
		if err := p.Lineage.WakeFiledUnder(ctx, p.rec.FirstCommits); err != nil {
			return err
		}
	}
	if err := p.fileUnder(ctx, nil); err != nil {
		return err
	}
	return p.save(ctx)
}
