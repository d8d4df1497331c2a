package record

import (
	"encoding/json"
	"slices"

	"github.com/testplan/testplan/app/internal/report"
)

// Plan is the bot's plan for one pull request, which may have a copy on either branch.
type Plan struct {
	Path string `json:"path,omitempty"`
	// Text is the newest version: the last draft or, if it came later, the last edit seen.
	Text  string    `json:"text,omitempty"`
	Draft LastDraft `json:"draft,omitzero"`
	// Memo is what the planner asked to have kept of the model's last draft.
	Memo json.RawMessage `json:"memo,omitempty"`

	// OnBranch and OnSide are the digests of the copies as last seen.
	OnBranch string `json:"on_branch,omitempty"`
	OnSide   string `json:"on_side,omitempty"`
	// Stranded is the digest of an edited side copy that lost to an edit on the branch.
	Stranded string `json:"stranded,omitempty"`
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
	// SideEdited is set where Side holds a person's edit.
	SideEdited bool
}

// Track brings the plan up to date with what people did to its copies.
func (p *Plan) Track(seen Sighting) {
	// Once the newest version is in the pull request, the side branch's copy is a leftover.
	if side := Digest(seen.Side); side != p.OnSide {
		p.OnSide = side
		if side != "" && !p.IsOnBranch() {
			p.adopt(seen.Side)
		}
	}
	switch {
	case seen.Branch != "":
		p.trackCopy(seen)
	case p.OnBranch != "" && seen.Removed:
		p.OnBranch, p.Text, p.Draft = "", "", LastDraft{}
	case p.OnBranch != "":
		p.OnBranch, p.Diverted = "", report.Dropped
	}
}

func (p *Plan) trackCopy(seen Sighting) {
	if found := Digest(seen.Branch); found != p.OnBranch {
		// A force-push from a clone that had pulled only an earlier version is no edit.
		if seen.Rewritten && slices.Contains(p.Earlier, found) {
			p.Diverted = report.Dropped
		} else {
			if seen.SideEdited && p.IsOnSide() && found != p.OnSide {
				p.Stranded = p.OnSide
			}
			p.adopt(seen.Branch)
		}
		p.NoteCopy(found, seen.Head)
	}
	p.SeenAt, p.Pardoned = seen.Head, false
	if p.IsOnBranch() {
		p.Diverted = ""
	}
}

// NoteCopy remembers that head holds the version with that digest.
func (p *Plan) NoteCopy(found, head string) {
	const remembered = 20
	if p.OnBranch != "" {
		p.Earlier = lastOf(append(p.Earlier, p.OnBranch), remembered)
	}
	p.OnBranch, p.SeenAt = found, head
}

func (p *Plan) adopt(text string) {
	if text != p.Text {
		// The text may be older than the last draft. Its own state comment now says what it is for.
		p.Text, p.Draft.Fingerprint = text, ""
	}
}

// Redrafted takes a new version, for which old refusals no longer count.
func (p *Plan) Redrafted(path, text string) {
	p.Path, p.Text, p.SideRefused = path, text, false
	if p.Diverted != report.Dropped {
		p.Diverted = ""
	}
}

// IsOnBranch reports whether the pull request holds the newest version.
func (p *Plan) IsOnBranch() bool { return p.Text != "" && p.OnBranch == Digest(p.Text) }

// IsOnSide reports whether the side branch does.
func (p *Plan) IsOnSide() bool { return p.Text != "" && p.OnSide == Digest(p.Text) }

// SideIsStranded reports whether the side copy has an edit that the newest version may lack.
func (p *Plan) SideIsStranded() bool { return p.Stranded != "" && p.Stranded == p.OnSide }

// OtherCommits counts the unasked commits of versions other than the newest.
func (p *Plan) OtherCommits() int {
	if slices.Contains(p.Commits, Digest(p.Text)) {
		return len(p.Commits) - 1
	}
	return len(p.Commits)
}

// CountCommit counts the newest version as committed unasked.
func (p *Plan) CountCommit() {
	p.UncountCommit()
	p.Commits = append(p.Commits, Digest(p.Text))
}

// UncountCommit takes that back.
func (p *Plan) UncountCommit() {
	newest := Digest(p.Text)
	p.Commits = slices.DeleteFunc(p.Commits, func(d string) bool { return d == newest })
}

// CountRemoval counts the commit that took the plan out. To put the same version back counts again.
func (p *Plan) CountRemoval() {
	const done = "done"
	p.Commits = slices.Repeat([]string{done}, len(p.Commits)+1)
}

// Place is where the newest version is kept.
func (p *Plan) Place() report.Place {
	switch {
	case p.IsOnBranch():
		return report.OnBranch
	case p.IsOnSide():
		return report.OnSide
	default:
		return report.InCheck
	}
}

// EverDrafted reports whether the planner has answered, with a plan or without.
func (p *Plan) EverDrafted() bool { return p.Path != "" || p.Draft.Lighter != "" }
