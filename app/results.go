package app

import (
	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/proof/prove"
	planrecord "github.com/testplan/testplan/internal/proof/record"
	"github.com/testplan/testplan/plan"
)

// writeResults puts what the tests did into the bot's plan, so that a merged plan keeps it. Each result is
// written once, and so a person's later edit stays.
func (v *view) writeResults(rec *record.Record) {
	for i := range rec.Proofs {
		test, scenario := &rec.Proofs[i].Test, rec.Proofs[i].Scenario
		if v.newest.parsed == nil || v.newest.parsed.Scenario(scenario) == nil || !test.Exists() {
			continue
		}
		// Whatever it showed, a test covers its scenario only once the pull request has it.
		mention, cover := record.AsResult, plan.Test{}
		if v.holds(*test) {
			mention, cover = record.AsCover, plan.Test{Path: test.File.Path, Name: test.Runs.Test.Name}
		}
		if test.InPlan == mention {
			continue
		}
		on := test.On
		seen := planrecord.Seen{Range: git.Range{Base: on.Base, Head: on.Head}, Fingerprint: on.Fingerprint}
		done := &prove.State{Subject: prove.Subject{Scenario: scenario}, Result: test.Result}
		learned := prove.ForPlan(v.newest.parsed, seen, []*prove.State{done})
		learned.Tests = map[string]plan.Test{scenario: cover}
		if written, err := v.newest.parsed.Record(learned); err == nil {
			test.InPlan = mention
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
