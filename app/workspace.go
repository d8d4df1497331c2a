package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/testplan/testplan/app/internal/clone"
	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/internal/service/names"
)

// workspace is the pull request as git shows it.
type workspace struct {
	clone.Clone
	fetch  Fetch
	number int
	// releases give back what was fetched. They wait for the end of the pass, so that the opened
	// change outlasts a fetch which finds that nothing has moved.
	releases []func()
	// upToDate is cleared by whatever may have moved a branch.
	upToDate bool
	// headDisputed is set where git and the API name different heads for a fork.
	headDisputed bool

	baseTip, mergeBase, head string
	// sideTip is empty while there is no side branch.
	sideTip string
	// sideFiles are the side branch's files that are named for this pull request.
	sideFiles []git.Entry

	change *change.Change
	// lostCover is worked out once for each change, though a pass with proofs publishes many times.
	lostCover func() ([]ledger.Loss, error)
	// scope is the last that was worked out. It outlasts the change when the bot commits only a plan.
	scope *diffscope.Scope
}

func (w *workspace) close() {
	w.closeChange()
	for _, release := range w.releases {
		release()
	}
}

func branchRef(name string) string { return "refs/heads/" + name }

func pullRef(number int) string { return fmt.Sprintf("refs/pull/%d/head", number) }

// fetchRefs brings refs and a commit into the clone, and returns the tips of the refs that exist.
func (w *workspace) fetchRefs(ctx context.Context, commit string, refs ...string) (map[string]string, error) {
	repo, tips, release, err := w.fetch(ctx, slices.Compact(slices.Sorted(slices.Values(refs))), commit)
	if err != nil {
		return nil, err
	}
	w.Repo, w.releases = repo, append(w.releases, release)
	return tips, nil
}

// update fetches the pull request, whose head is thought to be lastHead. Once the branches are
// fetched, w.head is the true one, even beside an error.
func (w *workspace) update(ctx context.Context, pr github.PullRequest, lastHead string) error {
	w.head = lastHead
	baseRef, sideRef, headRef := branchRef(pr.Base.Ref), branchRef(names.SideBranch), branchRef(pr.Head.Ref)
	if pr.FromFork() {
		headRef = pullRef(w.number)
	}
	tips, err := w.fetchRefs(ctx, lastHead, baseRef, sideRef, headRef)
	if err != nil {
		return fmt.Errorf("fetching the pull request: %w", err)
	}
	if tips[baseRef] == "" {
		return fmt.Errorf("the base branch %q does not exist", pr.Base.Ref)
	}
	tip := cmp.Or(tips[headRef], lastHead)
	// The API can trail the branch, and would make the bot's last commit look force-pushed away.
	if !pr.FromFork() {
		w.head = tip
	}
	// A fork's ref can trail the API as well, so only a later look tells which is right.
	w.headDisputed, w.sideTip = tip != w.head, tips[sideRef]
	mergeBase, err := w.MergeBase(ctx, tips[baseRef], w.head)
	if err != nil {
		return err
	}
	w.baseTip, w.mergeBase = tips[baseRef], mergeBase
	onSide, err := w.Plans(ctx, w.sideTip)
	if err != nil {
		return err
	}
	w.sideFiles = slices.DeleteFunc(onSide, func(e git.Entry) bool { return gate.PullNumberOf(e.Path) != w.number })
	w.upToDate = true
	return nil
}

// digest identifies what a verdict takes from git, beside the head.
func (w *workspace) digest() string { return record.Digest(fmt.Sprint(w.mergeBase, w.sideFiles)) }

// openChange returns the change that every stage shares. It is opened anew only when the commits
// have moved, or the cache has replaced the clone.
func (w *workspace) openChange(ctx context.Context, options change.Options) (*change.Change, error) {
	commits := git.Range{Base: w.mergeBase, Head: w.head}
	if c := w.change; c != nil && c.Range == commits && c.Repo.Dir() == w.Dir() {
		return c, nil
	}
	w.closeChange()
	scopeHolds := w.scope != nil && w.scope.Base == commits.Base && w.scope.Head == commits.Head
	open := change.Open
	if scopeHolds {
		open = change.OpenTrees
	}
	opened, err := open(ctx, w.Repo, commits, options)
	if err != nil {
		return nil, fmt.Errorf("analysing the change: %w", err)
	}
	if scopeHolds {
		opened.Scope = w.scope
	}
	w.change, w.scope = opened, opened.Scope
	w.lostCover = sync.OnceValues(func() ([]ledger.Loss, error) { return ledger.LostCover(ctx, opened) })
	return opened, nil
}

// carryScopeTo spares the analysis of a commit on top of the head that touches only the plan.
func (w *workspace) carryScopeTo(commit string) {
	scope := *w.scope
	scope.Head = commit
	w.scope = &scope
}

func (w *workspace) closeChange() {
	if w.change != nil {
		_ = w.change.Close() // It was only read.
		w.change = nil
	}
}
