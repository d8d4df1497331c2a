package assemble

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/markdown"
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
	if nemesis, ok := a.Catalog.Nemesis(cmp.Or(s.Nemesis, nemesisIn(s.Faults))); ok {
		c.nemesis = nemesis.ID
		// A nemesis that was only read from the words may be wrong, and its evidence with it.
		if s.Nemesis != "" {
			c.landing = nemesis.Landing
		}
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

// nemesisIn returns the nemesis that a scenario's faults speak of.
func nemesisIn(faults string) string {
	// Names from the code would match by accident.
	var prose string
	for span, isCode := range markdown.Spans(faults) {
		if !isCode {
			prose += span
		}
	}
	wording := words.TextOf(prose)
	for _, n := range nemesisWords {
		if wording.Has(n.phrases) {
			return n.id
		}
	}
	return ""
}

var noFaultWords = words.Phrases("none, no fault*")

// nemesisWords has the most particular nemesis first.
var nemesisWords = []struct {
	id      string
	phrases words.List
}{
	{"power-loss", words.Phrases("power loss, power failure, unsynced")},
	{"disk-full", words.Phrases("enospc, disk full, full disk")},
	{"corruption", words.Phrases("corrupt*, flip")},
	{"kill", words.Phrases("kill*, sigkill, crash")},
	{"mixed-versions", words.Phrases("upgrade, downgrade, mixed version*, old version, base build")},
	{"leader-isolation", words.Phrases(`isolate the leader, partition the leader, isolate the old leader,
		cut off the leader`)},
	{"minority-partition", words.Phrases("isolate, partition, cut off")},
	{"clock-jump", words.Phrases("clock, skew")},
	{"pause", words.Phrases("pause*, hold, freeze, suspend, sigstop, barrier")},
	{"graceful-stop", words.Phrases("shut down, shutdown, stop, cancel, sigterm")},
	{"loss", words.Phrases("drop, blackhole, lose")},
	{"delay", words.Phrases("delay, stall, slow, block")},
	{"reorder", words.Phrases("reorder, out of order")},
	{"duplicate", words.Phrases("duplicate, redeliver")},
	{"io-error", words.Phrases("fail, eio, error")},
	{"compaction-under-load", words.Phrases("compact*, rebalance")},
	{"rolling-restart", words.Phrases("restart")},
}
