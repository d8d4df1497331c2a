package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/planner/internal/outline"
)

// Repair has the model mend the parts of its draft that are at fault, and returns the new outline.
// All other parts stay as they were, whatever the reply says.
func (d *Drafter) Repair(ctx context.Context, problems []outline.Problem) (*outline.Outline, error) {
	var faults strings.Builder
	var broken []int
	faultyClaims := map[string]bool{}
	for _, problem := range problems {
		part := "claim " + problem.Key
		if problem.Kind == outline.KindClaim {
			faultyClaims[problem.Key] = true
		} else if i := d.scenarioIndex(problem.Key); i >= 0 {
			broken, part = append(broken, i), "scenario "+d.design.Scenarios[i].Name
		} else {
			continue
		}
		fmt.Fprintf(&faults, "%s: %s\n", part, problem.Message)
	}
	if faults.Len() == 0 {
		return d.outline(ctx), ctx.Err()
	}
	d.progress("repairing the draft")
	slices.Sort(broken)
	broken = slices.Compact(broken)
	shown := repair{Claims: d.design.Claims}
	for _, i := range broken {
		shown.Scenarios = append(shown.Scenarios, d.design.Scenarios[i])
	}
	draft, err := json.MarshalIndent(shown, "", " ")
	if err != nil {
		return nil, err
	}
	mended, _, err := ask(ctx, d, prompt.Step[repair]{
		Name: "repair",
		Evidence: [][]dossier.Piece{
			dossier.Quoted(dossier.SectionFaults, "", faults.String()),
			dossier.Quoted(dossier.SectionNotes, "", string(draft)), d.tools(),
		},
		EvidenceTokens: notesTokens,
	})
	if err != nil {
		return nil, err
	}
	d.mendClaims(mended.Claims, faultyClaims)
	d.mendScenarios(mended.Scenarios, broken)
	return d.outline(ctx), ctx.Err()
}

func (d *Drafter) scenarioIndex(key string) int {
	for i := range d.design.Scenarios {
		if scenarioKey(i) == key {
			return i
		}
	}
	return -1
}

func (d *Drafter) mendClaims(mended []claim, faulty map[string]bool) {
	for _, c := range mended {
		switch i := slices.IndexFunc(d.design.Claims, func(old claim) bool { return old.ID == c.ID }); {
		case i < 0:
			d.design.Claims = append(d.design.Claims, c)
		case faulty[c.ID]:
			d.design.Claims[i] = c
		}
	}
}

func (d *Drafter) mendScenarios(mended []proposal, broken []int) {
	for n, s := range take.First(mended, len(broken)) {
		// A name finds its scenario where the reply left another out. A new name goes by position.
		named := slices.IndexFunc(broken, func(i int) bool { return d.design.Scenarios[i].Name == s.Name })
		if named >= 0 {
			n = named
		}
		old := &d.design.Scenarios[broken[n]]
		// The expectation may have been through refutation, which a repair must not undo.
		s.OnChange, s.OnBase, s.Why = old.OnChange, old.OnBase, cmp.Or(old.Why, s.Why)
		s.warning, s.repeats = old.warning, old.repeats
		*old = s
	}
}
