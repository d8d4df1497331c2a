package assemble

import (
	"slices"

	"github.com/testplan/testplan/internal/code/words"
)

// budgets gives the tiers that suit a scenario. Repeating a test helps only where runs can differ.
func (a *assembly) budgets(s *scenario) (smoke, hardening, release string) {
	switch technique := s.technique.ID; {
	case s.Deterministic:
		return "1 run", "3 runs, to show that it repeats",
			"not provided — every step is forced. Revisit when: it gains timing or random input."
	case technique == "property-and-metamorphic" && s.hasWords(generatedWords):
		return "100 cases", "10000 cases", "1000000 cases"
	case technique == "deterministic-simulation" && len(a.ownTools(s, "simulator")) > 0 && s.variesBySeed():
		return "10 seeds", "1000 seeds", "10000 seeds"
	case technique == "fuzzing":
		return "1 min", "30 min", "8 h"
	case technique == "formal-methods-tla":
		return "2 nodes", "3 nodes", "5 nodes"
	case technique == "performance-and-benchmarking":
		return "1 run", "5 runs", "20 runs on a quiet machine"
	}
	return "1 run", "20 runs", "200 runs"
}

var (
	generatedWords = words.Phrases("random*, generate*, arbitrary, seed*")
	chanceWords    = words.Phrases("random*, concurrently, in parallel, stress*, race detector, sanitizer*, tsan")
)

// variesBySeed is false for a scenario that forces one schedule, and takes only its set-up from a simulator.
func (s *scenario) variesBySeed() bool { return s.StockName || s.hasWords(generatedWords) }

// leavesToChance overrules a drafter that calls the scenario deterministic.
func (s *scenario) leavesToChance() bool {
	sampled := []string{"fuzzing", "jepsen-and-elle", "performance-and-benchmarking"}
	return slices.Contains(sampled, s.technique.ID) || s.hasWords(chanceWords)
}

func (s *scenario) hasWords(list words.List) bool { return words.TextOf(s.text()).Has(list) }
