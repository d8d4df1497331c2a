// Package model is the drafter that asks a language model.
//
// A draft has up to four steps. Investigate reasons freely about the change and asks for look-ups.
// Design turns the suspects into claims and scenarios. Refute, which runs only where a serious
// failure is predicted, tries to disprove it. Beside them, overview describes the system.
package model

import (
	"context"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/internal/secret"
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
	// EarlierScenarios are the names in the plan of an earlier version of the change.
	EarlierScenarios []string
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

	// What the steps have found so far.
	overview Overview
	notes    *investigation
	lookedUp []dossier.Piece
	design   *design
	// omitted labels the evidence that no step has shown.
	omitted []string
	// caveats says which steps could not be done.
	caveats []string
}

// mainSteps counts investigate, design and refute.
const mainSteps = 3

// New returns a drafter that has not yet called the model.
func New(in Input) *Drafter {
	asker := &prompt.Asker{
		Session: in.Session, System: "system", Enums: Enums(in.Change.Catalog), LargeCalls: mainSteps,
	}
	return &Drafter{Input: in, asker: asker, dossier: dossier.New(in.Change)}
}

// Draft returns an outline or, where that is allowed, the answer that lighter testing is enough.
func (d *Drafter) Draft(ctx context.Context) (_ *outline.Outline, lighter string, _ error) {
	if err := d.takeSteps(ctx); err != nil {
		return nil, "", err
	}
	if answer := d.lighter(); answer != "" {
		d.dossier.GroundNames(ctx, []*string{&answer})
		return nil, answer, ctx.Err()
	}
	return d.outline(ctx), "", ctx.Err()
}

// takeSteps examines the change, and has the system described meanwhile.
func (d *Drafter) takeSteps(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var steps parallel.Group
	steps.Go(func() error {
		d.describeSystem(ctx)
		return nil
	})
	steps.Go(func() error {
		err := d.examine(ctx)
		if err != nil {
			cancel() // an overview is of no use alone
		}
		return err
	})
	return steps.Wait()
}

// examine takes the steps that are about the change, each of which builds on the last.
func (d *Drafter) examine(ctx context.Context) error {
	d.progress("reading the change")
	d.diff = d.dossier.Diff(ctx)
	if err := d.investigate(ctx); err != nil || d.lighter() != "" {
		return err
	}
	d.progress("designing scenarios")
	if err := d.designScenarios(ctx); err != nil {
		return err
	}
	d.refute(ctx)
	return nil
}

// lighter is the model's answer that no plan is needed. It counts only where it was offered, and
// where the model suspects nothing.
func (d *Drafter) lighter() string {
	if !d.AllowLighter || len(d.notes.Suspects) > 0 {
		return ""
	}
	return strings.TrimSpace(d.notes.Lighter)
}

func (d *Drafter) progress(step string) {
	if d.Progress != nil {
		d.Progress(step)
	}
}

// Room for each step's evidence, beyond the diff. With the instructions they come to some 65,000
// tokens for a plan.
const (
	overviewTokens    = 4_000
	investigateTokens = 19_000
	designTokens      = 17_000
	refuteTokens      = 14_000
	repairTokens      = 8_000

	// replyTokens is several times what a reply needs, since hidden reasoning counts against it.
	replyTokens = 16_000
)

// opening is the evidence that every step about the change begins with. The riskiest hunk outranks
// the description, so that a small context is not spent on prose.
func (d *Drafter) opening() []dossier.Piece {
	const maxDescription = 8_000
	description := d.Description
	if len(description) > maxDescription {
		description = strings.ToValidUTF8(secret.Mask(description[:maxDescription]), "") + "\n[the rest is cut]"
	}
	riskiest := first(d.diff.Core, 1)
	return slices.Concat(
		riskiest,
		dossier.Quoted(dossier.SectionGuidance, "the maintainers' notes", strings.Join(d.Notes, "\n")),
		dossier.Quoted(dossier.SectionDescription, "the description", d.Title+"\n"+description),
		d.diff.Core[len(riskiest):],
	)
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }
