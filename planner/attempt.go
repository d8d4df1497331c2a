package planner

import (
	"context"
	"fmt"
	"slices"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/internal/planning/planid"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/assemble"
	"github.com/testplan/testplan/planner/internal/outline"
)

// version is an outline and who wrote it.
type version struct {
	outline *outline.Outline
	by      author
}

// attempt is a version, written out and checked.
type attempt struct {
	version
	assemble.Result
	path     string
	markdown []byte

	// readBack is the markdown as a reader's parser sees it.
	readBack *plan.Plan
	findings []checks.Finding
	// faults are the errors that lie in one part of the outline, and otherErrors counts the rest.
	faults      []outline.Problem
	otherErrors int
}

func (a *attempt) sound() bool {
	return len(a.faults) == 0 && a.otherErrors == 0 && len(a.Plan.Scenarios) > 0
}

// writer writes a version out as a plan of one mode. The attempt is not yet checked.
type writer func(version) (*attempt, error)

// remedy offers a better version than that of an unsound attempt, or nil where it has none.
type remedy func(*attempt) *version

// settle writes a version out and checks it. While that is unsound, each remedy in turn gets one try.
// The attempt that it returns may still be unsound.
func (d *drafting) settle(ctx context.Context, write writer, v version, remedies ...remedy) (*attempt, error) {
	draft, err := d.try(ctx, write, v)
	for _, remedy := range remedies {
		if err != nil || draft.sound() {
			break
		}
		if next := remedy(draft); next != nil {
			draft, err = d.try(ctx, write, *next)
		}
	}
	return draft, err
}

// try writes a version out, and traces each error of the self-check to its part of the outline.
func (d *drafting) try(ctx context.Context, write writer, v version) (*attempt, error) {
	draft, err := write(v)
	if err != nil {
		return nil, err
	}
	draft.version, draft.faults = v, slices.Clone(draft.Problems)
	// A draft that cannot be read back is a finding of the self-check, which a remedy may cure.
	draft.readBack, _ = plan.Parse(draft.markdown)
	draft.findings, err = d.check(ctx, draft.path, draft.markdown, draft.readBack)
	if err != nil {
		return nil, err
	}
	for _, finding := range draft.findings {
		if finding.Severity != checks.Error {
			continue
		}
		if part, known := draft.Parts[planid.Scenario(finding.Subject)]; known {
			draft.faults = append(draft.faults, outline.Problem{Part: part, Message: finding.Message})
		} else {
			draft.otherErrors++
		}
	}
	return draft, nil
}

func (d *drafting) check(ctx context.Context, path string, text []byte, parsed *plan.Plan) ([]checks.Finding, error) {
	d.progress("running the self-check")
	findings, err := checks.Run(ctx, checks.Request{Path: path, Markdown: text, Parsed: parsed, Change: d.Change})
	if err != nil {
		return nil, fmt.Errorf("checking the draft: %w", err)
	}
	return findings, nil
}

// finish makes a result of an attempt. Where there is a previous plan, it merges the two and checks that.
func (d *drafting) finish(ctx context.Context, draft *attempt) (*Result, error) {
	result := &Result{
		Path: draft.path, Markdown: draft.markdown, Plan: draft.readBack, Findings: draft.findings,
		Drafter: draft.by.drafter, Fallback: draft.by.fallback,
	}
	if d.previous == nil && draft.readBack != nil {
		result.Warnings = d.allWarnings(result.Plan, draft.Plan)
		return result, nil
	}
	var err error
	result.Markdown, result.Collisions, err = plan.Merge(d.request.Previous, draft.Plan)
	if err != nil {
		return nil, fmt.Errorf("merging with the previous plan: %w", err)
	}
	result.Plan, err = plan.Parse(result.Markdown)
	if err != nil {
		return nil, fmt.Errorf("reading the draft back: %w", err)
	}
	result.Warnings = d.allWarnings(result.Plan, draft.Plan)
	result.Findings, err = d.check(ctx, result.Path, result.Markdown, result.Plan)
	return result, err
}

// keepPrevious makes a result of the previous plan as it stands. why is the model's failure.
func (d *drafting) keepPrevious(ctx context.Context, path string, why error) (*Result, error) {
	findings, err := d.check(ctx, path, d.request.Previous, d.previous)
	if err != nil {
		return nil, err
	}
	return &Result{
		Path: path, Markdown: d.request.Previous, Plan: d.previous, Findings: findings,
		Drafter: d.previous.Origin.Drafter, Fallback: why, Kept: true, Warnings: d.earlierWarnings(),
	}, nil
}
