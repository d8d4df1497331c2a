package model

import (
	"context"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/planner/internal/outline"
)

// Overview is a model's description of the system, for the plan of a change or of a project.
type Overview struct {
	Architecture []string `json:"architecture"`
	Aspects      []struct {
		Name   string        `json:"name" enum:"aspect"`
		Source dossier.Cited `json:"source"`
		Text   string        `json:"text"`
	} `json:"aspects"`
}

// OutlineAspects returns the aspects with their citations read, and not yet verified.
func (o *Overview) OutlineAspects(d *dossier.Dossier) []outline.Aspect {
	var aspects []outline.Aspect
	for _, a := range o.Aspects {
		aspects = append(aspects, outline.Aspect{Name: a.Name, Text: a.Text, Source: d.Citation(a.Source)})
	}
	return aspects
}

// describeSystem asks for the overview. Its prompt holds nothing of the change, so one cached reply serves
// every pull request until the documents change. Without it a plan quotes the documents instead.
func (d *Drafter) describeSystem(ctx context.Context) {
	// Under a tight cap the calls go to the steps that a plan cannot do without.
	const leastCalls, leastTokens = mainSteps + 2, 60_000
	documents, budget := d.dossier.Documents(d.Evidence.System.Documents), d.Session.Budget()
	if len(documents) == 0 || budget.Calls < leastCalls || budget.Tokens < leastTokens {
		return
	}
	answer, _, err := prompt.Ask(ctx, d.asker, prompt.Step[Overview]{
		Name:           "overview",
		Evidence:       [][]dossier.Piece{d.Evidence.AspectPieces(), documents},
		EvidenceTokens: overviewTokens,
		ReplyTokens:    replyTokens / 4,
	})
	if err == nil {
		d.overview = *answer
	}
}
