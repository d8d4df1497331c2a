package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/testplan/testplan/app/internal/clone"
	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/history"
)

// findPlans reads the plans on both branches, and tells the record what became of the bot's.
func (v *view) findPlans(ctx context.Context, w *workspace, rec *record.Record) error {
	own := &rec.Plan
	files, err := w.plansOnBranch(ctx, own.Path)
	if err != nil {
		return err
	}
	v.onBranch, v.others = splitOwn(files, own.Path, w.number)
	if err := v.dropPlansOfOtherChanges(ctx, w, rec.Former); err != nil {
		return err
	}
	own.Path = cmp.Or(v.onBranch.path, own.Path)
	onSide, err := w.planOnSide(ctx, own.Path)
	if err != nil {
		return err
	}
	own.Path = cmp.Or(own.Path, onSide.path)

	copies := record.Copies{Head: w.head, Branch: v.onBranch.text, Side: onSide.text, SideEdited: onSide.edited()}
	if err := v.traceCopies(ctx, w, own, &copies); err != nil {
		return err
	}
	before := own.Text
	own.Track(copies)
	if own.Text != before && rec.Request.Stage == record.Drafted {
		// Someone edited the plan while the draft that was asked for waited, so it must be merged again.
		rec.Request.Stage = record.Wanted
	}
	// Where the gate rests on warnings, the bot goes on looking for them under a plan that has replaced its own.
	hasAuthors := slices.ContainsFunc(v.others, func(f planFile) bool { return f.byAuthor() })
	replaced := hasAuthors && v.Level == config.Warnings
	v.Deleted = copies.Removed && !own.RemovalExcused && !replaced
	v.BranchEdited, v.SideEdited = v.onBranch.edited(), copies.SideEdited
	v.SideObstructed = v.SideObstructed || own.SideHasUnmergedEdit()
	if own.Text == "" || v.Deleted {
		return nil
	}
	v.newest = parsePlan(own.Path, own.Text, own.Place())
	v.newest.own, v.Edited = true, v.newest.edited()
	if v.newest.generated() {
		v.DraftedFor = rec.Former.Present(v.newest.parsed.Origin.Fingerprint)
	} else {
		v.DraftedFor = v.Fingerprint // Someone rewrote the side branch's copy, which makes it theirs.
	}
	return nil
}

// splitOwn separates the bot's plan from the others. It goes by the number in the file's name where
// the record knows no path, or the file was renamed.
func splitOwn(files []planFile, ownPath string, number int) (own planFile, others []planFile) {
	i := slices.IndexFunc(files, func(f planFile) bool { return f.path == ownPath })
	if i < 0 {
		i = slices.IndexFunc(files, func(f planFile) bool {
			return f.added && f.generated() && gate.PullNumberOf(f.path) == number
		})
	}
	if i < 0 || !files[i].generated() {
		return planFile{}, files
	}
	own = files[i]
	own.own = true
	return own, slices.Delete(files, i, i+1)
}

// dropPlansOfOtherChanges leaves among the others only the plans that may be about this change.
func (v *view) dropPlansOfOtherChanges(ctx context.Context, w *workspace, former record.FormerFingerprint) error {
	if !v.NeedsPlan {
		return nil
	}
	var kept []planFile
	for _, file := range v.others {
		if file.parsed == nil {
			kept = append(kept, file)
			continue
		}
		// After a squash merge, a branch that carries on still seems to add its plan.
		inBase, err := w.OccupantOf(ctx, w.baseTip, file.path)
		if err != nil {
			return err
		}
		// The record also knows a former fingerprint that cannot be worked out again.
		origin := &file.parsed.Origin
		origin.Fingerprint = former.Present(origin.Fingerprint)
		if !gate.IsForAnotherChange(file.path, file.parsed, !file.added || inBase != clone.Vacant, v.change) {
			kept = append(kept, file)
		}
	}
	v.others = kept
	return nil
}

// traceCopies asks git how the branch's copy came to differ or be gone, and what stands in the plan's place.
func (v *view) traceCopies(ctx context.Context, w *workspace, own *record.Plan, copies *record.Copies) error {
	if own.Path == "" {
		return nil
	}
	if copies.Side == "" {
		occupant, err := w.OccupantOf(ctx, w.sideTip, own.Path)
		if err != nil {
			return err
		}
		v.SideObstructed = occupant != clone.Vacant
	}
	if copies.Branch != "" {
		if own.SeenAt == "" || record.Digest(copies.Branch) == own.OnBranch {
			return nil
		}
		descends, err := w.Descends(ctx, w.mergeBase, w.head, own.SeenAt)
		copies.Rewritten = !descends
		return err
	}
	occupant, err := w.OccupantOf(ctx, w.head, own.Path)
	v.Obstructed = occupant != clone.Vacant
	if err != nil || v.Obstructed {
		return err
	}
	copies.Removed, err = w.RemovedSince(ctx, w.mergeBase, own.SeenAt, w.head, own.Path)
	return err
}

// checkPlans runs the self-checks on every plan that the gate might judge.
func (v *view) checkPlans(ctx context.Context) error {
	past := history.New(v.change.Repo, v.change.Range.Head)
	for i := range v.others {
		other := &v.others[i]
		against := v.change
		if !other.added && !v.NeedsPlan {
			against = past.Merged(ctx, v.change, other.path)
		}
		if err := other.selfCheck(ctx, against); err != nil {
			return err
		}
		v.OtherCurrent = v.OtherCurrent || gate.Current(other.findings)
		v.OtherByAuthor = v.OtherByAuthor || other.byAuthor()
	}
	if v.onBranch.text != "" && v.onBranch.text != v.newest.text {
		if err := v.onBranch.selfCheck(ctx, v.change); err != nil {
			return err
		}
	}
	if v.newest.text == "" {
		return nil
	}
	return v.newest.selfCheck(ctx, v.change)
}

// choosePlan returns the plan that the gate judges: a current one in the pull request, or
// failing that the bot's, wherever it is.
func (v *view) choosePlan() *planFile {
	if !v.NeedsPlan {
		if v.Rec.Asked && v.newest.text != "" {
			return &v.newest
		}
		return nil
	}
	var inPullRequest, byBot, byAuthor []*planFile
	if v.newest.text != "" {
		byBot = append(byBot, &v.newest)
		if v.newest.place == record.OnBranch {
			inPullRequest = append(inPullRequest, &v.newest)
		} else if v.onBranch.text != "" {
			byBot = append(byBot, &v.onBranch)
		}
	}
	for i := range v.others {
		inPullRequest = append(inPullRequest, &v.others[i])
		if v.others[i].byAuthor() {
			byAuthor = append(byAuthor, &v.others[i])
		}
	}
	inPullRequest = slices.DeleteFunc(inPullRequest, func(f *planFile) bool { return !gate.Current(f.findings) })
	for _, candidates := range [][]*planFile{inPullRequest, byBot, byAuthor} {
		if len(candidates) > 0 {
			return slices.MinFunc(candidates, func(a, b *planFile) int {
				return gate.ComparePlans(a.findings, b.findings)
			})
		}
	}
	return nil
}
