package catalog

import (
	"cmp"
	"slices"
	"strings"
)

// Shape is the scenario that a family of signals calls for. Its texts are templates for FillBoth.
type Shape struct {
	Signals []string `yaml:"signals"`
	// Pitfall is empty where the signals do not tell what would go wrong. Categories then takes its place.
	Pitfall    string   `yaml:"pitfall"`
	Categories []string `yaml:"categories"`

	Promise       string `yaml:"promise"`
	ClaimCategory string `yaml:"claim_category"`
	Hypothesis    string `yaml:"hypothesis"`

	// Scenario follows the symbol in the scenario's name.
	Scenario  string `yaml:"scenario"`
	Technique string `yaml:"technique"`
	// Nemesis is set where the signals' probes are faults. Without one they are part of the workload.
	Nemesis  string `yaml:"nemesis"`
	Workload string `yaml:"workload"`
	Faults   string `yaml:"faults"`
	Oracle   string `yaml:"oracle"`
	// Adequacy says why the scenario cannot miss the hypothesis.
	Adequacy      string `yaml:"adequacy"`
	Deterministic bool   `yaml:"deterministic"`

	// History is what the test records. The other three fill the rest of §7.M, where the claim is serious.
	History   string `yaml:"history"`
	Reduction string `yaml:"reduction"`
	Landing   string `yaml:"landing"`
	Ambiguous string `yaml:"ambiguous"`
}

// Shape returns the scenario for a signal. One that has no shape gets that of the pitfall which
// holds its probe, and a team's own probe wins over both.
func (c *Catalog) Shape(signalID string) (Shape, bool) {
	i := slices.IndexFunc(c.Shapes, func(s Shape) bool { return slices.Contains(s.Signals, signalID) })
	for _, p := range slices.Backward(c.Pitfalls) {
		if _, probed := p.Probes[signalID]; probed && (i < 0 || !p.IsBuiltIn()) {
			return p.Shape(), true
		}
	}
	if i < 0 {
		return Shape{}, false
	}
	return c.Shapes[i], true
}

// IsBuiltIn tells the catalog's pitfalls from a team's own.
func (p Pitfall) IsBuiltIn() bool {
	_, found := Default().Pitfall(p.ID)
	return found
}

// Shape returns the pitfall's own scenario, with an oracle that does not hold a change to its base.
func (p Pitfall) Shape() Shape {
	return Shape{
		Pitfall: p.ID, Promise: p.Promise, ClaimCategory: p.ClaimCategories[0], Hypothesis: p.Hypothesis,
		Scenario: p.Scenario, Technique: p.Techniques[0], Nemesis: p.Nemeses[0],
		Workload: p.Workload, Faults: p.Faults, Oracle: cmp.Or(p.ProjectOracle, p.Oracle),
	}
}

// FillBoth puts the changed function, and the lock, field, call or condition concerned, into a template.
func FillBoth(template, symbol, subject string) string {
	return strings.NewReplacer("{symbol}", symbol, "{subject}", subject).Replace(template)
}

func (c *Catalog) validateShape(s Shape) error {
	who := "shape " + s.Scenario
	placed := among(who, "categories", Categories(), s.Categories...)
	if s.Pitfall != "" {
		placed = among(who, "pitfall", IDs(c.Pitfalls), s.Pitfall)
	}
	return cmp.Or(
		placed,
		filled(who, field{"scenario", s.Scenario}, field{"promise", s.Promise}, field{"hypothesis", s.Hypothesis},
			field{"oracle", s.Oracle}, field{"adequacy", s.Adequacy}, field{"history", s.History}),
		among(who, "claim_category", ClaimCategories(), s.ClaimCategory),
		among(who, "technique", IDs(c.Techniques), s.Technique),
		among(who, "nemesis", append(IDs(c.Nemeses), ""), s.Nemesis),
	)
}
