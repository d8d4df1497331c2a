package assemble

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

// link resolves the outline's keys, and leaves out the parts that cannot stand.
func (a *assembly) link() {
	claims := map[string]*claim{}
	for _, c := range a.outline.Claims {
		if linked := a.linkClaim(c); linked != nil && claims[c.Key] == nil {
			claims[c.Key] = linked
		}
	}
	hypotheses := map[string]*hypothesis{}
	for _, h := range a.outline.Hypotheses {
		if linked := a.linkHypothesis(h, claims); linked != nil {
			hypotheses[h.Key] = linked
			// A project's coverage matrix needs those that no scenario closes too.
			if a.Mode == plan.ProjectWide {
				a.hypotheses, a.claims = append(a.hypotheses, linked), union(a.claims, linked.claims)
			}
		}
	}
	for _, s := range a.outline.Scenarios {
		if linked := a.linkScenario(s, hypotheses); linked != nil {
			a.scenarios = append(a.scenarios, linked)
		}
	}
	a.scenarios = append(
		where(a.scenarios, func(s *scenario) bool { return s.covering.Name == "" }),
		where(a.scenarios, func(s *scenario) bool { return s.covering.Name != "" })...,
	)
}

func (a *assembly) linkHypothesis(h outline.Hypothesis, claims map[string]*claim) *hypothesis {
	linked := &hypothesis{Hypothesis: h, claims: resolve(h.Claims, claims)}
	linked.Where = a.verifyAll(h.Where)
	for _, id := range h.Pitfalls {
		if pitfall, ok := a.Catalog.Pitfall(id); ok {
			linked.pitfalls = append(linked.pitfalls, pitfall)
		}
	}
	switch {
	case len(linked.claims) == 0:
		a.fault(outline.KindHypothesis, h.Key,
			"It names none of the claims. Give the id of the claim that it would break.")
	case isBlank(h.Title) || isBlank(h.Because):
		a.fault(outline.KindHypothesis, h.Key, "Say what would go wrong, and what in the code suggests it.")
	default:
		return linked
	}
	return nil
}

func (a *assembly) linkScenario(s outline.Scenario, hypotheses map[string]*hypothesis) *scenario {
	linked := &scenario{Scenario: s, hypotheses: resolve(s.Hypotheses, hypotheses)}
	if isBlank(s.Workload) || isBlank(s.Oracle) {
		a.fault(outline.KindScenario, s.Key, "It needs a workload and an oracle.")
		return nil
	}
	if len(linked.hypotheses) == 0 {
		a.fault(outline.KindScenario, s.Key, "It closes no hypothesis that names a claim.")
		return nil
	}
	for _, h := range linked.hypotheses {
		linked.claims = union(linked.claims, h.claims)
	}
	pitfall := linked.pitfall()
	name := danglingWords.ReplaceAllString(joinWords(s.Name, "_", maxNameWords), "")
	linked.Name = a.freeName(cmp.Or(name, pitfall.Scenario, "claim_holds"))
	linked.covering = a.coveringTest(s.CoveredBy)
	for _, id := range slices.Concat([]string{s.Technique}, pitfall.Techniques, catalog.IDs(a.Catalog.Techniques)) {
		if technique, ok := a.Catalog.Technique(id); ok {
			linked.technique = technique
			break
		}
	}
	linked.Deterministic = s.Deterministic && !linked.leavesToChance()
	return linked
}

const maxNameWords = 12

// danglingWords is what is left of a phrase where a long name was cut.
var danglingWords = regexp.MustCompile(`(_(a|an|the|and|or|of|to|when|despite|its))+$`)

func (a *assembly) freeName(name string) string {
	free := name
	for n := 2; slices.ContainsFunc(a.scenarios, func(s *scenario) bool { return s.Name == free }); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

// coveringTest finds a test of the change's own, and returns nothing for any other name.
func (a *assembly) coveringTest(name string) plan.Test {
	for _, test := range a.OwnTests {
		if test.Name != "" && test.Name == strings.Trim(name, "` ") {
			return plan.Test{Path: test.Path, Name: test.Name}
		}
	}
	return plan.Test{}
}

// pitfall is the one that fits the scenario best. It is zero where the drafter named none.
func (s *scenario) pitfall() catalog.Pitfall {
	for _, h := range s.hypotheses {
		if len(h.pitfalls) > 0 {
			return h.pitfalls[0]
		}
	}
	return catalog.Pitfall{}
}

// categories lists those of the scenario's claims.
func (s *scenario) categories() []string {
	var categories []string
	for _, c := range s.claims {
		categories = union(categories, c.Categories)
	}
	return categories
}

func resolve[T any](keys []string, parts map[string]*T) []*T {
	var found []*T
	for _, key := range keys {
		if part := parts[key]; part != nil {
			found = union(found, []*T{part})
		}
	}
	return found
}
