package model

import (
	"context"
	"errors"
	"strings"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/planner/internal/evidence"
)

func (d *Drafter) investigate(ctx context.Context) error {
	// Changed functions and related code take turns, so that neither is starved in a wide change.
	functions, moreFunctions := dossier.Within(d.dossier.Functions(), investigateTokens*2/5)
	related, moreRelated := dossier.Within(d.dossier.Related(), investigateTokens*2/5)
	tests, moreTests := dossier.Within(d.diff.Tests, investigateTokens/10)
	notes, packed, err := prompt.Ask(ctx, d.asker, prompt.Step[investigation]{
		Name:   "investigate",
		Limits: prompt.Limits{Lookups: dossier.MaxLookups, AllowLighter: d.AllowLighter},
		Evidence: [][]dossier.Piece{
			d.opening(), functions, d.Evidence.IntroductionPieces(), d.dossier.Facts(),
			dossier.Checklist(d.Change.Catalog), related,
			evidence.ClaimPieces(d.Evidence.Claims, 5), tests, moreFunctions, moreRelated, d.diff.Rest, moreTests,
		},
		EvidenceTokens: investigateTokens + d.diff.CoreTokens,
		ReplyTokens:    replyTokens,
		Check: func(notes *investigation) error {
			if strings.TrimSpace(notes.Analysis+notes.Lighter) == "" && len(notes.Suspects) == 0 {
				return errors.New("it has no analysis and no suspects")
			}
			return nil
		},
	})
	d.notes, d.omitted = notes, packed.Omitted
	return err
}
