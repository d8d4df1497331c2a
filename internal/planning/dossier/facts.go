package dossier

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

// Facts returns what the analysis of the diff found: signals, surfaces and earlier fixes.
func (d *Dossier) Facts() []Piece {
	var pieces []Piece
	for _, s := range take.First(d.scope.Signals, 6) {
		where := plan.Citation{Path: s.Path, Line: s.Line, AtBase: s.AtBase}
		pieces = append(pieces, Item(SectionSignals, "%s: %s", where.Location(), s.Detail))
	}
	for _, s := range take.First(d.scope.Surfaces, 4) {
		pieces = append(pieces, Item(SectionSurfaces, "%s %s (%s:%d) %s", s.Kind, s.Name, s.Path, s.Line, s.Change))
	}
	for _, fix := range take.First(d.scope.History, 3) {
		pieces = append(pieces, Item(SectionHistory, "%s: %s", strings.TrimSpace(fix.Path+" "+fix.Symbol), fix.Subject))
	}
	return pieces
}

// Testing returns the tests that already reach the change, and the tools that inject faults.
func (d *Dossier) Testing() []Piece {
	var pieces []Piece
	for _, test := range take.First(d.scope.Tests, 6) {
		kind := "existing test"
		if test.InChange {
			kind = "test in this change"
		}
		pieces = append(pieces, Item(SectionTesting, "%s: %s (%s:%d)", kind, test.Name, test.Path, test.Line))
	}
	for _, tool := range take.First(d.scope.FaultTools, 4) {
		pieces = append(pieces, Item(SectionTesting, "%s: %s (%s:%d)", tool.Kind, tool.Name, tool.Path, tool.Line))
	}
	return pieces
}

// OwnPitfalls returns the pitfalls that a team has added. A model knows the others by their ids.
func OwnPitfalls(c *catalog.Catalog) []Piece {
	var pieces []Piece
	builtIn := catalog.IDs(catalog.Default().Pitfalls)
	for _, pitfall := range c.Pitfalls {
		if !slices.Contains(builtIn, pitfall.ID) {
			pieces = append(pieces, Item(SectionChecklist, "%s: %s", pitfall.ID, pitfall.Failure))
		}
	}
	return pieces
}
