package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/testplan/testplan/app/internal/clone"
	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/git"
)

// workspace is the pull request as git shows it.
type workspace struct {
	clone.Clone
	release func()
	// fetched is cleared by whatever may have moved a branch.
	fetched bool
	// disputed is set where git and the API name different heads for a fork.
	disputed bool

	mergeBase string
	// sideTip is empty while there is no side branch.
	sideTip string
	// sideFiles are the side branch's files that are named for this pull request.
	sideFiles []git.Entry
	scope     *diffscope.Scope
}

func (w *workspace) close() {
	if w.release != nil {
		w.release()
		w.release = nil
	}
}

// sources identifies what a verdict takes from git, beside the head.
func (w *workspace) sources() string { return record.Digest(fmt.Sprint(w.mergeBase, w.sideFiles)) }

func branchRef(name string) string { return "refs/heads/" + name }

func pullRef(number int) string { return fmt.Sprintf("refs/pull/%d/head", number) }

func (p *pass) fetch(ctx context.Context) error {
	w := &p.work
	if w.fetched {
		return nil
	}
	baseRef, sideRef, headRef := branchRef(p.pr.Base.Ref), branchRef(report.SideBranch), branchRef(p.pr.Head.Ref)
	if p.pr.FromFork() {
		headRef = pullRef(p.Number)
	}
	refs := slices.Compact(slices.Sorted(slices.Values([]string{baseRef, sideRef, headRef})))
	w.close()
	repo, tips, release, err := p.Fetch(ctx, refs, p.rec.Head)
	if err != nil {
		return fmt.Errorf("fetching the pull request: %w", err)
	}
	w.Repo, w.release, w.sideTip = repo, release, tips[sideRef]
	if tips[baseRef] == "" {
		return fmt.Errorf("the base branch %q does not exist", p.pr.Base.Ref)
	}
	// The API can trail the branch, and would make the bot's last commit look force-pushed away.
	if tip := tips[headRef]; tip != "" && !p.pr.FromFork() {
		p.noteHead(tip)
	}
	// A fork's ref can trail the API as well, so only a later look tells which is right.
	w.disputed = tips[headRef] != "" && tips[headRef] != p.rec.Head
	if w.mergeBase, err = repo.MergeBase(ctx, tips[baseRef], p.rec.Head); err != nil {
		return err
	}
	if w.sideFiles, err = w.Plans(ctx, w.sideTip); err != nil {
		return err
	}
	w.sideFiles = slices.DeleteFunc(w.sideFiles, func(e git.Entry) bool { return numberOf(e.Path) != p.Number })
	w.fetched = true
	return nil
}

// analyse returns the scope, which it works out once for each pair of commits.
func (p *pass) analyse(ctx context.Context) (*diffscope.Scope, error) {
	w := &p.work
	if w.scope != nil && w.scope.Base == w.mergeBase && w.scope.Head == p.rec.Head {
		return w.scope, nil
	}
	scope, err := diffscope.Analyze(ctx, diffscope.Request{
		Dir: w.Dir(), Base: w.mergeBase, Head: p.rec.Head,
		Ignore: p.config.Ignore, CriticalDependencies: p.config.CriticalDependencies,
	})
	if err != nil {
		return nil, fmt.Errorf("analysing the change: %w", err)
	}
	w.scope = scope
	return scope, nil
}
