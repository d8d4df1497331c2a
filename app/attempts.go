package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/proof/prove"
	"github.com/testplan/testplan/internal/service/actions"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/plan"
)

// This file decides which attempts at a proof should be under way. prove.go carries them out.

// reviewAttempts stops those that have been overtaken, and starts those that are due.
func (p *pass) reviewAttempts(ctx context.Context, v *view) error {
	for i := range p.rec.Proofs {
		if proof := &p.rec.Proofs[i]; proof.Attempt != nil {
			p.stopIfOvertaken(v, proof)
		}
	}
	p.cancelUnwantedRuns(ctx)
	// A draft may yet raise or close a warning.
	if !v.CheckOnly && !v.AwaitsDraft() {
		p.startAsked(ctx, v)
		if err := p.startUnasked(ctx, v); err != nil {
			return err
		}
		p.setBackUnrunnable(ctx)
	}
	v.Proving = p.rec.IsProving()
	return nil
}

func (p *pass) stopIfOvertaken(v *view, proof *record.Proof) {
	attempt, now := *proof.Attempt, v.code(proof.Warning)
	// A fork's run is bound to the very commit that a writer saw.
	pushed := now.Files != attempt.On.Files || v.Fork && now.Head != attempt.On.Head
	w, stands := v.warning(proof.Warning)
	// A writer may ask for the test of a warning that is closed.
	wanted := proof.Warning == "" || stands && (gate.Blocks(w.State()) || attempt.Asked && !pushed)
	switch {
	case !wanted || v.CheckOnly || p.conditions.Labelled:
		p.rec.StopAttempt(proof)
	case pushed && v.Fork:
		proof.Attempt.On = now
		p.rec.SetBack(proof, record.Setback{Reason: "A push stopped the test.", Next: forkNeedsCommand})
	case pushed:
		p.rec.StopAttempt(proof)
		p.start(v, proof, record.Attempt{Subject: attempt.Subject, Rerun: attempt.Rerun})
	}
}

const forkNeedsCommand = "A fork's code runs only after someone with write access has read it and commented " +
	"`/testplan prove`."

func (p *pass) start(v *view, proof *record.Proof, attempt record.Attempt) {
	v.identifyFiles(p.rec.Proofs)
	attempt.On = v.code(proof.Warning)
	proof.Attempt, p.rec.Recheck = &attempt, true
}

func (p *pass) startAsked(ctx context.Context, v *view) {
	for _, request := range p.rec.ProofRequests {
		if refusal := p.startFor(v, request); refusal != "" {
			key := request.Key + "/prove/" + request.Subject
			p.rec.Outbox = append(p.rec.Outbox, record.Answer{Key: key, To: request.By, Text: refusal})
		}
	}
	p.rec.ProofRequests = nil
	p.comments.sendAnswers(ctx)
}

// startFor starts what a command asks for, or says why it does not.
func (p *pass) startFor(v *view, request record.ProofRequest) (refusal string) {
	ids := []string{request.Subject}
	if request.Subject == "" {
		ids = gate.Open(v.warnings)
	}
	switch {
	case p.conditions.Labelled:
		return "Nothing is run while the `" + names.SkipLabel + "` label is on."
	case v.Fork && request.Head != p.rec.Head:
		return "This fork had a push after your comment, or in the minute before it. Read it, then comment again."
	case len(ids) == 0:
		return "There is no open warning to prove. `/testplan prove S1` has a scenario's test written."
	}
	subjects, err := prove.Subjects(v.planToProve(), ids)
	if err != nil {
		return "Nothing was started: " + markdown.Text(err.Error()) + "."
	}
	for _, subject := range subjects {
		proof := p.rec.AddProof(subject.Warning, subject.Scenario)
		if proof == nil {
			return "This pull request has all the tests that testplan keeps for one. `testplan prove` writes more."
		}
		if proof.Attempt == nil {
			w, _ := v.warning(proof.Warning)
			triedHere := proof.Tried.Files != "" && proof.Tried.Files == v.files
			runFailed := proof.Setback.Reason != "" && !proof.Setback.OfTest
			p.start(v, proof, record.Attempt{
				Subject: cmp.Or(request.Subject, subject.Warning),
				Rerun:   w.HasReproducingTest() && !v.testIsBroken(*proof),
				// The same question would get the same test from the cache, which is right only after a failed run.
				Fresh: triedHere && !runFailed,
			})
		}
		proof.Attempt.Asked = true
	}
	return ""
}

