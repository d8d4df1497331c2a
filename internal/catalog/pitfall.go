package catalog

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/words"
)

// Pitfall is a way in which stateful systems keep failing.
// Hypothesis, Workload, Faults and Oracle are templates for Fill.
type Pitfall struct {
	ID   string `yaml:"id"`
	Name string `yaml:"name"`
	// Core marks the pitfalls that every plan must walk, whoever wrote it.
	Core bool `yaml:"core"`
	// Aliases are lower-case phrases, any of which names this pitfall in a walk.
	Aliases   []string `yaml:"aliases"`
	Failure   string   `yaml:"failure"`
	Mechanism string   `yaml:"mechanism"`
	// Promise is the claim that the pitfall breaks, for a repository that documents none.
	Promise    string `yaml:"promise"`
	Hypothesis string `yaml:"hypothesis"`
	// ClaimCategories, Categories, Techniques and Nemeses list the best fit first.
	ClaimCategories []string `yaml:"claim_categories"`
	Categories      []string `yaml:"categories"`
	Techniques      []string `yaml:"techniques"`
	Nemeses         []string `yaml:"nemeses"`
	Model           string   `yaml:"model"`
	Checker         string   `yaml:"checker"`
	// Scenario is a scenario name that states the promise.
	Scenario string `yaml:"scenario"`
	Workload string `yaml:"workload"`
	Faults   string `yaml:"faults"`
	Oracle   string `yaml:"oracle"`
	// ProjectOracle takes the place of an Oracle that compares two commits, in a plan that has only one.
	ProjectOracle string `yaml:"project_oracle"`

	// Words occur in the names of code in which the pitfall arises. They rank it for a change.
	Words words.List `yaml:"words"`
	// Guide finds the pitfall in a whole project.
	Guide Guide `yaml:"guide"`
	// Probes gives, by the id of a signal, the step that makes the signal's shape matter.
	Probes map[string]string `yaml:"probes"`
}

// Guide says how to recognise a function that is open to a pitfall, and a test that looks for it.
type Guide struct {
	// A function is open to the pitfall where its name has one of Names and its body two of Signs.
	// Where there are no Signs, the name is enough.
	Names words.List `yaml:"names"`
	Signs words.List `yaml:"signs"`
	// Topic is what a promise, or a test, about the pitfall speaks of.
	Topic words.List `yaml:"topic"`
	// Faults holds the FaultKinds that can bring the pitfall about, of which one is enough.
	// It is empty for a pitfall that shows with no fault at all.
	Faults []string `yaml:"faults"`
	// BreaksLinearizability is set where any linearizability checker would see the pitfall.
	BreaksLinearizability bool `yaml:"breaks_linearizability"`
	// NeedsHistory is set where only a checker of concurrent histories can see it.
	NeedsHistory bool `yaml:"needs_history"`
}

// Fill puts the name of the code under test into one of a pitfall's templates.
func Fill(template, symbol string) string {
	return strings.ReplaceAll(template, "{symbol}", symbol)
}

// Probe returns the step that makes a signal's shape matter, or "" where the catalog has none.
// The symbol is the changed function, and the subject is the lock, field, call or condition concerned.
// A team's own probe wins over the built-in one.
func (c *Catalog) Probe(signalID, symbol, subject string) string {
	for _, p := range slices.Backward(c.Pitfalls) {
		if probe, ok := p.Probes[signalID]; ok {
			return FillBoth(probe, symbol, subject)
		}
	}
	return ""
}
