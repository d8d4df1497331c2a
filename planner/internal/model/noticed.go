package model

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/planner/internal/outline"
)

// suspect is a defect that the second reader has noticed. It has no test until another reading upholds it.
type suspect struct {
	proposal
	claim claim
}

func (n noticed) suspect() *suspect {
	promise := claim{ID: "noticed " + n.Name, Text: n.Promise, Inferred: true, Categories: []string{n.Category}}
	return &suspect{claim: promise, proposal: proposal{
		Claims: []string{promise.ID}, Hypothesis: n.Failure, OnChange: unknown, OnBase: unknown,
		Procedure: outline.Procedure{Name: n.Name, Technique: "deterministic-simulation", Model: "other"},
	}}
}

// adopt gives the plan a scenario for each suspect that was upheld with a test. Any other that may yet
// be serious is kept as a suspicion.
func (d *Drafter) adopt(suspects []*suspect) {
	for _, s := range suspects {
		isOpen := s.verdict == "" || s.verdict == unsettled || s.verdict == stands || s.verdict == unfixed
		switch {
		case s.warning != nil && s.isTest():
			s.claim.Source, s.Because = s.Where[0], cmp.Or(s.Because, s.warning.Text)
			d.design.Claims = append(d.design.Claims, s.claim)
			d.design.Scenarios = append(d.design.Scenarios, s.proposal)
		case isOpen && !slices.Contains(d.suspected, s.Hypothesis):
			d.suspected = append(d.suspected, s.Hypothesis)
		}
	}
}
