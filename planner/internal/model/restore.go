package model

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

// restore turns a memo's outline back into the reply that it was made from.
func restore(o *outline.Outline) *design {
	d := &design{
		Topic: o.Topic, BlastRadius: o.BlastRadius, Questions: o.Questions, RuledOut: o.RuledOut,
		Untested: o.Untested,
		Overview: Overview{Architecture: o.Architecture},
	}
	for _, a := range o.Aspects {
		d.Aspects = append(d.Aspects, aspect{Name: a.Name, Source: cited(a.Source), Text: a.Text})
	}
	for _, r := range o.Residual {
		d.Residual = append(d.Residual, residual{What: r.What, Revisit: r.Revisit})
	}
	for _, m := range o.Missing {
		d.Missing = append(d.Missing, missingClaim{Behaviour: m.Behaviour, Source: cited(m.Source), Action: m.Action})
	}
	for _, c := range o.Claims {
		d.Claims = append(d.Claims, claim{
			ID: c.Key, Text: c.Text, Source: cited(c.Source), Inferred: c.Inferred, Categories: c.Categories,
		})
	}
	for _, s := range o.Scenarios {
		isClosed := func(h outline.Hypothesis) bool { return slices.Contains(s.Hypotheses, h.Key) }
		h := slices.IndexFunc(o.Hypotheses, isClosed)
		if h < 0 {
			continue
		}
		p := restoreScenario(s, o.Hypotheses[h])
		for i, w := range o.Warnings {
			if w.Scenario == s.Key {
				p.warning = &o.Warnings[i]
			} else if slices.Contains(w.Also, s.Key) {
				p.repeats = &o.Warnings[i]
			}
		}
		d.Scenarios = append(d.Scenarios, p)
	}
	return d
}

func restoreScenario(s outline.Scenario, h outline.Hypothesis) proposal {
	p := proposal{
		Claims: h.Claims, Hypothesis: h.Title, Because: h.Because, Pitfalls: h.Pitfalls, Areas: h.Categories,
		Procedure: s.Procedure, Discipline: s.Discipline, CoveredBy: s.CoveredBy,
		Adequacy: s.Adequacy, Needs: s.Needs, Deterministic: s.Deterministic, StartFrom: s.StartFrom,
		Why:      s.Expected.Why,
		OnChange: cmp.Or(string(s.Expected.Change), unknown), OnBase: cmp.Or(string(s.Expected.Base), unknown),
		restored: true,
	}
	for _, where := range h.Where {
		p.Where = append(p.Where, cited(where))
	}
	return p
}

func cited(c plan.Citation) dossier.Cited {
	if c.Path == "" {
		return dossier.Cited{}
	}
	return dossier.Cited{At: c.Location(), Quote: c.Quote}
}
