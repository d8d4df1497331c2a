package gate

// Binding identifies what a check judged. It is stored, as is Grant.
type Binding struct {
	Head string `json:"head"`
	// Base is the base branch's name.
	Base string `json:"base"`
	// Analysed is false where the change could not be read. Fingerprint and Plan are then unknown.
	Analysed    bool   `json:"analysed,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// Plan is the digest of the plan, or empty where there was none.
	Plan string `json:"plan,omitempty"`
	// Settings is the digest of the change to the gate's own settings, or empty where there was none.
	Settings string `json:"settings,omitempty"`
	// Pinned is set where Fingerprint is of a kind that is not made any more.
	Pinned bool `json:"pinned,omitempty"`
}

// Covers reports whether a grant made for b still holds. One that is pinned, or was made without an
// analysis, has no fingerprint to follow, so it ends with the next push.
func (b Binding) Covers(now Binding) bool {
	sameCommits := b.Head == now.Head && b.Base == now.Base
	switch {
	case !b.Analysed:
		return sameCommits
	case !now.Analysed || b.Plan != now.Plan:
		return false
	case b.Pinned:
		return sameCommits
	default:
		return b.Fingerprint == now.Fingerprint && b.Settings == now.Settings
	}
}

// Kind tells an approval from a waiver.
type Kind string

// The kinds of grant.
const (
	Approval Kind = "approval"
	Waiver   Kind = "waiver"
)

// Grant is an approval or a waiver from someone with write access.
type Grant struct {
	Kind Kind `json:"kind"`
	// Scenario is set where a waiver is for one scenario's test alone.
	Scenario string  `json:"scenario,omitempty"`
	By       string  `json:"by"`
	Reason   string  `json:"reason,omitempty"`
	For      Binding `json:"for"`
}

// Grants is a pull request's approvals and waivers, oldest first.
type Grants []Grant

// Split returns those that hold for now and those that have lapsed.
func (grants Grants) Split(now Binding) (holding, lapsed Grants) {
	for _, g := range grants {
		if g.For.Covers(now) {
			holding = append(holding, g)
		} else {
			lapsed = append(lapsed, g)
		}
	}
	return holding, lapsed
}

// Find returns the first grant of a kind for a scenario, or for the whole gate if scenario is empty.
func (grants Grants) Find(kind Kind, scenario string) (Grant, bool) {
	for _, g := range grants {
		if g.Kind == kind && g.Scenario == scenario {
			return g, true
		}
	}
	return Grant{}, false
}
