package planner

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/planner/internal/model"
	"github.com/testplan/testplan/planner/internal/outline"
)

func (d *drafting) byModel(ctx context.Context) (*Result, error) {
	drafter := model.New(model.Input{
		Model: d.Model, Budget: d.Budget, Fresh: d.Fresh,
		Scope: d.Scope, Head: d.head, Base: d.base, Evidence: d.evidence, Catalog: d.Catalog,
		Title: d.Title, Description: d.Description, Notes: d.Notes,
		EarlierScenarios: d.earlierScenarios(), AllowLighter: d.allowsLighter(), Progress: d.progress,
	})
	var result *Result
	o, lighter, err := drafter.Draft(ctx)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		result, err = d.fallBack(ctx, err)
	case lighter != "":
		result = &Result{Drafter: DrafterModel, Lighter: markdown.Inline(secret.Mask(lighter))}
	default:
		result, err = d.mend(ctx, drafter, o)
	}
	if err != nil {
		return nil, err
	}
	result.Usage = drafter.Usage()
	return result, nil
}

// allowsLighter holds where fully parsed code shows no signal and no surface: no model opens a gate.
func (d *drafting) allowsLighter() bool {
	return !d.Force && !d.NoLighter && d.previous == nil && len(d.Scope.Signals)+len(d.Scope.Surfaces)+len(d.Scope.Limits) == 0
}

// mend gives the model one chance to put its faults right, and has the rules replace what still fails.
func (d *drafting) mend(ctx context.Context, drafter *model.Drafter, o *outline.Outline) (*Result, error) {
	by := author{drafter: DrafterModel}
	draft, err := d.try(ctx, o, by)
	if err == nil && len(draft.faults) > 0 {
		// A repair that fails leaves the faults to the rules, which is no reason to lose the rest.
		if repaired, repairErr := drafter.Repair(ctx, draft.faults); repairErr == nil {
			o = repaired
			draft, err = d.try(ctx, o, by)
		}
	}
	if err == nil && !draft.sound() {
		o, by.mended = d.substitute(ctx, o, draft), true
		draft, err = d.try(ctx, o, by)
	}
	if err != nil {
		return nil, err
	}
	if !draft.sound() || !slices.ContainsFunc(o.Scenarios, func(s outline.Scenario) bool { return !s.Substitute }) {
		return d.fallBack(ctx, fmt.Errorf("%w: its draft fails the self-check", llm.ErrBadReply))
	}
	result, err := d.finish(ctx, draft)
	if err != nil {
		return nil, err
	}
	result.Memo, err = json.Marshal(memo{Outline: o, Changed: d.changed()})
	return result, err
}

// substitute puts the rule drafter's parts in the place of the model's faulty ones.
func (d *drafting) substitute(ctx context.Context, o *outline.Outline, draft *attempt) *outline.Outline {
	mended, spare := without(o, draft.faults), d.rulesOutline(ctx)
	if draft.stray > 0 {
		mended.Architecture, mended.Aspects, mended.BlastRadius = spare.Architecture, spare.Aspects, spare.BlastRadius
		mended.Missing, mended.Questions = spare.Missing, spare.Questions
	}
	for _, s := range first(spare.Scenarios, len(o.Scenarios)-len(mended.Scenarios)) {
		s.Substitute = true
		mended.Scenarios = append(mended.Scenarios, s)
		for _, h := range spare.Hypotheses {
			if slices.Contains(s.Hypotheses, h.Key) {
				mended.Hypotheses = append(mended.Hypotheses, h)
			}
		}
	}
	mended.Claims = append(mended.Claims, spare.Claims...)
	return mended
}
