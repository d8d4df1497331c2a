package planner

import (
	"context"
	"fmt"
	"slices"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/planning/planid"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/assemble"
	"github.com/testplan/testplan/planner/internal/outline"
)

// attempt is an outline, written out and checked.
type attempt struct {
	path     string
	plan     *plan.Plan
	markdown []byte
	findings []checks.Finding
	// faults are the errors that lie in one part of the outline, and stray counts the others.
	faults []outline.Problem
	stray  int
}

func (a *attempt) sound() bool {
	return len(a.faults) == 0 && a.stray == 0 && len(a.plan.Scenarios) > 0
}

// try writes an outline out, in proportion to the change, and runs the self-check on it.
func (d *drafting) try(ctx context.Context, o *outline.Outline, by author) (*attempt, error) {
	slug, path := d.place(o.Topic)
	var built assemble.Result
	var markdown []byte
	for o != nil {
		var err error
		if built, err = assemble.Plan(d.assemblyInput(path), o); err != nil {
			return nil, err
		}
		d.describe(built.Plan, o, slug, by)
		d.reviewed.linkFrom(built.Plan, path)
		markdown = plan.Render(built.Plan)
		o = d.shortened(o, len(markdown))
	}
	findings, err := d.check(ctx, path, markdown)
	if err != nil {
		return nil, err
	}
	result := &attempt{path: path, plan: built.Plan, markdown: markdown, findings: findings, faults: built.Problems}
	for _, finding := range findings {
		switch part, known := built.Parts[planid.Scenario(finding.Subject)]; {
		case finding.Severity != checks.Error:
		case known:
			part.Message = finding.Message
			result.faults = append(result.faults, part)
		default:
			result.stray++
		}
	}
	return result, nil
}

func (d *drafting) assemblyInput(path string) assemble.Input {
	const mostSuspected = 5
	return assemble.Input{
		Mode: d.Mode, Path: path, Head: d.head, Base: d.base, Evidence: d.evidence, Catalog: d.Catalog, Previous: d.previous,
		SystemLinked: d.reviewed != nil,
		Anchor:       d.anchor(),
		OwnTests:     slices.DeleteFunc(slices.Clone(d.Scope.Tests), func(test diffscope.Test) bool { return !test.InChange }),
		Suspected:    first(d.Scope.Pitfalls, mostSuspected),
	}
}

func (d *drafting) check(ctx context.Context, path string, markdown []byte) ([]checks.Finding, error) {
	d.progress("running the self-check")
	findings, err := checks.Run(ctx, checks.Request{
		Path: path, Markdown: markdown, Dir: d.Dir, Base: d.Scope.Base, Head: d.Head, Scope: d.Scope,
		Levels: d.Levels, Catalog: d.Catalog,
	})
	if err != nil {
		return nil, fmt.Errorf("checking the draft: %w", err)
	}
	return findings, nil
}

// without returns an outline that lacks the faulty parts, and the scenarios that rest on them.
func without(o *outline.Outline, faults []outline.Problem) *outline.Outline {
	gone := map[outline.Problem]bool{}
	for _, fault := range faults {
		gone[outline.Problem{Kind: fault.Kind, Key: fault.Key}] = true
	}
	allGone := func(kind outline.Kind, keys ...string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return !gone[outline.Problem{Kind: kind, Key: key}] })
	}
	rest := *o
	rest.Claims = slices.DeleteFunc(slices.Clone(o.Claims), func(c outline.Claim) bool { return allGone(outline.KindClaim, c.Key) })
	for _, h := range o.Hypotheses {
		if allGone(outline.KindClaim, h.Claims...) {
			gone[outline.Problem{Kind: outline.KindHypothesis, Key: h.Key}] = true
		}
	}
	rest.Hypotheses = slices.DeleteFunc(slices.Clone(o.Hypotheses), func(h outline.Hypothesis) bool { return allGone(outline.KindHypothesis, h.Key) })
	rest.Scenarios = slices.DeleteFunc(slices.Clone(o.Scenarios), func(s outline.Scenario) bool {
		return allGone(outline.KindScenario, s.Key) || allGone(outline.KindHypothesis, s.Hypotheses...)
	})
	return &rest
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }
