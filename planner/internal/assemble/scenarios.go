package assemble

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

func (a *assembly) writeScenarios() error {
	placer := a.newPlacer()
	for _, s := range a.scenarios {
		s.start = a.startOf(s)
		written := plan.Scenario{
			ID: s.id, Name: s.Name, Technique: s.technique.Name,
			Falsifies: ids(s.claims), Closes: ids(s.hypotheses),
			Workload: sentence(s.Workload), Faults: cmp.Or(sentence(s.Faults), "None."), Oracle: sentence(s.Oracle),
			Observability: cmp.Or(clause(s.Landing), clause(s.Discipline.History), "only what the oracle reads"),
			Prediction:    s.prediction(), Test: s.covering,
		}
		if s.covering.Name != "" {
			written.CoveredBy = markdown.Code(s.covering.Name) + " (" + markdown.Code(s.covering.Path) + ")"
		}
		written.Smoke, written.Hardening, written.Release = a.budgets(s)
		categories := s.categories()
		if slices.ContainsFunc(categories, catalog.Serious) || slices.ContainsFunc(categories, catalog.NeedsSurfaces) {
			s.chain = a.chainOf(s)
			written.Observability = s.chain.observability()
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

func (s *scenario) trigger() string { return cmp.Or(s.Trigger, s.hypotheses[0].Title) }

// text is all that the drafter says the scenario does and needs.
func (s *scenario) text() string {
	return strings.Join(append([]string{s.Trigger, s.Workload, s.Faults, s.Oracle}, s.Needs...), "\n")
}

// names reports whether the scenario speaks of something in the repository by its name.
func (s *scenario) names(name string) bool {
	isNeed := func(need string) bool { return hasWord(need, name) }
	for span, isCode := range markdown.Spans(s.text()) {
		if isCode && hasWord(span, name) {
			return true
		}
	}
	return slices.ContainsFunc(s.Needs, isNeed)
}

func hasWord(text, word string) bool { return word != "" && syntax.IndexWord(text, word) >= 0 }

// writeStartHere leads with what the change's own tests miss.
func (a *assembly) writeStartHere() {
	const mostLeads = 3
	for _, s := range take.First(a.scenarios, mostLeads) {
		lead := plan.Lead{Scenario: s.id, Trigger: clause(s.trigger())}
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
			also := where(a.scenarios, func(s *scenario) bool { return slices.Contains(w.Also, s.Key) })
			shownBy = union(shownBy, also)
			start.Warnings = append(start.Warnings, plan.Warning{
				ID: w.ID, Text: sentence(w.Text), Scenarios: ids(shownBy), At: take.First(chain, longestChain),
			})
		}
	}
}
