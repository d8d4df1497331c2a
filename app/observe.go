package app

import (
	"context"
	"slices"

	"github.com/testplan/testplan/app/internal/decide"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/planning/gate"
)

// view is a pull request as observed: the state that decides the next step, and what the step works on.
type view struct {
	decide.State
	change *change.Change
	// gate is what the gate will judge, but for the tests, which only publishing looks for.
	gate           gate.Case
	configProblems []config.Problem
	settings       gate.Settings

	// warnings are the record's, as they stand at this head.
	warnings []gate.Standing

	// files identifies the code for tests. It is empty until a proof needs it.
	files string

	// newest is the bot's plan, and onBranch its copy in the pull request. Either may be empty.
	newest, onBranch planFile
	// others are the other plans in the pull request.
	others []planFile
	// judged is the plan that the gate looks at. It is nil where there is none.
	judged *planFile
}

// observe looks at the pull request. It also brings the record's plan up to date with people's edits.
func (p *pass) observe(ctx context.Context) (*view, error) {
	opened, err := p.work.openChange(ctx, p.config.ChangeOptions())
	if err != nil {
		return nil, err
	}
	v := &view{change: opened, State: decide.State{
		Now:         p.Now(),
		Fork:        p.pr.FromFork(),
		DraftPull:   p.pr.Draft,
		ByBot:       p.pr.User.IsBot(),
		FromDefault: p.pr.Head.Ref == p.GitHub.DefaultBranch,
		Commit:      p.config.Commit,
		DraftForks:  p.config.DraftForks,
		Level:       p.config.LevelForChange(p.pr.Target(), opened.Scope),
		NeedsPlan:   opened.Scope.Verdict != diffscope.VerdictSkip,
		Fingerprint: opened.Scope.Fingerprint,
	}}
	v.MaybeLabelled, v.gate.Strictest = p.conditions.LabellerGone, p.config.StrictestLevel(p.pr.Target())
	v.Unexamined = p.Model != nil && p.rec.Examined.Fingerprint != v.Fingerprint
	v.settings, err = gate.ChangedSettings(opened)
	if err != nil {
		return nil, err
	}
	p.rec.NoteFingerprint(p.pr.Base.Ref, v.Fingerprint)
	if err := v.checkConfig(ctx, p.config, p.pr.Base.Ref == p.GitHub.DefaultBranch); err != nil {
		return nil, err
	}
	if err := v.findPlans(ctx, p.work, &p.rec); err != nil {
		return nil, err
	}
	if err := v.reviewWarnings(ctx, &p.rec); err != nil {
		return nil, err
	}
	v.CheckOnly = p.conditions.Backlog || v.gate.BrokenConfig
	if !v.CheckOnly {
		v.writeStates(&p.rec)
		v.writeResults(&p.rec)
	}
	if err := v.checkPlans(ctx); err != nil {
		return nil, err
	}
	v.Rec = p.rec
	v.judged = v.choosePlan()
	v.prepareGate(p.pr.Base.Ref)
	return v, nil
}

// checkConfig validates a config that the pull request changes. A valid one that is bound for the
// default branch repairs a broken one there.
func (v *view) checkConfig(ctx context.Context, current repoConfig, intoDefault bool) error {
	changes := slices.ContainsFunc(v.change.Scope.Files, func(f diffscope.File) bool {
		return config.IsPath(f.Path) || config.IsPath(f.OldPath)
	})
	if changes {
		proposed, err := asRepoConfig(config.Load(ctx, v.change.Repo, v.change.Range.Head))
		if err != nil {
			return err
		}
		v.configProblems, v.gate.BreaksConfig = proposed.problems, len(proposed.problems) > 0
	}
	repairs := changes && !v.gate.BreaksConfig && intoDefault
	v.gate.BrokenConfig = current.isBroken() && !repairs
	if v.gate.BrokenConfig && !v.gate.BreaksConfig {
		v.configProblems = current.problems
	}
	return nil
}

// prepareGate fills in the gate's case, and works out which grants hold for it.
func (v *view) prepareGate(base string) {
	c := &v.gate
	c.Level, c.Grants, c.OpenWarnings = v.Level, v.Rec.Grants, gate.Open(v.warnings)
	c.Harmless, c.Lighter, c.Deleted = !v.NeedsPlan, v.LighterApplies(), v.Deleted
	c.Binding = gate.Binding{
		Head: v.Rec.Head, Base: base, Analysed: true, Fingerprint: v.Fingerprint, Settings: v.settings.Digest,
	}
	if v.judged != nil {
		c.HasPlan, c.Findings, c.Binding.Plan = true, v.judged.findings, v.judged.digest()
	}
	holding, _ := c.Grants.Split(c.Binding)
	_, v.Waived = holding.Find(gate.Waiver, "")
	v.Granted = len(holding) > 0
}
