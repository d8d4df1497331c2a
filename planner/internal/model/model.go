// Package model is the drafter that asks a language model.
//
// A draft takes one call, and a second where a serious failure is predicted. Investigate reads the
// change, and answers with scenarios or with "lighter testing is enough". Refute has the code that the
// first asked for, and tries to disprove each prediction. After a push, redraft takes the place of
// investigate. A step that is unsure is asked again, with what it looked up.
package model

import (
	"context"
	"strings"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/outline"
)

// Input is a change, and the model to ask about it.
type Input struct {
	Session  *llm.Session
	Change   *change.Change
	Evidence *evidence.Evidence

	Title, Description string
	// Notes are the maintainers' guidance.
	Notes []string
	// Earlier is what is known of an earlier version of the change. It is zero for a first draft.
	Earlier Earlier
	// Merged are the scenarios of merged plans about the changed code.
	Merged []*ledger.Scenario
	// AllowLighter lets the model answer that lighter testing is enough.
	AllowLighter bool
	// Progress, if set, is told each step as it starts.
	Progress func(step string)
}

// Drafter drafts one plan.
type Drafter struct {
	Input
	asker   *prompt.Asker
	dossier *dossier.Dossier
	diff    dossier.Diff

	// seen is the code that the model has been shown, with which every later prompt opens.
	seen  []prompt.Layer
	calls int

	design *design
	// fixed has a note for each earlier warning that the change has fixed, by id.
	fixed map[string]string
	// omitted labels the parts of the change that the model was not shown.
	omitted []string
	// caveats says which steps could not be done.
	caveats []string
	// suspected are the defects that got no scenario, and unfound the false names of an earlier draft.
	suspected, unfound []string
}

// New returns a drafter that has not yet called the model.
func New(in Input) *Drafter {
	// The two main steps, and one of them again.
	const largeCalls = 3
	asker := &prompt.Asker{
		Session: in.Session, System: "system", Enums: Enums(in.Change.Catalog), LargeCalls: largeCalls,
	}
	return &Drafter{Input: in, asker: asker, dossier: dossier.New(in.Change), fixed: map[string]string{}}
}

// Lighter is the answer that a change needs no plan, in plain text with code spans.
type Lighter struct{ Reason, BlastRadius string }

// Draft returns an outline or, where that is allowed, the answer that lighter testing is enough.
func (d *Drafter) Draft(ctx context.Context) (*outline.Outline, *Lighter, error) {
	d.diff = d.dossier.Diff(ctx)
	read := d.investigate
	if push, ok := d.push(ctx); ok {
		read = func(ctx context.Context) error { return d.redraft(ctx, push) }
	}
	if err := read(ctx); err != nil {
		return nil, nil, err
	}
	if d.isLighter(d.design) {
		answer := &Lighter{strings.TrimSpace(d.design.Lighter), strings.TrimSpace(d.design.BlastRadius)}
		d.dossier.GroundNames(ctx, []*string{&answer.Reason, &answer.BlastRadius})
		return nil, answer, ctx.Err()
	}
	d.refute(ctx)
	return d.outline(ctx), nil, ctx.Err()
}

// Fixed says, by id, how the change has fixed earlier warnings.
func (d *Drafter) Fixed() map[string]string { return d.fixed }

func (d *Drafter) progress(step string) {
	if d.Progress != nil {
		d.Progress(step)
	}
}
