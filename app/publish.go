package app

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// publish judges the pull request and shows the result: the comment, and last the check.
func (p *pass) publish(ctx context.Context, v *view) error {
	if v.Level == config.Tests && v.judged != nil && v.judged.parsed != nil {
		required, err := ledger.RequiredTests(ctx, v.change, v.judged.parsed)
		if err != nil {
			return fmt.Errorf("reading the change's tests: %w", err)
		}
		v.gate.Tests = required
	}
	losses, err := p.work.lostCover()
	if err != nil {
		return fmt.Errorf("reading the merged plans: %w", err)
	}
	facts := p.judge(v.gate)
	facts.Losses = losses
	v.describe(&facts)
	subject := record.ShownCheck{Binding: v.gate.Binding, Warnings: map[string]string{}}
	for _, w := range v.warnings {
		subject.Warnings[w.ID] = w.Now.Cited
	}
	facts.Proofs = v.describeProofs(p.rec.Proofs)
	if facts.Plan != nil {
		if err := p.locatePlan(ctx, facts.Plan); err != nil {
			return err
		}
		for _, scenario := range facts.Plan.ScenariosAndArms() {
			subject.Scenarios = append(subject.Scenarios, scenario.ID)
		}
	}
	if !v.CheckOnly {
		p.rec.Request = record.Request{}
		summary, tests := summaryFor(facts, p.rec.CommentDigest != "")
		isUp := p.comments.showSummary(ctx, summary)
		if isUp {
			subject.Tests = tests
		}
	}
	p.outcome.Revisit = v.AwaitsModel()
	if !p.outcome.Revisit {
		p.rec.Plan.LastDraft.RetryAt = time.Time{}
	}
	return p.conclude(ctx, facts, subject, p.work.digest())
}

// publishLabelled passes the check and takes the comment down, without reading the change.
func (p *pass) publishLabelled(ctx context.Context) error {
	c := gate.Case{Level: p.config.StrictestLevel(p.conditions.Target()), Binding: p.unanalysed(), Labelled: true}
	p.comments.showSummary(ctx, "")
	return p.conclude(ctx, p.judge(c), record.ShownCheck{Binding: c.Binding}, "")
}

// unanalysed is the binding of a check that did not read the change.
func (p *pass) unanalysed() gate.Binding {
	return gate.Binding{Head: p.rec.Head, Base: p.conditions.Base}
}

// judge applies the gate, and fills in what every report has.
func (p *pass) judge(c gate.Case) report.Facts {
	return report.Facts{
		RepoURL: p.GitHub.HTMLURL, CloneURL: p.GitHub.CloneURL(),
		Conditions: p.conditions, Level: c.Level, Verdict: gate.Judge(c),
	}
}

// conclude makes facts the pull request's verdict, and completes the check with it.
func (p *pass) conclude(ctx context.Context, facts report.Facts, subject record.ShownCheck, gitDigest string) error {
	content := report.Check(facts)
	return p.check.conclude(ctx, record.Verdict{
		Head: p.rec.Head, Conclusion: facts.Verdict.Conclusion, Title: content.Title,
		Conditions: p.conditions, GitDigest: gitDigest, Subject: subject,
		MergeBase: cmp.Or(p.work.mergeBase, p.rec.Verdict.MergeBase),
	}, content)
}

// describe adds what the analysis found.
func (v *view) describe(facts *report.Facts) {
	facts.Scope, facts.ConfigProblems, facts.ForkMustAsk = v.change.Scope, v.configProblems, v.Fork && !v.DraftForks
	facts.Settings, facts.Warnings, facts.Fork = v.settings.Paths, v.warnings, v.Fork
	facts.Unread = v.Rec.Examined.Unread(v.change.Scope)
	if !v.NeedsPlan {
		for _, other := range v.others {
			facts.OtherFindings = append(facts.OtherFindings, other.findings...)
		}
	}
	last, file := v.Rec.Plan.LastDraft, v.judged
	if v.gate.Lighter && file == nil {
		facts.Draft = &last
	}
	if file == nil {
		return
	}
	// Where the record was lost, only the plan itself knows what drafted it.
	byRules := file.generated() && file.parsed.Origin.Drafter == planner.DrafterRules
	if file.own && (last.Model != "" || byRules) {
		facts.Draft = &last
	}
	facts.Plan = &report.Plan{
		Plan: cmp.Or(file.parsed, &plan.Plan{}), Path: file.path, Text: file.text, Findings: file.findings,
		Own: file.own, Edited: file.edited(), Place: file.place, WhyOffBranch: v.WhyOffBranch(),
	}
}

// describeProofs leaves out those whose warning or plan has gone.
func (v *view) describeProofs(proofs []record.Proof) (shown []report.Proof) {
	for _, proof := range proofs {
		if _, stands := v.warning(proof.Warning); stands || proof.Warning == "" && v.judged != nil {
			shown = append(shown, report.Proof{
				Proof: proof, Committed: v.holds(proof.Test), CanCommit: v.takesCode(),
				TestIsCurrent: proof.Test.On.Files == v.files, TestIsBroken: v.testIsBroken(proof),
				SetbackIsCurrent: proof.Setback.Reason != "" && proof.Tried.Files == v.files,
			})
		}
	}
	return shown
}

// locatePlan fills in what is needed to link to the plan, and to take it off the side branch.
func (p *pass) locatePlan(ctx context.Context, shown *report.Plan) (err error) {
	switch shown.Place {
	case record.OnBranch:
		shown.Commit, err = p.work.LastChange(ctx, p.rec.Head, shown.Path)
	case record.OnSide:
		shown.SignOff, err = p.signsOff(ctx)
		if err != nil {
			return err
		}
		shown.Commit, err = p.work.LastChange(ctx, p.work.sideTip, shown.Path)
	}
	return err
}

// summaryFor returns the pull request's comment. There is none without a plan, unless a comment
// about one is already up and the change still needs it.
func summaryFor(facts report.Facts, alreadyUp bool) (text string, tests []string) {
	reason := facts.Verdict.Reason
	needsNone := reason == gate.NotNeeded || reason == gate.Lighter || reason == gate.UnapprovedSettings
	if facts.Plan == nil && len(facts.Warnings) == 0 && (!alreadyUp || needsNone) {
		return "", nil
	}
	return report.Comment(facts)
}
