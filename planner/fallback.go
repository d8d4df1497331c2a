package planner

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/planner/internal/outline"
)

// memo is a model's judgement, from which its plan can be written out again without it.
type memo struct {
	Outline *outline.Outline
	// Changed is what the change touched when the model saw it.
	Changed []changed
}

// changed is a changed symbol or, with no name, a changed file.
type changed struct{ Path, Name string }

func (d *drafting) changed() []changed {
	var all []changed
	for _, file := range d.Scope.Files {
		if file.Harmless == "" {
			all = append(all, changed{Path: file.Path})
		}
	}
	for _, symbol := range d.Scope.Symbols {
		all = append(all, changed{symbol.Path, symbol.Name})
	}
	return all
}

// fallBack keeps what a model or a person wrote, since the rules would write a poorer plan.
func (d *drafting) fallBack(ctx context.Context, why error) (*Result, error) {
	if d.previous == nil || d.previous.Origin.Drafter == DrafterRules {
		return d.byRules(ctx, why)
	}
	_, path := d.place("")
	findings, err := d.check(ctx, path, d.Previous)
	if err != nil {
		return nil, err
	}
	fails := slices.ContainsFunc(findings, func(f checks.Finding) bool { return f.Severity == checks.Error })
	var earlier memo
	hasMemo := json.Unmarshal(d.Memo, &earlier) == nil && earlier.Outline != nil
	switch {
	case hasMemo && (fails || d.previous.Origin.Fingerprint != d.Scope.Fingerprint):
		return d.carryOver(ctx, earlier, why)
	case fails && d.Number > 0:
		// A pull request's check cannot wait for the model, as a person at a terminal can.
		return d.byRules(ctx, why)
	}
	return &Result{
		Path: path, Markdown: d.Previous, Plan: d.previous, Drafter: d.previous.Origin.Drafter,
		Fallback: why, Kept: true, Findings: findings,
	}, nil
}

// carryOver writes a model's earlier outline out for the change as it is now. Assembly drops the
// quotations that no longer hold, and the rules add scenarios for code that the model has not seen.
func (d *drafting) carryOver(ctx context.Context, earlier memo, why error) (*Result, error) {
	const mostAdded = 2
	o := earlier.Outline
	o.NotCovered = append(o.NotCovered, "The model drafted for an earlier version of this change, and has not seen what was pushed since.")
	if unseen := d.unseenBy(earlier); len(unseen.Scope.Files) > 0 {
		spare := unseen.rulesOutline(ctx)
		for _, s := range first(spare.Scenarios, mostAdded) {
			borrow(o, spare, s)
		}
	}
	by := author{drafter: DrafterModel, fallback: true}
	draft, err := d.try(ctx, o, by)
	if err == nil && !draft.sound() {
		draft, err = d.try(ctx, d.substitute(ctx, o, draft), by)
	}
	if err != nil {
		return nil, err
	}
	if !draft.sound() {
		return d.byRules(ctx, why)
	}
	result, err := d.finish(ctx, draft)
	if err != nil {
		return nil, err
	}
	result.Fallback = why
	return result, nil
}

// unseenBy narrows the draft to the files in which something has changed that the memo lacks.
func (d *drafting) unseenBy(earlier memo) *drafting {
	unseen := map[string]bool{}
	for _, c := range d.changed() {
		unseen[c.Path] = unseen[c.Path] || !slices.Contains(earlier.Changed, c)
	}
	narrowed, scope := *d, *d.Scope
	scope.Files = slices.DeleteFunc(slices.Clone(scope.Files), func(f diffscope.File) bool { return !unseen[f.Path] })
	scope.Symbols = slices.DeleteFunc(slices.Clone(scope.Symbols), func(s diffscope.Symbol) bool {
		return slices.Contains(earlier.Changed, changed{s.Path, s.Name})
	})
	scope.Signals = slices.DeleteFunc(slices.Clone(scope.Signals), func(s diffscope.Signal) bool { return !unseen[s.Path] })
	scope.Surfaces = slices.DeleteFunc(slices.Clone(scope.Surfaces), func(s diffscope.Surface) bool { return !unseen[s.Path] })
	var pitfalls []string
	for _, signal := range scope.Signals {
		pitfalls = append(pitfalls, signal.Pitfalls...)
	}
	if len(pitfalls) > 0 {
		scope.Pitfalls = slices.DeleteFunc(slices.Clone(scope.Pitfalls), func(id string) bool { return !slices.Contains(pitfalls, id) })
	}
	narrowed.Scope = &scope
	return &narrowed
}

// borrow adds a scenario of another outline, with what it rests on, unless o has it already.
func borrow(o, from *outline.Outline, s outline.Scenario) {
	if slices.ContainsFunc(o.Scenarios, func(own outline.Scenario) bool { return own.Key == s.Key || own.Name == s.Name }) {
		return
	}
	o.Scenarios = append(o.Scenarios, s)
	for _, h := range from.Hypotheses {
		if slices.Contains(s.Hypotheses, h.Key) && !slices.ContainsFunc(o.Hypotheses, func(own outline.Hypothesis) bool { return own.Key == h.Key }) {
			o.Hypotheses = append(o.Hypotheses, h)
		}
	}
	for _, c := range from.Claims {
		if !slices.ContainsFunc(o.Claims, func(own outline.Claim) bool { return own.Key == c.Key }) {
			o.Claims = append(o.Claims, c)
		}
	}
}
