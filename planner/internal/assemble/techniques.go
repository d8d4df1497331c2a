package assemble

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

// writeTechniques writes §6. A whole project's plan also offers the next best techniques for its
// pitfalls, up to the number that the method asks for, and marks them as having no scenario.
func (a *assembly) writeTechniques() {
	for _, s := range a.scenarios {
		users := where(a.scenarios, func(other *scenario) bool { return other.technique.ID == s.technique.ID })
		a.addTechnique(s.technique, users, a.catches(users))
	}
	if a.Mode != plan.ProjectWide {
		return
	}
	const least = 5
	fallback := []string{"property-and-metamorphic", "chaos-and-fault-injection"}
	for _, s := range a.scenarios {
		for _, id := range slices.Concat(s.pitfall().Techniques, fallback) {
			if technique, ok := a.Catalog.Technique(id); ok && len(a.Plan.Techniques) < least {
				a.addTechnique(technique, []*scenario{s}, technique.Catches+" (a follow-up, with no scenario here)")
			}
		}
	}
}

// catches gives the hypotheses that no other technique's scenario closes, the first two in their own words.
func (a *assembly) catches(users []*scenario) string {
	const mostSpelt = 2
	shared := hypothesesOf(where(a.scenarios, func(s *scenario) bool { return !slices.Contains(users, s) }))
	own := where(hypothesesOf(users), func(h *hypothesis) bool { return !slices.Contains(shared, h) })
	if len(own) == 0 {
		return "Nothing: other techniques test " + idList(hypothesesOf(users)) + " too"
	}
	var said []string
	for _, h := range take.First(own, mostSpelt) {
		said = append(said, sentence(h.Title))
	}
	if len(own) > mostSpelt {
		said = append(said, "Also "+idList(own[mostSpelt:])+".")
	}
	return strings.Join(said, " ")
}

func (a *assembly) addTechnique(technique catalog.Technique, users []*scenario, catches string) {
	isListed := func(t plan.Technique) bool { return t.Reference == technique.Reference() }
	if slices.ContainsFunc(a.Plan.Techniques, isListed) {
		return
	}
	a.Plan.Techniques = append(a.Plan.Techniques, plan.Technique{
		Name: technique.Name, Hypotheses: ids(hypothesesOf(users)),
		Catches: catches, Reference: technique.Reference(), Cost: costOf(technique, users),
	})
}

// costOf counts the tests that are still to be written. Only a technique with no scenario has the catalog's guess.
func costOf(technique catalog.Technique, users []*scenario) string {
	if users[0].technique.ID != technique.ID {
		return technique.Cost
	}
	var starts []string
	tests, fromScratch := 0, 0
	for _, s := range where(users, func(s *scenario) bool { return s.covering.Name == "" }) {
		own := max(len(s.arms), 1)
		tests += own
		if s.start.Name == "" {
			fromScratch += own
		} else {
			starts = union(starts, []string{markdown.Code(s.start.Name)})
		}
	}
	cost := english.Plural(tests, "new test", "")
	switch {
	case tests == 0:
		return "No new test: existing ones cover " + idList(users)
	case fromScratch == tests:
		return cost + ", for " + idList(users)
	case fromScratch > 0:
		cost += ", " + strconv.Itoa(tests-fromScratch) + " of them"
	}
	return cost + " on the set-up of " + english.WordSeries(starts, "and")
}

// nameHandPickedCases keeps a plan from calling it property testing where no input is generated.
func (a *assembly) nameHandPickedCases() {
	users := where(a.scenarios, func(s *scenario) bool { return s.technique.ID == "property-and-metamorphic" })
	if slices.ContainsFunc(users, func(s *scenario) bool { return s.hasWords(generatedWords) }) {
		return
	}
	for _, s := range users {
		s.technique.Name = "Chosen cases"
	}
}

func hypothesesOf(scenarios []*scenario) []*hypothesis {
	var all []*hypothesis
	for _, s := range scenarios {
		all = union(all, s.hypotheses)
	}
	return all
}
