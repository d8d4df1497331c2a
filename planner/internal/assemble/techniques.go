package assemble

import (
	"slices"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/plan"
)

// writeTechniques writes §6 and §6b. Where the scenarios use fewer techniques than the method
// asks for, the next best for their pitfalls are named as second runs.
func (a *assembly) writeTechniques() {
	least := 2
	if a.Mode == plan.ProjectWide {
		least = 5
	}
	var order []string
	users := map[string][]*scenario{}
	for _, s := range a.scenarios {
		order, users[s.technique.ID] = union(order, []string{s.technique.ID}), append(users[s.technique.ID], s)
	}
	for i, s := range a.scenarios {
		for _, id := range s.pitfall().Techniques {
			if technique, ok := a.Catalog.Technique(id); ok && len(order) < least && !slices.Contains(order, id) {
				order, users[id] = append(order, id), []*scenario{s}
				a.Plan.Scenarios[i].Technique += ", then " + technique.Name
			}
		}
	}
	for _, id := range order {
		technique, _ := a.Catalog.Technique(id)
		a.addTechnique(technique, users[id])
	}
}

func (a *assembly) addTechnique(technique catalog.Technique, users []*scenario) {
	var addressed []*hypothesis
	for _, s := range users {
		addressed = union(addressed, s.hypotheses)
		need := technique.Requirement(s.language)
		i := slices.IndexFunc(a.Plan.Environment, func(r plan.Requirement) bool { return r.Name == need.Name })
		if i < 0 {
			i = len(a.Plan.Environment)
			a.Plan.Environment = append(a.Plan.Environment, plan.Requirement{
				Name: need.Name, Version: need.Version, Install: need.Install,
			})
		}
		a.Plan.Environment[i].Scenarios = union(a.Plan.Environment[i].Scenarios, []string{s.id})
	}
	a.Plan.Techniques = append(a.Plan.Techniques, plan.Technique{
		Name: technique.Name, Hypotheses: ids(addressed),
		Catches: technique.Catches, Reference: technique.Reference(), Cost: technique.Cost,
	})
}
