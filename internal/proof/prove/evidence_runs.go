package prove

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/proof"
)

const newTestLabel = "the new test"

// show returns the test, its fix, and how each run ended.
func (a *attempt) show() []dossier.Piece {
	test := numbered(dossier.SectionNewTest, a.File.Path, a.File.Content, syntax.Lines{Line: 1, EndLine: maxTestBytes})
	test.Label, test.Why = newTestLabel, "the test is "+a.Test.Test.Name+", and the control "+a.Control.Test.Name
	pieces := []dossier.Piece{test}
	for _, seen := range a.sides() {
		pieces = append(pieces, dossier.Item(dossier.SectionRuns, "%s %s", seen.subject, seen.runs.Summary()))
		run := seen.runs.Telling()
		pieces = append(pieces, dossier.Quoted(dossier.SectionRuns, "", run.Message)...)
		if run.Status == proof.Failed && (run.Failure == proof.Race || oracleAt(run.Message) < 0) {
			pieces = append(pieces, dossier.Quoted(dossier.SectionRuns, "", run.Trace)...)
		}
	}
	note := a.FixNote
	if a.FixWorks {
		note = "Under the fix, the test and the control pass every time."
	}
	return slices.Concat(pieces,
		dossier.Quoted(dossier.SectionFix, "", a.Fix.Diff()), dossier.Quoted(dossier.SectionFix, "", note))
}

// unshown leaves a run's message out of a reason, if show has it. That has one run of each side, and the reason
// may be about another.
func (a *attempt) unshown(reason string) string {
	for _, seen := range a.sides() {
		if message := seen.runs.Telling().Message; message != "" {
			reason = strings.TrimSuffix(reason, message)
		}
	}
	return clip(strings.TrimSpace(reason))
}

// logs returns what the first test to fail printed, which often says why its set-up went wrong.
func (a *attempt) logs() []dossier.Piece {
	for _, seen := range a.sides() {
		if run := seen.runs.Telling(); run.Status == proof.Failed && run.Output != "" {
			title := dossier.Item(dossier.SectionRuns, "%s printed:", seen.subject)
			return append([]dossier.Piece{title}, dossier.Quoted(dossier.SectionRuns, "", run.Output)...)
		}
	}
	return nil
}

type side struct {
	subject string
	runs    proof.Runs
}

func (a *attempt) sides() []side {
	if !a.Test.Head.Telling().Ran() {
		// The control is in the same file, and would repeat the errors.
		return []side{{"On the change, the test", a.Test.Head}}
	}
	return []side{
		{"On the change, the control", a.Control.Head}, {"On the change, the test", a.Test.Head},
		{"On the base, the test", a.Test.Base}, {"On the base, the control", a.Control.Base},
	}
}

// numbered makes a piece of lines that are in neither commit.
func numbered(section dossier.Section, path, text string, span syntax.Lines) dossier.Piece {
	const widest = 1000
	piece := dossier.Piece{Section: section, Path: path}
	for i, line := range lines(text) {
		if span.Contains(i + 1) {
			line = strings.ToValidUTF8(line[:min(len(line), widest)], "")
			piece.Lines = append(piece.Lines, dossier.Line{Number: i + 1, Text: strings.TrimRight(line, "\r\n")})
		}
	}
	return piece
}
