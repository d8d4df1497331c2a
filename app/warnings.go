package app

import (
	"context"
	"slices"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// maxWarnings bounds the record of a pull request whose plan someone has filled with them.
const maxWarnings = 50

// reviewWarnings works out how the record's warnings stand at this head. A change that needs no plan has none.
func (v *view) reviewWarnings(ctx context.Context, rec *record.Record) error {
	if len(rec.Proofs) > 0 {
		v.identifyFiles(rec.Proofs)
	}
	if !v.NeedsPlan {
		return nil
	}
	if v.newest.parsed != nil {
		// The plan may be older than the record's warnings, or than the record.
		inPlan := slices.Clone(v.newest.parsed.StartHere.Warnings)
		for i := range inPlan {
			if rec.Examined.Fingerprint == "" {
				inPlan[i].State = plan.NotTried // The record was lost, and anyone could have typed the state.
			}
		}
		if err := v.raiseNew(ctx, rec, inPlan); err != nil {
			return err
		}
	}
	for _, w := range rec.Warnings {
		standing, err := gate.Locate(ctx, v.change, w)
		if err != nil {
			return err
		}
		standing.Now.Files = v.files
		v.warnings = append(v.warnings, standing)
	}
	return nil
}

// warning returns the zero value for an id that no warning has.
func (v *view) warning(id string) (w gate.Standing, found bool) {
	if i := slices.IndexFunc(v.warnings, func(w gate.Standing) bool { return w.ID == id }); i >= 0 {
		return v.warnings[i], true
	}
	return gate.Standing{}, false
}

// raiseNew opens each warning that the record lacks, whatever state the plan gives it. One that the plan
// calls fixed is left out: a drafter raises that again if it finds it.
func (v *view) raiseNew(ctx context.Context, rec *record.Record, drafted []plan.Warning) error {
	for _, w := range drafted {
		if rec.Warning(w.ID) != nil || w.State == plan.Fixed {
			continue
		}
		raised, err := gate.Raise(ctx, v.change, w)
		if err != nil {
			return err
		}
		if len(rec.Warnings) < maxWarnings {
			rec.Warnings = append(rec.Warnings, raised)
		}
	}
	return nil
}

// keepWarnings takes in what a draft found: new warnings, fixes, and failures that have come back.
func (v *view) keepWarnings(ctx context.Context, rec *record.Record, result *planner.Result) error {
	byModel := result.Drafter == planner.DrafterModel && result.Fallback == nil
	if byModel {
		rec.Examined = record.ExaminedIn(v.change.Scope)
	}
	for _, before := range v.warnings {
		i := slices.IndexFunc(result.Warnings, func(w plan.Warning) bool { return w.ID == before.ID })
		if i < 0 {
			continue
		}
		drafted, kept := result.Warnings[i], rec.Warning(before.ID)
		if len(drafted.Scenarios) > 0 {
			kept.Scenarios = drafted.Scenarios
		}
		switch wasFixed := before.State() == plan.Fixed; {
		case !byModel:
		case !wasFixed && drafted.State == plan.Fixed && !v.planAlreadySays(drafted):
			kept.Fix, kept.InPlan = gate.Fix{Note: drafted.Note, For: before.Now}, stateAndNote(drafted)
		case wasFixed && drafted.State != plan.Fixed && !before.HasReproducingTest():
			raised, err := gate.Raise(ctx, v.change, drafted)
			if err != nil {
				return err
			}
			*kept = raised
		}
	}
	return v.raiseNew(ctx, rec, result.Warnings)
}

// planAlreadySays tells a state that someone typed into the plan, and that a draft only kept, from a finding.
func (v *view) planAlreadySays(drafted plan.Warning) bool {
	return v.newest.parsed != nil && slices.ContainsFunc(v.newest.parsed.StartHere.Warnings, func(w plan.Warning) bool {
		return w.ID == drafted.ID && stateAndNote(w) == stateAndNote(drafted)
	})
}

func stateAndNote(w plan.Warning) string { return string(w.State) + w.Note }

// writeStates puts into the bot's plan what has become of its warnings, so that a merged plan keeps it.
// Each is written once, and so a person's later edit stays.
func (v *view) writeStates(rec *record.Record) {
	if v.newest.parsed == nil {
		return
	}
	written := v.newest.parsed
	for _, standing := range v.warnings {
		w, kept := standing.ForPlan(), rec.Warning(standing.ID)
		if kept.InPlan == stateAndNote(w) {
			continue
		}
		next, err := written.Record(plan.Record{Warnings: []plan.Warning{w}})
		if err != nil {
			continue // Someone has edited the warning out. The check and the comment still show it.
		}
		written, kept.InPlan = next, stateAndNote(w)
		if w.State == plan.Dismissed {
			rec.AskForPlanCommit()
		}
	}
	v.rewritePlan(rec, written)
}

// withoutStates is a plan as grants see it, so that the bot's word on a warning ends no approval.
func withoutStates(p *plan.Plan) *plan.Plan {
	var cleared plan.Record
	for _, w := range p.StartHere.Warnings {
		cleared.Warnings = append(cleared.Warnings, plan.Warning{ID: w.ID})
	}
	if stateless, err := p.Record(cleared); err == nil {
		return stateless
	}
	return p
}
