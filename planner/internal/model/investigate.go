package model

import (
	"context"
	"errors"
	"strings"

	"github.com/testplan/testplan/planner/internal/dossier"
)

// survey describes the system. Its prompt holds nothing of the change, so one cached reply serves
// every pull request until the documents change. Without it a plan quotes the documents instead.
func (d *Drafter) survey(ctx context.Context) {
	// Under a tight cap the calls go to the steps that a plan cannot do without.
	const leastCalls, leastTokens = mainSteps + 2, 60_000
	documents, budget := d.dossier.Documents(), d.asker.session.Budget()
	if len(documents) == 0 || budget.Calls < leastCalls || budget.Tokens < leastTokens {
		return
	}
	answer, _, err := ask(ctx, d.asker, step[survey]{
		name: "survey", evidence: [][]dossier.Piece{d.dossier.Aspects(), documents}, evidenceTokens: surveyTokens, replyTokens: replyTokens / 4,
	})
	if err == nil {
		d.system = *answer
	}
}

func (d *Drafter) investigate(ctx context.Context) error {
	// Changed functions and related code take turns, so that neither is starved in a wide change.
	functions, moreFunctions := within(d.dossier.Functions(), investigateTokens*2/5)
	related, moreRelated := within(d.dossier.Related(), investigateTokens*2/5)
	tests, moreTests := within(d.diff.Tests, investigateTokens/10)
	notes, packed, err := ask(ctx, d.asker, step[investigation]{
		name:   "investigate",
		limits: limits{Lookups: dossier.MaxLookups, AllowLighter: d.AllowLighter},
		evidence: [][]dossier.Piece{
			d.opening(), functions, d.dossier.Introduction(), d.dossier.Facts(), dossier.Checklist(d.Catalog), related,
			d.dossier.Claims(5), tests, moreFunctions, moreRelated, d.diff.Rest, moreTests,
		},
		evidenceTokens: investigateTokens + d.diff.CoreTokens,
		replyTokens:    replyTokens,
		check: func(notes *investigation) error {
			if strings.TrimSpace(notes.Analysis+notes.Lighter) == "" && len(notes.Suspects) == 0 {
				return errors.New("it has no analysis and no suspects")
			}
			return nil
		},
	})
	d.notes, d.omitted = notes, packed.Omitted
	return err
}
