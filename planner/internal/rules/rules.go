// Package rules is the drafter that needs no model. It turns the scope's signals and changed formats
// into the catalog's scenarios, aimed at the changed lines. It predicts nothing, so it never warns.
package rules

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/outline"
)

// Input is a change and what the repository says about it.
type Input struct {
	Scope    *diffscope.Scope
	Evidence *evidence.Evidence
	Catalog  *catalog.Catalog
	Notes    []string
}

// Unaimed is the key of the one scenario that a change gets where the rules see no reason for any.
const Unaimed = "rule unaimed"

// Draft outlines a plan. It has at least one scenario, even where Lighter would have answered.
func Draft(in Input) *outline.Outline {
	const mostScenarios, mostAlike, mostOpen = 4, 2, 3
	o := &outline.Outline{BlastRadius: BlastRadius(in.Scope), RuledOut: in.ruledOut()}
	found := slices.Concat(in.noted(), in.suspicions())
	for _, s := range in.teams() {
		if !slices.ContainsFunc(found, func(other suspicion) bool { return other.shape.Pitfall == s.shape.Pitfall }) {
			found = slices.Insert(found, min(len(found), 1), s)
		}
	}
	// A third scenario of one shape teaches less than the first of another.
	var varied, repeats []suspicion
	counts := map[string]int{}
	for _, s := range found {
		counts[s.shape.Scenario]++
		if counts[s.shape.Scenario] > mostAlike {
			repeats = append(repeats, s)
		} else {
			varied = append(varied, s)
		}
	}
	for i, s := range slices.Concat(varied, repeats)[:min(len(found), mostScenarios+mostOpen)] {
		key := fmt.Sprintf("rule %s %s %d", s.shape.Scenario, s.leads[0].name, i)
		in.add(o, key, in.claimFor(key, s), s, i < min(mostScenarios, len(varied)))
	}
	reviewed := in.borneClaims(evidence.OriginProjectPlan)
	for _, b := range append(in.borneClaims(evidence.OriginMaintainers), take.First(reviewed, 1)...) {
		claim := stated(b.claim, b.claim.Categories)
		if !slices.ContainsFunc(o.Claims, func(c outline.Claim) bool { return c.Key == claim.Key }) {
			in.add(o, claim.Key, claim, b.suspicion(), true)
		}
	}
	if len(o.Scenarios) == 0 {
		in.add(o, Unaimed, in.claimFor(Unaimed, in.unaimed()), in.unaimed(), true)
	}
	o.Residual = []outline.Residual{{
		What:    "The rules match shapes and do not follow the logic, so a bug of another shape is untested",
		Revisit: "Revisit once a model or a reviewer has read the change",
	}}
	if len(in.Notes) > 0 {
		o.NotCovered = []string{
			"The maintainers' notes, beyond the pitfalls that they name by id: rules cannot read prose.",
		}
	}
	return o
}

// add gives the outline a hypothesis. One that is not tested becomes an open question.
func (in Input) add(o *outline.Outline, key string, claim outline.Claim, s suspicion, tested bool) {
	if !tested {
		claim.Key = key // so that the claim does not count as having a scenario
	}
	o.Hypotheses = append(o.Hypotheses, hypothesis(key, claim.Key, s))
	if !slices.ContainsFunc(o.Claims, func(c outline.Claim) bool { return c.Key == claim.Key }) {
		o.Claims = append(o.Claims, claim)
	}
	if tested {
		o.Scenarios = append(o.Scenarios, in.scenario(key, s))
	}
}

func hypothesis(key, claim string, s suspicion) outline.Hypothesis {
	h := outline.Hypothesis{
		Key: key, Title: s.leads[0].fill(s.shape.Hypothesis), Claims: []string{claim}, Categories: s.shape.Categories,
	}
	if s.shape.Pitfall != "" {
		h.Pitfalls = []string{s.shape.Pitfall}
	}
	var reasons []string
	for _, l := range s.leads {
		reasons, h.Where = append(reasons, l.detail), append(h.Where, l.at)
	}
	h.Because = strings.Join(slices.Compact(reasons), "; ")
	return h
}

