package signal

import (
	"fmt"
	"slices"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

// maxFindings ends the search in a symbol so large that more findings would say nothing more.
const maxFindings = 400

// site is one edit under the eyes of one rule after another.
type site struct {
	*codediff.Edit
	file *surroundings
	// was and is say which locks each step runs under, before and after.
	was, is locking
	// oldCalls and newCalls count the calls of each name.
	oldCalls, newCalls map[string]int

	rule  *Rule
	found []Finding
}

func newSite(edit *codediff.Edit, file *surroundings) *site {
	language := edit.File.Language()
	return &site{
		Edit: edit, file: file,
		was: traceLocks(edit.Before, language), is: traceLocks(edit.After, language),
		oldCalls: countCalls(edit.Old), newCalls: countCalls(edit.New),
	}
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

// report records a finding at a step of either side. Tokens and steps among args are quoted as code.
func (s *site) report(step *syntax.Node, subject, format string, args ...any) {
	if len(s.found) < maxFindings {
		s.reportAt(step.Line, slices.Contains(s.Old, step), subject, format, args...)
	}
}

func (s *site) reportAt(line int, atBase bool, subject, format string, args ...any) {
	quoted := slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case syntax.Tokens:
			quoted[i] = codediff.Quote(arg.String())
		case *syntax.Node:
			quoted[i] = codediff.Quote(spell(arg))
		case code:
			quoted[i] = codediff.Quote(string(arg))
		}
	}
	path := s.File.Path
	if atBase {
		path = s.File.BasePath()
	}
	s.found = append(s.found, Finding{
		Rule: s.rule, Edit: s.Edit, Path: path, Line: line, AtBase: atBase,
		Subject: codediff.Clip(subject), Detail: fmt.Sprintf(format, quoted...),
	})
}

// code is text that a report quotes as code.
type code string

// spell names a step for a reader: a call by its callee, and anything else by what it says.
func spell(step *syntax.Node) string {
	if step.Kind == syntax.Call {
		return codediff.CallName(step)
	}
	head := codediff.Head(step)
	if len(head) > 0 && head[len(head)-1].Text == ";" {
		head = head[:len(head)-1]
	}
	return head.String()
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
	return s.pick(func(d codediff.Delta) bool { return d.Reworded() && d.New.Kind == kind && !s.renamedOnly(d.Old, d.New) })
}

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
		return a.Text == b.Text || isName(a) && isName(b) && !s.file.names()[a.Text] && !s.Before.Tokens.Has(b.Text)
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

// lostCalls lists the removed calls of a family for which the symbol makes up neither itself nor through a helper.
func (s *site) lostCalls(family func(*syntax.Node) bool) []*syntax.Node {
	lost := slices.DeleteFunc(s.removed(syntax.Call), func(call *syntax.Node) bool {
		return !family(call) || s.newCalls[call.Name] >= s.oldCalls[call.Name]
	})
	if len(lost) == 0 {
		return nil
	}
	for _, call := range s.pick(func(d codediff.Delta) bool { return d.Added() && d.New.Kind == syntax.Call }) {
		if family(call) && s.newCalls[call.Name] > s.oldCalls[call.Name] || s.file.reaches(s.After, call, family) != nil {
			return nil
		}
	}
	return lost
}

// overtaken returns a call that ran before step and now runs after it, or the other way round.
func (s *site) overtaken(step *syntax.Node, matters func(*syntax.Node) bool) (other *syntax.Node, nowFirst bool) {
	if !s.single(step) {
		return nil, false
	}
	for _, call := range s.kept(syntax.Call) {
		first, wasFirst := precedes(step, call), precedes(s.Twin(step), s.Twin(call))
		if first != wasFirst && s.single(call) && matters(call) && sequential(step, call) && sequential(s.Twin(step), s.Twin(call)) {
			return call, first
		}
	}
	return nil, false
}

// single is false for a call that recurs, whose two sides may have been paired by chance.
func (s *site) single(step *syntax.Node) bool {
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
	if branch == nil || old == nil || s.Twin(branch) != nil || !s.single(step) || depth(step) <= depth(old) {
		return nil
	}
	// An early exit that became an if around the rest changes nothing.
	for _, gone := range s.Old {
		if gone.Kind == syntax.If && exits(gone.Body) != nil && sameNames(gone.Value, branch.Value) &&
			(s.Twin(gone) == nil || exits(s.Twin(gone).Body) == nil) {
			return nil
		}
	}
	return branch
}

// named makes a family of the calls whose name has a word of the list.
func named(list words.List) func(*syntax.Node) bool {
	return func(call *syntax.Node) bool { return list.In(call.Name) && !asks(call) }
}

func anyCall(call *syntax.Node) bool { return acts(call) }
