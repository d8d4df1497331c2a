package reach

import (
	"slices"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/diffscope/internal/rank"
	"github.com/testplan/testplan/internal/code/syntax"
)

// relation is what a lead looks for.
type relation int

const (
	// caller finds the functions that use a function, callee those that define it.
	caller relation = iota
	callee
	// sharer finds the functions that use a field, a lock or a constant.
	sharer
)

// lead is a name to follow from a function.
type lead struct {
	from     *node
	name     string
	relation relation
	strength float64
	// written is set where from assigns to the field.
	written bool
}

// How much each kind of link says, beside a direct caller.
const (
	changedCall    = 1.1
	keptCall       = 0.25
	changedField   = 0.9
	changedWrite   = 1.3
	keptField      = 0.15
	otherCaller    = 0.35
	sibling        = 0.4
	secondStep     = 0.45
	secondStepSide = 0.2
)

func leadsOfChange(n *node, s *rank.Symbol, weight float64) []lead {
	if !n.Callable() {
		if n.Kind == syntax.Type {
			return nil
		}
		return []lead{{from: n, name: n.Name, relation: sharer, strength: weight * changedWrite}}
	}
	leads := []lead{{from: n, name: n.Name, relation: caller, strength: weight}}
	if n.Owner != "" {
		leads = append(leads, lead{from: n, name: n.Name, relation: callee, strength: weight * sibling})
	}
	for _, delta := range s.Deltas {
		if delta.Elsewhere != nil || delta.Forced {
			continue
		}
		for _, step := range []*syntax.Node{delta.Old, delta.New} {
			if step != nil {
				leads = append(leads, leadsOfStep(n, step, weight*changedCall, weight*changedField)...)
			}
		}
		if step := delta.Step(); step.Kind == syntax.Call {
			leads = append(leads, lead{from: n, name: step.Name, relation: caller, strength: weight * otherCaller})
		}
		// What a changed condition guards has changed too.
		for step := range syntax.Walk(delta.Step().Body) {
			leads = append(leads, leadsOfStep(n, step, weight*changedCall/2, weight*changedField/2)...)
		}
	}
	for _, step := range s.New {
		leads = append(leads, leadsOfStep(n, step, weight*keptCall, weight*keptField)...)
	}
	return strongestLeads(leads)
}

// leadsOnward goes on in the direction in which a function was reached.
func leadsOnward(n *node) []lead {
	strength := n.best.strength
	var leads []lead
	if n.best.relation != callee {
		leads = append(leads, lead{from: n, name: n.Name, relation: caller, strength: strength * secondStep})
		strength *= secondStepSide / secondStep
	}
	for call := range n.Calls() {
		if !codediff.Observes(call) {
			leads = append(leads, lead{from: n, name: call.Name, relation: callee, strength: strength * secondStep})
		}
	}
	return strongestLeads(leads)
}

func leadsOfStep(n *node, step *syntax.Node, ofCall, ofField float64) []lead {
	var leads []lead
	if codediff.Observes(step) {
		return nil
	}
	if step.Kind == syntax.Call {
		leads = append(leads, lead{from: n, name: step.Name, relation: callee, strength: ofCall})
	}
	head := codediff.Head(step)
	for i, token := range head {
		if token.Kind != syntax.Ident || i+1 < len(head) && head[i+1].Text == "(" || !isState(n, head, i) {
			continue
		}
		l := lead{from: n, name: token.Text, relation: sharer, strength: ofField}
		if l.written = step.Kind == syntax.Assign && step.Target.LastName() == token.Text; l.written {
			l.strength *= changedWrite / changedField
		}
		leads = append(leads, l)
	}
	return leads
}

// isState reports whether a name is a field or a constant, and not a local.
func isState(n *node, tokens syntax.Tokens, i int) bool {
	name := tokens[i].Text
	if i > 0 && slices.Contains([]string{".", "->", "::"}, tokens[i-1].Text) {
		return true
	}
	isParam := slices.ContainsFunc(n.Params, func(p syntax.Param) bool { return p.Name == name })
	// Java and C++ leave out the this, and a long name is seldom a local's.
	const longName = 8
	return (n.Receiver == "this" || len(name) >= longName) && name != n.Receiver && !isParam && !codediff.Declares(n.Symbol, name)
}

// strongestLeads keeps one lead of each name and relation.
func strongestLeads(leads []lead) []lead {
	type key struct {
		name     string
		relation relation
	}
	at := map[key]int{}
	var kept []lead
	for _, l := range leads {
		switch i, seen := at[key{l.name, l.relation}]; {
		case len(l.name) < 2:
		case !seen:
			at[key{l.name, l.relation}], kept = len(kept), append(kept, l)
		case l.strength > kept[i].strength:
			kept[i] = l
		}
	}
	return kept
}