func (in Input) scenario(key string, s suspicion) outline.Scenario {
	first, shape := s.leads[0], s.shape
	var cases []string
	for _, l := range s.leads {
		if l.probe != "" && !slices.Contains(cases, l.probe) {
			cases = append(cases, l.probe)
		}
	}
	if shape.Faults != "" {
		cases = append(cases, first.fill(shape.Faults))
	}
	workload, faults := []string{first.workload(shape)}, lettered(cases)
	if shape.Nemesis == "" {
		workload, faults = append(workload, faults), ""
	}
	scenario := outline.Scenario{
		Key: key, Hypotheses: []string{key}, Nemesis: shape.Nemesis, StockName: true,
		Adequacy: first.fill(shape.Adequacy), Deterministic: shape.Deterministic,
		Procedure: outline.Procedure{
			Name: nameOf(first.name) + shape.Scenario, Technique: shape.Technique,
			Workload: strings.TrimSpace(strings.Join(append(workload, in.hints(first, shape)...), " ")),
			Faults:   faults, Oracle: first.fill(shape.Oracle), Landing: first.fill(shape.Landing),
		},
		Discipline: first.discipline(shape),
	}
	if len(shape.Signals) > 0 {
		scenario.Model = "other" // a signal does not tell whether the state is a register, a log or a queue
	}
	scenario.Trigger = append(cases, first.workload(shape))[0]
	return scenario
}

// discipline has words for the shapes that no signal calls for, which know no more than the symbol.
func (l lead) discipline(shape catalog.Shape) outline.Discipline {
	if shape.History == "" {
		shape.History = "the start, end, input and result of each call that reaches {symbol}"
		shape.Reduction = "one fault, and the fewest calls of {symbol} that still fail the oracle"
		shape.Ambiguous = "a call of {symbol} that gets no reply may have taken effect"
	}
	return outline.Discipline{
		History: l.fill(shape.History), Reduction: l.fill(shape.Reduction), Ambiguous: l.fill(shape.Ambiguous),
	}
}

// boundaryWords in a scenario's name promise a test of several surfaces.
var boundaryWords = words.Of("routing cell* region* shard* namespace* tenant*")

// nameOf starts a scenario's name with the last few words of its symbol.
func nameOf(symbol string) string {
	const most = 4
	parts := slices.DeleteFunc(words.Split(symbol), func(word string) bool {
		return boundaryWords.Holds(word) || !strings.ContainsFunc(word, unicode.IsLetter)
	})
	return strings.Join(parts[max(0, len(parts)-most):], "_") + "_"
}

func lettered(cases []string) string {
	if len(cases) == 1 {
		return cases[0]
	}
	var text []string
	for i, c := range cases {
		text = append(text, fmt.Sprintf("(%c) %s", 'a'+i, c))
	}
	return strings.Join(text, " ")
}

// hints says, in the repository's own names, what to run beside a lead and where to stop it.
func (in Input) hints(l lead, shape catalog.Shape) []string {
	// A short name, such as tx, is shared by unrelated code.
	const shortest = 3
	var hints []string
	field := l.subject[strings.LastIndexAny(l.subject, ".>")+1:]
	sharesIt := func(r diffscope.Related) bool {
		return strings.HasPrefix(r.Why, "uses "+field+",") || strings.HasPrefix(r.Why, "writes "+field+",")
	}
	if at := slices.IndexFunc(in.Scope.Related, sharesIt); at >= 0 && len(field) > shortest {
		user := markdown.Code(in.Scope.Related[at].Name)
		hints = append(hints, "Include "+user+", which also uses "+markdown.Code(field)+".")
	}
	const nearLines = 40
	isBeside := func(t diffscope.FaultTool) bool {
		return t.Kind == "failpoint" && t.Path == l.at.Path && max(t.Line-l.at.Line, l.at.Line-t.Line) <= nearLines
	}
	if at := slices.IndexFunc(in.Scope.FaultTools, isBeside); at >= 0 && shape.Nemesis != "" {
		hints = append(hints, "The nearest failpoint is "+markdown.Code(in.Scope.FaultTools[at].Name)+".")
	}
	return hints
}
