// Package rules is the drafter that needs no model. It turns the scope's signals and surfaces into
// the catalog's scenarios, aimed at the changed lines. It predicts nothing, so it never warns.
package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/planning/markdown"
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

// Draft outlines a plan with one scenario for each pitfall that the change gives a reason to suspect.
func Draft(in Input) *outline.Outline {
	o := &outline.Outline{BlastRadius: BlastRadius(in.Scope)}
	for _, s := range in.suspicions() {
		key := "rule " + s.pitfall.ID
		claim := in.claimFor(s)
		if !slices.ContainsFunc(o.Claims, func(c outline.Claim) bool { return c.Key == claim.Key }) {
			o.Claims = append(o.Claims, claim)
		}
		if claim.Key == key && len(o.Missing) == 0 {
			o.Missing = []outline.MissingClaim{{
				Behaviour: claim.Text, Source: claim.Source,
				Action: "No statement of this was found nearby. Document it, or say that it is not promised",
			}}
		}
		o.Hypotheses = append(o.Hypotheses, in.hypothesis(key, claim.Key, s))
		o.Scenarios = append(o.Scenarios, in.scenario(key, s))
	}
	o.Residual = []outline.Residual{{
		What: "No hypothesis is known to be true", Why: "Rules match shapes and names, and do not follow the logic",
		Acceptable: "Each scenario settles its own", Revisit: "Revisit once a model or a reviewer has read the change",
	}}
	if len(in.Notes) > 0 {
		o.NotCovered = []string{
			"The maintainers' notes, beyond the pitfalls that they name by id: rules cannot read prose.",
		}
	}
	return o
}

func (in Input) hypothesis(key, claim string, s suspicion) outline.Hypothesis {
	h := outline.Hypothesis{
		Key: key, Title: catalog.Fill(s.pitfall.Hypothesis, s.leads[0].symbol()),
		Claims: []string{claim}, Pitfalls: []string{s.pitfall.ID},
	}
	var reasons []string
	for _, l := range s.leads {
		reasons, h.Where = append(reasons, l.detail), append(h.Where, l.at)
	}
	fixedIt := func(fix diffscope.PastFix) bool { return fix.Symbol == s.leads[0].name }
	if at := slices.IndexFunc(in.Scope.History, fixedIt); at >= 0 {
		reasons = append(reasons, fmt.Sprintf("commit %.9s fixed it before", in.Scope.History[at].Commit))
	}
	h.Because = strings.Join(reasons, "; ")
	return h
}

// baseOracle sees the effects that a pitfall's own oracle was not written for.
const baseOracle = "Nothing crashes, each accepted request is answered, " +
	"and the base gives the same replies and stored state on the same schedule."

func (in Input) scenario(key string, s suspicion) outline.Scenario {
	first := s.leads[0]
	var cases []string
	for _, l := range s.leads {
		if l.probe != "" && !slices.Contains(cases, l.probe) {
			cases = append(cases, l.probe)
		}
	}
	faults := catalog.Fill(s.pitfall.Faults, first.symbol())
	// A rare branch and a fault are seldom wrong apart, so the last case has both.
	if len(cases) > 0 {
		faults = "Each case above, together with this: " + faults
	}
	cases = append(cases, faults)
	workload := append([]string{catalog.Fill(s.pitfall.Workload, first.symbol())}, in.hints(first)...)
	scenario := outline.Scenario{
		Key: key, Hypotheses: []string{key},
		Procedure: outline.Procedure{
			Name: s.pitfall.Scenario, Trigger: cases[0], Workload: strings.Join(workload, " "),
			Faults: lettered(cases), Oracle: catalog.Fill(s.pitfall.Oracle, first.symbol()) + " " + baseOracle,
		},
	}
	if len(s.pitfall.Nemeses) > 0 {
		scenario.Nemesis = s.pitfall.Nemeses[0]
	}
	return scenario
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

// hints says, in the repository's own names, how to get to a lead and what to run beside it.
func (in Input) hints(l lead) []string {
	var hints []string
	isReached := func(s diffscope.Symbol) bool { return s.Name == l.name && len(s.ReachedFrom) > 1 }
	if at := slices.IndexFunc(in.Scope.Symbols, isReached); at >= 0 {
		entry, _, _ := strings.Cut(in.Scope.Symbols[at].ReachedFrom[0], " ")
		hints = append(hints, "Enter through "+markdown.Code(entry)+".")
	}
	if users := in.usersOf(l); len(users) > 0 {
		hints = append(hints, "Also run "+markdown.Code(users[0].Name)+", which "+cutClause(users[0].Why)+".")
	}
	reachesIt := func(t diffscope.Test) bool { return slices.Contains(t.Reaches, l.name) }
	if at := slices.IndexFunc(in.Scope.Tests, reachesIt); at >= 0 {
		hints = append(hints, "Start from the set-up of "+markdown.Code(in.Scope.Tests[at].Name)+".")
	}
	isBeside := func(t diffscope.FaultTool) bool { return t.Kind == "failpoint" && t.Path == l.at.Path }
	if at := slices.IndexFunc(in.Scope.FaultTools, isBeside); at >= 0 {
		hints = append(hints, "The nearest failpoint is "+markdown.Code(in.Scope.FaultTools[at].Name)+".")
	}
	return hints
}

// usersOf lists the unchanged functions that share the state which a lead is about.
func (in Input) usersOf(l lead) []diffscope.Related {
	field := l.subject[strings.LastIndexAny(l.subject, ".>")+1:]
	return slices.DeleteFunc(slices.Clone(in.Scope.Related), func(r diffscope.Related) bool {
		return !strings.HasPrefix(r.Why, "uses "+field+",") && !strings.HasPrefix(r.Why, "writes "+field+",")
	})
}

func cutClause(why string) string {
	clause, _, _ := strings.Cut(why, ",")
	verb, name, _ := strings.Cut(clause, " ")
	return verb + " " + markdown.Code(name)
}

// BlastRadius says in a sentence or two how far a change reaches.
func BlastRadius(scope *diffscope.Scope) string {
	in := Input{Scope: scope}
	if len(in.Scope.Symbols) == 0 {
		return in.Scope.Reason
	}
	top := in.Scope.Symbols[0]
	text := "The riskiest change is to " + markdown.Code(top.Name)
	if len(top.ReachedFrom) > 1 {
		text += ", reached by " + markdown.Code(strings.Join(top.ReachedFrom, " → "))
	}
	var read []string
	for _, r := range in.Scope.Related[:min(len(in.Scope.Related), 3)] {
		read = append(read, markdown.Code(r.Name))
	}
	if len(read) > 0 {
		text += ". Unchanged code to read beside it: " + strings.Join(read, ", ")
	}
	return text + "."
}
