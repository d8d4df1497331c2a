package planner

import (
	"context"
	"fmt"
	"slices"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/planner/internal/assemble"
	"github.com/testplan/testplan/planner/internal/memo"
	"github.com/testplan/testplan/planner/internal/model"
	"github.com/testplan/testplan/planner/internal/outline"
	"github.com/testplan/testplan/planner/internal/rules"
)

func (d *changeDraft) byModel(ctx context.Context) (*Result, error) {
	drafter := model.New(model.Input{
		Session: d.session, Change: d.Change, Evidence: d.evidence,
		Title: d.request.Title, Description: d.request.Description, Notes: d.request.Notes,
		Earlier: d.earlier(), Merged: d.merged, AllowLighter: d.allowsLighter(), Progress: d.progress,
	})
	o, lighter, err := drafter.Draft(ctx)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return d.fallBack(ctx, err)
	case lighter != nil:
		reason, radius := assemble.Prose(lighter.Reason), assemble.Prose(lighter.BlastRadius)
		return &Result{Drafter: DrafterModel, Lighter: reason, BlastRadius: radius}, nil
	}
	d.fixed = drafter.Fixed()

	// The model gets one chance to put its faults right, and the rules replace what still fails.
	drafted := version{o, author{drafter: DrafterModel}}
	draft, err := d.settle(ctx, d.write, drafted, repairBy(ctx, drafter), d.substitute)
	if err != nil {
		return nil, err
	}
	isModels := func(s outline.Scenario) bool { return !s.Substitute }
	if !draft.sound() || !slices.ContainsFunc(draft.outline.Scenarios, isModels) {
		return d.fallBack(ctx, fmt.Errorf("%w: its draft fails the self-check", llm.ErrBadReply))
	}
	result, err := d.finish(ctx, draft)
	if err != nil {
		return nil, err
	}
	result.Memo, err = memo.Encode(memo.Memo{
		Outline: withWarningIDs(draft.outline, result.Warnings), Changed: memo.ChangedIn(d.Scope), Head: d.Scope.Head,
	})
	return result, err
}

func (d *changeDraft) earlier() model.Earlier {
	earlier := model.Earlier{Plan: d.previous, Warnings: d.earlierWarnings()}
	if d.previousIsModels() && !d.request.Fresh {
		earlier.Memo, _ = memo.Decode(d.request.Memo) // a memo is optional, so one that cannot be read counts as none
	}
	return earlier
}

func repairBy(ctx context.Context, drafter *model.Drafter) remedy {
	return func(draft *attempt) *version {
		if len(draft.faults) == 0 {
			return nil
		}
		repaired, err := drafter.Repair(ctx, draft.faults)
		if err != nil {
			return nil // the faults go to the next remedy, and the rest of the draft is kept
		}
		return &version{repaired, draft.by}
	}
}

// substitute puts the rule drafter's parts in the place of the model's faulty ones.
func (d *changeDraft) substitute(draft *attempt) *version {
	mended, spare := draft.outline.Without(draft.faults), d.rulesOutline(d.Scope)
	if draft.otherErrors > 0 {
		mended.Architecture, mended.Aspects, mended.BlastRadius = spare.Architecture, spare.Aspects, spare.BlastRadius
		mended.Missing, mended.Questions = spare.Missing, spare.Questions
	}
	for _, s := range take.First(spare.Scenarios, len(draft.outline.Scenarios)-len(mended.Scenarios)) {
		if s.Key != rules.Unaimed {
			s.Substitute = true
			mended.Borrow(spare, s)
		}
	}
	by := draft.by
	by.remark = "; rules replaced parts that failed the self-check"
	return &version{mended, by}
}
