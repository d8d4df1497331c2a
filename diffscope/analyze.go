package diffscope

import (
	"cmp"
	"context"
	"fmt"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/testplan/testplan/diffscope/internal/diff"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
)

// Request names a change.
type Request struct {
	// Dir is a work tree or a bare repository. Empty means the current folder.
	Dir string
	// Base and Head are revisions, and the change runs from their merge base to Head. An empty Head
	// is HEAD. An empty Base is the default branch, or Head's parent where that leaves nothing to compare.
	Base, Head string
	// Ignore holds globs of paths that never need a plan. One that matches a folder covers all under it.
	Ignore []string
	// CriticalDependencies holds names, or globs of names, whose bumps always need a plan.
	CriticalDependencies []string
	// VerdictOnly leaves out what needs more than the changed files: related code, history and tests.
	VerdictOnly bool

	// Trees and Catalog are for this module's own commands. Trees takes the place of Dir, Base and Head.
	Trees   *source.Pair
	Catalog *catalog.Catalog
}

// Analyze works out what a change puts at risk, and whether it needs a plan. It reads git objects
// only, and runs nothing from the repository.
func Analyze(ctx context.Context, request Request) (*Scope, error) {
	for _, glob := range request.Ignore {
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("ignore: %q is not a valid glob", glob)
		}
	}
	if request.Trees != nil {
		return newAnalysis(request, defaultLimits).scope(ctx)
	}
	return analyzeDir(ctx, request)
}

// analyzeDir opens the change that a request names by its folder and revisions.
func analyzeDir(ctx context.Context, request Request) (*Scope, error) {
	repo, err := git.Open(ctx, cmp.Or(request.Dir, "."))
	if err != nil {
		return nil, err
	}
	repo, err = repo.Hold(ctx)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	commits, err := repo.ResolveRange(ctx, request.Base, request.Head)
	if err != nil {
		return nil, err
	}
	request.Trees, err = source.OpenPair(ctx, repo, commits)
	if err != nil {
		return nil, err
	}
	defer request.Trees.Close()
	return newAnalysis(request, defaultLimits).scope(ctx)
}

// analysis is the state of one call to Analyze.
type analysis struct {
	request    Request
	limits     limits
	repo       *git.Repo
	commits    git.Range
	base, head *source.Tree
	diff       *diff.Diff
	files      []*changedFile
	// ahead runs, beside the parsing, the slow reads that only a change that needs a plan will use.
	ahead parallel.Group
}

func newAnalysis(request Request, bounds limits) *analysis {
	request.Catalog = cmp.Or(request.Catalog, catalog.Default())
	trees := request.Trees
	return &analysis{
		request: request, limits: bounds, repo: trees.Repo, commits: trees.Range, base: trees.Base, head: trees.Head,
	}
}

func (a *analysis) scope(ctx context.Context) (*Scope, error) {
	ctx, stop := context.WithCancel(ctx)
	defer func() { _ = a.ahead.Wait() }() // what it read is optional
	defer stop()
	if err := a.readDiff(ctx); err != nil {
		return nil, err
	}
	a.assignRoles(ctx)
	fixes := a.readAhead(ctx)
	a.examine(ctx)
	scope := &Scope{Base: a.commits.Base, Head: a.commits.Head}
	a.conclude(ctx, scope)
	if scope.Verdict == VerdictPlan {
		a.traceRadius(ctx, scope, fixes)
	}
	// A cancelled run reads as unreadable files, which must not pass for a result.
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	scope.fillLists()
	return scope, nil
}

func (a *analysis) readDiff(ctx context.Context) error {
	var err error
	a.diff, err = diff.Read(ctx, a.repo, a.commits, source.MaxFileSize)
	if err != nil {
		return err
	}
	for _, change := range a.diff.Changes {
		a.files = append(a.files, &changedFile{Change: change})
	}
	return nil
}

// fillLists makes the lists that JSON always has empty in place of null.
func (s *Scope) fillLists() {
	s.Files, s.Symbols, s.Related = orEmpty(s.Files), orEmpty(s.Symbols), orEmpty(s.Related)
	s.Signals, s.Surfaces, s.Pitfalls = orEmpty(s.Signals), orEmpty(s.Surfaces), orEmpty(s.Pitfalls)
	for i := range s.Signals {
		s.Signals[i].Pitfalls = orEmpty(s.Signals[i].Pitfalls)
	}
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
