package app

import (
	"fmt"
	"slices"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/git"
	planrecord "github.com/testplan/testplan/internal/proof/record"
	"github.com/testplan/testplan/plan"
)

// writeResults puts what the tests did into the bot's plan, so that a merged plan keeps it. Each result is
// written once, and so a person's later edit stays.
func (v *view) writeResults(rec *record.Record) {
	for i := range rec.Proofs {
		proof := &rec.Proofs[i]
		if v.newest.parsed == nil || !proof.Test.Exists() {
			continue
		}
		test, on, committed := &proof.Test, proof.Test.On, v.holds(proof.Test)
		seen := planrecord.Seen{Range: git.Range{Base: on.Base, Head: on.Head}, Fingerprint: on.Fingerprint}
		result := test.AsRecorded(seen)
		scenario, digest := v.newest.parsed.Scenario(proof.Scenario), record.Digest(fmt.Sprint(result, committed))
		if scenario == nil || test.InPlan == digest {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(scenario.Results), func(old plan.Result) bool {
			return old.Test.Path == result.Test.Path
		})
		learned := planrecord.Of(v.newest.parsed, map[string][]plan.Result{scenario.ID: append(others, result)})
		learned.Warnings = nil // Their states are the record's to give.
		if committed {
			learned.Tests = map[string]plan.Test{scenario.ID: result.Test}
		}
		if written, err := v.newest.parsed.Record(learned); err == nil {
			test.InPlan = digest
			v.rewritePlan(rec, written)
		}
	}
}

// rewritePlan takes a version of the bot's plan that differs only in what the bot has learned, and so ends no grant.
func (v *view) rewritePlan(rec *record.Record, written *plan.Plan) {
	text := string(written.Source())
	if text == rec.Plan.Text {
		return
	}
	before := v.newest.digest()
	rec.Plan.SetDraftedText(rec.Plan.Path, text)
	v.newest.text, v.newest.parsed, v.newest.place = text, written, rec.Plan.Place()
	rec.RebindPlan(before, v.newest.digest())
}
