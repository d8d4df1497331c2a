package app

import (
	"context"
	"slices"
	"time"

	"github.com/testplan/testplan/app/internal/gate"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/plan"
)

// view is a pull request as observed: the state that decides the next step, and what the step works on.
type view struct {
	state
	scope *diffscope.Scope
	// newest is the bot's plan, and onBranch its copy in the pull request. Either may be empty.
	newest, onBranch planFile
	// others are the other plans in the pull request.
	others []planFile
	// judged is the plan that the gate looks at. It is nil where there is none.
	judged  *planFile
	binding gate.Binding

	brokenConfig, breaksConfig bool
	configProblems             []config.Problem
}

func (p *pass) observe(ctx context.Context) (*view, error) {
	scope, err := p.analyse(ctx)
	if err != nil {
		return nil, err
	}
	v := &view{scope: scope, state: state{
		now:         time.Now(),
		fork:        p.pr.FromFork(),
		draft:       p.pr.Draft,
		byBot:       p.pr.User.IsBot(),
		fromDefault: p.pr.Head.Ref == p.GitHub.DefaultBranch,
		commit:      p.config.Commit,
		draftForks:  p.config.DraftForks,
		level:       p.config.LevelFor(p.pr.Base.Ref, riskyPaths(scope)),
		needsPlan:   scope.Verdict != diffscope.VerdictSkip,
		fingerprint: scope.Fingerprint,
	}}
	for _, look := range []func(context.Context, *view) error{p.observeConfig, p.observeOwnPlan, p.observeFindings} {
		if err := look(ctx, v); err != nil {
			return nil, err
		}
	}
	v.rec, v.frozen = p.rec, p.terms.Dormant || v.brokenConfig
	v.judged = v.choosePlan()
	v.binding = gate.Binding{Head: p.rec.Head, Base: p.pr.Base.Ref, Analysed: true, Fingerprint: scope.Fingerprint}
	if v.judged != nil {
		v.binding.Plan = v.judged.digest()
	}
	holding, _ := p.rec.Grants.Split(v.binding)
	_, v.waived = holding.Find(gate.Waiver, "")
	v.granted = len(holding) > 0
	return v, nil
}

