package dossier

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/plan"
)

// Dossier makes pieces of one change, or of one commit. It is safe for concurrent use.
type Dossier struct {
	head, base *source.Tree
	scope      *diffscope.Scope
	patches    map[string]patch
}

// New returns the dossier of a change. With no base and no scope it is a whole project's.
func New(c *change.Change) *Dossier {
	d := &Dossier{head: c.Head, base: c.Base, scope: cmp.Or(c.Scope, &diffscope.Scope{}), patches: map[string]patch{}}
	for _, file := range d.scope.Files {
		d.patches[file.Path] = parsePatch(file.Patch)
	}
	return d
}

// excerpt says which lines of a file to show.
type excerpt struct {
	path   string
	atBase bool
	span   syntax.Lines
	// Where the span has more lines than most, those nearest to a line in focus are kept.
	most  int
	focus func(number int, text string) bool
}

// piece reads an excerpt, with the change's marks. It has no lines where the file cannot be read.
func (d *Dossier) piece(section Section, label, why string, e excerpt) Piece {
	piece := Piece{Section: section, Label: label, Why: why, Path: e.path, AtBase: e.atBase}
	lines := d.lines(e.path, e.atBase)
	var marks patch
	if !e.atBase {
		marks = d.patches[e.path]
	}
	width := maxCodeLine
	if source.RoleOf(e.path) == source.RoleDocs {
		width = maxProseLine
	}
	for _, number := range e.choose(lines) {
		line := Line{Number: number, Text: shorten(lines[number-1], width)}
		if marks.added[number] {
			line.Mark = Added
		}
		deleted := marks.deleted[number]
		piece.Lines = append(append(piece.Lines, deleted[:min(len(deleted), e.most)]...), line)
	}
	return piece
}

func (d *Dossier) tree(atBase bool) *source.Tree {
	if atBase {
		return d.base
	}
	return d.head
}

func (d *Dossier) lines(path string, atBase bool) []string {
	if d.tree(atBase) == nil || !IsOwn(path) {
		return nil
	}
	text, err := d.tree(atBase).Read(path)
	if err != nil || strings.Contains(text, "\x00") {
		return nil
	}
	return slices.Collect(strings.Lines(text))
}

// choose returns line numbers in order: the span with the comment above it, or where that is too
// long, its first lines and an equal reach around each line in focus.
func (e excerpt) choose(lines []string) []int {
	const signature, leastReach = 3, 6
	first, last := max(e.span.Line, 1), min(e.span.EndLine, len(lines))
	if first > last {
		return nil
	}
	var anchors []int
	for number := first; number <= last && len(anchors) < e.most; number++ {
		if e.focus != nil && e.focus(number, lines[number-1]) {
			anchors = append(anchors, number)
		}
	}
	if len(anchors) == 0 {
		anchors = []int{first}
	}
	var chosen []int
	for reach := e.most; ; reach = reach * 4 / 5 {
		chosen = chosen[:0]
		for number := first; number <= last; number++ {
			if number < first+signature || near(anchors, number, reach) {
				chosen = append(chosen, number)
			}
		}
		if len(chosen) <= e.most || reach <= leastReach {
			return append(commentAbove(lines, first), chosen[:min(len(chosen), e.most)]...)
		}
	}
}

func near(sorted []int, number, reach int) bool {
	i, _ := slices.BinarySearch(sorted, number-reach)
	return i < len(sorted) && sorted[i] <= number+reach
}

var commentLine = regexp.MustCompile(`^\s*(//|/\*|\*|#[ \[]|@\w)`)

// commentAbove returns the lines that document a declaration, which often state what it relies on.
func commentAbove(lines []string, declaration int) []int {
	const most = 14
	var above []int
	for number := declaration - 1; number > 0 && len(above) < most && commentLine.MatchString(lines[number-1]); number-- {
		above = append(above, number)
	}
	slices.Reverse(above)
	return above
}

// Code returns lines of a file at the head, or where there are more than most, the first of them.
func (d *Dossier) Code(section Section, why, path string, span syntax.Lines, most int) Piece {
	return d.piece(section, "", why, excerpt{path: path, span: span, most: most})
}

// Around returns the functions that hold the cited lines.
func (d *Dossier) Around(ctx context.Context, cited []plan.Citation) []Piece {
	const most, loose = 120, 20
	var pieces []Piece
	for _, c := range cited {
		// A deleted line is shown in its place among the changed functions.
		if c.AtBase {
			continue
		}
		span := syntax.Lines{Line: c.Line - loose, EndLine: c.Line + loose}
		if file, err := d.head.Parse(ctx, c.Path); err == nil {
			if symbol := file.SymbolAt(c.Line); symbol != nil {
				span = symbol.Lines
			}
		}
		pieces = append(pieces, d.piece(SectionRelated, "", "", excerpt{path: c.Path, span: span, most: most, focus: at(c.Line)}))
	}
	return pieces
}

func at(line int) func(int, string) bool {
	return func(number int, _ string) bool { return number == line }
}

// Documents returns the start of each of the first few documents.
func (d *Dossier) Documents(paths []string) []Piece {
	const documents, linesEach = 6, 250
	var pieces []Piece
	for _, path := range first(paths, documents) {
		piece := Piece{Section: SectionDocuments, Path: path, Divisible: true}
		for i, text := range first(d.lines(path, false), linesEach) {
			text = strings.TrimSpace(text)
			if !decoration.MatchString(text) {
				piece.Lines = append(piece.Lines, Line{Number: i + 1, Text: shorten(text, maxProseLine)})
			}
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

// decoration matches the lines of a document that say nothing: blanks, badges, images, markup, link targets.
var decoration = regexp.MustCompile(`^(\W*$|\[?!\[|<|\[[^\]]+\]: )`)

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }
