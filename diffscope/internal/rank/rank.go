// Package rank puts the changed symbols, the signals and the pitfalls in order of risk.
package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/diffscope/internal/signal"
	"github.com/testplan/testplan/diffscope/internal/topics"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// Symbol is a changed symbol with the evidence against it.
type Symbol struct {
	*codediff.Edit
	// Findings holds the symbol's signals, strongest first.
	Findings []signal.Finding
	Topics   topics.Scores
	// Fixes counts the earlier fixes of the symbol.
	Fixes int
	Risk  float64
}

// Gather collects the evidence against each edit. Sort puts the symbols in order.
func Gather(edits []*codediff.Edit, findings []signal.Finding, known *catalog.Catalog) []*Symbol {
	var symbols []*Symbol
	byEdit := map[*codediff.Edit]*Symbol{}
	for _, edit := range edits {
		byEdit[edit] = &Symbol{Edit: edit}
		symbols = append(symbols, byEdit[edit])
	}
	for _, finding := range findings {
		symbol := byEdit[finding.Edit]
		symbol.Findings = append(symbol.Findings, finding)
	}
	parallel.Each(len(symbols), func(i int) { symbols[i].Topics = topics.Of(symbols[i].Edit, known.Pitfalls) })
	return symbols
}

// Sort scores the symbols and puts the riskiest first.
func Sort(symbols []*Symbol) {
	for _, symbol := range symbols {
		symbol.Risk = symbol.risk()
	}
	slices.SortStableFunc(symbols, func(a, b *Symbol) int { return cmp.Compare(b.Risk, a.Risk) })
}

func (s *Symbol) risk() float64 {
	evidence := 0.0
	for i, finding := range s.Findings {
		evidence += float64(finding.Rule.Weight) / float64(i+1)
	}
	size, fixes := float64(len(s.New)), float64(s.Fixes)
	risk := math.Log1p(evidence) + 0.7*math.Log1p(s.churn()) + 0.3*math.Log1p(fixes) + 0.2*math.Log1p(size)
	// Code that is plainly about replication, recovery or the like has more to break.
	clearest := 0.0
	for _, score := range s.Topics {
		clearest = max(clearest, score)
	}
	risk += 0.3 * clearest
	switch {
	case s.File.Role != source.RoleSource:
		risk -= 5
	case s.After == nil, s.File.Language().Facts().Semantics.Printers.Holds(s.After.Name):
		risk -= 2
	case !s.After.Callable():
		risk--
	case s.Before == nil:
		risk -= 0.7
	}
	return risk
}

// churn counts the changed steps, by how much each kind can alter behaviour.
func (s *Symbol) churn() float64 {
	total := 0.0
	for _, delta := range s.Deltas {
		weight := 0.5
		if kind := delta.Step().Kind; kind == syntax.If || kind == syntax.Loop || kind == syntax.Case {
			weight = 1
		}
		if delta.Elsewhere != nil || delta.Forced {
			weight /= 4
		}
		total += weight
	}
	return total
}

// RiskiestLine is the line of the symbol's strongest signal, or else its first changed line.
func (s *Symbol) RiskiestLine() int {
	switch {
	case len(s.Findings) == 0:
		return s.FirstChangedLine()
	case s.Findings[0].AtBase && s.After != nil:
		return s.LineAfter(s.Findings[0].Line)
	}
	return s.Findings[0].Line
}
