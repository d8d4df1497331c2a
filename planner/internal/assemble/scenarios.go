package assemble

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/plan"
)

func (a *assembly) writeScenarios() error {
	placer := a.newPlacer()
	for _, s := range a.scenarios {
		written := plan.Scenario{
			ID: s.id, Name: s.Name, Technique: s.technique.Name,
			Falsifies: ids(s.claims), Closes: ids(s.hypotheses),
			Workload: sentence(s.Workload), Faults: cmp.Or(sentence(s.Faults), "None."), Oracle: sentence(s.Oracle),
			Observability: "each call's result and timing",
			Prediction:    s.prediction(), Test: s.covering,
		}
		written.Smoke, written.Hardening, written.Release = budgets(s.technique.ID)
		categories := s.categories()
		if slices.ContainsFunc(categories, catalog.Serious) || slices.ContainsFunc(categories, catalog.NeedsSurfaces) {
			s.chain = a.chainOf(s)
		}
		if slices.ContainsFunc(categories, catalog.NeedsSurfaces) {
			a.splitBySurface(s, &written)
		}
		// Arms carry their own §7.M, but a serious claim asks for one on the scenario too.
		if slices.ContainsFunc(categories, catalog.Serious) {
			written.Model = s.chain.block()
		}
		if err := a.placeTests(placer, s, &written); err != nil {
			return err
		}
		a.Plan.Scenarios = append(a.Plan.Scenarios, written)
	}
	return nil
}

func (s *scenario) prediction() plan.Prediction {
	predicted := s.Expected
	predicted.Why = sentence(predicted.Why)
	if s.Substitute {
		const note = "Rules wrote this scenario, in place of a model's that failed the self-check."
		predicted.Why = join(" ", note, predicted.Why)
	}
	return predicted
}

// budgets gives tiers that suit how a technique spends its time.
func budgets(technique string) (smoke, hardening, release string) {
	switch technique {
	case "deterministic-simulation", "property-and-metamorphic":
		return "10 seeds, 1 min", "1000 seeds, 15 min", "100000 seeds, 4 h"
	case "fuzzing":
		return "1 seed, 1 min", "4 seeds, 1 h", "16 seeds, 24 h"
	case "formal-methods-tla":
		return "2 nodes, 1 min", "3 nodes, 1 h", "5 nodes, 12 h"
	case "performance-and-benchmarking":
		return "1 run, 2 min", "5 runs, 30 min", "20 runs, 8 h"
	}
	return "1 run, 1 min", "50 runs, 30 min", "500 runs, 8 h"
}

// writeStartHere leads with what the change's own tests miss.
func (a *assembly) writeStartHere() {
	const mostLeads = 3
	for _, s := range a.scenarios[:min(len(a.scenarios), mostLeads)] {
		lead := plan.Lead{Scenario: s.id, Trigger: clause(cmp.Or(s.Trigger, s.hypotheses[0].Title))}
		if where := s.hypotheses[0].Where; len(where) > 0 {
			lead.At = where[0]
		}
		a.Plan.StartHere.Leads = append(a.Plan.StartHere.Leads, lead)
	}
}

// writeWarnings keeps the warnings that have a scenario to show them and a chain that the repository bears out.
func (a *assembly) writeWarnings() {
	const longestChain = 5
	start := &a.Plan.StartHere
	for _, w := range a.outline.Warnings {
		shownBy := where(a.scenarios, func(s *scenario) bool { return s.Key == w.Scenario })
		chain := a.verifyAll(w.Chain)
		if !isBlank(w.Text) && len(shownBy) > 0 && len(chain) > 0 {
			start.Warnings = append(start.Warnings, plan.Warning{
				ID: w.ID, Text: sentence(w.Text), Scenarios: ids(shownBy), At: chain[:min(len(chain), longestChain)],
			})
		}
	}
}
