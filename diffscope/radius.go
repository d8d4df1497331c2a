package diffscope

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/diffscope/internal/diff"
	"github.com/testplan/testplan/diffscope/internal/pastfixes"
	"github.com/testplan/testplan/diffscope/internal/rank"
	"github.com/testplan/testplan/diffscope/internal/reach"
	"github.com/testplan/testplan/diffscope/internal/signal"
	"github.com/testplan/testplan/diffscope/internal/surface"
	"github.com/testplan/testplan/internal/code/graph"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
)

// readAhead starts the slow reads that a plan will need, beside the parsing. It returns the earlier fixes.
func (a *analysis) readAhead(ctx context.Context) func() []pastfixes.Fix {
	var paths []string
	var lang language.Language
	for _, f := range a.files {
		if f.needsPlan() && f.role == source.RoleSource {
			lang = cmp.Or(lang, language.Of(f.Path()))
			if f.Old.Path != "" {
				paths = append(paths, f.Old.Path)
			}
		}
	}
	fixes := sync.OnceValue(func() []pastfixes.Fix {
		// A shallow or partial clone has no history to cite.
		fixes, _ := pastfixes.Fixes(ctx, a.repo, a.commits.Base, paths)
		return fixes
	})
	if !a.request.VerdictOnly && lang != "" {
		a.startReading(ctx, lang, fixes)
	}
	return fixes
}

func (a *analysis) startReading(ctx context.Context, lang language.Language, fixes func() []pastfixes.Fix) {
	a.ahead.Go(func() error {
		parallel.Do(func() { fixes() }, func() {
			a.head.Preload(ctx, lang, false)
			a.head.Preload(ctx, lang, true)
		})
		return nil
	})
}

// traceRadius fills in what a change that needs a plan puts at risk.
func (a *analysis) traceRadius(ctx context.Context, scope *Scope, fixes func() []pastfixes.Fix) {
	files := a.sides()
	edits := codediff.Edits(files)
	findings := signal.Find(edits)
	symbols := rank.Gather(edits, findings, a.request.Catalog)
	if !a.request.VerdictOnly {
		scope.History = citeFixes(symbols, fixes())
	}
	rank.Sort(symbols)
	surfaces, hazards := surface.Find(files, symbols)
	signals := rank.Signals(symbols, hazards)
	var ofSurfaces []string
	for _, s := range surfaces {
		scope.Surfaces, ofSurfaces = append(scope.Surfaces, Surface(s)), append(ofSurfaces, s.Pitfalls...)
	}
	scope.Symbols, scope.Signals = listSymbols(symbols), listSignals(signals)
	scope.Pitfalls = rank.Pitfalls(symbols, signals, ofSurfaces)
	if !a.request.VerdictOnly {
		a.traceLinks(ctx, scope, symbols)
	}
}

// traceLinks finds the code around the change: what to read, how it is reached, and what tests it.
func (a *analysis) traceLinks(ctx context.Context, scope *Scope, symbols []*rank.Symbol) {
	var area *reach.Area
	var tests []reach.Test
	parallel.Do(
		func() { area = reach.Explore(ctx, a.head, symbols) },
		func() { tests = reach.Tests(ctx, a.head, symbols, a.changedTests()) },
	)
	for d, why := range area.Related() {
		scope.Related = append(scope.Related, Related{
			Name: d.Name, Owner: d.Owner, Path: d.Path, Line: d.Line, EndLine: d.EndLine, Why: why,
		})
	}
	for i, s := range scope.Symbols {
		scope.Symbols[i].ReachedFrom = area.Route(graph.ID{Path: s.Path, Name: s.Name, Line: s.Line})
	}
	for _, t := range area.AddIndirect(ctx, tests) {
		scope.Tests = append(scope.Tests, Test{
			Name: t.Name, Path: t.Path, Line: t.Line, EndLine: t.EndLine, Reaches: t.Reaches, InChange: t.InChange,
		})
	}
	for _, tool := range reach.FaultTools(a.head, symbols) {
		scope.FaultTools = append(scope.FaultTools, FaultTool(tool))
	}
}

// changedTests maps each file that may hold tests to the lines that the change adds to it.
func (a *analysis) changedTests() map[string][]int {
	added := map[string][]int{}
	for _, f := range a.files {
		if len(f.patch.Added) > 0 && (f.role == source.RoleTest || language.Of(f.Path()).Facts().Tests.Inline) {
			added[f.Path()] = diff.Numbers(f.patch.Added)
		}
	}
	return added
}

func (a *analysis) sides() []*codediff.File {
	var files []*codediff.File
	for _, f := range a.files {
		if !f.needsPlan() {
			continue
		}
		file := &codediff.File{
			Path: f.Path(), Role: f.role, Old: f.oldText, New: f.newText, Before: f.before, After: f.after,
			Removed: diff.Numbers(f.patch.Removed), Added: diff.Numbers(f.patch.Added),
		}
		if f.Old.Path != f.Path() {
			file.OldPath = f.Old.Path
		}
		files = append(files, file)
	}
	return files
}

// citeFixes counts each symbol's earlier fixes, and lists the newest few.
func citeFixes(symbols []*rank.Symbol, fixes []pastfixes.Fix) []PastFix {
	const most = 8
	var cited []PastFix
	indexes := map[*codediff.File]pastfixes.File{}
	for _, fix := range fixes {
		for _, s := range symbols {
			if s.Before == nil || !s.Before.Callable() || !fix.Edits(s.File.BasePath()) {
				continue
			}
			if _, indexed := indexes[s.File]; !indexed {
				indexes[s.File] = pastfixes.Index(s.File.BasePath(), []byte(s.File.Old))
			}
			if !fix.Touched(indexes[s.File], s.Before.Name, s.Before.Line, s.Before.EndLine) {
				continue
			}
			s.Fixes++
			if len(cited) < most && (len(cited) == 0 || cited[len(cited)-1].Commit != fix.Commit) {
				cited = append(cited, PastFix{
					Commit: fix.Commit, Subject: fix.Subject, Path: s.File.Path, Symbol: s.Before.Name,
				})
			}
		}
	}
	return cited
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
