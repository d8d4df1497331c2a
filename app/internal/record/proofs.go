package record

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/prove"
)

// maxProofs bounds the record, since each proof holds a test file.
const maxProofs = 12

// ProofRequest is a /testplan prove that has yet to be started.
type ProofRequest struct {
	Key string `json:"key"`
	By  string `json:"by"`
	// Subject is the id of a warning or a scenario. It is empty for all the open warnings.
	Subject string `json:"subject,omitempty"`
	// Head is the commit that its writer could have read.
	Head string `json:"head"`
}

// Proof is the effort to settle one warning, or one scenario that no warning names, with a test.
type Proof struct {
	Warning  string `json:"warning,omitempty"`
	Scenario string `json:"scenario,omitempty"`
	Test     Test   `json:"test,omitzero"`
	// Tried is the code on which the last attempt ended. Setback is set where that attempt showed nothing.
	Tried   Code    `json:"tried,omitzero"`
	Setback Setback `json:"setback,omitzero"`
	// Attempt is nil unless one is under way.
	Attempt *Attempt `json:"attempt,omitempty"`
}

// Code identifies what a test runs on.
type Code struct {
	gate.Version
	Head string `json:"head"`
	Base string `json:"base"`
}

// Test is a test that a model wrote, with the last of its runs that showed something.
type Test struct {
	prove.Result
	On     Code    `json:"on"`
	RunURL string  `json:"run_url,omitempty"`
	InPlan Mention `json:"in_plan,omitempty"`
}

// Mention is what the bot has written into the plan about a test's last run.
type Mention string

// AsResult gives what the test did. AsCover also names it as its scenario's test.
const (
	AsResult Mention = "result"
	AsCover  Mention = "cover"
)

// Setback says why an attempt showed nothing.
type Setback struct {
	// Reason is plain text, which may quote what the code under test printed. Next is the bot's own Markdown.
	Reason string `json:"reason"`
	Next   string `json:"next,omitempty"`
	RunURL string `json:"run_url,omitempty"`
	// OfTest is set where the test is at fault, and not its surroundings. The next attempt writes another.
	OfTest bool `json:"of_test,omitempty"`
}

// ID is that of the warning or, where there is none, of the scenario.
func (p Proof) ID() string { return cmp.Or(p.Warning, p.Scenario) }

// Exists reports whether a test has been run.
func (t Test) Exists() bool { return t.File.Path != "" }

// Digest identifies the test's file. It is empty where there is no test.
func (t Test) Digest() string { return Digest(t.File.Content) }

// Summary says what the test did, in plain words that follow "its test".
func (t Test) Summary() string {
	onBase := t.Runs.Base.Tally("fails", "passes") + " on the base"
	if t.Outcome == proof.NewCode || !t.Runs.Base.Telling().Ran() {
		onBase = "and the base cannot run it"
	}
	summary := t.Runs.Head.Tally("fails", "passes") + " here, " + onBase
	if t.Withheld {
		summary += ", but a review found that it does not show the harm"
	}
	return summary
}

// Proof returns the proof with that id, or nil.
func (r *Record) Proof(id string) *Proof {
	i := slices.IndexFunc(r.Proofs, func(p Proof) bool { return p.ID() == id })
	if i < 0 {
		return nil
	}
	return &r.Proofs[i]
}

// AddProof returns the proof of a subject, after adding it if need be. It returns nil if there is no room.
func (r *Record) AddProof(warning, scenario string) *Proof {
	added := Proof{Warning: warning, Scenario: scenario}
	if r.Proof(added.ID()) == nil && len(r.Proofs) < maxProofs {
		r.Proofs = append(r.Proofs, added)
	}
	return r.Proof(added.ID())
}

// TestsBeside returns the tests of the other proofs, those that are being written too.
func (r *Record) TestsBeside(p *Proof) (files []proof.File) {
	for _, other := range r.Proofs {
		if other.ID() == p.ID() {
			continue
		}
		if other.Test.Exists() {
			files = append(files, other.Test.File)
		}
		if other.Attempt != nil && other.Attempt.State != nil {
			files = append(files, other.Attempt.State.Files()...)
		}
	}
	return files
}
