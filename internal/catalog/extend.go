package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/words"
)

// Extend returns a copy of the catalog with a team's own pitfall. It needs an id, a failure
// and an oracle; the other fields have plain defaults.
func (c *Catalog) Extend(p Pitfall) (*Catalog, error) {
	if _, taken := c.Pitfall(p.ID); taken {
		return nil, fmt.Errorf("pitfall %q is already in the catalog; choose another id", p.ID)
	}
	p = c.withDefaults(p)
	if err := c.validatePitfall(p); err != nil {
		return nil, err
	}
	extended := *c
	extended.Pitfalls = append(slices.Clip(c.Pitfalls), p)
	return &extended, nil
}

func (c *Catalog) withDefaults(p Pitfall) Pitfall {
	orDefault := func(list []string, fallback string) []string {
		if len(list) == 0 {
			return []string{fallback}
		}
		return list
	}
	p.Name = cmp.Or(p.Name, p.ID)
	p.Mechanism = cmp.Or(p.Mechanism, p.Failure)
	p.Promise = cmp.Or(p.Promise, "This never happens: "+p.Failure)
	p.Hypothesis = cmp.Or(p.Hypothesis, "Through {symbol}: "+p.Failure)
	p.ClaimCategories = orDefault(p.ClaimCategories, Safety)
	p.Categories = orDefault(p.Categories, "correctness")
	p.Techniques = orDefault(p.Techniques, "chaos-and-fault-injection")
	p.Nemeses = orDefault(p.Nemeses, "kill")
	p.Model = cmp.Or(p.Model, "other")
	p.Checker = cmp.Or(p.Checker, c.CheckersFor(p.Model, p.ClaimCategories[0])[0])
	p.Scenario = cmp.Or(p.Scenario, "no_"+strings.ReplaceAll(p.ID, "-", "_"))
	p.Workload = cmp.Or(p.Workload, "Four concurrent clients drive {symbol} with unique values.")
	if nemesis, ok := c.Nemesis(p.Nemeses[0]); ok {
		p.Faults = cmp.Or(p.Faults, nemesis.Does)
	}
	// Without a guide of its own, a pitfall is recognised by what it is called and by its words.
	known := words.Union(words.New(strings.ReplaceAll(p.ID, "-", " ")), words.New(p.Aliases...), p.Words)
	if p.Guide.Names.IsZero() {
		p.Guide.Names = known
	}
	if p.Guide.Topic.IsZero() {
		p.Guide.Topic = known
	}
	return p
}
