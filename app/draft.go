package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/testplan/testplan/app/internal/gate"
	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// draft calls the planner and saves the result, so that no later failure pays for it twice.
// A retry after an outage shows no progress, and changes nothing unless the model answers.
func (p *pass) draft(ctx context.Context, v *view, retry bool) error {
	if err := p.showProgress(ctx); err != nil {
		return err
	}
	request, err := p.draftRequest(ctx, v)
	if err != nil {
		return err
	}
	if retry && request.Model == nil {
		p.rec.Plan.Draft.Draft, p.rec.Plan.Draft.Retry, p.rec.Recheck = report.Draft{}, time.Time{}, true
		return nil
	}
	p.outcome.Drafted = true
	result, err := planner.Draft(ctx, request)
	if err != nil {
		return fmt.Errorf("drafting the plan: %w", err)
	}
	p.outcome.Usage = p.outcome.Usage.Plus(result.Usage)
	if err := p.keepDraft(request, result, retry); err != nil {
		return err
	}
	if err := p.save(ctx); err != nil {
		return err
	}
	return p.readPullRequest(ctx)
}

func (p *pass) draftRequest(ctx context.Context, v *view) (planner.Request, error) {
	limits := p.config.Limits
	request := planner.Request{
		Mode: plan.ChangeScoped, Dir: p.work.Dir(), Head: p.rec.Head, Scope: v.scope,
		Name: p.GitHub.FullName, Title: p.pr.Title, Description: p.pr.Body, Number: p.Number, Date: p.Now(),
		Path: p.rec.Plan.Path, Notes: p.rec.Notes, ClaimsFile: p.config.ClaimsFile,
		Force:     p.rec.Asked || p.rec.Request.Stage != record.Unasked,
		NoLighter: v.newest.text != "" || !gate.AcceptsLighter(v.Level),
		Fresh:     p.rec.Request.Fresh,
		Budget:    llm.Budget{Calls: limits.CallsPerPlan, Tokens: limits.TokensPerPlan},
		Catalog:   p.config.Catalog, Levels: p.config.Rules,
	}
	if v.newest.parsed != nil {
		request.Previous, request.Memo = []byte(v.newest.text), p.rec.Plan.Memo
	}
	if p.Model == nil {
		return request, nil
	}
	allowance := Allowance{Trusted: p.rec.Request.ByWriter, PullRequestTokens: limits.TokensPerPullRequest, DailyTokens: limits.TokensPerDay}
	if !allowance.Trusted {
		var err error
		if allowance.Trusted, err = p.GitHub.CanWrite(ctx, p.pr.User.Login); err != nil {
			return request, err
		}
	}
	request.Model = p.Model(allowance)
	return request, nil
}

func (p *pass) keepDraft(request planner.Request, result *planner.Result, retry bool) error {
	own, now := &p.rec.Plan, p.Now()
	last := describeDraft(request, result)
	if last.Fallback == report.Outage {
		last.Outages = own.Draft.Outages + 1
		last.Retry = now.Add(retryDelay(p.Quiet, last.Outages))
	}
	// Nothing on GitHub has changed, so only this tells that the standing verdict is out of date.
	p.rec.Recheck = p.rec.Recheck || retry && last.Fallback != report.Outage
	if result.Memo != nil {
		own.Memo = result.Memo
	}
	switch {
	case retry && last.Fallback != "":
		own.Draft.Fallback, own.Draft.Outages, own.Draft.Retry = last.Fallback, last.Outages, last.Retry
		return nil
	case result.Lighter != "":
	case result.Plan == nil || numberOf(result.Path) != p.Number:
		return fmt.Errorf("the drafter gave no plan of this pull request's own in %s, but %q", plan.Dir, result.Path)
	default:
		own.Redrafted(result.Path, string(result.Markdown))
	}
	own.Draft, p.rec.Busy = last, now
	if p.rec.Request.Stage == record.Wanted {
		p.rec.Request.Stage = record.Drafted
	}
	return nil
}

func describeDraft(request planner.Request, result *planner.Result) record.LastDraft {
	last := record.LastDraft{Fingerprint: request.Scope.Fingerprint, Lighter: result.Lighter, Draft: report.Draft{Usage: result.Usage}}
	if request.Model != nil {
		last.Model = request.Model.Name
	}
	for _, collision := range result.Collisions {
		last.Collisions = append(last.Collisions, collision.Block)
	}
	switch why := result.Fallback; {
	case why == nil:
	case errors.Is(why, llm.ErrBudget):
		last.Fallback = report.SpendCap
	case errors.Is(why, llm.ErrUnavailable), errors.Is(why, llm.ErrRejected):
		last.Fallback = report.Outage
	default:
		last.Fallback = report.BadReply
	}
	return last
}

// retryDelay starts well after the events that the bot's own commit causes, and doubles.
func retryDelay(quiet time.Duration, outages int) time.Duration {
	first := max(12*quiet, time.Second)
	return min(first<<min(outages-1, 12), time.Hour)
}
