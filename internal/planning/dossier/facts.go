package dossier

import (
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/plan"
)

// Facts returns what the analysis of the diff found: signals, surfaces and earlier fixes.
func (d *Dossier) Facts() []Piece {
	var pieces []Piece
	for _, s := range first(d.scope.Signals, 10) {
		where := plan.Citation{Path: s.Path, Line: s.Line, AtBase: s.AtBase}
		pieces = append(pieces, Item(SectionSignals, "%s: %s", where.Location(), s.Detail))
	}
	for _, s := range first(d.scope.Surfaces, 8) {
		pieces = append(pieces, Item(SectionSurfaces, "%s %s (%s:%d) %s", s.Kind, s.Name, s.Path, s.Line, s.Change))
	}
	for _, fix := range first(d.scope.History, 5) {
		pieces = append(pieces, Item(SectionHistory, "%s: %s", strings.TrimSpace(fix.Path+" "+fix.Symbol), fix.Subject))
	}
	return pieces
}

// Testing returns the tests that already reach the change, and the tools that inject faults.
func (d *Dossier) Testing() []Piece {
	var pieces []Piece
	for _, test := range first(d.scope.Tests, 10) {
		kind := "existing test"
		if test.InChange {
			kind = "test in this change"
		}
		pieces = append(pieces, Item(SectionTesting, "%s: %s (%s:%d)", kind, test.Name, test.Path, test.Line))
	}
	for _, tool := range first(d.scope.FaultTools, 8) {
		pieces = append(pieces, Item(SectionTesting, "%s: %s (%s:%d)", tool.Kind, tool.Name, tool.Path, tool.Line))
	}
	return pieces
}

// Checklist returns the catalog's pitfalls, a line each.
func Checklist(c *catalog.Catalog) []Piece {
	pieces := make([]Piece, len(c.Pitfalls))
	for i, pitfall := range c.Pitfalls {
		pieces[i] = Item(SectionChecklist, "%s: %s", pitfall.ID, pitfall.Failure)
	}
	return pieces
}
