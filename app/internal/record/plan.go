package record

import (
	"encoding/json"
	"slices"
)

// Plan is the bot's plan for one pull request, which may have a copy on either branch.
type Plan struct {
	Path string `json:"path,omitempty"`
	// Text is the newest version: the last draft or, if it came later, the last edit seen.
	Text      string `json:"text,omitempty"`
	LastDraft Draft  `json:"draft,omitzero"`
	// Memo is what the planner asked to have kept of the model's last draft.
	Memo json.RawMessage `json:"memo,omitempty"`

	// OnBranch and OnSide are the digests of the copies as last seen.
	OnBranch string `json:"on_branch,omitempty"`
	OnSide   string `json:"on_side,omitempty"`
	// UnmergedSideEdit is the digest of a side copy that someone edited while the branch's copy was
	// edited too. Drafts build on the branch's, so the bot must not overwrite this one.
	UnmergedSideEdit string `json:"stranded,omitempty"`
	// SeenAt is the last head that held a copy, and EarlierCopies the digests of those before OnBranch.
	SeenAt        string   `json:"seen_at,omitempty"`
	EarlierCopies []string `json:"earlier,omitempty"`
	// RemovalExcused is set where the file's removal from the branch is not held against the pull request.
	RemovalExcused bool `json:"pardoned,omitempty"`

	// UnaskedCommits holds the digests of the versions committed unasked, so that a retry counts once.
	UnaskedCommits []string `json:"commits,omitempty"`
	// KeptOffBranch is a reason that cannot be observed again, such as a commit that was refused.
	KeptOffBranch OffBranchReason `json:"diverted,omitempty"`
	SideRefused   bool            `json:"side_refused,omitempty"`
}

// Copies is what git shows of the bot's plan on the two branches.
type Copies struct {
	Head string
	// Branch and Side are the copies, empty where there is none.
	Branch, Side string
	// Removed is set where a commit removed the file, and Rewritten where Head does not descend from SeenAt.
	Removed, Rewritten bool
	// SideEdited is set where Side holds a person's edit.
	SideEdited bool
}

// Track brings the plan up to date with what people did to its copies.
func (p *Plan) Track(seen Copies) {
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
		p.OnBranch, p.Text, p.LastDraft = "", "", Draft{}
	case p.OnBranch != "":
		p.OnBranch, p.KeptOffBranch = "", Dropped
	}
}

func (p *Plan) trackCopy(seen Copies) {
	if found := Digest(seen.Branch); found != p.OnBranch {
		// A force-push from a clone that had pulled only an earlier version is no edit.
		if seen.Rewritten && slices.Contains(p.EarlierCopies, found) {
			p.KeptOffBranch = Dropped
		} else {
			if seen.SideEdited && p.IsOnSide() && found != p.OnSide {
				p.UnmergedSideEdit = p.OnSide
			}
			p.adopt(seen.Branch)
		}
		p.NoteCopy(found, seen.Head)
	}
	p.SeenAt, p.RemovalExcused = seen.Head, false
	if p.IsOnBranch() {
		p.KeptOffBranch = ""
	}
}

// NoteCopy remembers that head holds the version with that digest.
func (p *Plan) NoteCopy(found, head string) {
	const remembered = 20
	if p.OnBranch != "" {
		p.EarlierCopies = lastOf(append(p.EarlierCopies, p.OnBranch), remembered)
	}
	p.OnBranch, p.SeenAt = found, head
}

func (p *Plan) adopt(text string) {
	if text != p.Text {
		// The text may be older than the last draft. Its own state comment now says what it is for.
		p.Text, p.LastDraft.Fingerprint = text, ""
	}
}

// SetDraftedText takes a new version, for which old refusals no longer count.
func (p *Plan) SetDraftedText(path, text string) {
	p.Path, p.Text, p.SideRefused = path, text, false
	if p.KeptOffBranch != Dropped {
		p.KeptOffBranch = ""
	}
}

// IsOnBranch reports whether the pull request holds the newest version.
func (p *Plan) IsOnBranch() bool { return p.Text != "" && p.OnBranch == Digest(p.Text) }

// IsOnSide reports whether the side branch does.
func (p *Plan) IsOnSide() bool { return p.Text != "" && p.OnSide == Digest(p.Text) }

// SideHasUnmergedEdit reports whether the side copy has an edit that the newest version may lack.
func (p *Plan) SideHasUnmergedEdit() bool {
	return p.UnmergedSideEdit != "" && p.UnmergedSideEdit == p.OnSide
}

// OtherCommits counts the unasked commits of versions other than the newest.
func (p *Plan) OtherCommits() int {
	if slices.Contains(p.UnaskedCommits, Digest(p.Text)) {
		return len(p.UnaskedCommits) - 1
	}
	return len(p.UnaskedCommits)
}

// CountCommit counts the newest version as committed unasked.
func (p *Plan) CountCommit() {
	p.UncountCommit()
	p.UnaskedCommits = append(p.UnaskedCommits, Digest(p.Text))
}

// UncountCommit takes that back.
func (p *Plan) UncountCommit() {
	newest := Digest(p.Text)
	p.UnaskedCommits = slices.DeleteFunc(p.UnaskedCommits, func(d string) bool { return d == newest })
}

// CountRemoval counts the commit that took the plan out. To put the same version back counts again.
func (p *Plan) CountRemoval() {
	const done = "done"
	p.UnaskedCommits = slices.Repeat([]string{done}, len(p.UnaskedCommits)+1)
}

// Place is where a plan is kept.
type Place string

// The places, in order of preference.
const (
	OnBranch Place = "branch"
	OnSide   Place = "side"
	InCheck  Place = "check"
)

// OffBranchReason is a reason to keep a plan off the pull request's branch.
type OffBranchReason string

// The reasons. The table in docs/gate.md explains each.
const (
	Fork        OffBranchReason = "fork"
	Refused     OffBranchReason = "refused"
	Obstructed  OffBranchReason = "obstructed"
	DraftPull   OffBranchReason = "draft"
	BotPull     OffBranchReason = "bot"
	FromDefault OffBranchReason = "default-branch"
	Approved    OffBranchReason = "approved"
	NoAccess    OffBranchReason = "no-access"
	HasOwnPlan  OffBranchReason = "own-plan"
	Stacked     OffBranchReason = "stacked"
	OtherPusher OffBranchReason = "other-pusher"
	Dropped     OffBranchReason = "dropped"
	ManyCommits OffBranchReason = "many-commits"
	Proving     OffBranchReason = "proving"
	OnCommand   OffBranchReason = "on-command"
	Never       OffBranchReason = "never"
)

// Place returns where the newest version is kept.
func (p *Plan) Place() Place {
	switch {
	case p.IsOnBranch():
		return OnBranch
	case p.IsOnSide():
		return OnSide
	default:
		return InCheck
	}
}

// EverDrafted reports whether the planner has answered, with a plan or without.
func (p *Plan) EverDrafted() bool { return p.Path != "" || p.LastDraft.Lighter != "" }
