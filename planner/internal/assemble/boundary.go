package assemble

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

const (
	leastArms, mostArms = 3, 5
	fairnessFormula     = "Per group: the worst group's p99 over the overall p99 stays under 3, " +
		"and the lowest group throughput above 50% of the mean."
)

// splitBySurface writes §7.M.S, and an arm for each surface.
func (a *assembly) splitBySurface(s *scenario, written *plan.Scenario) {
	var given outline.Boundary
	if len(s.Boundary) > 0 {
		given = s.Boundary[0]
		given.Arms = take.First(given.Arms, mostArms)
	}
	defaults := a.boundaryDefaults(s)
	fair := slices.Contains(s.categories(), catalog.Fairness)
	if fair {
		written.Oracle += " " + fairnessFormula
	}
	var surfaces, operations []string
	for i, arm := range slices.Concat(given.Arms, defaults.Arms) {
		surface := joinWords(arm.Surface, "-", 3)
		if surface == "" || slices.Contains(surfaces, surface) || i >= len(given.Arms) && len(surfaces) >= leastArms {
			continue
		}
		surfaces = append(surfaces, surface)
		operations = append(operations, surface+": "+cmp.Or(clause(arm.Operations), "the workload, on this surface"))
		oracle := cmp.Or(sentence(arm.Oracle), sentence(s.Oracle))
		if fair {
			oracle += " " + fairnessFormula
		}
		id := s.id + "/" + surface
		s.arms = append(s.arms, id)
		written.Arms = append(written.Arms, plan.Scenario{ID: id, Oracle: oracle, Model: s.chain.block()})
	}
	written.Surfaces = &plan.SurfaceBlock{
		Surfaces: strings.Join(surfaces, ", "), Operations: strings.Join(operations, "; "),
		Adversarial:      sentence(cmp.Or(given.Inputs, defaults.Inputs)),
		PositiveControls: sentence(cmp.Or(given.MustSucceed, defaults.MustSucceed)),
		NegativeControls: sentence(cmp.Or(given.MustBeDenied, defaults.MustBeDenied)),
		DelayedPaths:     sentence(cmp.Or(given.DelayedPaths, defaults.DelayedPaths)),
		Observability:    sentence(cmp.Or(given.Traces, defaults.Traces)),
	}
}

// boundaryDefaults stands in for whatever the drafter left out.
func (a *assembly) boundaryDefaults(s *scenario) outline.Boundary {
	defaults := outline.Boundary{
		Inputs:       "One group at 100 times the others' rate, and one with the largest requests allowed",
		MustSucceed:  "With no heavy group, every group meets the threshold",
		MustBeDenied: "A heavy group gets no more than its share, and no other group's error rate rises",
		DelayedPaths: "Retries, reconnects and background jobs: check again once they have run",
		Traces:       "Logs, metrics and error replies that the other party can read",
	}
	if slices.Contains(s.categories(), catalog.Boundary) {
		defaults.Inputs = "Try " + strings.Join(take.First(a.Catalog.Confusables, 4), "; ")
		defaults.MustSucceed = "Everything that was granted still arrives"
		defaults.MustBeDenied = "A request outside the grant is denied, " +
			"and 0 of the owner's markers appear in its replies, logs or metrics"
	}
	kind := systemKind(a.Evidence.System.Summary.Quote)
	for _, system := range a.Catalog.Systems {
		for _, surface := range system.Surfaces {
			if system.ID == kind {
				defaults.Arms = append(defaults.Arms, outline.Arm{Surface: surface})
			}
		}
	}
	return defaults
}

var (
	brokerWords       = words.Phrases(`messag*, broker, queue*, pub sub, publish*, streaming, communications`)
	objectStoreWords  = words.Phrases(`object stor*, blob*, bucket*`)
	databaseWords     = words.Phrases(`database, sql`)
	controlPlaneWords = words.Phrases(`control plane, orchestrat*, operator`)
)

// systemKind picks one of the catalog's kinds of system from how the README introduces it.
func systemKind(summary string) string {
	switch wording := words.TextOf(summary); {
	case wording.Has(brokerWords):
		return "broker"
	case wording.Has(objectStoreWords):
		return "object-store"
	case wording.Has(databaseWords):
		return "database"
	case wording.Has(controlPlaneWords):
		return "control-plane"
	}
	return "multi-tenant-service"
}
