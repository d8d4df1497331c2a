package evidence

import (
	"strings"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

// IntroductionPieces shows a model what the README says that the system is.
func (e *Evidence) IntroductionPieces() []dossier.Piece { return quotations(e.System.Summary) }

func quotations(source plan.Citation) []dossier.Piece {
	if source.Quote == "" {
		return nil
	}
	return []dossier.Piece{dossier.Item(dossier.SectionDocuments, "%s %s", source.Location(), source.Quote)}
}

// ClaimPieces shows a model the first n of the claims.
func ClaimPieces(claims []Claim, n int) []dossier.Piece {
	var pieces []dossier.Piece
	for _, c := range take.First(claims, n) {
		text := c.Text
		if !strings.Contains(text, c.Source.Quote) {
			text += ` The line has: "` + c.Source.Quote + `"`
		}
		origin := string(c.Origin)
		if c.Origin == OriginMaintainers {
			origin += ", " + strings.Join(c.Categories, " and ")
		}
		pieces = append(pieces, dossier.Item(dossier.SectionClaims, "%s (%s) %s", c.Source.Location(), origin, text))
	}
	return pieces
}

// HelperPieces shows a model the test helpers that a new test could use.
func (e *Evidence) HelperPieces() []dossier.Piece {
	var pieces []dossier.Piece
	for _, h := range e.Helpers {
		pieces = append(pieces, dossier.Item(dossier.SectionTesting, "helper: %s (%s:%d)", h.Signature, h.Path, h.Line))
	}
	return pieces
}

// NearbyTestPieces shows a model more tests that a new one could start from.
func (e *Evidence) NearbyTestPieces() []dossier.Piece {
	var pieces []dossier.Piece
	for _, t := range e.NearbyTests {
		pieces = append(pieces, dossier.Item(dossier.SectionTesting, "nearby test: %s (%s:%d)", t.Name, t.Path, t.Line))
	}
	return pieces
}
