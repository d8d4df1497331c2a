package reach

import (
	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/diffscope/internal/rank"
	"github.com/testplan/testplan/internal/code/graph"
	"github.com/testplan/testplan/internal/code/syntax"
)

// relation is what a lead looks for.
type relation int

const (
	// caller finds the functions that call a function, and callee the function itself.
	caller relation = iota
	callee
	// sharer finds the functions that use a field, a lock or a constant.
	sharer
	// sibling finds the other implementations of a method.
	sibling
)

// lead is a name to follow from a function.
type lead struct {
	from *node
	// token is the name, within the symbol in. That is the old version of from for code that the change removes.
	// Both are empty for the name of from itself.
	token    syntax.Token
	in       graph.Decl
	relation relation
	strength float64
	// qualifier is what stands before the name, which tells a.Close from b.Close.
	qualifier string
	// written is set where from assigns to the field.
	written bool
}

func (l lead) isOwnName() bool { return l.token.Text == "" }

// How much each kind of link says, beside a direct caller.
const (
	changedCall    = 1.1
	keptCall       = 0.25
	changedField   = 0.9
	changedWrite   = 1.3
	keptField      = 0.15
	otherCaller    = 0.35
	otherVersion   = 0.4
	secondStep     = 0.45
	secondStepSide = 0.2
	// throughDecay weakens a call through an interface, for each folder that lies between its ends.
	throughDecay = 0.2
)

// leadsOfChange lists the leads from a changed symbol, whose weight is its risk beside that of the riskiest.
func leadsOfChange(n *node, s *rank.Symbol, weight float64) []lead {
	switch {
	case n.Kind == syntax.Type:
		return nil
	case !n.Callable():
		return []lead{{from: n, relation: sharer, strength: weight * changedWrite}}
	}
	old := lead{from: n, in: graph.Decl{Symbol: s.Before, Path: n.Path, File: s.File.Before}, strength: weight}
	current := lead{from: n, in: n.Decl, strength: weight}
	var leads []lead
	if s.After != nil {
		leads = append(leads,
			lead{from: n, relation: caller, strength: weight},
			lead{from: n, relation: sibling, strength: weight * otherVersion})
	}
	for _, delta := range s.Deltas {
		if delta.Elsewhere != nil || delta.Forced {
			continue
		}
		side := old
		if delta.Old != nil {
			leads = append(leads, old.inStep(delta.Old, changedCall, changedField)...)
		}
		if delta.New != nil {
			side = current
			leads = append(leads, current.inStep(delta.New, changedCall, changedField)...)
		}
		leads = append(leads, side.atCall(delta.Step(), caller, otherCaller)...)
		// What a changed condition guards has changed too.
		for step := range syntax.Walk(delta.Step().Body) {
			leads = append(leads, side.inStep(step, changedCall/2, changedField/2)...)
		}
	}
	for _, step := range s.New {
		leads = append(leads, current.inStep(step, keptCall, keptField)...)
	}
	return strongest(leads)
}

// leadsOnward goes on in the direction in which a function was reached.
func leadsOnward(n *node) []lead {
	base := lead{from: n, in: n.Decl, strength: n.best.strength}
	var leads []lead
	if n.best.relation == caller || n.best.relation == sharer {
		leads = append(leads, lead{from: n, relation: caller, strength: base.strength * secondStep})
		base.strength *= secondStepSide / secondStep
	}
	for call := range n.Calls() {
		leads = append(leads, base.atCall(call, callee, secondStep)...)
	}
	return strongest(leads)
}

// at returns a copy of the lead that points at one of the tokens.
func (l lead) at(tokens syntax.Tokens, i int, relation relation, share float64) lead {
	l.token, l.relation, l.strength = tokens[i], relation, l.strength*share
	if i >= 2 && tokens[i-1].Selects() {
		l.qualifier = tokens[i-2].Text
	}
	return l
}

// atCall returns a lead to the function that a step calls, unless it only logs.
func (l lead) atCall(step *syntax.Node, relation relation, share float64) []lead {
	if step.Kind != syntax.Call || codediff.Observes(step) {
		return nil
	}
	for i := len(step.Target); i < len(step.Tokens); i++ {
		if step.Tokens[i].Text == step.Name {
			return []lead{l.at(step.Tokens, i, relation, share)}
		}
	}
	return nil
}

// inStep returns the leads to what a step calls, and to the state that it names.
func (l lead) inStep(step *syntax.Node, ofCall, ofField float64) []lead {
	if codediff.Observes(step) {
		return nil
	}
	leads := l.atCall(step, callee, ofCall)
	head := codediff.Head(step)
	for i, token := range head {
		isCalled := i+1 < len(head) && head[i+1].Text == "("
		if token.Kind != syntax.Ident || isCalled || l.in.File.IsLocal(token) && (i == 0 || !head[i-1].Selects()) {
			continue
		}
		field := l.at(head, i, sharer, ofField)
		if step.Kind == syntax.Assign && step.Target.LastName() == token.Text {
			field.written = true
			field.strength *= changedWrite / changedField
		}
		leads = append(leads, field)
	}
	return leads
}

// strongest keeps one lead of each name and relation.
func strongest(leads []lead) []lead {
	type key struct {
		qualifier, name string
		relation        relation
	}
	at := map[key]int{}
	var kept []lead
	for _, l := range leads {
		k := key{l.qualifier, l.token.Text, l.relation}
		switch i, seen := at[k]; {
		case !seen:
			at[k] = len(kept)
			kept = append(kept, l)
		case l.strength > kept[i].strength:
			kept[i] = l
		}
	}
	return kept
}
