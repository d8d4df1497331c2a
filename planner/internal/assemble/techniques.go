package assemble

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/catalog"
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

// catches points to the hypotheses that no other technique's scenario closes. A whole project has too many.
func (a *assembly) catches(users []*scenario) string {
	if a.Mode == plan.ProjectWide {
		return users[0].technique.Catches
	}
	shared := hypothesesOf(where(a.scenarios, func(s *scenario) bool { return !slices.Contains(users, s) }))
	own := where(hypothesesOf(users), func(h *hypothesis) bool { return !slices.Contains(shared, h) })
	if len(own) == 0 {
		return "Nothing: other techniques test " + idList(hypothesesOf(users)) + " too"
	}
	return "The " + english.PluralWord(len(own), "failure", "") + " in " + idList(own)
}

func (a *assembly) addTechnique(technique catalog.Technique, users []*scenario, catches string) {
	if slices.ContainsFunc(a.Plan.Techniques, func(t plan.Technique) bool { return t.Name == technique.Name }) {
		return
	}
	a.Plan.Techniques = append(a.Plan.Techniques, plan.Technique{
		Name: technique.Name, Hypotheses: ids(hypothesesOf(users)),
		Catches: catches, Reference: technique.Reference(), Cost: costOf(technique, users),
	})
}

// costOf is the catalog's, which assumes a new harness, unless each test can copy the set-up of another.
func costOf(technique catalog.Technique, users []*scenario) string {
	needsMore := func(s *scenario) bool { return s.start.Name == "" || s.technique.ID != technique.ID }
	if slices.ContainsFunc(users, needsMore) {
		return technique.Cost
	}
	return english.Plural(len(users), "test", "") + " on existing set-up"
}

func hypothesesOf(scenarios []*scenario) []*hypothesis {
	var all []*hypothesis
	for _, s := range scenarios {
		all = union(all, s.hypotheses)
	}
	return all
}
