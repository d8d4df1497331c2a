package app

import (
	"slices"

	"github.com/testplan/testplan/app/internal/report"
)

// ownPlan is the bot's plan for one pull request, which may have a copy on either branch.
type ownPlan struct {
	Path string `json:"path,omitempty"`
	// Text is the newest version: the last draft or, if it came later, the last edit seen.
	Text  string    `json:"text,omitempty"`
	Draft lastDraft `json:"draft,omitzero"`

	// OnBranch and OnSide are the digests of the copies as last seen.
	OnBranch string `json:"on_branch,omitempty"`
	OnSide   string `json:"on_side,omitempty"`
	// SeenAt is the last head that held a copy, and Earlier the copies before OnBranch.
	SeenAt  string   `json:"seen_at,omitempty"`
	Earlier []string `json:"earlier,omitempty"`
	// Pardoned is set where the file's removal from the branch is not held against the pull request.
	Pardoned bool `json:"pardoned,omitempty"`

	// Commits holds the digests of the versions committed unasked, so that a retry counts once.
	Commits []string `json:"commits,omitempty"`
	// Diverted is a reason to keep off the branch that only an event or an attempt revealed.
	Diverted    report.Diversion `json:"diverted,omitempty"`
	SideRefused bool             `json:"side_refused,omitempty"`
}

// sighting is what git shows of the bot's plan.
type sighting struct {
	head string
	// branch and side are the copies, empty where there is none.
	branch, side string
	// removed is set where a commit removed the file, and rewritten where head does not descend from SeenAt.
	removed, rewritten bool
}

// track brings the plan up to date with what people did to its copies.
func (o *ownPlan) track(seen sighting) {
	// Once the newest version is in the pull request, the side branch's copy is a leftover.
	if side := digest(seen.side); side != o.OnSide {
		o.OnSide = side
		if side != "" && !o.isOnBranch() {
			o.adopt(seen.side)
		}
	}
	switch {
	case seen.branch != "":
		o.trackCopy(seen)
	case o.OnBranch != "" && seen.removed:
		o.OnBranch, o.Text, o.Draft = "", "", lastDraft{}
	case o.OnBranch != "":
		o.OnBranch, o.Diverted = "", report.Dropped
	}
}

func (o *ownPlan) trackCopy(seen sighting) {
	if found := digest(seen.branch); found != o.OnBranch {
		// A force-push from a clone that had pulled only an earlier version is no edit.
		if seen.rewritten && slices.Contains(o.Earlier, found) {
			o.Diverted = report.Dropped
		} else {
			o.adopt(seen.branch)
		}
		o.noteCopy(found, seen.head)
	}
	o.SeenAt, o.Pardoned = seen.head, false
	if o.isOnBranch() {
		o.Diverted = ""
	}
}

func (o *ownPlan) noteCopy(found, head string) {
	const remembered = 20
	if o.OnBranch != "" {
		o.Earlier = lastOf(append(o.Earlier, o.OnBranch), remembered)
	}
	o.OnBranch, o.SeenAt = found, head
}

func (o *ownPlan) adopt(text string) {
	if text != o.Text {
		// The text may be older than the last draft. Its own state comment now says what it is for.
		o.Text, o.Draft.Fingerprint = text, ""
	}
}

// redrafted takes a new version, for which old refusals no longer count.
func (o *ownPlan) redrafted(path, text string) {
	o.Path, o.Text, o.SideRefused = path, text, false
	if o.Diverted != report.Dropped {
		o.Diverted = ""
	}
}

func (o *ownPlan) isOnBranch() bool { return o.Text != "" && o.OnBranch == digest(o.Text) }

func (o *ownPlan) isOnSide() bool { return o.Text != "" && o.OnSide == digest(o.Text) }

// otherCommits counts the unasked commits of versions other than the newest.
func (o *ownPlan) otherCommits() int {
	if slices.Contains(o.Commits, digest(o.Text)) {
		return len(o.Commits) - 1
	}
	return len(o.Commits)
}

func (o *ownPlan) countCommit() {
	o.uncountCommit()
	o.Commits = append(o.Commits, digest(o.Text))
}

func (o *ownPlan) uncountCommit() {
	newest := digest(o.Text)
	o.Commits = slices.DeleteFunc(o.Commits, func(d string) bool { return d == newest })
}
