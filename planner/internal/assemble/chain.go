package assemble

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/plan"
)

// chain is what a serious scenario's verdict rests on: a checker reads a history of operations on
// a model, taken under a nemesis that is seen to land.
type chain struct {
	model, checker, nemesis, landing string
	// scripted is set where the test fixes every step, and so has no history to search.
	scripted bool
}

func (a *assembly) chainOf(s *scenario) *chain {
	pitfall := s.pitfall()
	c := &chain{model: s.Model, nemesis: "no nemesis", landing: "coverage shows that the code under test ran"}
	if at := s.hypotheses[0].Where; len(at) > 0 && !at[0].AtBase {
		c.landing = "coverage shows that " + places(at[:1], "") + " ran"
	}
	categories := s.categories()
	gated := where(categories, catalog.NeedsSurfaces)
	category := append(gated, where(categories, catalog.Serious)...)[0]
	if !slices.Contains(catalog.Models(), c.model) {
		c.model = cmp.Or(pitfall.Model, "other")
		if len(gated) == 0 {
			c.checker = pitfall.Checker
		}
	}
	c.checker = cmp.Or(c.checker, commas(a.Catalog.CheckersFor(c.model, category)))
	if s.Deterministic && len(gated) == 0 && s.technique.ID != "jepsen-and-elle" {
		c.scripted, c.checker = true, "property-assertion"
	}
	if c.model == "other" {
		c.model = "other(" + subsystemOf(a.anchorOf(s.hypotheses[0])) + " state)"
	}
	if nemesis, ok := a.Catalog.Nemesis(s.Nemesis); ok {
		c.nemesis, c.landing = nemesis.ID, nemesis.Landing
	} else if !words.TextOf(s.Faults).Has(noFaultWords) && !isBlank(s.Faults) {
		c.nemesis = "the listed faults"
	}
	c.landing = cmp.Or(clause(s.Landing), c.landing)
	return c
}

func (c *chain) block() *plan.ModelBlock {
	block := &plan.ModelBlock{
		Model: c.model, History: "all default fields, in-process", Checker: c.checker,
		Nemesis:   c.nemesis + "; landing evidence: " + c.landing,
		Ambiguous: "a timeout is unknown; each retry is its own op",
		Reduction: "drop ops, then faults; class as SUT, harness, checker or environment",
	}
	if c.scripted {
		block.History = "op_type, input, output and error of each step, in-process"
		block.Ambiguous = "the steps are fixed, so a timeout fails the test"
	}
	return block
}

var noFaultWords = words.Phrases("none, no fault*")
