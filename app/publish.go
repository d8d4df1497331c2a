package app

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/testplan/testplan/app/internal/gate"
	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/code/git"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/planning/skeleton"
	"github.com/testplan/testplan/plan"
)

// publish judges the pull request and shows the result: the comment, and last the check.
func (p *pass) publish(ctx context.Context, v *view) error {
	c, err := p.gateCase(ctx, v)
	if err != nil {
		return err
	}
	facts := p.facts(c)
	if err := p.describe(ctx, v, &facts); err != nil {
		return err
	}
	if !v.Frozen {
		p.rec.Request = record.Request{}
		p.showComment(ctx, p.commentFor(facts))
	}
	if p.outcome.Revisit = v.AwaitsModel(); !p.outcome.Revisit {
		p.rec.Plan.Draft.Retry = time.Time{}
	}
	subject := record.Shown{Binding: v.binding}
	if facts.Plan != nil {
		for _, scenario := range facts.Plan.ScenariosAndArms() {
			subject.Scenarios = append(subject.Scenarios, scenario.ID)
		}
	}
	return p.conclude(ctx, report.Check(facts), subject, p.work.sources())
}

// publishLabelled passes the check and takes the comment down, without reading the change.
func (p *pass) publishLabelled(ctx context.Context) error {
	c := gate.Case{Level: p.config.StrictestLevel(p.terms.Base), Binding: p.unanalysed(), Labelled: true}
	p.showComment(ctx, "")
	return p.conclude(ctx, report.Check(p.facts(c)), record.Shown{Binding: c.Binding}, "")
}

func (p *pass) unanalysed() gate.Binding { return gate.Binding{Head: p.rec.Head, Base: p.terms.Base} }

func (p *pass) gateCase(ctx context.Context, v *view) (gate.Case, error) {
	c := gate.Case{
		Level: v.Level, Binding: v.binding, Grants: p.rec.Grants,
		BrokenConfig: v.brokenConfig, BreaksConfig: v.breaksConfig,
		Harmless: !v.NeedsPlan, Lighter: v.LighterApplies(), Deleted: v.Deleted,
	}
	if v.judged == nil {
		return c, nil
	}
	c.HasPlan, c.Findings = true, v.judged.findings
	if v.Level != config.Tests || v.judged.parsed == nil {
		return c, nil
	}
	var failed error
	c.Tests = gate.RequiredTests(v.judged.parsed, v.scope, func(path string) gate.TestState {
		state, err := p.testState(ctx, path)
		failed = errors.Join(failed, err)
		return state
	})
	return c, failed
}

func (p *pass) testState(ctx context.Context, path string) (gate.TestState, error) {
	const maxTestBytes = 16 << 20
	content, err := p.work.ReadFile(ctx, p.rec.Head, path, maxTestBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, git.ErrTooLarge):
		return gate.Absent, nil
	case err != nil:
		return gate.Absent, err
	case skeleton.Unfinished(content):
		return gate.Unfinished, nil
	default:
		return gate.Written, nil
	}
}

// facts judges a case, and fills in what every report has.
func (p *pass) facts(c gate.Case) report.Facts {
	return report.Facts{
		RepoURL: p.GitHub.HTMLURL, CloneURL: p.GitHub.CloneURL(),
		Base: p.terms.Base, ConfigID: p.terms.Config,
		Level: c.Level, Verdict: gate.Judge(c),
		LabelledBy: p.terms.Labeller, LabelIgnored: p.terms.Labelled && p.terms.Labeller == "" && !c.InternalError,
	}
}

// describe adds what the analysis found.
func (p *pass) describe(ctx context.Context, v *view, facts *report.Facts) (err error) {
	facts.Scope, facts.ConfigProblems = v.scope, v.configProblems
	last := p.rec.Plan.Draft
	switch {
	case p.terms.Dormant:
		facts.Undrafted = report.Backlog
	case v.Fork && !v.DraftForks:
		facts.Undrafted = report.ForkPolicy
	}
	if !v.NeedsPlan {
		for _, other := range v.others {
			facts.Others = append(facts.Others, other.findings...)
		}
	}
	if facts.Verdict.Reason == gate.Lighter {
		facts.Lighter, facts.Draft = last.Lighter, &last.Draft
	}
	if v.judged == nil {
		return nil
	}
	// Where the record was lost, only the plan itself knows what drafted it.
	if v.judged.own && (last.Model != "" || v.judged.generated() && v.judged.parsed.Origin.Drafter == "rules") {
		facts.Draft = &last.Draft
	}
	facts.Plan, err = p.describePlan(ctx, v)
	return err
}

func (p *pass) describePlan(ctx context.Context, v *view) (described *report.Plan, err error) {
	file := v.judged
	described = &report.Plan{
		Plan: file.parsed, Path: file.path, Text: file.text, Findings: file.findings,
		Own: file.own, Edited: file.edited(), Place: file.place, Why: v.Diversion(),
	}
	if file.parsed == nil {
		described.Plan = &plan.Plan{}
	}
	switch file.place {
	case report.OnBranch:
		described.Commit, err = p.work.LastChange(ctx, p.rec.Head, file.path)
	case report.OnSide:
		if described.SignOff, err = p.signsOff(ctx); err == nil {
			described.Commit, err = p.work.LastChange(ctx, p.work.sideTip, file.path)
		}
	}
	return described, err
}

// commentFor returns nothing where there is no plan to speak of, unless a comment about one
// is already up and the change still needs it.
func (p *pass) commentFor(facts report.Facts) string {
	reason := facts.Verdict.Reason
	if facts.Plan == nil && (p.rec.Comment == "" || reason == gate.NotNeeded || reason == gate.Lighter) {
		return ""
	}
	return report.Comment(facts)
}
