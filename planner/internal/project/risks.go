// Package project works out a project-wide plan from an inventory: which promises are at risk where,
// how well existing tests cover each, and the scenarios that fill the worst gaps.
package project

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/inventory"
	"github.com/testplan/testplan/planner/internal/outline"
)

// Input is a commit, and what has been read of it.
type Input struct {
	*change.Change
	Inventory *inventory.Inventory
	Evidence  *evidence.Evidence
	Notes     []string
}

// Analysis is a project's risks, and what is known of the system as a whole.
type Analysis struct {
	Input
	// Merged holds the claims of the plans that were merged, with their scenarios. The caller sets it.
	Merged []*ledger.Claim
	risks  []*risk
	// suspects are the functions whose names suggest a pitfall. They say what a model reads, and reach no plan.
	suspects []suspect
	// The rest is set by a model.
	modelJudged  bool
	architecture []string
	aspects      []outline.Aspect
	limits       []string
}

// risk is a hypothesis, with the tests that exist for it and the one that would close it.
type risk struct {
	pitfall        catalog.Pitfall
	site           *inventory.Function
	claims         []outline.Claim
	title, because string
	// remoteness is the place in standings that a model gave it.
	remoteness int
	coverage
	// scenario is a model's. Without it the pitfall's own is used.
	scenario *outline.Scenario
	// line is the place in the site that a model pointed to.
	line int
	// unwritable is set where no scenario for it passes the self-check.
	unwritable bool
}

func (r *risk) key() string {
	return fmt.Sprintf("%s %s:%d %s", r.pitfall.ID, r.site.Path, r.site.Line, r.title)
}

type suspect struct {
	pitfall catalog.Pitfall
	site    *inventory.Function
}

// ByRules starts an analysis with no risks. Names cannot show how code fails, so only a model adds those.
func ByRules(in Input) *Analysis {
	const subsystemsEach = 3
	a := &Analysis{Input: in}
	for _, pitfall := range in.Catalog.Pitfalls {
		for _, site := range take.First(a.sitesOf(pitfall), subsystemsEach) {
			a.suspects = append(a.suspects, suspect{pitfall, site})
		}
	}
	return a
}

// sitesOf returns the most exposed function of each subsystem that has one, most exposed first.
func (a *Analysis) sitesOf(pitfall catalog.Pitfall) []*inventory.Function {
	g := guideTo(pitfall)
	if sites := a.bestFits(g.fit); len(sites) > 0 {
		return sites
	}
	return take.First(a.bestFits(g.fitWithin), 1)
}

func (a *Analysis) bestFits(fitOf func(*inventory.Function) float64) []*inventory.Function {
	var sites []*inventory.Function
	fits := map[*inventory.Function]float64{}
	for _, subsystem := range a.Inventory.Subsystems {
		var best *inventory.Function
		for _, f := range subsystem.Functions {
			if fit := fitOf(f); fit > fits[best] {
				best, fits[f] = f, fit
			}
		}
		if best != nil {
			sites = append(sites, best)
		}
	}
	slices.SortStableFunc(sites, func(x, y *inventory.Function) int { return cmp.Compare(fits[y], fits[x]) })
	// A far weaker match is more often a chance likeness of names than a second home of the risk.
	const weakest = 0.7
	return slices.DeleteFunc(slices.Clone(sites), func(f *inventory.Function) bool {
		return fits[f] < weakest*fits[sites[0]]
	})
}

// fit is 0 for a function that is not open to the pitfall.
func (g guide) fit(f *inventory.Function) float64 {
	const shortest, longest = 6, 200
	if f.Lines() < shortest || !f.Title.Has(g.Names) || isPresentation(f) {
		return 0
	}
	signs := f.Body.Count(g.Signs)
	if !g.Signs.IsZero() && signs < 2 {
		return 0
	}
	return float64(signs) + math.Log2(float64(min(f.Lines(), longest)))/2
}

// fitWithin finds a concern that has no function of its own, such as one arm of a large switch.
func (g guide) fitWithin(f *inventory.Function) float64 {
	const leastSigns = 4
	if !f.Body.Has(g.phrases) || isPresentation(f) {
		return 0
	}
	if signs := f.Body.Count(g.Signs); signs >= leastSigns {
		return float64(signs)
	}
	return 0
}

// isPresentation tells code that only prints, parses flags or builds commands.
func isPresentation(f *inventory.Function) bool {
	return f.Title.Has(printingNames) || standInOwners.In(f.Owner) || f.Body.Has(commandLibraries)
}

var (
	printingNames    = words.Of("print* string fmt describe usage metrics logger")
	standInOwners    = words.Of("printer mock* fake*")
	commandLibraries = words.Of("cobra")
)
