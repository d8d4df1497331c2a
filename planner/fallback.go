package planner

import (
	"context"
	"errors"
	"slices"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/planner/internal/memo"
	"github.com/testplan/testplan/planner/internal/rules"
)

// errNoModel stands for a failure where a model wrote the previous plan, and the request has none.
var errNoModel = errors.New("a model wrote the plan, and none is set")

// withoutModel drafts by rules. They replace a model's text only where a fresh draft is asked for.
func (d *changeDraft) withoutModel(ctx context.Context) (*Result, error) {
	if d.previousIsModels() && !d.request.Fresh {
		return d.fallBack(ctx, errNoModel)
	}
	return d.byRules(ctx, nil)
}

// fallBack gives the best plan that can be had without the model. why is the model's failure.
func (d *changeDraft) fallBack(ctx context.Context, why error) (*Result, error) {
	if !d.previousOutranksRules() {
		return d.byRules(ctx, why)
	}
	_, path := d.slugAndPath("")
	kept, err := d.keepPrevious(ctx, path, why)
	if err != nil {
		return nil, err
	}
	fails := slices.ContainsFunc(kept.Findings, func(f checks.Finding) bool { return f.Severity == checks.Error })
	// A memo is optional, so one that cannot be read counts as none.
	earlier, memoErr := memo.Decode(d.request.Memo)
	switch {
	case memoErr == nil && (fails || !d.HasFingerprint(d.previous.Origin.Fingerprint)):
		return d.carryOver(ctx, earlier, why)
	case fails && d.request.Number > 0 && d.session != nil:
		// A pull request's check cannot wait for the model, as a person at a terminal can.
		return d.byRules(ctx, why)
	}
	return kept, nil
}

// carryOver writes a model's earlier outline out for the present change. Assembly drops the
// quotations that do not hold, and the rules add scenarios for code that the model has not seen.
func (d *changeDraft) carryOver(ctx context.Context, earlier memo.Memo, why error) (*Result, error) {
	const mostAdded = 2
	o := earlier.Outline
	o.NotCovered = append(o.NotCovered,
		"The model drafted for an earlier version of this change, and has not seen what was pushed since.")
	if unseen := earlier.Unseen(d.Scope); len(unseen.Files) > 0 {
		spare := d.rulesOutline(unseen)
		for _, s := range take.First(spare.Scenarios, mostAdded) {
			if s.Key != rules.Unaimed {
				o.Borrow(spare, s)
			}
		}
	}
	draft, err := d.settle(ctx, d.write, version{o, author{drafter: DrafterModel, fallback: why}}, d.substitute)
	if err != nil {
		return nil, err
	}
	switch {
	case draft.sound():
		return d.finish(ctx, draft)
	case d.session == nil:
		return d.keepPrevious(ctx, draft.path, why)
	}
	return d.byRules(ctx, why)
}
