package dossier

import (
	"regexp"
	"slices"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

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
	chosen := e.choose(lines)
	for _, number := range chosen {
		line := Line{Number: number, Text: shorten(lines[number-1], width)}
		if marks.added[number] {
			line.Mark = Added
		}
		deleted := marks.deleted[number]
		piece.Lines = append(append(piece.Lines, deleted[:min(len(deleted), e.most)]...), line)
	}
	stopsShort := len(chosen) > 0 && chosen[len(chosen)-1] < min(e.span.EndLine, len(lines))
	if stopsShort && !section.listsChange() {
		piece.Lines = append(piece.Lines, Line{Text: "…"})
	}
	return piece
}

// choose returns line numbers in order: the span with the comment above it, or where that is too
// long, its first lines and an equal reach around each line in focus.
func (e excerpt) choose(lines []string) []int {
	const signature, leastReach = 3, 6
	first, last := max(e.span.Line, 1), min(e.span.EndLine, len(lines))
	if first > last {
		return nil
	}
	e.most = min(e.most, len(lines))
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
	for number := declaration - 1; number > 0 && len(above) < most; number-- {
		if !commentLine.MatchString(lines[number-1]) {
			break
		}
		above = append(above, number)
	}
	slices.Reverse(above)
	return above
}
