package model

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/memo"
)

// Earlier is what has been drafted and said of an earlier version of a change.
type Earlier struct {
	// Plan is as people have left it.
	Plan *plan.Plan
	// Warnings are those of Plan, and any that were edited out of it.
	Warnings []plan.Warning
	// Memo is the model's own part of Plan. Without one the whole change is read again.
	Memo memo.Memo
}

// planPieces shows the present plan, with its edits and answers. own are the claims that a reply can refer to.
func (e Earlier) planPieces(own []claim) []dossier.Piece {
	if e.Plan == nil {
		return nil
	}
	var lines []string
	for _, c := range own {
		lines = append(lines, fmt.Sprintf("Claim %s: %s", c.ID, c.Text))
	}
	for _, c := range e.Plan.Claims {
		if !slices.ContainsFunc(own, func(o claim) bool { return markdown.SameWords(o.Text, c.Text) }) {
			lines = append(lines, "Claim: "+c.Text)
		}
	}
	for _, s := range e.Plan.Scenarios {
		line := fmt.Sprintf("Scenario %s: %s Faults: %s Oracle: %s", s.Name, s.Workload, s.Faults, s.Oracle)
		if s.Prediction.Change != "" {
			line += fmt.Sprintf(" Expected to %s.", s.Prediction.Change)
		}
		if s.Declined != "" {
			line += " Declined by a maintainer: " + s.Declined
		}
		for _, result := range s.Results {
			line += " Its test gave: " + result.Outcome + "."
		}
		lines = append(lines, line)
	}
	for _, question := range e.Plan.OpenQuestions {
		lines = append(lines, "Question, with any answer: "+question)
	}
	return dossier.Quoted(dossier.SectionPlan, "", strings.Join(lines, "\n"))
}

func (e Earlier) warningPieces() []dossier.Piece {
	var pieces []dossier.Piece
	for _, w := range e.Warnings {
		state := strings.TrimSpace(w.State.String() + ". " + markdown.Plain(w.Note))
		text := markdown.Plain(w.Text)
		pieces = append(pieces, dossier.Item(dossier.SectionWarnings, "%s: %s State: %s", w.ID, text, state))
	}
	return pieces
}

// markFixed takes the model's word that an open warning is fixed only where the code has changed since,
// and where it can quote the fix.
func (d *Drafter) markFixed(ctx context.Context, fixes []fix) {
	// A fallback has the fingerprint of a change that the model has not seen.
	last := d.Earlier.Plan
	if last != nil && !last.Origin.Fallback && d.Change.HasFingerprint(last.Origin.Fingerprint) {
		return
	}
	for _, f := range fixes {
		isOpen := func(w plan.Warning) bool { return w.ID == f.Warning && w.IsOpen() }
		at := d.dossier.Quotations([]dossier.Cited{f.By})
		if slices.ContainsFunc(d.Earlier.Warnings, isOpen) && len(at) > 0 && strings.TrimSpace(f.How) != "" {
			d.dossier.GroundNames(ctx, []*string{&f.How})
			d.fixed[f.Warning] = strings.TrimSpace(f.How)
		}
	}
}
