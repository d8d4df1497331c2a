package model

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/plan"
)

// push returns what has changed since the model last drafted. It reports false where the whole change
// must be read: that draft was not finished, its commit is gone, or so much has moved, as in a rebase,
// that the push says less.
func (d *Drafter) push(ctx context.Context) ([]dossier.Piece, bool) {
	// Below this a push is cheap to read, however small the change.
	const smallPush = 2_500
	last := d.Earlier.Memo
	if d.Earlier.Plan == nil || last.Outline == nil || slices.Contains(last.Outline.NotCovered, noSecondReading) {
		return nil, false
	}
	pieces, ok := d.dossier.Push(ctx, last.Head, last.Paths())
	return pieces, ok && dossier.Tokens(pieces) <= max(dossier.Tokens(d.diff.Core, d.diff.Tests), smallPush)
}

// redraft brings the model's earlier draft up to date. What the reply does not mention stays as it was.
func (d *Drafter) redraft(ctx context.Context, push []dossier.Piece) error {
	d.progress("reading what was pushed")
	last := d.Earlier.Memo.Outline
	d.design, d.caveats = restore(last), last.NotCovered
	d.suspected, d.unfound = slices.Clone(last.Suspected), last.Unfound
	if len(push)+len(d.Notes) == 0 && !d.Earlier.Plan.Edited() {
		return nil // the model would be told nothing new
	}
	if len(push) == 0 {
		push = []dossier.Piece{dossier.Item(dossier.SectionPush, "No code has changed.")}
	}
	opening := slices.Concat(push, d.said())
	d.seen = []prompt.Layer{{Pieces: opening, Tokens: dossier.Tokens(opening) + descriptionTokens}}
	present, notes := append(d.Earlier.planPieces(d.design.Claims), d.statementPieces()...), ""
	for round := 1; ; round++ {
		limits := d.proportion()
		limits.AskAgain = d.mayAskAgain(round, 1)
		answer, packed, err := ask(ctx, d, prompt.Step[revision]{
			Name: "redraft", Limits: limits,
			Evidence:       [][]dossier.Piece{present, dossier.Quoted(dossier.SectionNotes, "", notes)},
			EvidenceTokens: notesTokens,
			Check:          d.checkRevision,
		})
		if err != nil {
			return err
		}
		if !answer.Unsure || !limits.AskAgain || len(answer.Lookups) == 0 {
			d.noteOmissions(packed, push)
			d.markFixed(ctx, answer.Fixed)
			d.revise(answer, limits.Scenarios)
			return nil
		}
		notes = answer.Analysis
		d.lookUp(ctx, answer.Lookups)
	}
}

func (d *Drafter) checkRevision(answer *revision) error {
	stays := func(s proposal) bool { return !slices.Contains(answer.Dropped, s.Name) }
	if !hasScenario(answer.Scenarios) && !slices.ContainsFunc(d.design.Scenarios, stays) {
		return errors.New("it leaves the plan with no scenario")
	}
	return nil
}

func (d *Drafter) revise(answer *revision, mostAdded int) {
	held := d.design
	held.Lookups, held.BlastRadius = answer.Lookups, cmp.Or(answer.BlastRadius, held.BlastRadius)
	for _, c := range answer.Claims {
		if i := slices.IndexFunc(held.Claims, func(old claim) bool { return old.ID == c.ID }); i >= 0 {
			held.Claims[i] = c
		} else {
			held.Claims = append(held.Claims, c)
		}
	}
	d.closeFixed()
	d.restate(answer.Restated)
	d.expectAnew(answer.Expected)
	// A scenario whose warning is open stays, since nothing else would show the failure.
	held.Scenarios = slices.DeleteFunc(held.Scenarios, func(s proposal) bool {
		return slices.Contains(answer.Dropped, s.Name) && s.warning == nil
	})
	var added []proposal
	for _, s := range answer.Scenarios {
		isNamesake := func(other proposal) bool { return other.Name == s.Name }
		i := slices.IndexFunc(held.Scenarios, isNamesake)
		if i >= 0 {
			s.warning = held.Scenarios[i].warning
			held.Scenarios[i] = s
		} else if !d.isPeoples(s.Name) && !slices.ContainsFunc(added, isNamesake) {
			added = append(added, s)
		}
	}
	held.Scenarios = append(held.Scenarios, limited(added, mostAdded)...)
}

// isPeoples recognises a scenario that a person added or renamed, which a draft would only duplicate.
func (d *Drafter) isPeoples(name string) bool {
	return slices.ContainsFunc(d.Earlier.Plan.Scenarios, func(s plan.Scenario) bool { return s.Name == name })
}
