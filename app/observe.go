package app

import (
	"context"
	"slices"

	"github.com/testplan/testplan/app/internal/clone"
	"github.com/testplan/testplan/app/internal/decide"
	"github.com/testplan/testplan/app/internal/gate"
	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/config"
)

// view is a pull request as observed: the state that decides the next step, and what the step works on.
type view struct {
	decide.State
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
	v := &view{scope: scope, State: decide.State{
		Now:         p.Now(),
		Fork:        p.pr.FromFork(),
		Draft:       p.pr.Draft,
		ByBot:       p.pr.User.IsBot(),
		FromDefault: p.pr.Head.Ref == p.GitHub.DefaultBranch,
		Commit:      p.config.Commit,
		DraftForks:  p.config.DraftForks,
		Level:       p.config.LevelFor(p.pr.Base.Ref, riskyPaths(scope)),
		NeedsPlan:   scope.Verdict != diffscope.VerdictSkip,
		Fingerprint: scope.Fingerprint,
	}}
	for _, look := range []func(context.Context, *view) error{p.observeConfig, p.observeOwnPlan, p.observeFindings} {
		if err := look(ctx, v); err != nil {
			return nil, err
		}
	}
	v.Rec, v.Frozen = p.rec, p.terms.Dormant || v.brokenConfig
	v.judged = v.choosePlan()
	v.binding = gate.Binding{Head: p.rec.Head, Base: p.pr.Base.Ref, Analysed: true, Fingerprint: scope.Fingerprint}
	if v.judged != nil {
		v.binding.Plan = v.judged.digest()
	}
	holding, _ := p.rec.Grants.Split(v.binding)
	_, v.Waived = holding.Find(gate.Waiver, "")
	v.Granted = len(holding) > 0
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
		proposed, err := asRepoConfig(config.Load(ctx, p.work.Repo, p.rec.Head))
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
	own.Track(seen)
	if own.Text != before && p.rec.Request.Stage == record.Drafted {
		p.rec.Request.Stage = record.Wanted // the draft that was asked for lost to an edit, and must be merged anew
	}
	v.Deleted = seen.Removed && !own.Pardoned
	v.BranchEdited, v.SideEdited = v.onBranch.edited(), seen.SideEdited
	v.SideObstructed = v.SideObstructed || own.SideIsStranded()
	if own.Text == "" || v.Deleted {
		return nil
	}
	v.newest = parsePlan(own.Path, own.Text, own.Place())
	v.newest.own, v.Edited = true, v.newest.edited()
	if v.newest.generated() {
		v.DraftedFor = v.newest.parsed.Origin.Fingerprint
	} else {
		v.DraftedFor = v.Fingerprint // someone rewrote the side branch's copy, which makes it theirs
	}
	return nil
}

// sight asks git what became of the bot's plan, and what stands in its way.
func (p *pass) sight(ctx context.Context, v *view, side planFile) (seen record.Sighting, err error) {
	w, own, head := &p.work, p.rec.Plan, p.rec.Head
	seen = record.Sighting{Head: head, Branch: v.onBranch.text, Side: side.text, SideEdited: side.edited()}
	if own.Path == "" {
		return seen, nil
	}
	if side.text == "" {
		onSide, err := w.OccupantOf(ctx, w.sideTip, own.Path)
		if err != nil {
			return seen, err
		}
		v.SideObstructed = onSide != clone.Vacant
	}
	if seen.Branch != "" {
		if own.SeenAt != "" && record.Digest(seen.Branch) != own.OnBranch {
			descends, err := w.Descends(ctx, w.mergeBase, head, own.SeenAt)
			seen.Rewritten = !descends
			return seen, err
		}
		return seen, nil
	}
	onBranch, err := w.OccupantOf(ctx, head, own.Path)
	if v.Obstructed = onBranch != clone.Vacant; err != nil || v.Obstructed {
		return seen, err
	}
	seen.Removed, err = w.RemovedSince(ctx, w.mergeBase, own.SeenAt, head, own.Path)
	return seen, err
}

func (p *pass) observeFindings(ctx context.Context, v *view) error {
	if v.NeedsPlan {
		// A project-wide plan says nothing about this change.
		v.others = slices.DeleteFunc(v.others, planFile.isProjectWide)
	}
	for i := range v.others {
		other := &v.others[i]
		if err := p.selfCheck(ctx, other, v.scope); err != nil {
			return err
		}
		v.OtherCurrent = v.OtherCurrent || gate.Current(other.findings)
		v.Authored = v.Authored || other.authored()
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
	if !v.NeedsPlan {
		if v.Rec.Asked && v.newest.text != "" {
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
