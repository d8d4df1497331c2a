// Package dossier turns a repository and a change into text for a model: pieces of evidence with
// line numbers, packed by rank into a budget of tokens. It also answers the model's look-ups, and
// holds the places and names in its replies to the repository.
package dossier

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/llm"
)

// Piece is evidence that is shown or left out as one.
type Piece struct {
	Section Section
	// Label names the piece where it is left out. A piece with none is left out in silence.
	Label string
	// Path is set where Lines are a file's. AtBase says that they are the base's.
	Path   string
	AtBase bool
	// Why says how the piece bears on the change.
	Why   string
	Lines []Line
	// Divisible lets a piece that does not fit lose its end instead.
	Divisible bool
}

// Line is a line of a file or, with no number, of prose.
type Line struct {
	Number int
	Mark   Mark
	Text   string

	// above is the line of the changed file that a deleted line stood above.
	above int
	// until is set on a note that stands for the lines from above to this one.
	until int
	// enclosing is set on a hunk's first line, to git's guess at the function that it lies in.
	enclosing string
	// inFocus marks a line around which a piece is kept when it is cut.
	inFocus bool
}

// Mark says what the change did to a line.
type Mark string

// A deleted line has its number in the base.
const (
	Unchanged Mark = ""
	Added     Mark = "+"
	Deleted   Mark = "-"
)

// Packed is the evidence for one prompt.
type Packed struct {
	Text string
	// Shown and Omitted hold labels, in order of rank. A piece that was cut is among the omitted.
	Shown, Omitted []string

	lines map[place]bool
}

// Then takes pieces in order of rank while they fit in tokens, and shows no line of code twice. They
// follow p's text, which stays as it is, so that a provider can cache it.
func (p Packed) Then(tokens int, ranked ...[]Piece) Packed {
	// smallestCut is the least room in which part of a piece is worth showing.
	const smallestCut = 150
	noteTokens := min(tokens/10, 300)
	room := tokens - noteTokens
	next := Packed{Shown: slices.Clone(p.Shown), Omitted: slices.Clone(p.Omitted), lines: map[place]bool{}}
	maps.Copy(next.lines, p.lines)
	var chosen []Piece
	var omitted []string
	opened := map[Section]bool{}
	pieces := slices.Concat(ranked...)
	for i, piece := range pieces {
		piece = piece.without(next.lines)
		if len(piece.Lines) == 0 {
			continue
		}
		free := room
		if !opened[piece.Section] {
			free -= llm.EstimateTokens(piece.Section.heading())
		}
		if piece.Tokens() <= free {
			next.Shown = addLabel(next.Shown, piece.Label)
		} else {
			omitted, next.Omitted = addLabel(omitted, piece.Label), addLabel(next.Omitted, piece.Label)
			if !piece.Divisible || free < smallestCut {
				continue
			}
			piece = piece.cut(free - next.reserve(pieces[i+1:], free))
			if len(piece.Lines) == 0 {
				continue
			}
		}
		room, opened[piece.Section] = free-piece.Tokens(), true
		chosen = append(chosen, piece)
		if piece.Section == SectionUses {
			continue // a function that is looked up later is better read without a hole
		}
		for _, line := range piece.Lines {
			next.lines[piece.place(line)] = true
		}
	}
	next.Text = p.Text + render(chosen) + omissionNote(omitted, noteTokens)
	return next
}

// reserve is the room that a piece which is cut leaves for those that follow: what they need, up to half.
func (p Packed) reserve(following []Piece, free int) int {
	// This is for the note that ends the cut piece, and for the others' headings.
	needed := 100
	for _, piece := range following {
		if needed >= free/2 {
			break
		}
		if rest := piece.without(p.lines); len(rest.Lines) > 0 {
			needed += rest.Tokens()
		}
	}
	return min(needed, free/2)
}

func addLabel(labels []string, label string) []string {
	if label == "" || slices.Contains(labels, label) {
		return labels
	}
	return append(labels, label)
}

// place identifies a line of a file.
type place struct {
	path   string
	atBase bool
	line   int
}

func (p Piece) place(line Line) place {
	return place{p.Path, p.AtBase || line.Mark == Deleted, line.Number}
}

// without leaves out the lines that are shown already. Outside the change's own listing, a note takes
// their place, so that what remains does not look cut.
func (p Piece) without(shown map[place]bool) Piece {
	isShown := func(line Line) bool { return p.Path != "" && line.Number > 0 && shown[p.place(line)] }
	isNew := func(line Line) bool { return !isShown(line) }
	adds := func(line Line) bool { return isNew(line) && (line.Number > 0 || p.Path == "") }
	var rest []Line
	if p.Section == SectionLookups || slices.ContainsFunc(p.Lines, adds) {
		for i, line := range p.Lines {
			startsRun := i == 0 || isNew(p.Lines[i-1])
			if isNew(line) {
				rest = append(rest, line)
			} else if startsRun && !p.Section.listsChange() {
				rest = append(rest, Line{Text: "[these lines are shown in another place]"})
			}
		}
	}
	p.Lines = rest
	return p
}

// Tokens estimates the room that the piece takes.
func (p Piece) Tokens() int { return llm.EstimateTokens(p.header() + p.body()) }

// Tokens estimates the room that pieces take.
func Tokens(pieces ...[]Piece) int {
	total := 0
	for _, piece := range slices.Concat(pieces...) {
		total += piece.Tokens()
	}
	return total
}

func omissionNote(omitted []string, tokens int) string {
	for most := min(len(omitted), 15); most > 0; most-- {
		note := "\n## Not shown so far, for lack of room\n" + Enumerate(omitted, most) + "\n"
		if llm.EstimateTokens(note) <= tokens {
			return note
		}
	}
	return ""
}

// Enumerate lists the first few labels and counts the rest.
func Enumerate(labels []string, most int) string {
	if len(labels) <= most {
		return strings.Join(labels, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(labels[:most], ", "), len(labels)-most)
}

// Within splits pieces into those that fit in tokens and the others.
func Within(pieces []Piece, tokens int) (fitting, others []Piece) {
	for _, piece := range pieces {
		if size := piece.Tokens(); size <= tokens {
			fitting, tokens = append(fitting, piece), tokens-size
		} else {
			others = append(others, piece)
		}
	}
	return fitting, others
}
