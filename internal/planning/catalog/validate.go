package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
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
	return p
}

var idPattern = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

func (c *Catalog) validate() error {
	errs := []error{
		unique("pitfall", IDs(c.Pitfalls)),
		unique("technique", IDs(c.Techniques)),
		unique("checker", IDs(c.Checkers)),
		unique("nemesis", IDs(c.Nemeses)),
	}
	for _, p := range c.Pitfalls {
		errs = append(errs, c.validatePitfall(p))
	}
	for _, t := range c.Techniques {
		errs = append(errs, filled("technique "+t.ID, field{"name", t.Name}, field{"catches", t.Catches},
			field{"cost", t.Cost}, field{"needs.any", t.Needs["any"].Name}))
	}
	for _, checker := range c.Checkers {
		errs = append(errs, filled("checker "+checker.ID, field{"checks", checker.Checks}))
	}
	for _, n := range c.Nemeses {
		errs = append(errs, filled("nemesis "+n.ID, field{"group", n.Group}, field{"does", n.Does}, field{"landing", n.Landing}))
	}
	for _, pick := range c.Picker {
		errs = append(errs,
			among("picker", "model", append(Models(), "any"), pick.Model),
			among("picker", "claim_category", ClaimCategories(), pick.ClaimCategory),
			among("picker", "checkers", IDs(c.Checkers), pick.Checkers...))
	}
	return errors.Join(errs...)
}

func (c *Catalog) validatePitfall(p Pitfall) error {
	if !idPattern.MatchString(p.ID) {
		return fmt.Errorf("pitfall id %q must be lower-case words joined by hyphens, such as torn-manifest", p.ID)
	}
	who := "pitfall " + p.ID
	return cmp.Or(
		filled(who, field{"failure", p.Failure}, field{"oracle", p.Oracle}),
		among(who, "claim_categories", ClaimCategories(), p.ClaimCategories...),
		among(who, "categories", Categories(), p.Categories...),
		among(who, "techniques", IDs(c.Techniques), p.Techniques...),
		among(who, "nemeses", IDs(c.Nemeses), p.Nemeses...),
		among(who, "model", Models(), p.Model),
		among(who, "checker", IDs(c.Checkers), p.Checker),
		filled(who, field{"name", p.Name}, field{"mechanism", p.Mechanism}, field{"promise", p.Promise},
			field{"hypothesis", p.Hypothesis}, field{"scenario", p.Scenario}, field{"workload", p.Workload}, field{"faults", p.Faults}),
	)
}

type field struct{ name, value string }

func filled(who string, fields ...field) error {
	for _, f := range fields {
		if strings.TrimSpace(f.value) == "" {
			return fmt.Errorf("%s has no %s", who, f.name)
		}
	}
	return nil
}

func among(who, name string, valid []string, values ...string) error {
	if len(values) == 0 {
		return fmt.Errorf("%s has no %s", who, name)
	}
	for _, value := range values {
		if !slices.Contains(valid, value) {
			return fmt.Errorf("%s: %s has %q; choose from %s", who, name, value, strings.Join(valid, ", "))
		}
	}
	return nil
}

func unique(kind string, ids []string) error {
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			return fmt.Errorf("%s %q is defined twice", kind, id)
		}
	}
	return nil
}
