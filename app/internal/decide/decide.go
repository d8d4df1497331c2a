// Package decide picks the next thing to do for a pull request. It is a pure function of what was observed.
package decide

import (
	"time"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/config"
)

// maxUnaskedCommits is how often the bot will restart a pull request's CI by itself.
const maxUnaskedCommits = 3

// Step is the next thing to do for a pull request.
type Step string

// The steps.
const (
	Wait             Step = "wait"
	Draft            Step = "draft"
	RetryModel       Step = "retry the model"
	CommitToBranch   Step = "commit to the branch"
	CommitToSide     Step = "commit to the side branch"
	RemoveFromBranch Step = "remove from the branch"
	RemoveFromSide   Step = "remove from the side branch"
	Scaffold         Step = "scaffold"
	CommitTests      Step = "commit the tests"
	Publish          Step = "publish"
)

// State is all that the decision rests on.
type State struct {
	Now time.Time
	Rec record.Record

	// The pull request.
	Fork, DraftPull, ByBot, FromDefault bool
	// CheckOnly is set for a backlog pull request and under a broken config. Neither gets a draft or a comment.
	CheckOnly bool
	// MaybeLabelled is set for a skip label that may have come from someone with write access.
	MaybeLabelled bool

	// The config.
	Commit     config.Commit
	DraftForks bool
	Level      config.Level

	// The change.
	NeedsPlan   bool
	Fingerprint string
	// Unexamined is set where there is a model, and it has not read this change for the bot.
	Unexamined bool
	// Waived is set while a waiver of the whole gate holds, and Granted while any grant does.
	Waived, Granted bool
	// Proving is set while a test is being written or run.
	Proving bool

	// The bot's own plan. DraftedFor is the fingerprint in its state comment.
	DraftedFor      string
	Edited, Deleted bool
	// BranchEdited and SideEdited are about the copies, which may be older.
	BranchEdited, SideEdited   bool
	Obstructed, SideObstructed bool

	// Other plans in the pull request: one that is current, and one that its author wrote.
	OtherCurrent, OtherByAuthor bool
}

// Next returns the next step. Taking steps until Publish or Wait ends a pass.
func Next(s State) Step {
	if s.CheckOnly {
		return Publish
	}
	switch next := s.planStep(); {
	case next != Publish:
		return next
	case s.Rec.TestCommit.Key != "":
		// A written test goes first, or a skeleton would take its place.
		return CommitTests
	case s.Rec.Scaffold.Key != "":
		return Scaffold
	default:
		return Publish
	}
}

// AwaitsDraft reports whether a draft is due, now or once the pushes pause.
func (s State) AwaitsDraft() bool {
	next := Next(s)
	return next == Draft || next == RetryModel || next == Wait
}

func (s State) planStep() Step {
	switch {
	case s.Rec.Request.Stage == record.Wanted:
		return Draft
	case !s.NeedsPlan && !s.Rec.Asked:
		return s.removal()
	case s.Rec.Request.Stage == record.Unasked && s.leavesPlanAlone():
		return Publish
	case s.outdated() && s.mayDraftUnasked() && s.Rec.Plan.EverDrafted() && s.Now.Before(s.Rec.DraftAfter):
		return Wait
	case s.outdated() && s.mayDraftUnasked():
		return Draft
	case s.AwaitsModel() && !s.Now.Before(s.Rec.Plan.LastDraft.RetryAt):
		return RetryModel
	default:
		return s.delivery()
	}
}

// leavesPlanAlone reports whether people have taken the plan out of the bot's hands. Where the gate
// rests on warnings, bringing a plan does not keep the bot from looking for them.
func (s State) leavesPlanAlone() bool {
	return s.Deleted || s.bringsPlan() && s.Level != config.Warnings
}

func (s State) bringsPlan() bool {
	return s.Rec.Plan.OnBranch == "" && (s.OtherCurrent || s.OtherByAuthor && !s.Rec.Asked)
}

