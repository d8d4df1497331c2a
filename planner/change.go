package planner

import (
	"context"
	"fmt"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/assemble"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/outline"
	"github.com/testplan/testplan/planner/internal/rules"
)

// changeDraft is the state of drafting the plan of a change.
type changeDraft struct {
	*drafting
	evidence *evidence.Evidence
	reviewed *reviewedPlan
	// merged are the scenarios of merged plans about the changed code.
	merged []*ledger.Scenario
	// fixed says, by id, how the change has fixed earlier warnings.
	fixed map[string]string
}

func draftChange(ctx context.Context, shared *drafting) (*Result, error) {
	shared.progress("reading the repository")
	reviewed := findReviewed(shared.Base, shared.Head)
	found, err := evidence.Gather(ctx, evidence.Request{
		Change: shared.Change, Title: shared.request.Title, Reviewed: reviewed.offeredClaims(),
	})
	if err != nil {
		return nil, err
	}
	near, err := ledger.Near(ctx, shared.Change)
	if err != nil {
		return nil, fmt.Errorf("reading the merged plans: %w", err)
	}
	d := &changeDraft{drafting: shared, evidence: found, reviewed: reviewed, merged: near.Scenarios}
	if d.session == nil {
		return d.withoutModel(ctx)
	}
	return d.byModel(ctx)
}

// write writes a version out, with less in it until the plan is in proportion to the change.
func (d *changeDraft) write(v version) (*attempt, error) {
	const mostSuspected = 5
	slug, path := d.slugAndPath(v.outline.Topic)
	input := assemble.Input{
		Mode: plan.ChangeScoped, Path: path, Change: d.Change, Evidence: d.evidence,
		ByRules:      v.by.drafter == DrafterRules,
		SystemLinked: d.reviewed != nil,
		Anchor:       d.anchor(),
		OwnTests:     d.coveringTests(),
		Suspected:    take.First(d.Scope.Pitfalls, mostSuspected),
	}
	for o := v.outline; ; {
		built, err := assemble.Plan(input, o)
		if err != nil {
			return nil, err
		}
		d.writeHeader(built.Plan, slug, v.by)
		d.describe(built.Plan, o)
		d.reviewed.linkFrom(built.Plan, path)
		built.Plan.ScenarioNotes = d.guardNote()
		d.continueWarnings(built.Plan)
		text := plan.Render(built.Plan)
		o = d.shortened(o, len(text))
		if o == nil {
			return &attempt{Result: built, path: path, markdown: text}, nil
		}
	}
}

func (d *changeDraft) rulesInput(scope *diffscope.Scope) rules.Input {
	return rules.Input{Scope: scope, Evidence: d.evidence, Catalog: d.Catalog, Notes: d.request.Notes}
}

func (d *changeDraft) rulesOutline(scope *diffscope.Scope) *outline.Outline {
	o := rules.Draft(d.rulesInput(scope))
	d.coverByGuards(o)
	return o
}

// allowsLighter holds only for a change that has had no plan and no warning, and for which none was asked.
func (d *changeDraft) allowsLighter() bool {
	asked := d.request.Force || d.request.NoLighter || rules.MovesCriticalDependency(d.Scope)
	return !asked && d.previous == nil && len(d.request.Warnings) == 0
}

// byRules drafts without a model. fallback is why the request's model is not used, if it has one.
func (d *changeDraft) byRules(ctx context.Context, fallback error) (*Result, error) {
	d.progress("drafting by rules")
	if d.allowsLighter() {
		if reason := rules.Lighter(d.rulesInput(d.Scope)); reason != "" {
			reason, radius := assemble.Prose(reason), assemble.Prose(rules.BlastRadius(d.Scope))
			return &Result{Drafter: DrafterRules, Fallback: fallback, Lighter: reason, BlastRadius: radius}, nil
		}
	}
	drafted := version{d.rulesOutline(d.Scope), author{drafter: DrafterRules, fallback: fallback}}
	draft, err := d.settle(ctx, d.write, drafted, dropFaults)
	if err != nil {
		return nil, err
	}
	return d.finish(ctx, draft)
}

// dropFaults does without the parts at fault, since names and comments from the repository can trip a rule.
func dropFaults(draft *attempt) *version {
	rest := draft.outline.Without(draft.faults)
	if len(draft.faults) == 0 || len(rest.Scenarios) == 0 {
		return nil
	}
	return &version{rest, draft.by}
}
