package app

import (
	"time"

	"github.com/testplan/testplan/app/internal/gate"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/config"
)

// maxUnaskedCommits is how often the bot will restart a pull request's CI by itself.
const maxUnaskedCommits = 3

// step is the next thing to do for a pull request.
type step string

const (
	stepWait             step = "wait"
	stepDraft            step = "draft"
	stepRetryModel       step = "retry the model"
	stepCommitToBranch   step = "commit to the branch"
	stepCommitToSide     step = "commit to the side branch"
	stepRemoveFromBranch step = "remove from the branch"
	stepRemoveFromSide   step = "remove from the side branch"
	stepScaffold         step = "scaffold"
	stepPublish          step = "publish"
)

// state is all that the decision rests on.
type state struct {
	now time.Time
	rec record

	// The pull request.
	fork, draft, byBot, fromDefault bool
	// frozen is set for a dormant pull request and under a broken config: both get a check only.
	frozen bool

	// The config.
	commit     config.Commit
	draftForks bool
	level      config.Level

	// The change.
	needsPlan   bool
	fingerprint string
	// waived is set while a waiver of the whole gate holds, and granted while any grant does.
	waived, granted bool

	// The bot's own plan. draftedFor is the fingerprint in its state comment.
	draftedFor      string
	edited, deleted bool
	// branchEdited and sideEdited are about the copies, which may be older.
	branchEdited, sideEdited   bool
	obstructed, sideObstructed bool

	// Other plans in the pull request: one that is current, and one that its author wrote.
	otherCurrent, authored bool
}

// decide returns the next step. Taking steps until stepPublish or stepWait ends a pass.
func decide(s state) step {
	if s.frozen {
		return stepPublish
	}
	next := s.planStep()
	if next == stepPublish && s.rec.Scaffold.Key != "" {
		return stepScaffold
	}
	return next
}

func (s state) planStep() step {
	switch {
	case s.rec.Request.Stage == wanted:
		return stepDraft
	case !s.needsPlan && !s.rec.Asked:
		return s.removal()
	case s.rec.Request.Stage == unasked && s.leavesPlanAlone():
		return stepPublish
	case s.outdated() && s.mayDraftUnasked() && s.rec.Plan.everDrafted() && s.now.Before(s.rec.Calm):
		return stepWait
	case s.outdated() && s.mayDraftUnasked():
		return stepDraft
	case s.awaitsModel() && !s.now.Before(s.rec.Plan.Draft.Retry):
		return stepRetryModel
	default:
		return s.delivery()
	}
}

func (o ownPlan) everDrafted() bool { return o.Path != "" || o.Draft.Lighter != "" }

// leavesPlanAlone reports whether people have taken the plan out of the bot's hands.
func (s state) leavesPlanAlone() bool {
	return s.deleted || s.rec.Plan.OnBranch == "" && (s.otherCurrent || s.authored && !s.rec.Asked)
}

// outdated reports whether the change needs a draft that has not been tried.
func (s state) outdated() bool {
	own := s.rec.Plan
	switch {
	case !s.needsPlan:
		return false
	case own.Text == "":
		return !s.lighterApplies()
	default:
		return s.draftedFor != s.fingerprint && own.Draft.Fingerprint != s.fingerprint
	}
}

func (s state) lighterApplies() bool {
	last := s.rec.Plan.Draft
	return last.Lighter != "" && last.Fingerprint == s.fingerprint && gate.AcceptsLighter(s.level)
}

// mayDraftUnasked is false under a waiver, which a new plan would end.
func (s state) mayDraftUnasked() bool { return !s.waived && (!s.fork || s.draftForks) }

// awaitsModel reports whether the plan stands in for one that the model, once back, should write.
func (s state) awaitsModel() bool {
	own := s.rec.Plan
	settledByHand := s.granted || s.edited && s.draftedFor == s.fingerprint || s.leavesPlanAlone()
	return own.Draft.Fallback == report.Outage && own.Text != "" && (s.needsPlan || s.rec.Asked) && !s.frozen && !settledByHand
}

func (s state) delivery() step {
	own := s.rec.Plan
	if own.Text == "" || own.isOnBranch() {
		return stepPublish
	}
	switch why := s.diversion(); {
	case why == "":
		return stepCommitToBranch
	case why == report.Never || own.isOnSide() || own.SideRefused || s.sideObstructed:
		return stepPublish
	default:
		return stepCommitToSide
	}
}

// removal takes back the untouched copies of a plan that is no longer needed.
func (s state) removal() step {
	own := s.rec.Plan
	switch {
	case s.commit == config.CommitNever || s.edited:
		return stepPublish
	case own.OnBranch != "" && !s.branchEdited && s.obstacle() == "":
		return stepRemoveFromBranch
	case own.OnSide != "" && !s.sideEdited && !own.SideRefused:
		return stepRemoveFromSide
	default:
		return stepPublish
	}
}

// obstacle says why the bot makes no commit of its own accord on the pull request's branch.
func (s state) obstacle() report.Diversion {
	switch diverted := s.rec.Plan.Diverted; {
	case s.commit == config.CommitNever:
		return report.Never
	case s.fork:
		return report.Fork
	case s.fromDefault:
		return report.FromDefault
	case s.byBot:
		return report.BotPull
	case s.obstructed:
		return report.Obstructed
	case diverted == report.Refused || diverted == report.Approved:
		return diverted
	default:
		return ""
	}
}

// diversion says why the plan's newest version does not go on the pull request's branch.
func (s state) diversion() report.Diversion {
	switch {
	case s.obstacle() != "":
		return s.obstacle()
	case s.draft:
		return report.DraftPull
	case s.commit == config.CommitOnCommand && !s.rec.Asked:
		return report.OnCommand
	case s.rec.Request.Stage != unasked:
		return ""
	case s.rec.Plan.Diverted == report.Dropped:
		return report.Dropped
	case s.rec.Plan.otherCommits() >= maxUnaskedCommits:
		return report.ManyCommits
	default:
		return ""
	}
}