// outdated reports whether the change needs a draft that has not been tried.
func (s State) outdated() bool {
	own := s.Rec.Plan
	switch {
	case !s.NeedsPlan:
		return false
	case own.Text == "":
		return !s.LighterApplies()
	default:
		return !s.planSuffices() && own.LastDraft.Fingerprint != s.Fingerprint
	}
}

// planSuffices reports whether the plan is for this change. Someone may have drafted it on their own
// machine, which does not do where the gate rests on the model's warnings.
func (s State) planSuffices() bool {
	return s.DraftedFor == s.Fingerprint && (s.Level != config.Warnings || !s.Unexamined)
}

// LighterApplies reports whether the drafter's answer that this change needs no plan counts.
func (s State) LighterApplies() bool {
	last := s.Rec.Plan.LastDraft
	return last.Lighter != "" && last.Fingerprint == s.Fingerprint && s.Level.AcceptsLighter()
}

// mayDraftUnasked is false under a waiver, which a new plan would end.
func (s State) mayDraftUnasked() bool {
	return !s.Waived && !s.MaybeLabelled && (!s.Fork || s.DraftForks)
}

// AwaitsModel reports whether the plan stands in for one that the model, once back, should write.
func (s State) AwaitsModel() bool {
	own := s.Rec.Plan
	settledByHand := s.Granted || s.Edited && s.planSuffices() || s.leavesPlanAlone()
	standsIn := own.LastDraft.Fallback == record.Outage && (own.Text != "" || s.LighterApplies())
	return standsIn && (s.NeedsPlan || s.Rec.Asked) && !s.CheckOnly && !s.MaybeLabelled && !settledByHand
}

func (s State) delivery() Step {
	own := s.Rec.Plan
	if own.Text == "" || own.IsOnBranch() {
		return Publish
	}
	switch why := s.WhyOffBranch(); {
	case why == "":
		return CommitToBranch
	case why == record.Never || why == record.Proving || own.IsOnSide() || own.SideRefused || s.SideObstructed:
		return Publish
	default:
		return CommitToSide
	}
}

// removal takes back the untouched copies of a plan that is no longer needed.
func (s State) removal() Step {
	own := s.Rec.Plan
	mayCommit := s.obstacle() == "" && !s.DraftPull && s.Commit == config.CommitAuto
	switch {
	case s.Commit == config.CommitNever || s.Edited:
		return Publish
	case own.OnBranch != "" && !s.BranchEdited && mayCommit:
		return RemoveFromBranch
	case own.OnSide != "" && !s.SideEdited && !own.SideRefused:
		return RemoveFromSide
	default:
		return Publish
	}
}

// obstacle says why the bot makes no commit of its own accord on the pull request's branch.
func (s State) obstacle() record.OffBranchReason {
	switch keptOff := s.Rec.Plan.KeptOffBranch; {
	case s.Commit == config.CommitNever:
		return record.Never
	case s.Fork:
		return record.Fork
	case s.FromDefault:
		return record.FromDefault
	case s.ByBot:
		return record.BotPull
	case s.Obstructed:
		return record.Obstructed
	case keptOff != record.Dropped:
		return keptOff
	default:
		return ""
	}
}

// WhyOffBranch says why the plan's newest version does not go on the pull request's branch.
func (s State) WhyOffBranch() record.OffBranchReason {
	switch {
	case s.obstacle() != "":
		return s.obstacle()
	case s.DraftPull:
		return record.DraftPull
	case s.Commit == config.CommitOnCommand && !s.Rec.Asked:
		return record.OnCommand
	case s.Rec.Request.Stage != record.Unasked:
		return ""
	case s.bringsPlan() && s.Level == config.Warnings:
		return record.HasOwnPlan
	case s.Rec.Plan.KeptOffBranch == record.Dropped:
		return record.Dropped
	case s.Rec.Plan.OtherCommits() >= maxUnaskedCommits:
		return record.ManyCommits
	case s.Proving && s.Rec.Plan.OnBranch != "":
		// The results will change the plan again, and one commit serves for both.
		return record.Proving
	default:
		return ""
	}
}
