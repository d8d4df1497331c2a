package assemble

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

// chain is what a serious scenario's verdict rests on: a checker reads a history of operations on
// a model, taken under a nemesis that is seen to land.
type chain struct {
	model, history, checker, nemesis, landing, ambiguous, reduction string
}

// chainOf takes what the drafter has said of the scenario, and the rest from the catalog.
func (a *assembly) chainOf(s *scenario) *chain {
	c := a.stockChain(s)
	said := s.Discipline
	if said != (outline.Discipline{}) {
		c.ambiguous = "none"
	}
	c.history, c.nemesis = cmp.Or(clause(said.History), c.history), cmp.Or(clause(said.Fault), c.nemesis)
	c.ambiguous, c.reduction = cmp.Or(clause(said.Ambiguous), c.ambiguous), cmp.Or(clause(said.Reduction), c.reduction)
	if !c.hasFault() {
		c.landing = ""
	}
	c.landing = cmp.Or(clause(s.Landing), c.landing)
	return c
}

func (c *chain) hasFault() bool { return !noFaultWords.Starts(c.nemesis) }

// observability is what a run must show for its verdict to count.
func (c *chain) observability() string {
	if c.landing == "" {
		return "the history of §7.M"
	}
	return "the history and the landing evidence of §7.M"
}

func (a *assembly) stockChain(s *scenario) *chain {
	pitfall := s.pitfall()
	c := &chain{
		model: s.Model, history: "all default fields",
		nemesis: "none", landing: "coverage shows that the code under test ran",
		ambiguous: "a timeout is unknown; each retry is its own op",
		reduction: "drop ops, then faults; class as SUT, harness, checker or environment",
	}
	if at := s.hypotheses[0].Where; len(at) > 0 && !at[0].AtBase {
		c.landing = "coverage shows that " + places(at[:1], "") + " ran"
		c.reduction = "drop each step without which the run still reaches " + places(at[:1], "") + " and fails"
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
	c.checker = cmp.Or(c.checker, strings.Join(a.Catalog.CheckersFor(c.model, category), ", "), "property-assertion")
	// An oracle that was written for this change is its own checker, unless the test searches a history.
	if (s.Deterministic || !s.StockName && a.Scope != nil) && len(gated) == 0 && s.technique.ID != "jepsen-and-elle" {
		c.checker = "property-assertion"
	}
	if s.Deterministic && len(gated) == 0 {
		c.history = "op_type, input, output and error of each step"
		c.ambiguous = "the steps are fixed, so a timeout fails the test"
	}
	if c.model == "other" {
		c.model = "other(" + stateOf(a.anchorOf(s.hypotheses[0])) + " state)"
	}
	if nemesis, ok := a.Catalog.Nemesis(s.Nemesis); ok {
		c.nemesis, c.landing = nemesis.ID, nemesis.Landing
	} else if !noFaultWords.Starts(s.Faults) && !isBlank(s.Faults) {
		c.nemesis = "the listed faults"
	}
	return c
}

// stateOf names a file's state after the file, or after its folder where the file's name says nothing.
func stateOf(file string) string {
	name := language.Stem(file)
	if slices.Contains([]string{"", ".", "mod", "lib", "main", "index", "__init__"}, name) {
		return subsystemOf(file)
	}
	return markdown.Text(name)
}

func (c *chain) block() *plan.ModelBlock {
	landed := "; landing evidence: "
	if !c.hasFault() {
		landed = "; the trigger was reached if: "
	}
	return &plan.ModelBlock{
		Model: c.model, History: c.history, Checker: c.checker,
		Nemesis:   join(landed, c.nemesis, c.landing),
		Ambiguous: c.ambiguous, Reduction: c.reduction,
	}
}

var noFaultWords = words.Phrases("none, no fault*")
