package signal

import (
	"slices"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

// site is one edit, with what the rules need to know of it and what they have found there.
type site struct {
	*codediff.Edit
	file *surroundings
	// was and is say which locks each step runs under, before and after.
	was, is locking
	// oldCalls and newCalls count the calls of each name.
	oldCalls, newCalls map[string]int
	// oldLocals and newLocals hold the local variables, and oldWords every token that the symbol had.
	oldLocals, newLocals, oldWords map[string]bool

	rule  *Rule
	found []Finding
}

func newSite(edit *codediff.Edit, file *surroundings) *site {
	style := file.semantics.Locking
	return &site{
		Edit: edit, file: file,
		was: traceLocks(edit.Before, style), is: traceLocks(edit.After, style),
		oldCalls: countCalls(edit.Old), newCalls: countCalls(edit.New),
		oldLocals: codediff.Locals(edit.Before), newLocals: codediff.Locals(edit.After), oldWords: wordsOf(edit.Before),
	}
}

func wordsOf(symbol *syntax.Symbol) map[string]bool {
	all := map[string]bool{}
	if symbol != nil {
		for _, token := range symbol.Tokens {
			all[token.Text] = true
		}
	}
	return all
}

func countCalls(steps []*syntax.Node) map[string]int {
	counts := map[string]int{}
	for _, step := range steps {
		if step.Kind == syntax.Call {
			counts[step.Name]++
		}
	}
	return counts
}

// removed lists the steps of a kind that a surviving symbol has lost, and that no other has gained.
func (s *site) removed(kind syntax.NodeKind) []*syntax.Node {
	return s.pick(func(d codediff.Delta) bool {
		return s.Modified() && d.Removed() && d.Elsewhere == nil && d.Old.Kind == kind
	})
}

// added lists the steps of a kind that an existing symbol has gained, and that no other has lost.
func (s *site) added(kind syntax.NodeKind) []*syntax.Node {
	return s.pick(func(d codediff.Delta) bool {
		return s.Modified() && d.Added() && d.Elsewhere == nil && d.New.Kind == kind
	})
}

// written lists the steps of a kind that are new or reworded, in a new symbol too.
func (s *site) written(kind syntax.NodeKind) []*syntax.Node {
	return s.pick(func(d codediff.Delta) bool {
		return d.New != nil && !d.Moved && d.Elsewhere == nil && d.New.Kind == kind
	})
}

// reworded lists, as they are now, the steps of a kind that say something else. Twin gives what they said.
func (s *site) reworded(kind syntax.NodeKind) []*syntax.Node {
	return s.pick(func(d codediff.Delta) bool {
		return d.Reworded() && d.New.Kind == kind && !s.renamedOnly(d.Old, d.New) && !s.restructured(d.Old, d.New)
	})
}

// restructured reports whether an if only spells the same decision in another way: an early exit
// has become a branch around the rest, or two early exits have become one, or the reverse of either.
func (s *site) restructured(before, after *syntax.Node) bool {
	if after.Kind != syntax.If {
		return false
	}
	exitedBefore, exitsNow := exitOf(before.Body) != nil, exitOf(after.Body) != nil
	if exitedBefore != exitsNow {
		return negates(before.Value, after.Value)
	}
	return exitsNow && (s.absorbs(after, before, s.Old) || s.absorbs(before, after, s.New))
}

// absorbs reports whether each term that merged has beyond those of part is an early exit of its own in side.
func (s *site) absorbs(merged, part *syntax.Node, side []*syntax.Node) bool {
	extra := extraTerms(merged.Value, part.Value, "||")
	for _, term := range extra {
		sameExit := func(guard *syntax.Node) bool {
			return guard.Kind == syntax.If && s.Twin(guard) == nil && unwrap(guard.Value).Equal(term) &&
				slices.EqualFunc(guard.Body, merged.Body, sameTokens)
		}
		if !slices.ContainsFunc(side, sameExit) {
			return false
		}
	}
	return len(extra) > 0
}

func sameTokens(a, b *syntax.Node) bool { return a.Tokens.Equal(b.Tokens) }

func (s *site) pick(wanted func(codediff.Delta) bool) []*syntax.Node {
	var steps []*syntax.Node
	for _, delta := range s.Deltas {
		if wanted(delta) {
			steps = append(steps, delta.Step())
		}
	}
	return steps
}

// renamedOnly reports whether two steps differ only in names that one side of the symbol alone has.
func (s *site) renamedOnly(before, after *syntax.Node) bool {
	isName := func(t syntax.Token) bool { return t.Kind == syntax.Ident && !isTruth(t.Text) && !isNothing(t) }
	return slices.EqualFunc(codediff.Head(before), codediff.Head(after), func(a, b syntax.Token) bool {
		return a.Text == b.Text || isName(a) && isName(b) && !s.file.names()[a.Text] && !s.oldWords[b.Text]
	})
}

// kept lists, as they are now, the steps of a kind that both sides have.
func (s *site) kept(kind syntax.NodeKind) []*syntax.Node {
	var steps []*syntax.Node
	for _, step := range s.New {
		if step.Kind == kind && s.Twin(step) != nil {
			steps = append(steps, step)
		}
	}
	return steps
}

// lostCalls lists the removed calls of a family, unless the symbol has gained another, itself or through a helper.
func (s *site) lostCalls(family func(*syntax.Node) bool) []*syntax.Node {
	lost := slices.DeleteFunc(s.removed(syntax.Call), func(call *syntax.Node) bool {
		return !family(call) || s.newCalls[call.Name] >= s.oldCalls[call.Name]
	})
	if len(lost) == 0 {
		return nil
	}
	for _, call := range s.pick(func(d codediff.Delta) bool { return d.Added() && d.New.Kind == syntax.Call }) {
		if family(call) && s.gained(call) || s.file.reaches(s.After, call, family) != nil {
			return nil
		}
	}
	return lost
}

// gained reports whether the symbol makes more calls of that name than it did.
func (s *site) gained(call *syntax.Node) bool { return s.newCalls[call.Name] > s.oldCalls[call.Name] }

// swappedWith returns a call that ran before step and now runs after it, or the other way round.
func (s *site) swappedWith(step *syntax.Node, matters func(*syntax.Node) bool) (other *syntax.Node, nowFirst bool) {
	if !s.surelyPaired(step) {
		return nil, false
	}
	for _, call := range s.kept(syntax.Call) {
		first, wasFirst := precedes(step, call), precedes(s.Twin(step), s.Twin(call))
		swapped := first != wasFirst && s.surelyPaired(call) && matters(call)
		if swapped && sequential(step, call) && sequential(s.Twin(step), s.Twin(call)) {
			return call, first
		}
	}
	return nil, false
}

// surelyPaired is false for a call that recurs, whose two sides may have been paired by chance.
func (s *site) surelyPaired(step *syntax.Node) bool {
	if step.Kind != syntax.Call || s.oldCalls[step.Name] == 1 && s.newCalls[step.Name] == 1 {
		return true
	}
	same := func(other *syntax.Node) bool {
		return other != step && other.Kind == syntax.Call && other.Tokens.Equal(step.Tokens)
	}
	return s.oldCalls[step.Name] == s.newCalls[step.Name] && !slices.ContainsFunc(s.New, same)
}

// newCondition returns the branch that a kept step now depends on and did not before, or nil.
func (s *site) newCondition(step *syntax.Node) *syntax.Node {
	branch, old := conditionOf(step), s.Twin(step)
	if branch == nil || old == nil || s.Twin(branch) != nil || !s.surelyPaired(step) || depth(step) <= depth(old) {
		return nil
	}
	// An early exit that became an if around the rest changes nothing.
	for _, gone := range s.Old {
		if gone.Kind == syntax.If && exitOf(gone.Body) != nil && sameNames(gone.Value, branch.Value) &&
			(s.Twin(gone) == nil || exitOf(s.Twin(gone).Body) == nil) {
			return nil
		}
	}
	return branch
}

// named makes a family of the calls whose name has a word of the list.
func named(list words.List) func(*syntax.Node) bool {
	return func(call *syntax.Node) bool { return list.In(call.Name) && !onlyReads(call) }
}
