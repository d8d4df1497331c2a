package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/git"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/planning/catalog"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/outline"
	"github.com/testplan/testplan/planner/internal/rules"
)

// Draft writes a plan and checks it. It reads the repository and changes nothing in it.
// A model that fails is no error: the rules stand in, and the result says why.
func Draft(ctx context.Context, request Request) (*Result, error) {
	if c := request.Change; c != nil {
		request.Dir, request.Head, request.Scope = c.Repo.Dir(), c.Range.Head, c.Scope
		request.ClaimsFile, request.Catalog, request.Levels = c.ClaimsFile, c.Catalog, c.RuleLevels
	}
	request.Mode = cmp.Or(request.Mode, plan.ChangeScoped)
	request.Catalog = cmp.Or(request.Catalog, catalog.Default())
	if request.Date.IsZero() {
		request.Date = time.Now()
	}
	switch {
	case request.Mode == plan.ProjectWide:
		return draftProject(ctx, request)
	case request.Mode != plan.ChangeScoped:
		return nil, fmt.Errorf("cannot draft a plan in mode %q", request.Mode)
	case request.Scope == nil:
		return nil, errors.New("a change-scoped plan needs the change's scope")
	case request.Scope.Verdict == diffscope.VerdictSkip && !request.Force:
		return &Result{}, nil
	}
	d := &drafting{Request: request}
	defer d.close()
	if err := d.open(ctx); err != nil {
		return nil, err
	}
	if d.Model == nil {
		return d.byRules(ctx, nil)
	}
	return d.byModel(ctx)
}

// drafting is the state of one call to Draft.
type drafting struct {
	Request
	head, base *source.Tree
	evidence   *evidence.Evidence
	// previous is nil for a first draft.
	previous *plan.Plan
	reviewed *reviewedPlan
}

func (d *drafting) open(ctx context.Context) error {
	d.progress("reading the repository")
	repo, err := git.Open(ctx, cmp.Or(d.Dir, "."))
	if err != nil {
		return err
	}
	d.Dir, d.Head = repo.Dir(), cmp.Or(d.Head, d.Scope.Head)
	if len(d.Previous) > 0 {
		if d.previous, err = plan.Parse(d.Previous); err != nil {
			return fmt.Errorf("reading the previous plan: %w", err)
		} else if d.previous.Mode == plan.ProjectWide {
			return ErrOtherMode
		}
	}
	if d.head, err = source.Open(ctx, repo, d.Head); err != nil {
		return err
	}
	if d.base, err = source.Open(ctx, repo, d.Scope.Base); err != nil {
		return err
	}
	d.reviewed = findReviewed(d.base, d.head)
	d.evidence, err = evidence.Gather(ctx, evidence.Request{
		Head: d.head, Base: d.base, Scope: d.Scope, Title: d.Title, ClaimsFile: d.ClaimsFile, Reviewed: d.reviewed.offeredClaims(),
	})
	return err
}

func (d *drafting) close() {
	for _, tree := range []*source.Tree{d.head, d.base} {
		if tree != nil {
			_ = tree.Close() // it only read
		}
	}
}

func (d *drafting) progress(step string) {
	if d.Progress != nil {
		d.Progress(step, 0, 0)
	}
}

func (d *drafting) rulesOutline(ctx context.Context) *outline.Outline {
	return rules.Draft(ctx, rules.Input{
		Scope: d.Scope, Head: d.head, Base: d.base, Evidence: d.evidence, Catalog: d.Catalog, Notes: d.Notes,
	})
}

// byRules drafts without a model. fallback is why the request's model is not used, if it has one.
func (d *drafting) byRules(ctx context.Context, fallback error) (*Result, error) {
	d.progress("drafting by rules")
	by := author{drafter: DrafterRules, fallback: fallback != nil}
	o := d.rulesOutline(ctx)
	first, err := d.try(ctx, o, by)
	if err != nil {
		return nil, err
	}
	// Names and comments from the repository can trip a rule, and the others serve without that part.
	if rest := without(o, first.faults); len(first.faults) > 0 && len(rest.Scenarios) > 0 {
		if first, err = d.try(ctx, rest, by); err != nil {
			return nil, err
		}
	}
	result, err := d.finish(ctx, first)
	if err != nil {
		return nil, err
	}
	result.Fallback = fallback
	return result, nil
}

// finish brings a draft into the previous plan, where there is one.
func (d *drafting) finish(ctx context.Context, draft *attempt) (*Result, error) {
	result := &Result{Path: draft.path, Markdown: draft.markdown, Drafter: draft.plan.Origin.Drafter, Findings: draft.findings}
	var err error
	if d.previous != nil {
		if result.Markdown, result.Collisions, err = plan.Merge(d.Previous, draft.plan); err != nil {
			return nil, fmt.Errorf("merging with the previous plan: %w", err)
		}
		if result.Findings, err = d.check(ctx, result.Path, result.Markdown); err != nil {
			return nil, err
		}
	}
	if result.Plan, err = plan.Parse(result.Markdown); err != nil {
		return nil, fmt.Errorf("reading the draft back: %w", err)
	}
	// A cancelled run reads as a repository with nothing in it, which must not pass for a result.
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return result, nil
}
