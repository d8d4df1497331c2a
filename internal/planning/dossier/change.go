package dossier

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// Diff is a change's hunks, by the part that they play.
type Diff struct {
	// Core changes behaviour, riskiest first.
	Core []Piece
	// Tests are the author's. Rest is whatever overflows Core, and then the harmless changes.
	// Lock files and generated or vendored code are only named there.
	Tests, Rest []Piece
	// CoreTokens is the room that Core takes.
	CoreTokens int
	// Lines counts the added and deleted lines that can change behaviour.
	Lines int
}

// maxCoreTokens keeps a very large diff from crowding out all the code around it.
const maxCoreTokens = 24_000

// Diff returns the change's hunks.
func (d *Dossier) Diff(ctx context.Context) Diff {
	type ranked struct {
		Piece
		rank int
	}
	var diff Diff
	var core []ranked
	var machineMade []Piece
	for _, file := range d.scope.Files {
		for _, h := range d.patches[file.Path].hunks {
			piece := Piece{
				Section: SectionDiff, Label: "part of the diff of " + code(file.Path),
				Path: file.Path, Why: describe(file), Lines: h.lines, Divisible: true,
			}
			rank := d.riskOf(file.Path, h)
			role := source.Role(file.Kind)
			changesNoSymbol := role == source.RoleSource && rank == len(d.scope.Symbols)
			switch {
			case !IsOwn(file.Path):
				// Committing a plan must not change the next request for it.
			case role == source.RoleTest || changesNoSymbol && d.isInlineTest(ctx, file.Path, h.first, h.last):
				piece.Section = SectionTestDiff
				diff.Tests = append(diff.Tests, piece)
			case isMachineMade(file.Path, role):
				machineMade = append(machineMade, piece)
			case file.Harmless != "":
				piece.Label, piece.Divisible = "", false
				diff.Rest = append(diff.Rest, piece)
			default:
				core, diff.Lines = append(core, ranked{piece, rank}), diff.Lines+h.changedLines()
			}
		}
	}
	slices.SortStableFunc(core, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	var overflow []Piece
	for _, hunk := range core {
		if tokens := hunk.Tokens(); diff.CoreTokens+tokens <= maxCoreTokens {
			diff.Core, diff.CoreTokens = append(diff.Core, hunk.Piece), diff.CoreTokens+tokens
		} else {
			overflow = append(overflow, hunk.Piece)
		}
	}
	diff.Rest = append(overflow, diff.Rest...)
	if len(diff.Core) == 0 {
		// A plan was asked for all the same, so what would be background is the change.
		diff.Core, diff.Rest = slices.Concat(diff.Rest, machineMade), nil
		diff.CoreTokens = min(Tokens(diff.Core), maxCoreTokens)
	} else if len(machineMade) > 0 {
		diff.Rest = append(diff.Rest, Item(SectionDiff, "Changed by tools, and not shown: %s", pathsOf(machineMade)))
	}
	return diff
}

var lockFileName = regexp.MustCompile(`[.-]lock(file)?\b|\.sum$|shrinkwrap`)

func isMachineMade(path string, role source.Role) bool {
	mayBeLockFile := role == source.RoleDependency || role == source.RoleDeployment
	isLockFile := mayBeLockFile && lockFileName.MatchString(path)
	return isLockFile || role == source.RoleGenerated || role == source.RoleVendored
}

func pathsOf(pieces []Piece) string {
	var paths []string
	for _, piece := range pieces {
		paths = addLabel(paths, piece.Path)
	}
	return Enumerate(paths, 6)
}

func describe(file diffscope.File) string {
	switch {
	case file.OldPath != "" && file.OldPath != file.Path:
		return "was " + file.OldPath
	case file.Status != "modified":
		return file.Status
	}
	return ""
}

// isInlineTest recognises lines of the tests that a language such as Rust keeps in the file that they test.
func (d *Dossier) isInlineTest(ctx context.Context, path string, first, last int) bool {
	if !language.Of(path).Facts().Tests.Inline {
		return false
	}
	file, err := d.head.Parse(ctx, path)
	if err != nil {
		return false
	}
	inTest := false
	for line := first; line <= last; line++ {
		if symbol := file.SymbolAt(line); symbol != nil {
			if !symbol.Test {
				return false
			}
			inTest = true
		}
	}
	return inTest
}

// riskOf is the rank of the riskiest symbol in a hunk.
func (d *Dossier) riskOf(path string, h hunk) int {
	for rank, symbol := range d.scope.Symbols {
		span := syntax.Lines{Line: symbol.Line, EndLine: symbol.EndLine}
		gone := symbol.Status == "deleted"
		if symbol.Path == path && slices.ContainsFunc(h.lines, func(line Line) bool {
			return (line.Mark == Deleted) == gone && span.Contains(line.Number)
		}) {
			return rank
		}
	}
	return len(d.scope.Symbols)
}

// Functions returns the changed functions, riskiest first, each with its deleted lines in place.
// One that is new or gone is whole in the diff already.
func (d *Dossier) Functions() []Piece {
	const leading, leadingLines, otherLines, most = 3, 260, 70, 40
	var pieces []Piece
	for _, symbol := range d.scope.Symbols {
		if symbol.Status != "modified" || len(pieces) == most {
			continue
		}
		e := excerpt{
			path: symbol.Path, span: syntax.Lines{Line: symbol.Line, EndLine: symbol.EndLine}, most: otherLines,
			focus: func(number int, _ string) bool { return d.patches[symbol.Path].touches(number) },
		}
		if len(pieces) < leading {
			e.most = leadingLines
		}
		why := ""
		if len(symbol.ReachedFrom) > 1 && len(pieces) < leading {
			why = "called as " + strings.Join(symbol.ReachedFrom, " → ")
		}
		pieces = append(pieces, d.piece(SectionDiff, "the rest of "+code(symbol.Name), why, e))
	}
	return pieces
}

func code(name string) string { return "`" + oneLine(strings.ReplaceAll(name, "`", "")) + "`" }
