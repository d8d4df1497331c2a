package record

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/prove"
	"github.com/testplan/testplan/internal/service/actions"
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
	On     Code   `json:"on"`
	RunURL string `json:"run_url,omitempty"`
	// InPlan is the digest of what the bot last wrote into the plan about it.
	InPlan string `json:"in_plan,omitempty"`
}

// Setback says why an attempt showed nothing.
type Setback struct {
	// Reason is plain text, which may quote what the code under test printed. Next is the bot's own Markdown.
	Reason string `json:"reason"`
	Next   string `json:"next,omitempty"`
	RunURL string `json:"run_url,omitempty"`
	// OfTest is set where the test is at fault, and not its surroundings. The next attempt writes another.
	OfTest bool `json:"of_test,omitempty"`
}

// Attempt is one try at a proof, which lasts for many passes. The prover and a run take turns: the prover
// sets Run, the run's end puts Results or a Setback in its place, and the prover takes those.
type Attempt struct {
	// Subject is the id that was asked for, and Asked is set where a command did that.
	Subject string `json:"subject"`
	Asked   bool   `json:"asked,omitempty"`
	// Rerun is set where the proof's test only runs again. Fresh passes over the model's cached replies.
	Rerun bool `json:"rerun,omitempty"`
	Fresh bool `json:"fresh,omitempty"`
	On    Code `json:"on"`

	// State is nil for a rerun, and until the model is first asked.
	State   *prove.State   `json:"state,omitempty"`
	Run     *actions.Run   `json:"run,omitempty"`
	Results []proof.Result `json:"results,omitempty"`
	Setback Setback        `json:"setback,omitzero"`
	// RunURLs holds, by the digest of a test's file, the run that tried it on both commits.
	RunURLs map[string]string `json:"run_urls,omitempty"`
}

// ID is that of the warning or, where there is none, of the scenario.
func (p Proof) ID() string { return cmp.Or(p.Warning, p.Scenario) }

// Exists reports whether a test has been run.
func (t Test) Exists() bool { return t.File.Path != "" }

// Digest identifies the test's file. It is empty where there is no test.
func (t Test) Digest() string { return Digest(t.File.Content) }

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

// IsProving reports whether an attempt is under way.
func (r *Record) IsProving() bool {
	return slices.ContainsFunc(r.Proofs, func(p Proof) bool { return p.Attempt != nil })
}

// AwaitsProver reports whether the proof has an attempt that is waiting for no run.
func (p Proof) AwaitsProver() bool { return p.Attempt != nil && p.Attempt.Run == nil }

// StopAttempt drops a proof's attempt, and leaves its run to be cancelled.
func (r *Record) StopAttempt(p *Proof) {
	if p.Attempt == nil {
		return
	}
	if run := p.Attempt.Run; run != nil && run.Sends > 0 {
		run.Work = ""
		r.UnwantedRuns = append(r.UnwantedRuns, *run)
	}
	p.Attempt, r.Recheck = nil, true
}

// StopAttempts drops every attempt.
func (r *Record) StopAttempts() {
	for i := range r.Proofs {
		r.StopAttempt(&r.Proofs[i])
	}
}

// SetBack ends a proof's attempt with nothing learned. What an earlier one showed stands.
func (r *Record) SetBack(p *Proof, setback Setback) {
	p.Tried, p.Setback = p.Attempt.On, setback
	r.StopAttempt(p)
}

// KeepTest ends a proof's attempt with a test, and tells its warning what that showed.
func (r *Record) KeepTest(p *Proof, result prove.Result, outcome gate.ProofOutcome) {
	attempt := p.Attempt
	p.Tried, p.Setback = attempt.On, Setback{}
	p.Test = Test{Result: result, On: attempt.On, RunURL: attempt.RunURLOf(result.File)}
	if w := r.Warning(p.Warning); w != nil {
		w.Proof = gate.Proof{Outcome: outcome, For: attempt.On.Version, Summary: p.Test.Summary()}
	}
	r.StopAttempt(p)
	if attempt.Asked && !r.IsProving() {
		r.AskForPlanCommit()
	}
}

// IsNew reports whether neither the model nor a run has had a turn.
func (a *Attempt) IsNew() bool { return a.State == nil && a.Results == nil && a.Setback.Reason == "" }

// RunURLOf links to the run that tried a test on both commits. It is empty where none did.
func (a *Attempt) RunURLOf(test proof.File) string { return a.RunURLs[Digest(test.Content)] }

// NoteResults ends the awaited run.
func (p *Proof) NoteResults(results []proof.Result) {
	a, tested := p.Attempt, p.Test.File
	if !a.Rerun {
		tested = a.State.Attempt.File
	}
	if a.Rerun || a.State.Step == prove.StepRun {
		if a.RunURLs == nil {
			a.RunURLs = map[string]string{}
		}
		a.RunURLs[Digest(tested.Content)] = a.Run.URL
	}
	a.Run, a.Results = nil, results
}

// NoteNoResult ends an awaited run that showed nothing.
func (p *Proof) NoteNoResult(setback Setback) {
	a := p.Attempt
	setback.RunURL = a.Run.URL
	a.Run, a.Setback = nil, setback
}

// IsTargetTaken reports whether the test of a proof other than p lies at that path, or is to.
func (r *Record) IsTargetTaken(p *Proof, path string) bool {
	return slices.ContainsFunc(r.Proofs, func(other Proof) bool {
		isWriting := other.Attempt != nil && other.Attempt.State != nil && other.Attempt.State.Subject.Target == path
		return other.ID() != p.ID() && (isWriting || other.Test.File.Path == path)
	})
}
