package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/planner/internal/outline"
)

// statement is a sentence of a draft about the code, which a push can make untrue.
type statement struct {
	about string
	text  *string
	// needed is set where the plan cannot do without it.
	needed bool
}

// statements points into the design, so it holds only until a list of that changes.
func (d *Drafter) statements() []statement {
	held := d.design
	var all []statement
	add := func(about string, text *string) { all = append(all, statement{about: about, text: text}) }
	for i := range held.Scenarios {
		s := &held.Scenarios[i]
		all = append(all, statement{about: "Why " + s.Name + " could fail", text: &s.Because, needed: true})
	}
	for i := range held.Architecture {
		add("Architecture", &held.Architecture[i])
	}
	for i := range held.Aspects {
		add("On "+held.Aspects[i].Name, &held.Aspects[i].Text)
	}
	for i := range held.Missing {
		add("Relied on", &held.Missing[i].Behaviour)
	}
	for i := range held.RuledOut {
		add("No risk to "+strings.Join(held.RuledOut[i].Categories, " or "), &held.RuledOut[i].Because)
	}
	for i := range held.Residual {
		add("Residual risk", &held.Residual[i].What)
	}
	for i := range held.Untested {
		add("Untested", &held.Untested[i])
	}
	for i := range held.Questions {
		add("Question", &held.Questions[i])
	}
	for i := range d.suspected {
		add("Suspected", &d.suspected[i])
	}
	return all
}

func (d *Drafter) statementPieces() []dossier.Piece {
	lines := []string{"Blast radius: " + d.design.BlastRadius}
	for i, s := range d.statements() {
		lines = append(lines, fmt.Sprintf("Statement %d. %s: %s", i+1, s.about, *s.text))
	}
	return dossier.Quoted(dossier.SectionPlan, "", strings.Join(lines, "\n"))
}

// restate replaces statements, and removes those that the reply leaves empty.
func (d *Drafter) restate(restated []restatement) {
	statements := d.statements()
	for _, r := range restated {
		if r.Statement < 1 || r.Statement > len(statements) {
			continue
		}
		s, text := statements[r.Statement-1], strings.TrimSpace(r.Text)
		if text != "" || !s.needed {
			*s.text = text
		}
	}
	held := d.design
	for _, list := range []*[]string{&held.Architecture, &held.Untested, &held.Questions, &d.suspected} {
		*list = slices.DeleteFunc(*list, func(text string) bool { return text == "" })
	}
	held.Aspects = slices.DeleteFunc(held.Aspects, func(a aspect) bool { return a.Text == "" })
	held.Missing = slices.DeleteFunc(held.Missing, func(m missingClaim) bool { return m.Behaviour == "" })
	held.RuledOut = slices.DeleteFunc(held.RuledOut, func(r outline.RuledOut) bool { return r.Because == "" })
	held.Residual = slices.DeleteFunc(held.Residual, func(r residual) bool { return r.What == "" })
}

// closeFixed turns the scenarios of each fixed warning into regression tests. The mechanism that they
// state is that of the old code.
func (d *Drafter) closeFixed() {
	for i := range d.design.Scenarios {
		s := &d.design.Scenarios[i]
		w := cmp.Or(s.warning, s.repeats)
		if w != nil && d.fixed[w.ID] != "" {
			s.OnChange, s.Why, s.warning, s.repeats = passes, d.fixed[w.ID], nil, nil
			s.Because = "Before " + w.ID + " was fixed: " + s.Because
		}
	}
}

// expectAnew takes a reply's word on a scenario that has no open warning of its own. A failure that it
// newly expects goes to the second reader.
func (d *Drafter) expectAnew(expected []expectation) {
	for _, e := range expected {
		i := slices.IndexFunc(d.design.Scenarios, func(s proposal) bool { return s.Name == e.Name })
		if i < 0 || d.design.Scenarios[i].warning != nil {
			continue
		}
		s := &d.design.Scenarios[i]
		if e.OnChange != s.OnChange {
			s.restored, s.repeats = false, nil
		}
		s.OnChange, s.Why = e.OnChange, cmp.Or(e.Why, s.Why)
	}
}
