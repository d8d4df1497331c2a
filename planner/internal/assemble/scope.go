package assemble

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

// scope is empty in a project-wide plan.
func (a *assembly) scope() *diffscope.Scope {
	if a.Scope == nil {
		return &diffscope.Scope{}
	}
	return a.Scope
}

// changedSymbols leaves out those of tests and of other harmless files.
func (a *assembly) changedSymbols() []diffscope.Symbol {
	return where(a.scope().Symbols, func(s diffscope.Symbol) bool { return a.isChanged(s.Path) })
}

func (a *assembly) isChanged(file string) bool {
	isIt := func(f diffscope.File) bool { return f.Path == file && f.Harmless == "" }
	return slices.ContainsFunc(a.scope().Files, isIt)
}

// isAimedAt reports whether a scenario, its hypotheses or its warning cite the symbol or name it.
func (a *assembly) isAimedAt(symbol diffscope.Symbol) bool {
	return slices.ContainsFunc(a.scenarios, func(s *scenario) bool { return a.aimsAt(s, symbol) })
}

func (a *assembly) aimsAt(s *scenario, symbol diffscope.Symbol) bool {
	isWithin := func(at plan.Citation) bool { return a.mayLieIn(at, symbol) }
	warns := func(w outline.Warning) bool { return w.Scenario == s.Key && slices.ContainsFunc(w.Chain, isWithin) }
	suspects := func(h *hypothesis) bool {
		return slices.ContainsFunc(h.Where, isWithin) || strings.Contains(h.Because, markdown.Code(symbol.Name))
	}
	return s.names(symbol.Name) || slices.ContainsFunc(s.hypotheses, suspects) ||
		slices.ContainsFunc(a.outline.Warnings, warns)
}

// mayLieIn allows for how far the change can have moved a symbol from the lines that it had in the base.
func (a *assembly) mayLieIn(at plan.Citation, symbol diffscope.Symbol) bool {
	first, last := symbol.Line, symbol.EndLine
	for _, file := range a.scope().Files {
		if file.Path == symbol.Path && at.AtBase && symbol.Status == "modified" {
			first, last = first-file.Added, last+file.Removed
		}
	}
	isOnItsSide := at.AtBase == (symbol.Status == "deleted") || symbol.Status == "modified"
	return at.Path == symbol.Path && isOnItsSide && first <= at.Line && at.Line <= last
}

// hintsAt lists the changed lines that point at a pitfall by more than a name.
func (a *assembly) hintsAt(pitfall string) []plan.Citation {
	var hints []plan.Citation
	for _, s := range a.scope().Signals {
		if slices.Contains(s.Pitfalls, pitfall) {
			hints = append(hints, plan.Citation{Path: s.Path, Line: s.Line, AtBase: s.AtBase})
		}
	}
	for _, s := range a.scope().Surfaces {
		if s.Change != "" && slices.Contains(s.Pitfalls, pitfall) {
			hints = append(hints, plan.Citation{Path: s.Path, Line: s.Line})
		}
	}
	return a.verifyAll(hints)
}
