package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var idPattern = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

func (c *Catalog) validate() error {
	errs := []error{
		unique("pitfall", IDs(c.Pitfalls)),
		unique("technique", IDs(c.Techniques)),
		unique("checker", IDs(c.Checkers)),
		unique("nemesis", IDs(c.Nemeses)),
	}
	var probed []string
	for _, p := range c.Pitfalls {
		errs = append(errs, c.validatePitfall(p))
		// A team's own pitfall may do without words. A built-in one would never be ranked.
		if p.Words.IsZero() {
			errs = append(errs, fmt.Errorf("pitfall %s has no words", p.ID))
		}
		probed = slices.AppendSeq(probed, maps.Keys(p.Probes))
	}
	errs = append(errs, unique("probe", probed))
	var shaped []string
	for _, s := range c.Shapes {
		errs, shaped = append(errs, c.validateShape(s)), append(shaped, s.Signals...)
	}
	errs = append(errs, unique("shape's signal", shaped))
	for _, t := range c.Techniques {
		errs = append(errs, filled("technique "+t.ID, field{"name", t.Name}, field{"catches", t.Catches},
			field{"cost", t.Cost}, field{"needs.any", t.Needs["any"].Name}))
	}
	for _, checker := range c.Checkers {
		errs = append(errs, filled("checker "+checker.ID, field{"checks", checker.Checks}))
	}
	for _, n := range c.Nemeses {
		errs = append(errs, filled("nemesis "+n.ID,
			field{"group", n.Group}, field{"does", n.Does}, field{"landing", n.Landing}))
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
			field{"hypothesis", p.Hypothesis}, field{"scenario", p.Scenario}, field{"workload", p.Workload},
			field{"faults", p.Faults}),
		validateGuide(who, p.Guide),
		validateProbes(who, p.Probes),
	)
}

func validateGuide(who string, g Guide) error {
	switch {
	case g.Names.IsZero():
		return fmt.Errorf("%s has no guide.names", who)
	case g.Topic.IsZero():
		return fmt.Errorf("%s has no guide.topic", who)
	case len(g.Signs.Entries()) == 1:
		return fmt.Errorf("%s: guide.signs has one entry, and a function must show two", who)
	case len(g.Faults) > 0:
		return among(who, "guide.faults", FaultKinds(), g.Faults...)
	}
	return nil
}

var placeholder = regexp.MustCompile(`\{\w*\}`)

func validateProbes(who string, probes map[string]string) error {
	for _, signalID := range slices.Sorted(maps.Keys(probes)) {
		found := placeholder.FindAllString(probes[signalID], -1)
		err := among(who, "placeholder in probes."+signalID, []string{"{symbol}", "{subject}"}, found...)
		if err != nil {
			return err
		}
	}
	return nil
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
