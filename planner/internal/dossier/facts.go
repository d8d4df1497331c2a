package dossier

import (
	"strings"

	"github.com/testplan/testplan/internal/planning/catalog"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/evidence"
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

// Introduction returns what the README says that the system is.
func (d *Dossier) Introduction() []Piece {
	if summary := d.evidence.System.Summary; summary.Quote != "" {
		return []Piece{Item(SectionDocuments, "%s %s", summary.Location(), summary.Quote)}
	}
	return nil
}

// Aspects returns the sentences that seem to settle an aspect of the system. They may lie deeper in
// a document than Documents reads.
func (d *Dossier) Aspects() []Piece {
	var pieces []Piece
	for _, aspect := range d.evidence.System.Aspects {
		if aspect.Source.Quote != "" {
			pieces = append(pieces, Item(SectionDocuments, "%s %s", aspect.Source.Location(), aspect.Source.Quote))
		}
	}
	return pieces
}

// Claims returns the first n of the repository's claims.
func (d *Dossier) Claims(n int) []Piece {
	var pieces []Piece
	for _, c := range first(d.evidence.Claims, n) {
		text := c.Text
		if !strings.Contains(text, c.Source.Quote) {
			text += ` The line has: "` + c.Source.Quote + `"`
		}
		origin := string(c.Origin)
		if c.Origin == evidence.OriginMaintainers {
			origin += ", " + strings.Join(c.Categories, " and ")
		}
		pieces = append(pieces, Item(SectionClaims, "%s (%s) %s", c.Source.Location(), origin, text))
	}
	return pieces
}

// Testing returns what a new test could build on, and the tests that already reach the change.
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
	for _, helper := range first(d.evidence.Helpers, 12) {
		pieces = append(pieces, Item(SectionTesting, "helper: %s (%s:%d)", helper.Signature, helper.Path, helper.Line))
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
