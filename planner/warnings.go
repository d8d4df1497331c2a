package planner

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/assemble"
	"github.com/testplan/testplan/planner/internal/outline"
)

// earlierWarnings are those of the previous plan and of the request. Anyone can edit the plan, so
// where both have a warning, the request's words count, and so does its state.
func (d *drafting) earlierWarnings() []plan.Warning {
	var all []plan.Warning
	if d.previous != nil {
		all = slices.Clone(d.previous.StartHere.Warnings)
	}
	for _, w := range d.request.Warnings {
		if i := indexOfWarning(all, w.ID); i >= 0 {
			all[i].Text, all[i].State, all[i].Note = cmp.Or(w.Text, all[i].Text), w.State, w.Note
		} else {
			all = append(all, w)
		}
	}
	return all
}

func indexOfWarning(warnings []plan.Warning, id string) int {
	return slices.IndexFunc(warnings, func(w plan.Warning) bool { return w.ID == id })
}

// continueWarnings gives a draft every earlier warning, with its id and state. A warning ends by
// being fixed or dismissed, and never because a later draft left it out.
func (d *changeDraft) continueWarnings(p *plan.Plan) {
	drafted := p.StartHere.Warnings
	var continued []plan.Warning
	for _, earlier := range d.earlierWarnings() {
		w := earlier
		w.Place, w.Scenarios = plan.Place{}, d.scenariosShowing(earlier, p)
		i := slices.IndexFunc(drafted, func(next plan.Warning) bool {
			// Once a warning is fixed, another failure of its scenario is another warning.
			mayContinue := next.ID == "" && w.State != plan.Fixed && d.fixed[w.ID] == ""
			sharesScenario := len(next.Scenarios) > 0 && slices.Contains(w.Scenarios, next.Scenarios[0])
			return next.ID == w.ID || mayContinue && sharesScenario || markdown.SameWords(next.Text, w.Text)
		})
		switch {
		case i >= 0:
			w.At, w.Scenarios = drafted[i].At, drafted[i].Scenarios
			if drafted[i].ID == w.ID {
				w.Text = drafted[i].Text // the merge keeps what a person made of it
			} else if w.State == plan.Fixed {
				w.State, w.Note = plan.NotTried, "A later draft raised it again."
			}
			drafted = slices.Delete(drafted, i, i+1)
		case d.fixed[w.ID] != "":
			// The lines that led to the failure are gone.
			w.State, w.Note, w.At = plan.Fixed, assemble.Prose(d.fixed[w.ID]), nil
		}
		continued = append(continued, w)
	}
	all := append(continued, drafted...)
	closed := func(w plan.Warning) int {
		return slices.Index([]plan.WarningState{plan.Dismissed, plan.Fixed}, w.State)
	}
	slices.SortStableFunc(all, func(a, b plan.Warning) int { return cmp.Compare(closed(a), closed(b)) })
	p.StartHere.Warnings = all
}

// scenariosShowing returns the ids that an earlier warning's scenarios have in a draft.
func (d *changeDraft) scenariosShowing(w plan.Warning, draft *plan.Plan) []string {
	if d.previous == nil {
		return nil
	}
	var ids []string
	for _, id := range w.Scenarios {
		old := d.previous.Scenario(id)
		for _, s := range draft.Scenarios {
			if old != nil && old.Name == s.Name {
				ids = append(ids, s.ID)
			}
		}
	}
	return ids
}

// allWarnings adds to a merged plan's warnings the earlier ones that people have edited out of it.
func (d *drafting) allWarnings(merged, draft *plan.Plan) []plan.Warning {
	all := slices.Clone(merged.StartHere.Warnings)
	for _, w := range d.request.Warnings {
		i := indexOfWarning(draft.StartHere.Warnings, w.ID)
		if i >= 0 && indexOfWarning(all, w.ID) < 0 {
			w.State, w.Note = draft.StartHere.Warnings[i].State, draft.StartHere.Warnings[i].Note
			all = append(all, w)
		}
	}
	return all
}

// withWarningIDs returns an outline whose warnings have the ids that they got in the plan, for a later draft.
func withWarningIDs(o *outline.Outline, written []plan.Warning) *outline.Outline {
	numbered := *o
	numbered.Warnings = slices.Clone(o.Warnings)
	for i, w := range o.Warnings {
		for _, in := range written {
			if w.ID == "" && markdown.SameWords(in.Text, assemble.Prose(w.Text)) {
				numbered.Warnings[i].ID = in.ID
			}
		}
	}
	return &numbered
}
