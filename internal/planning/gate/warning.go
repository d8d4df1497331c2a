package gate

import (
	"github.com/testplan/testplan/plan"
)

// Warning is a failure that the bot has predicted, and what has been learned of it. It is stored
// outside the plan, which anyone can edit. Whether it is open is worked out anew for each head.
type Warning struct {
	ID string `json:"id"`
	// Text is inline Markdown.
	Text      string   `json:"text"`
	Scenarios []string `json:"scenarios,omitempty"`
	// At is the code that leads to the failure, the line at fault first.
	At []Anchor `json:"at,omitempty"`
	// Raised is the code that it was raised against.
	Raised    Version   `json:"raised"`
	Fix       Fix       `json:"fix,omitzero"`
	Dismissal Dismissal `json:"dismissal,omitzero"`
	Proof     Proof     `json:"proof,omitzero"`
	// InPlan is the state and note that the bot last wrote into the plan.
	InPlan string `json:"in_plan,omitempty"`
}

// Version identifies the code that a warning is about, at one head.
type Version struct {
	// Fingerprint is that of the whole change, and Cited the digest of the code that the warning cites.
	Fingerprint string `json:"fingerprint"`
	Cited       string `json:"cited"`
	// Files is a digest of all that a test's result can depend on. It is set only where tests are run.
	Files string `json:"files,omitempty"`
}

// Fix is a later draft's finding, from the code, that a push fixed the warning.
type Fix struct {
	// Note is inline Markdown.
	Note string  `json:"note"`
	For  Version `json:"for"`
}

// Dismissal is the word of someone with write access that a warning should not block.
type Dismissal struct {
	By     string `json:"by"`
	Reason string `json:"reason"`
	// Cited is the digest of the cited code in the check that they could have read.
	Cited string `json:"cited"`
}

// Proof is the last run of a warning's test that showed something.
type Proof struct {
	Outcome ProofOutcome `json:"outcome"`
	// For is the code that it ran on.
	For Version `json:"for"`
	// Summary is plain text, such as "fails 3 of 3 here, passes 3 of 3 on the base".
	Summary string `json:"summary,omitempty"`
}

// ProofOutcome is what a run showed of a warning.
type ProofOutcome string

// TestPasses is for a test that had reproduced the warning on an earlier head.
const (
	Reproduced   ProofOutcome = "reproduced"
	NotConfirmed ProofOutcome = "not-confirmed"
	TestPasses   ProofOutcome = "fixed"
)

// Standing is a warning as it stands at one head.
type Standing struct {
	Warning
	Now Version
	// Path and Line are those of the code at fault. Path is empty where none of it is left.
	Path string
	Line int
}

// State applies what is known to the code as it is. Whatever closed a warning counts only for the
// code that it was about.
func (s Standing) State() plan.WarningState {
	switch proof := s.Proof; {
	case proof.Outcome == TestPasses && s.TestIsCurrent():
		return plan.Fixed
	case !s.HasReproducingTest() && s.fixHolds():
		return plan.Fixed
	case s.Dismissal.By != "" && !s.DismissalLapsed():
		return plan.Dismissed
	case s.HasReproducingTest():
		return plan.Reproduced
	case proof.Outcome == NotConfirmed && proof.For.Cited == s.Now.Cited:
		return plan.NotConfirmed
	default:
		return plan.NotTried
	}
}

// TestIsCurrent reports whether the warning's test last ran on the code as it is.
func (s Standing) TestIsCurrent() bool {
	return s.Proof.Outcome != "" && s.Proof.For.Files == s.Now.Files
}

// HasReproducingTest reports whether a test has shown the failure. Only that test can then show the fix.
func (w Warning) HasReproducingTest() bool {
	return w.Proof.Outcome == Reproduced || w.Proof.Outcome == TestPasses
}

// fixHolds is false for the very change that was at fault, and once a fix to the cited code is taken back.
func (s Standing) fixHolds() bool {
	takenBack := s.Now.Cited == s.Raised.Cited && s.Fix.For.Cited != s.Raised.Cited
	pushed := s.Fix.For.Fingerprint != s.Raised.Fingerprint && s.Now.Fingerprint != s.Raised.Fingerprint
	return s.Fix.Note != "" && pushed && !takenBack
}

// DismissalLapsed reports whether the cited code has changed since someone dismissed the warning.
func (s Standing) DismissalLapsed() bool {
	return s.Dismissal.By != "" && s.Dismissal.Cited != s.Now.Cited
}

// Blocks reports whether a warning in that state is open.
func Blocks(state plan.WarningState) bool { return state == plan.NotTried || state == plan.Reproduced }

// Open returns the ids of the open warnings.
func Open(warnings []Standing) []string {
	var ids []string
	for _, w := range warnings {
		if Blocks(w.State()) {
			ids = append(ids, w.ID)
		}
	}
	return ids
}
