// Package assemble turns a drafter's outline into a plan. It writes all that follows from the
// outline and the catalog, verifies every citation, and masks secrets. It serves both plan modes:
// the caller adds the header, §1 and whatever only its mode has.
package assemble

import (
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/outline"
)

// Input is what a plan is assembled against.
type Input struct {
	Mode plan.Mode
	// Path is where the plan will lie, for the skeletons' headers.
	Path string
	// Change has no base in a project-wide plan.
	*change.Change
	Evidence *evidence.Evidence

	// ByRules is set where no model has read the code, so that nothing can be ruled out.
	ByRules bool
	// SystemLinked is set where the caller links §0 and §2 to another plan, which also holds their open questions.
	SystemLinked bool

	// Anchor is the file beside which a test goes when its hypothesis cites none.
	Anchor string
	// OwnTests are the tests that a scenario may be covered by.
	OwnTests []diffscope.Test
	// Suspected lists pitfalls that get a "maybe" where no hypothesis has them.
	Suspected []string
}

// Result is an assembled plan.
type Result struct {
	Plan *plan.Plan
	// Problems are the parts of the outline that could not be used.
	Problems []outline.Problem
	// Parts maps the id of each claim, hypothesis and scenario to its kind and key.
	Parts map[string]outline.Part
}

type assembly struct {
	Input
	Result
	outline *outline.Outline

	claims     []*claim
	hypotheses []*hypothesis
	scenarios  []*scenario
}

type claim struct {
	outline.Claim
	id string
}

type hypothesis struct {
	outline.Hypothesis
	id       string
	claims   []*claim
	pitfalls []catalog.Pitfall
}

type scenario struct {
	outline.Scenario
	id         string
	hypotheses []*hypothesis
	claims     []*claim
	technique  catalog.Technique
	// language and target are those of its test, and start is the test that it can be built from.
	language, target string
	start            diffscope.Test
	// covering is the change's own test that runs the scenario, if there is one.
	covering plan.Test
	// chain is set on a serious scenario.
	chain *chain
	arms  []string
}

// Plan assembles an outline, which it leaves as it is.
func Plan(in Input, o *outline.Outline) (Result, error) {
	a := &assembly{Input: in, outline: o}
	a.Result = Result{Plan: &plan.Plan{Mode: in.Mode}, Parts: map[string]outline.Part{}}
	a.link()
	a.number()
	a.nameHandPickedCases()

	if !in.SystemLinked {
		a.writeArchitecture()
		a.writeModel()
	}
	a.writeClaims()
	a.writeHypotheses()
	a.writeWalk()
	a.writeCategories()
	if err := a.writeScenarios(); err != nil {
		return Result{}, err
	}
	a.writeTechniques()
	a.writeEnvironment()
	a.writeStartHere()
	a.writeWarnings()
	a.writeArgument()
	return a.Result, nil
}

// number gives ids in the order of the scenarios, so that S1 closes H1 and tests C1.
func (a *assembly) number() {
	id := func(letter string, n int, kind outline.Kind, key string) string {
		a.Parts[letter+strconv.Itoa(n)] = outline.Part{Kind: kind, Key: key}
		return letter + strconv.Itoa(n)
	}
	for i, s := range a.scenarios {
		s.id = id("S", i+1, outline.KindScenario, s.Key)
		a.hypotheses = union(a.hypotheses, s.hypotheses)
		a.claims = union(a.claims, s.claims)
	}
	for i, h := range a.hypotheses {
		h.id = id("H", i+1, outline.KindHypothesis, h.Key)
	}
	a.claims = append(a.claims, a.untestedClaims()...)
	for i, c := range a.claims {
		c.id = id("C", i+1, outline.KindClaim, c.Key)
	}
}

func (a *assembly) fault(kind outline.Kind, key, message string) {
	a.Problems = append(a.Problems, outline.Problem{Part: outline.Part{Kind: kind, Key: key}, Message: message})
}

func (c *claim) ident() string      { return c.id }
func (h *hypothesis) ident() string { return h.id }
func (s *scenario) ident() string   { return s.id }

func ids[P interface{ ident() string }](parts []P) []string {
	var list []string
	for _, part := range parts {
		list = append(list, part.ident())
	}
	return list
}

func idList[P interface{ ident() string }](parts []P) string { return strings.Join(ids(parts), ", ") }

func union[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func where[T any](list []T, fits func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !fits(item) })
}
