package assemble

import (
	"slices"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/plan"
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

// isAimedAt reports whether a hypothesis that has a scenario cites the symbol or names it.
func (a *assembly) isAimedAt(symbol diffscope.Symbol) bool {
	return slices.ContainsFunc(a.scenarios, func(s *scenario) bool { return s.aimsAt(symbol) })
}

func (s *scenario) aimsAt(symbol diffscope.Symbol) bool {
	isWithin := func(at plan.Citation) bool {
		return at.Path == symbol.Path && symbol.Line <= at.Line && at.Line <= symbol.EndLine && !at.AtBase
	}
	return s.names(symbol.Name) || slices.ContainsFunc(s.hypotheses, func(h *hypothesis) bool {
		return slices.ContainsFunc(h.Where, isWithin)
	})
}

// isSignalled reports whether more than a name points at the pitfall. A project has no signals to ask.
func (a *assembly) isSignalled(pitfall string) bool {
	inSignal := func(s diffscope.Signal) bool { return slices.Contains(s.Pitfalls, pitfall) }
	inSurface := func(s diffscope.Surface) bool { return s.Change != "" && slices.Contains(s.Pitfalls, pitfall) }
	return a.Scope == nil || slices.ContainsFunc(a.Scope.Signals, inSignal) ||
		slices.ContainsFunc(a.Scope.Surfaces, inSurface)
}
