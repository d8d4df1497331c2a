package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/plan"
)

// Draft writes a plan and checks it. It reads the repository and changes nothing in it.
// A model that fails is no error: the rules stand in, and the result says why.
func Draft(ctx context.Context, request Request) (*Result, error) {
	request.Mode = cmp.Or(request.Mode, plan.ChangeScoped)
	if request.Change != nil {
		request.Scope = request.Change.Scope
	}
	switch {
	case request.Mode == plan.ProjectWide:
	case request.Mode != plan.ChangeScoped:
		return nil, fmt.Errorf("cannot draft a plan in mode %q", request.Mode)
	case request.Scope == nil:
		return nil, errors.New("a change-scoped plan needs the change's scope")
	case request.Scope.Verdict == diffscope.VerdictSkip && !request.Force:
		return &Result{}, nil
	}
	return withDrafting(ctx, request, (*drafting).run)
}

// withDrafting opens the change for a caller that gave a folder, and keeps it open while work runs.
func withDrafting(
	ctx context.Context, request Request, work func(*drafting, context.Context) (*Result, error),
) (*Result, error) {
	if request.Change == nil {
		opened, err := openChange(ctx, request)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		request.Change = opened
	}
	d, err := newDrafting(request)
	if err != nil {
		return nil, err
	}
	return work(d, ctx)
}

// openChange serves a caller that gives a folder.
func openChange(ctx context.Context, request Request) (*change.Change, error) {
	repo, err := git.Open(ctx, cmp.Or(request.Dir, "."))
	if err != nil {
		return nil, err
	}
	var commits git.Range
	if request.Mode == plan.ProjectWide {
		commits.Head, err = repo.Resolve(ctx, cmp.Or(request.Head, "HEAD"))
		if err != nil {
			return nil, err
		}
		request.Scope = nil
	} else {
		commits.Base, commits.Head = request.Scope.Base, cmp.Or(request.Head, request.Scope.Head)
	}
	options := change.Options{ClaimsFile: request.ClaimsFile, RuleLevels: request.Levels, Catalog: request.Catalog}
	opened, err := change.OpenTrees(ctx, repo, commits, options)
	if err != nil {
		return nil, err
	}
	opened.Scope = withoutGuessedLinks(request.Scope)
	return opened, nil
}

// withoutGuessedLinks drops the related code that only shares a name, which a stored scope may hold.
func withoutGuessedLinks(scope *diffscope.Scope) *diffscope.Scope {
	if scope == nil {
		return nil
	}
	sure := *scope
	sure.Related = slices.DeleteFunc(slices.Clone(scope.Related), func(r diffscope.Related) bool { return r.ByName })
	return &sure
}

// drafting is the state of one call to Draft, as far as both modes share it.
type drafting struct {
	*change.Change
	request Request
	// previous is nil for a first draft, and session where there is no model.
	previous *plan.Plan
	session  *llm.Session
}

func newDrafting(request Request) (*drafting, error) {
	if request.Date.IsZero() {
		request.Date = time.Now()
	}
	d := &drafting{Change: request.Change, request: request}
	if request.Model != nil {
		d.session = request.Model.Start(request.Budget, request.Fresh)
	}
	if len(request.Previous) == 0 {
		return d, nil
	}
	var err error
	d.previous, err = plan.Parse(request.Previous)
	if err != nil {
		return nil, fmt.Errorf("reading the previous plan: %w", err)
	}
	if (d.previous.Mode == plan.ProjectWide) != (request.Mode == plan.ProjectWide) {
		return nil, ErrOtherMode
	}
	return d, nil
}

func (d *drafting) run(ctx context.Context) (*Result, error) {
	draft := draftChange
	if d.request.Mode == plan.ProjectWide {
		draft = draftProject
	}
	result, err := draft(ctx, d)
	// A cancelled run reads as a repository with nothing in it, which must not pass for a result.
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	if d.session != nil {
		result.Usage = d.session.Usage()
	}
	return result, nil
}

func (d *drafting) progress(step string) { d.progressOf(step, 0, 0) }

func (d *drafting) progressOf(step string, done, total int) {
	if d.request.Progress != nil {
		d.request.Progress(step, done, total)
	}
}

// previousOutranksRules reports whether a model or a person wrote the previous plan. The rules
// would replace it with a poorer one.
func (d *drafting) previousOutranksRules() bool {
	return d.previous != nil && d.previous.Origin.Drafter != DrafterRules
}

func (d *drafting) previousIsModels() bool {
	return d.previous != nil && d.previous.Origin.Drafter == DrafterModel
}
