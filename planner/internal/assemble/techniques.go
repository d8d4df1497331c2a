package assemble

import (
	"slices"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/plan"
)

// writeTechniques writes §6. Where the scenarios use fewer techniques than the method asks for,
// the next best for their pitfalls are offered, and marked as having no scenario.
func (a *assembly) writeTechniques() {
	least, fallback := 2, []string{"property-and-metamorphic", "chaos-and-fault-injection"}
	if a.Mode == plan.ProjectWide {
		least = 5
	}
	add := func(technique catalog.Technique, users []*scenario, remark string) {
		if slices.ContainsFunc(a.Plan.Techniques, func(t plan.Technique) bool { return t.Name == technique.Name }) {
			return
		}
		var addressed []*hypothesis
		for _, s := range users {
			addressed = union(addressed, s.hypotheses)
		}
		a.Plan.Techniques = append(a.Plan.Techniques, plan.Technique{
			Name: technique.Name, Hypotheses: ids(addressed),
			Catches: technique.Catches + remark, Reference: technique.Reference(), Cost: technique.Cost,
		})
	}
	for _, s := range a.scenarios {
		usesIt := func(other *scenario) bool { return other.technique.ID == s.technique.ID }
		add(s.technique, where(a.scenarios, usesIt), "")
	}
	for _, s := range a.scenarios {
		for _, id := range slices.Concat(s.pitfall().Techniques, fallback) {
			if technique, ok := a.Catalog.Technique(id); ok && len(a.Plan.Techniques) < least {
				add(technique, []*scenario{s}, " (a follow-up, with no scenario here)")
			}
		}
	}
}
