package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/planner/internal/evidence"
)

const maxSuspects = 8

func (d *Drafter) designScenarios(ctx context.Context) error {
	var suspects strings.Builder
	var cited []dossier.Cited
	for i, s := range first(d.notes.Suspects, maxSuspects) {
		fmt.Fprintf(&suspects, "Suspect %d: %s Effect: %s (%s)\n", i+1, s.Trigger, s.Effect, places(s.Where))
		cited = append(cited, first(s.Where, maxCitations)...)
	}
	d.lookedUp = d.dossier.LookUp(ctx, d.notes.Lookups)
	lookedUp, moreLookedUp := dossier.Within(d.lookedUp, designTokens*2/5)
	functions, moreFunctions := dossier.Within(d.dossier.Functions(), designTokens/4)
	tests, moreTests := dossier.Within(d.diff.Tests, designTokens/8)
	size := d.proportion()

	answer, packed, err := prompt.Ask(ctx, d.asker, prompt.Step[design]{
		Name: "design", Limits: size,
		Evidence: [][]dossier.Piece{
			dossier.Quoted(dossier.SectionNotes, "", suspects.String()), d.opening(),
			dossier.Quoted(dossier.SectionNotes, "", d.notes.Analysis),
			dossier.Quoted(dossier.SectionEarlier, "", strings.Join(d.EarlierScenarios, "\n")),
			evidence.ClaimPieces(d.Evidence.Claims, 12), lookedUp, d.dossier.Testing(), d.Evidence.HelperPieces(),
			functions, tests,
			d.dossier.Around(ctx, d.dossier.Citations(cited)), moreLookedUp,
			d.dossier.Related(), moreFunctions, moreTests,
		},
		EvidenceTokens: designTokens + d.diff.CoreTokens,
		ReplyTokens:    replyTokens,
		Check:          func(answer *design) error { return checkScenarios(answer.Scenarios) },
	})
	if err != nil {
		return err
	}
	d.omitted = slices.DeleteFunc(d.omitted, func(label string) bool {
		return slices.Contains(packed.Shown, label) && !slices.Contains(packed.Omitted, label)
	})
	// One scenario over the limit is kept: a trigger that is lost costs more than its lines.
	answer.Scenarios = first(answer.Scenarios, size.Scenarios+1)
	answer.Missing, answer.Questions = first(answer.Missing, size.Extras), first(answer.Questions, size.Extras)
	d.design = answer
	return nil
}

// proportion sizes the plan by the change. The method's fields take some 1.5 KB a scenario, so a
// small change gets few scenarios, with several cases in each.
func (d *Drafter) proportion() prompt.Limits {
	switch lines := d.diff.Lines; {
	case lines <= 25:
		return prompt.Limits{Scenarios: 2, Words: 130, Extras: 1, Lookups: dossier.MaxLookups}
	case lines <= 100:
		return prompt.Limits{Scenarios: 4, Words: 180, Extras: 2, Lookups: dossier.MaxLookups}
	default:
		return prompt.Limits{Scenarios: 5, Words: 220, Extras: 3, Lookups: dossier.MaxLookups}
	}
}

// checkScenarios rejects a reply with nothing to use. Lesser faults are for the self-check.
func checkScenarios(scenarios []proposal) error {
	if !slices.ContainsFunc(scenarios, func(s proposal) bool { return strings.TrimSpace(s.Workload+s.Oracle) != "" }) {
		return errors.New("it has no scenario with a workload and an oracle")
	}
	return nil
}

func places(cited []dossier.Cited) string {
	list := make([]string, len(cited))
	for i, c := range cited {
		list[i] = c.At
	}
	return strings.Join(list, ", ")
}
