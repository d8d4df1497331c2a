package dossier

import (
	"cmp"
	"math"
	"slices"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/plan"
)

// cut keeps the lines that fit, which may be none.
func (p Piece) cut(tokens int) Piece {
	size := func(line Line) int { return llm.EstimateTokens(line.String()) }
	return p.within(tokens-llm.EstimateTokens(p.header()), size)
}

// within keeps lines while their sizes fit the room: those nearest to the start or to a line in focus.
// A note takes the place of each run that is left out.
func (p Piece) within(room int, size func(Line) int) Piece {
	distance := p.distances()
	order := make([]int, len(p.Lines))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distance[a], distance[b]) })
	kept := make([]bool, len(p.Lines))
	for _, i := range order {
		room -= size(p.Lines[i])
		startsIsland := i > 0 && !kept[i-1] && distance[i] == 0
		if startsIsland {
			room -= size(p.cutNote(p.Lines[i:]))
		}
		if room < 0 {
			break
		}
		kept[i] = true
	}
	if !slices.Contains(kept, true) {
		p.Lines = nil
		return p
	}
	var lines []Line
	for start := 0; start < len(kept); {
		length := slices.Index(kept[start:], !kept[start])
		if length < 0 {
			length = len(kept) - start
		}
		run := p.Lines[start : start+length]
		if !kept[start] {
			run = []Line{p.cutNote(run)}
		}
		lines, start = append(lines, run...), start+length
	}
	p.Lines = lines
	return p
}

// distances says how far each line is from the start, or from the nearest of the first few lines in focus.
func (p Piece) distances() []int {
	// More would leave too little around each.
	const mostInFocus = 6
	distance := make([]int, len(p.Lines))
	inFocus := 0
	for i, line := range p.Lines {
		switch {
		case i == 0:
		case line.inFocus && inFocus < mostInFocus:
			inFocus++
		default:
			distance[i] = distance[i-1] + 1
		}
	}
	for i := len(distance) - 2; i >= 0; i-- {
		distance[i] = min(distance[i], distance[i+1]+1)
	}
	return distance
}

// cutNote stands for lines that are left out, among them the notes of an earlier cut, and says how to get them.
func (p Piece) cutNote(left []Line) Line {
	where := plan.Citation{Path: oneLine(p.Path), AtBase: p.AtBase}
	for _, line := range left {
		if line.until > 0 {
			where.Line, where.EndLine = cmp.Or(where.Line, line.above), line.until
		} else if line.Number > 0 && line.Mark != Deleted {
			where.Line, where.EndLine = cmp.Or(where.Line, line.Number), line.Number
		}
	}
	if p.Path == "" || where.Line == 0 {
		return Line{Text: "[the rest did not fit]", above: math.MaxInt}
	}
	text := `[a part did not fit: look up the lines "` + where.Location() + `"]`
	return Line{Text: text, above: where.Line, until: where.EndLine}
}
