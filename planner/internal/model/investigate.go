package model

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/internal/take"
)

// investigate reads the whole change. The model may first ask for code, and is then given its own notes back.
func (d *Drafter) investigate(ctx context.Context) error {
	d.progress("reading the change")
	d.showChange()
	present, notes := d.Earlier.planPieces(nil), ""
	for round := 1; ; round++ {
		limits := d.proportion()
		limits.AllowLighter, limits.AskAgain = d.AllowLighter, d.mayAskAgain(round, 1)
		limits.HasPlan, limits.HasMerged = len(present) > 0, len(d.Merged) > 0
		isQuestion := func(answer *design) bool {
			return limits.AskAgain && len(answer.Lookups) > 0 && !hasScenario(answer.Scenarios)
		}
		kept := slices.Concat(present, dossier.Quoted(dossier.SectionNotes, "", notes))
		answer, packed, err := ask(ctx, d, prompt.Step[design]{
			Name: "investigate", Limits: limits,
			Evidence:       [][]dossier.Piece{kept, d.tools(), d.dossier.Facts()},
			EvidenceTokens: min(dossier.Tokens(kept), notesTokens) + toolTokens,
			Check: func(answer *design) error {
				if hasScenario(answer.Scenarios) || d.isLighter(answer) || isQuestion(answer) {
					return nil
				}
				return errors.New("it has no scenario with a workload and an oracle")
			},
		})
		if err != nil {
			return err
		}
		if d.isLighter(answer) || !isQuestion(answer) {
			d.noteOmissions(packed, slices.Concat(d.diff.Core, d.diff.Tests, d.diff.Rest))
			d.accept(ctx, answer, limits)
			return nil
		}
		notes = answer.Analysis
		d.lookUp(ctx, answer.Lookups)
	}
}

// isLighter holds only where that answer was offered, and the model has found nothing to test.
func (d *Drafter) isLighter(answer *design) bool {
	return d.AllowLighter && strings.TrimSpace(answer.Lighter) != "" && !hasScenario(answer.Scenarios)
}

// hasScenario reports whether there is anything to use. Lesser faults are for the self-check.
func hasScenario(scenarios []proposal) bool {
	return slices.ContainsFunc(scenarios, func(s proposal) bool { return strings.TrimSpace(s.Workload+s.Oracle) != "" })
}

func (s *proposal) isTest() bool {
	return strings.TrimSpace(s.Workload) != "" && strings.TrimSpace(s.Oracle) != ""
}

func (d *Drafter) accept(ctx context.Context, answer *design, size prompt.Limits) {
	// One scenario over the limit is kept: a trigger that is lost costs more than its lines.
	answer.Scenarios = limited(answer.Scenarios, size.Scenarios+1)
	answer.Missing = take.First(answer.Missing, size.Extras)
	answer.Questions = take.First(answer.Questions, size.Extras)
	answer.Residual = take.First(answer.Residual, size.Extras)
	answer.Untested = take.First(answer.Untested, size.Extras+1)
	d.design = answer
	d.markFixed(ctx, answer.Fixed)
}

// limited keeps the first scenarios, and every later one that predicts a serious failure.
func limited(scenarios []proposal, most int) []proposal {
	var kept []proposal
	for i, s := range scenarios {
		s.beyondLimit = i >= most
		if !s.beyondLimit || s.needsRefuting() {
			kept = append(kept, s)
		}
	}
	return kept
}

// noteOmissions keeps the labels of the hunks that the model was not shown, for the plan to own up to.
func (d *Drafter) noteOmissions(packed dossier.Packed, hunks []dossier.Piece) {
	for _, hunk := range hunks {
		shown := slices.Contains(packed.Shown, hunk.Label) && !slices.Contains(packed.Omitted, hunk.Label)
		if hunk.Label != "" && !shown && !slices.Contains(d.omitted, hunk.Label) {
			d.omitted = append(d.omitted, hunk.Label)
		}
	}
}

// proportion sizes the plan by the change. The method's fields take some 1.5 KB a scenario, so a
// small change gets few scenarios, with several cases in each.
func (d *Drafter) proportion() prompt.Limits {
	switch lines := d.diff.Lines; {
	case lines <= 25:
		return prompt.Limits{Scenarios: 3, Words: 155, Extras: 1, Lookups: maxLookups}
	case lines <= 100:
		return prompt.Limits{Scenarios: 4, Words: 185, Extras: 1, Lookups: maxLookups}
	default:
		return prompt.Limits{Scenarios: 5, Words: 205, Extras: 2, Lookups: maxLookups}
	}
}