// riskyPaths leaves out harmless files, so that a line in a changelog does not pick the gate's level.
func riskyPaths(scope *diffscope.Scope) []string {
	var paths []string
	for _, file := range scope.Files {
		if file.Harmless == "" {
			paths = append(paths, file.Path, file.OldPath)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// observeConfig validates a config that the pull request changes. One that is valid
// repairs a broken one on the default branch.
func (p *pass) observeConfig(ctx context.Context, v *view) error {
	changes := slices.ContainsFunc(v.scope.Files, func(f diffscope.File) bool { return f.Path == config.Path || f.OldPath == config.Path })
	if changes {
		proposed, err := asRepoConfig(config.Load(ctx, p.work.repo, p.rec.Head))
		if err != nil {
			return err
		}
		v.configProblems, v.breaksConfig = proposed.problems, len(proposed.problems) > 0
	}
	repairs := changes && !v.breaksConfig && p.pr.Base.Ref == p.GitHub.DefaultBranch
	v.brokenConfig = len(p.config.problems) > 0 && !repairs
	if v.brokenConfig && !v.breaksConfig {
		v.configProblems = p.config.problems
	}
	return nil
}

func (p *pass) observeOwnPlan(ctx context.Context, v *view) error {
	files, err := p.plansInPullRequest(ctx)
	if err != nil {
		return err
	}
	v.onBranch, v.others = p.takeOwn(files)
	side, err := p.sideCopy(ctx)
	if err != nil {
		return err
	}
	seen, err := p.sight(ctx, v, side)
	if err != nil {
		return err
	}
	own := &p.rec.Plan
	before := own.Text
	own.track(seen)
	if own.Text != before && p.rec.Request.Stage == drafted {
		p.rec.Request.Stage = wanted // the draft that was asked for lost to an edit, and must be merged anew
	}
	v.deleted = seen.removed && !own.Pardoned
	v.branchEdited, v.sideEdited = v.onBranch.edited(), side.edited()
	if own.Text == "" || v.deleted {
		return nil
	}
	v.newest = parsePlan(own.Path, own.Text, own.place())
	v.newest.own, v.edited = true, v.newest.edited()
	if v.newest.generated() {
		v.draftedFor = v.newest.parsed.Origin.Fingerprint
	} else {
		v.draftedFor = v.fingerprint // someone rewrote the side branch's copy, which makes it theirs
	}
	return nil
}

func (o ownPlan) place() report.Place {
	switch {
	case o.isOnBranch():
		return report.OnBranch
	case o.isOnSide():
		return report.OnSide
	default:
		return report.InCheck
	}
}

// sight asks git what became of the bot's plan, and what stands in its way.
func (p *pass) sight(ctx context.Context, v *view, side planFile) (seen sighting, err error) {
	w, own, head := &p.work, p.rec.Plan, p.rec.Head
	seen = sighting{head: head, branch: v.onBranch.text, side: side.text}
	if own.Path == "" {
		return seen, nil
	}
	if side.text == "" {
		onSide, err := w.occupantOf(ctx, w.sideTip, own.Path)
		if err != nil {
			return seen, err
		}
		v.sideObstructed = onSide != vacant
	}
	if seen.branch != "" {
		if own.SeenAt != "" && digest(seen.branch) != own.OnBranch {
			descends, err := w.descends(ctx, head, own.SeenAt)
			seen.rewritten = !descends
			return seen, err
		}
		return seen, nil
	}
	onBranch, err := w.occupantOf(ctx, head, own.Path)
	if v.obstructed = onBranch != vacant; err != nil || v.obstructed {
		return seen, err
	}
	seen.removed, err = w.removedSince(ctx, own.SeenAt, head, own.Path)
	return seen, err
}

func (p *pass) observeFindings(ctx context.Context, v *view) error {
	if v.needsPlan {
		// A project-wide plan says nothing about this change.
		v.others = slices.DeleteFunc(v.others, func(f planFile) bool { return f.parsed != nil && f.parsed.Mode == plan.ProjectWide })
	}
	for i := range v.others {
		other := &v.others[i]
		if err := p.selfCheck(ctx, other, v.scope); err != nil {
			return err
		}
		v.otherCurrent = v.otherCurrent || gate.Current(other.findings)
		v.authored = v.authored || other.authored()
	}
	if v.onBranch.text != "" && v.onBranch.text != v.newest.text {
		if err := p.selfCheck(ctx, &v.onBranch, v.scope); err != nil {
			return err
		}
	}
	if v.newest.text == "" {
		return nil
	}
	return p.selfCheck(ctx, &v.newest, v.scope)
}

// choosePlan returns the plan that the gate judges: a current one in the pull request, or
// failing that the bot's, wherever it is. Among equals, one with no errors wins.
func (v *view) choosePlan() *planFile {
	if !v.needsPlan {
		if v.rec.Asked && v.newest.text != "" {
			return &v.newest
		}
		return nil
	}
	var inPullRequest, bots, authored []*planFile
	if v.newest.text != "" {
		bots = append(bots, &v.newest)
		if v.newest.place == report.OnBranch {
			inPullRequest = append(inPullRequest, &v.newest)
		} else if v.onBranch.text != "" {
			bots = append(bots, &v.onBranch)
		}
	}
	for i := range v.others {
		inPullRequest = append(inPullRequest, &v.others[i])
		if v.others[i].authored() {
			authored = append(authored, &v.others[i])
		}
	}
	inPullRequest = slices.DeleteFunc(inPullRequest, func(f *planFile) bool { return !gate.Current(f.findings) })
	for _, candidates := range [][]*planFile{inPullRequest, bots, authored} {
		if len(candidates) > 0 {
			clean := slices.IndexFunc(candidates, func(f *planFile) bool { return gate.Errors(f.findings) == 0 })
			return candidates[max(clean, 0)]
		}
	}
	return nil
}
