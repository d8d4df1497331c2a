package record

import (
	"slices"

	"github.com/testplan/testplan/app/internal/report"
)

// Plan is the bot's plan for one pull request, which may have a copy on either branch.
type Plan struct {
	Path string `json:"path,omitempty"`
	// Text is the newest version: the last draft or, if it came later, the last edit seen.
	Text  string    `json:"text,omitempty"`
	Draft LastDraft `json:"draft,omitzero"`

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

// Sighting is what git shows of the bot's plan.
type Sighting struct {
	Head string
	// Branch and Side are the copies, empty where there is none.
	Branch, Side string
	// Removed is set where a commit removed the file, and Rewritten where Head does not descend from SeenAt.
	Removed, Rewritten bool
}

// Track brings the plan up to date with what people did to its copies.
func (o *Plan) Track(seen Sighting) {
	// Once the newest version is in the pull request, the side branch's copy is a leftover.
	if side := Digest(seen.Side); side != o.OnSide {
		o.OnSide = side
		if side != "" && !o.IsOnBranch() {
			o.adopt(seen.Side)
		}
	}
	switch {
	case seen.Branch != "":
		o.trackCopy(seen)
	case o.OnBranch != "" && seen.Removed:
		o.OnBranch, o.Text, o.Draft = "", "", LastDraft{}
	case o.OnBranch != "":
		o.OnBranch, o.Diverted = "", report.Dropped
	}
}

func (o *Plan) trackCopy(seen Sighting) {
	if found := Digest(seen.Branch); found != o.OnBranch {
		// A force-push from a clone that had pulled only an earlier version is no edit.
		if seen.Rewritten && slices.Contains(o.Earlier, found) {
			o.Diverted = report.Dropped
		} else {
			o.adopt(seen.Branch)
		}
		o.NoteCopy(found, seen.Head)
	}
	o.SeenAt, o.Pardoned = seen.Head, false
	if o.IsOnBranch() {
		o.Diverted = ""
	}
}

func (o *Plan) NoteCopy(found, head string) {
	const remembered = 20
	if o.OnBranch != "" {
		o.Earlier = lastOf(append(o.Earlier, o.OnBranch), remembered)
	}
	o.OnBranch, o.SeenAt = found, head
}

func (o *Plan) adopt(text string) {
	if text != o.Text {
		// The text may be older than the last draft. Its own state comment now says what it is for.
		o.Text, o.Draft.Fingerprint = text, ""
	}
}

// Redrafted takes a new version, for which old refusals no longer count.
func (o *Plan) Redrafted(path, text string) {
	o.Path, o.Text, o.SideRefused = path, text, false
	if o.Diverted != report.Dropped {
		o.Diverted = ""
	}
}

func (o *Plan) IsOnBranch() bool { return o.Text != "" && o.OnBranch == Digest(o.Text) }

func (o *Plan) IsOnSide() bool { return o.Text != "" && o.OnSide == Digest(o.Text) }

// OtherCommits counts the unasked commits of versions other than the newest.
func (o *Plan) OtherCommits() int {
	if slices.Contains(o.Commits, Digest(o.Text)) {
		return len(o.Commits) - 1
	}
	return len(o.Commits)
}

func (o *Plan) CountCommit() {
	o.UncountCommit()
	o.Commits = append(o.Commits, Digest(o.Text))
}

func (o *Plan) UncountCommit() {
	newest := Digest(o.Text)
	o.Commits = slices.DeleteFunc(o.Commits, func(d string) bool { return d == newest })
}

// Place is where the newest version is kept.
func (o *Plan) Place() report.Place {
	switch {
	case o.IsOnBranch():
		return report.OnBranch
	case o.IsOnSide():
		return report.OnSide
	default:
		return report.InCheck
	}
}

// EverDrafted reports whether the planner has answered, with a plan or without.
func (o *Plan) EverDrafted() bool { return o.Path != "" || o.Draft.Lighter != "" }
