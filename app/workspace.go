package app

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/plan"
)

// workspace is the pull request as git shows it.
type workspace struct {
	repo    *git.Repo
	release func()
	// fetched is cleared by whatever may have moved a branch.
	fetched bool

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
func (w *workspace) sources() string { return digest(fmt.Sprint(w.mergeBase, w.sideFiles)) }

func branchRef(name string) string { return "refs/heads/" + name }

func (p *pass) fetch(ctx context.Context) error {
	w := &p.work
	if w.fetched {
		return nil
	}
	baseRef, sideRef, headRef := branchRef(p.pr.Base.Ref), branchRef(report.SideBranch), branchRef(p.pr.Head.Ref)
	if p.pr.FromFork() {
		headRef = fmt.Sprintf("refs/pull/%d/head", p.Number)
	}
	refs := slices.Compact(slices.Sorted(slices.Values([]string{baseRef, sideRef, headRef})))
	w.close()
	repo, tips, release, err := p.Fetch(ctx, refs, p.rec.Head)
	if err != nil {
		return fmt.Errorf("fetching the pull request: %w", err)
	}
	w.repo, w.release, w.sideTip = repo, release, tips[sideRef]
	if tips[baseRef] == "" {
		return fmt.Errorf("the base branch %q does not exist", p.pr.Base.Ref)
	}
	// The API can trail the branch, and would make the bot's last commit look force-pushed away.
	if tip := tips[headRef]; tip != "" && !p.pr.FromFork() {
		p.noteHead(tip)
	}
	if w.mergeBase, err = repo.MergeBase(ctx, tips[baseRef], p.rec.Head); err != nil {
		return err
	}
	if w.sideFiles, err = w.planEntries(ctx, w.sideTip); err != nil {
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
		Dir: w.repo.Dir(), Base: w.mergeBase, Head: p.rec.Head,
		Ignore: p.config.Ignore, CriticalDependencies: p.config.CriticalDependencies,
	})
	if err != nil {
		return nil, fmt.Errorf("analysing the change: %w", err)
	}
	w.scope = scope
	return scope, nil
}

// planEntries lists the Markdown files in a commit's plans folder. There are none in no commit.
func (w *workspace) planEntries(ctx context.Context, commit string) ([]git.Entry, error) {
	if commit == "" {
		return nil, nil
	}
	entries, err := w.repo.List(ctx, commit, plan.Dir)
	return slices.DeleteFunc(entries, func(e git.Entry) bool {
		return !e.Mode.Regular() || !strings.EqualFold(path.Ext(e.Path), ".md")
	}), err
}

// occupant says what a commit has in the way of a file.
type occupant int

const (
	vacant occupant = iota
	ordinaryFile
	// blocked is a link, folder or submodule at the path, or anything but a folder above it.
	blocked
)

func (w *workspace) occupantOf(ctx context.Context, commit, file string) (occupant, error) {
	if commit == "" || file == "" {
		return vacant, nil
	}
	// Given the paths of nested folders, ls-tree lists each only where it is not one.
	args := []string{"ls-tree", "-z", "--full-tree", "--format=%(objectmode) %(path)", "--end-of-options", commit}
	for above := file; above != "." && above != "/"; above = path.Dir(above) {
		args = append(args, above)
	}
	out, err := w.repo.Run(ctx, args...)
	for entry := range strings.SplitSeq(string(out), "\x00") {
		switch mode, name, _ := strings.Cut(entry, " "); {
		case name == file && git.Mode(mode).Regular():
			return ordinaryFile, err
		case name == file || strings.HasPrefix(file, name+"/") && mode != "040000":
			return blocked, err
		}
	}
	return vacant, err
}

// removedSince reports whether a commit of the pull request that is newer than since removes the file.
func (w *workspace) removedSince(ctx context.Context, since, head, file string) (bool, error) {
	args := []string{"log", "-1", "--ignore-missing", "--full-history", "-m", "--no-renames", "--diff-filter=D", "--no-patch", "--format=%H", head, "^" + w.mergeBase}
	if since != "" {
		args = append(args, "^"+since)
	}
	out, err := w.repo.Run(ctx, append(args, "--", file)...)
	return len(out) > 0, err
}

// descends reports whether head has the other commit in its history. A commit that was
// force-pushed away may be gone from the cache.
func (w *workspace) descends(ctx context.Context, head, ancestor string) (bool, error) {
	out, err := w.repo.Run(ctx, "rev-list", head, "^"+w.mergeBase)
	return slices.Contains(strings.Fields(string(out)), ancestor), err
}

// lastChange returns the newest commit that changed the file, so that links to it outlast later pushes.
func (w *workspace) lastChange(ctx context.Context, tip, file string) (string, error) {
	out, err := w.repo.Run(ctx, "rev-list", "-1", tip, "--", file)
	return strings.TrimSpace(string(out)), err
}

// signsOff reports whether most recent commits of the base carry Signed-off-by.
func (w *workspace) signsOff(ctx context.Context) (bool, error) {
	out, err := w.repo.Run(ctx, "log", "-20", "--no-merges", "--format=>%(trailers:key=Signed-off-by,separator=%x20,unfold)", w.mergeBase)
	commits := strings.Split(strings.TrimSpace(string(out)), "\n")
	signed := 0
	for _, trailers := range commits {
		if len(trailers) > len(">") {
			signed++
		}
	}
	return signed*2 > len(commits), err
}
