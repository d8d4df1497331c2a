package record

import (
	"slices"

	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/prove"
	"github.com/testplan/testplan/internal/service/actions"
)

// Attempt is one try at a proof, which lasts for many passes.
type Attempt struct {
	// Subject is the id that was asked for, and Asked is set where a command did that.
	Subject string `json:"subject"`
	Asked   bool   `json:"asked,omitempty"`
	// Rerun is set where the proof's test only runs again. Fresh passes over the model's cached replies.
	Rerun bool `json:"rerun,omitempty"`
	Fresh bool `json:"fresh,omitempty"`
	On    Code `json:"on"`

	// State is nil for a rerun, and until the model is first asked.
	State *prove.State `json:"state,omitempty"`
	// At most one of these three is set, and it gives the Phase.
	Run     *actions.Run   `json:"run,omitempty"`
	Results []proof.Result `json:"results,omitempty"`
	Setback Setback        `json:"setback,omitzero"`
	// RunURLs holds, by the digest of a test's file, the run that tried it on both commits.
	RunURLs map[string]string `json:"run_urls,omitempty"`
}

// Phase is how far a proof's attempt has come. A run has the turn while it is Running, and the prover otherwise.
//
//	Idle ─► Starting ─► Writing ─► Running ─► Ran or Fruitless ─► Idle
//	                       ▲                          │
//	                       └──────────────────────────┘
type Phase int

// The phases. A rerun has no Writing.
const (
	Idle Phase = iota
	// Starting has cost nothing yet.
	Starting
	// Writing has the model at work on the test, or on its review.
	Writing
	Running
	// Ran has the run's Results, and Fruitless a Setback in their place.
	Ran
	Fruitless
)

// Phase is worked out and not stored, so that it cannot disagree with what is.
func (p Proof) Phase() Phase {
	switch a := p.Attempt; {
	case a == nil:
		return Idle
	case a.Run != nil:
		return Running
	case a.Results != nil:
		return Ran
	case a.Setback != Setback{}:
		return Fruitless
	case a.State != nil:
		return Writing
	default:
		return Starting
	}
}

// IsProving reports whether an attempt is under way.
func (r *Record) IsProving() bool {
	return slices.ContainsFunc(r.Proofs, func(p Proof) bool { return p.Phase() != Idle })
}

// AwaitsProver reports whether the proof has an attempt that is waiting for no run.
func (p Proof) AwaitsProver() bool { return p.Phase() != Idle && p.Phase() != Running }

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
