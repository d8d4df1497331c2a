package record

import (
	"time"

	"github.com/testplan/testplan/internal/llm"
)

// Draft is the outcome of a call to the planner.
type Draft struct {
	// Model is the name of the model that was asked, if one was.
	Model    string    `json:"model,omitempty"`
	Fallback Fallback  `json:"fallback,omitempty"`
	Usage    llm.Usage `json:"usage,omitzero"`
	// Collisions names the blocks where a person's edit won over the draft.
	Collisions []string `json:"collisions,omitempty"`
	// Fingerprint is that of the change which the draft was for.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Lighter is the drafter's reason why this change needs no plan, and BlastRadius what it could reach.
	Lighter     string `json:"lighter,omitempty"`
	BlastRadius string `json:"blast_radius,omitempty"`
	// Outages counts the attempts in a row that found the model down. The next is due at RetryAt.
	Outages int       `json:"outages,omitempty"`
	RetryAt time.Time `json:"retry,omitzero"`
}

// Fallback is why rules stood in for the model.
type Fallback string

// The reasons. Only an outage is tried again unasked.
const (
	Outage   Fallback = "outage"
	SpendCap Fallback = "cap"
	BadReply Fallback = "bad-reply"
	// Rejected is a fault in the server's settings, such as a wrong key or a retired model.
	Rejected Fallback = "rejected"
)

// StopAwaitingModel lets the plan stand as the rules' own, for a service that has no model to ask again.
func (r *Record) StopAwaitingModel() {
	last := r.Plan.LastDraft
	r.Plan.LastDraft = Draft{
		Fingerprint: last.Fingerprint, Lighter: last.Lighter, BlastRadius: last.BlastRadius, Outages: last.Outages,
	}
	r.Recheck = true
}
