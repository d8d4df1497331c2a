package signal

import (
	"fmt"
	"slices"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/code/syntax"
)

// maxFindings ends the search in a symbol so large that more findings would say nothing more.
const maxFindings = 400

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

// reportWeakened reports the calls of a family that are gone, or that now depend on a condition.
func (s *site) reportWeakened(family func(*syntax.Node) bool) {
	for _, call := range s.lostCalls(family) {
		s.report(call, spell(call), "%s is no longer called here", call)
	}
	for _, call := range s.kept(syntax.Call) {
		if !family(call) {
			continue
		}
		if branch := s.newCondition(call); branch != nil && !checksPresence(branch.Value) {
			s.report(call, spell(call), "%s now depends on %s", call, branch)
		}
	}
}

// reportMoved reports the calls of a family that have changed places with other work.
func (s *site) reportMoved(family, matters func(*syntax.Node) bool) {
	if !slices.ContainsFunc(s.Deltas, func(d codediff.Delta) bool { return d.Moved }) {
		return
	}
	for _, call := range s.kept(syntax.Call) {
		if !family(call) {
			continue
		}
		other, first := s.swappedWith(call, matters)
		switch {
		case other == nil:
		case first:
			s.report(call, spell(call), "%s now runs before %s", call, other)
		case !family(other): // a swap within the family is reported once, at the call that now comes first
			s.report(call, spell(call), "%s now runs after %s", call, other)
		}
	}
}

// reportRelocated reports the calls of a family that have come from a function which does not call this one.
func (s *site) reportRelocated(family func(*syntax.Node) bool) {
	for _, delta := range s.Deltas {
		from := delta.Elsewhere
		arrived := s.Modified() && delta.Added() && delta.New.Kind == syntax.Call
		if !arrived || from == nil || from == s.Edit || !from.Modified() {
			continue
		}
		if family(delta.New) && !from.After.Tokens.Has(s.After.Name) {
			s.report(delta.New, spell(delta.New), "%s has moved here from %s", delta.New, code(from.After.Name))
		}
	}
}