// testIsBroken reports whether the test that reproduced a warning has been found not to run on the code as it is.
func (v *view) testIsBroken(proof record.Proof) bool {
	w, _ := v.warning(proof.Warning)
	return w.HasReproducingTest() && !w.TestIsCurrent() && proof.Tried.Files == v.files && proof.Setback.OfTest
}

// startUnasked runs a reproducing test again on new code and, under `prove: auto`, takes up new warnings.
// Only people with write access can push to a branch that is not a fork's.
func (p *pass) startUnasked(ctx context.Context, v *view) error {
	if v.Fork || v.Waived || p.conditions.Labelled {
		return nil
	}
	for _, w := range v.warnings {
		var before record.Proof
		if proof := p.rec.Proof(w.ID); proof != nil {
			before = *proof
		}
		now := v.code(w.ID)
		rerun := w.State() == plan.Reproduced && before.Tried.Files != now.Files && !w.TestIsCurrent()
		write := w.State() == plan.NotTried && p.config.Prove == config.ProveAuto && before.Tried.Cited != now.Cited
		if before.Attempt != nil || !rerun && !write {
			continue
		}
		if write {
			trusted, err := p.GitHub.CanWrite(ctx, p.pr.User.Login)
			if err != nil {
				return err
			}
			if !trusted {
				continue
			}
		}
		if proof := p.rec.AddProof(w.ID, ""); proof != nil {
			p.start(v, proof, record.Attempt{Subject: w.ID, Rerun: rerun})
		}
	}
	return nil
}

// setBackUnrunnable ends the attempts that could not get a run, before a model is paid or a check says
// that they have begun.
func (p *pass) setBackUnrunnable(ctx context.Context) {
	isNew := func(proof record.Proof) bool { return proof.Phase() == record.Starting }
	if !slices.ContainsFunc(p.rec.Proofs, isNew) {
		return
	}
	lack := p.whatActionsLack(ctx)
	for i := range p.rec.Proofs {
		switch proof := &p.rec.Proofs[i]; {
		case !isNew(*proof):
		case lack != nil:
			p.rec.SetBack(proof, setbackFor(lack))
		case p.Model == nil && !proof.Attempt.Rerun:
			p.rec.SetBack(proof, record.Setback{Reason: "This server has no model to write the test."})
		}
	}
}

// whatActionsLack passes over an error that may not last, since each dispatch asks again.
func (p *pass) whatActionsLack(ctx context.Context) *actions.NoResult {
	if p.Actions == nil {
		return &actions.NoResult{Reason: "This server runs no tests.", Lasting: true}
	}
	lack, _ := errors.AsType[*actions.NoResult](p.Actions.Ready(ctx))
	return lack
}

// planToProve is the judged plan with the record's warnings, which no edit can water down.
func (v *view) planToProve() *plan.Plan {
	var scenarios plan.Plan
	if v.judged != nil && v.judged.parsed != nil {
		scenarios = *v.judged.parsed
	}
	scenarios.StartHere.Warnings = nil
	for _, w := range v.warnings {
		toProve := w.ForPlan()
		for _, anchor := range w.At[min(1, len(w.At)):] {
			toProve.At = append(toProve.At, plan.Citation{Path: anchor.Path, Line: anchor.Line})
		}
		scenarios.StartHere.Warnings = append(scenarios.StartHere.Warnings, toProve)
	}
	return &scenarios
}

// code identifies the head for a warning's test or, with no id, for a scenario's.
func (v *view) code(warning string) record.Code {
	code := record.Code{Head: v.change.Range.Head, Base: v.change.Range.Base}
	code.Version = gate.Version{Fingerprint: v.Fingerprint, Cited: v.Fingerprint}
	if w, ok := v.warning(warning); ok {
		code.Version = w.Now
	}
	code.Files = v.files
	return code
}

// identifyFiles takes a digest of the base, and of the head without its plans, its docs and the bot's own tests.
// A commit of any of those then neither stops a run nor calls for another.
func (v *view) identifyFiles(proofs []record.Proof) {
	if v.files != "" {
		return
	}
	var listing strings.Builder
	listing.WriteString(v.change.Range.Base)
	for _, entry := range v.change.Head.Entries() {
		isOwnTest := func(proof record.Proof) bool { return proof.Test.File.Path == entry.Path && v.holds(proof.Test) }
		if source.RoleOf(entry.Path) != source.RoleDocs && !slices.ContainsFunc(proofs, isOwnTest) {
			fmt.Fprintf(&listing, "\n%q %s %s", entry.Path, entry.Mode, entry.ID)
		}
	}
	v.files = record.Digest(listing.String())
}
