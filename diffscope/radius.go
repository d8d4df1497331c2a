package diffscope

import (
	"context"
	"slices"

	"github.com/testplan/testplan/diffscope/internal/change"
	"github.com/testplan/testplan/diffscope/internal/diff"
	"github.com/testplan/testplan/diffscope/internal/rank"
	"github.com/testplan/testplan/diffscope/internal/signal"
)

// traceRadius fills in what a change that needs a plan puts at risk.
func (a *analysis) traceRadius(_ context.Context, scope *Scope) {
	edits := change.Edits(a.sides())
	symbols := rank.Symbols(edits, signal.Find(edits))
	rank.Sort(symbols)
	signals := rank.Signals(symbols, nil)
	scope.Symbols, scope.Signals = listSymbols(symbols), listSignals(signals)
	scope.Pitfalls = rank.Pitfalls(symbols, signals, nil)
}

func (a *analysis) sides() []*change.File {
	files := make([]*change.File, len(a.files))
	for i, f := range a.files {
		files[i] = &change.File{
			Path: f.Path(), Role: f.role, Harmless: f.harmless != "",
			Old: f.oldText, New: f.newText, Before: f.before, After: f.after,
			Removed: diff.Numbers(f.patch.Removed), Added: diff.Numbers(f.patch.Added),
		}
		if f.Old.Path != f.Path() {
			files[i].OldPath = f.Old.Path
		}
	}
	return files
}

func listSymbols(ranked []*rank.Symbol) []Symbol {
	var symbols []Symbol
	for _, s := range ranked {
		declared := s.Symbol()
		if declared.Name == "" {
			continue
		}
		symbol := Symbol{
			Name: declared.Name, Owner: declared.Owner, Kind: string(declared.Kind), Status: "modified",
			Path: s.File.Path, Line: declared.Line, EndLine: declared.EndLine, ChangedLine: s.RiskiestLine(),
		}
		switch {
		case s.Before == nil:
			symbol.Status = "added"
		case s.After == nil:
			symbol.Status, symbol.Path = "deleted", s.File.BasePath()
		}
		symbols = append(symbols, symbol)
	}
	return symbols
}

func listSignals(ranked []rank.Signal) []Signal {
	var signals []Signal
	for _, s := range ranked {
		found := Signal{
			ID: s.Rule.ID, Path: s.Path, Line: s.Line, AtBase: s.AtBase,
			Pitfalls: slices.Clone(s.Pitfalls), Subject: s.Subject, Detail: s.Detail, Why: s.Rule.Why,
		}
		if s.Edit != nil {
			found.Symbol = s.Edit.Symbol().Name
		}
		signals = append(signals, found)
	}
	return signals
}
