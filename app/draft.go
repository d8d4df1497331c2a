package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// draft calls the planner and saves the result, so that no later failure pays for it twice.
// A retry after an outage changes nothing unless the model answers.
func (p *pass) draft(ctx context.Context, v *view, retry bool) error {
	if err := p.check.showProgress(ctx, p.conditions); err != nil {
		return err
	}
	if err := p.check.noteDrafting(ctx, v.gate.Binding); err != nil {
		return err
	}
	model, err := p.allowedModel(ctx)
	if err != nil {
		return err
	}
	if retry && model == nil {
		p.rec.StopAwaitingModel()
		return nil
	}
	p.outcome.Drafted = true
	result, err := planner.Draft(ctx, p.draftRequest(v, model))
	if err != nil {
		return fmt.Errorf("drafting the plan: %w", err)
	}
	p.outcome.Usage = p.outcome.Usage.Plus(result.Usage)
	// The warnings come first, so that no failure leaves a draft on record without them.
	if err := v.keepWarnings(ctx, &p.rec, result); err != nil {
		return err
	}
	if err := p.keepDraft(describeDraft(result, model, v.Fingerprint), result, retry); err != nil {
		return err
	}
	if err := p.save(ctx); err != nil {
		return err
	}
	return p.readPullRequest(ctx)
}

// allowedModel returns the model under this pull request's caps, or nil where rules draft.
func (p *pass) allowedModel(ctx context.Context) (*llm.Model, error) {
	if p.Model == nil {
		return nil, nil
	}
	trusted, err := p.actsForWriter(ctx)
	if err != nil {
		return nil, err
	}
	return p.modelFor(trusted), nil
}

func (p *pass) modelFor(trusted bool) *llm.Model {
	if p.Model == nil {
		return nil
	}
	limits := p.config.Limits
	return p.Model(Allowance{
		Trusted: trusted, PullRequestTokens: limits.TokensPerPullRequest, DailyTokens: limits.TokensPerDay,
	})
}

// budget caps the model's work on one plan, or on one test.
func (p *pass) budget() llm.Budget {
	return llm.Budget{Calls: p.config.Limits.CallsPerPlan, Tokens: p.config.Limits.TokensPerPlan}
}

func (p *pass) draftRequest(v *view, model *llm.Model) planner.Request {
	request := planner.Request{
		Mode: plan.ChangeScoped, Change: v.change, Date: p.Now(),
		Name: p.GitHub.FullName, Title: p.pr.Title, Description: p.pr.Body, Number: p.Number,
		Path: p.rec.Plan.Path, Notes: p.rec.Notes,
		Force:     p.rec.Asked || p.rec.Request.Stage != record.Unasked,
		NoLighter: v.newest.text != "" || len(v.warnings) > 0 || !v.Level.AcceptsLighter(),
		Fresh:     p.rec.Request.Fresh,
		Model:     model,
		Budget:    p.budget(),
	}
	for _, w := range v.warnings {
		request.Warnings = append(request.Warnings, w.ForPlan())
	}
	request.Previous, request.Memo = v.previousDraft()
	return request
}

// previousDraft returns the plan that a new draft is merged into, so that people's edits stay, and its memo.
func (v *view) previousDraft() (markdown, memo []byte) {
	if v.newest.parsed == nil {
		return nil, nil
	}
	return []byte(v.newest.text), v.Rec.Plan.Memo
}

func (p *pass) keepDraft(draft record.Draft, result *planner.Result, retry bool) error {
	own, now := &p.rec.Plan, p.Now()
	if draft.Fallback == record.Outage {
		draft.Outages = own.LastDraft.Outages + 1
		draft.RetryAt = now.Add(retryDelay(p.Quiet, draft.Outages))
	} else if retry {
		// Nothing on GitHub has changed, so only this tells that the standing verdict is out of date.
		p.rec.Recheck = true
	}
	if result.Memo != nil {
		own.Memo = result.Memo
	}
	switch {
	case retry && draft.Fallback != "":
		last := &own.LastDraft
		last.Fallback, last.Outages, last.RetryAt = draft.Fallback, draft.Outages, draft.RetryAt
		return nil
	case result.Lighter != "":
	case result.Plan == nil || gate.PullNumberOf(result.Path) != p.Number:
		return fmt.Errorf("the drafter gave no plan of this pull request's own in %s, but %q", plan.Dir, result.Path)
	default:
		own.SetDraftedText(result.Path, string(result.Markdown))
	}
	own.LastDraft, p.rec.LastActivity = draft, now
	if p.rec.Request.Stage == record.Wanted {
		p.rec.Request.Stage = record.Drafted
	}
	return nil
}

func describeDraft(result *planner.Result, model *llm.Model, fingerprint string) record.Draft {
	draft := record.Draft{
		Fingerprint: fingerprint, Lighter: result.Lighter, BlastRadius: result.BlastRadius, Usage: result.Usage,
	}
	if model != nil {
		draft.Model = model.Name
	}
	for _, collision := range result.Collisions {
		draft.Collisions = append(draft.Collisions, collision.Block)
	}
	switch why := result.Fallback; {
	case why == nil:
	case errors.Is(why, llm.ErrBudget):
		draft.Fallback = record.SpendCap
	case errors.Is(why, llm.ErrRejected):
		draft.Fallback = record.Rejected
	case errors.Is(why, llm.ErrUnavailable):
		draft.Fallback = record.Outage
	default:
		draft.Fallback = record.BadReply
	}
	return draft
}

// retryDelay starts well after the events that the bot's own commit causes, and doubles.
func retryDelay(quiet time.Duration, outages int) time.Duration {
	first := max(12*quiet, time.Second)
	return min(first<<min(outages-1, 12), time.Hour)
}
