package model

import (
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

// mergedPieces shows what earlier plans promised of this code, the tests that guard it, and which of
// their warnings were borne out or dismissed.
func mergedPieces(scenarios []*ledger.Scenario) []dossier.Piece {
	const most = 10
	var pieces []dossier.Piece
	for i, s := range take.First(scenarios, most) {
		text := s.Name
		switch s.State {
		case ledger.Written:
			text += " is guarded by " + s.Test.Name + "."
		case ledger.Declined:
			text += " was declined: " + s.Note
		default:
			text += " has no test."
		}
		for _, c := range s.Claims {
			text += " Claim: " + c.Text
			for _, source := range take.First(c.Sources, 1) {
				text += " (" + source.Location() + " “" + source.Quote + "”)"
			}
		}
		text += settled(s.Warnings)
		if i == 0 || scenarios[i-1].Plan.Path != s.Plan.Path {
			text += settled(s.Plan.LooseWarnings())
		}
		pieces = append(pieces, dossier.Item(dossier.SectionLedger, "%s", markdown.Plain(text)))
	}
	return pieces
}

// settled says what became of the warnings that were borne out, dismissed or fixed.
func settled(warnings []plan.Warning) string {
	text := ""
	for _, w := range warnings {
		if w.State == plan.Reproduced || w.State == plan.Dismissed || w.State == plan.Fixed {
			text += " Warning, " + w.State.String() + ": " + w.Text + " " + w.Note
		}
	}
	return text
}
