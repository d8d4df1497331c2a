package dossier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func render(pieces []Piece) string {
	pieces = joinListings(pieces)
	slices.SortStableFunc(pieces, func(a, b Piece) int { return cmp.Compare(a.Section, b.Section) })
	var out strings.Builder
	for i, piece := range pieces {
		if i == 0 || pieces[i-1].Section != piece.Section {
			out.WriteString(piece.Section.heading())
		}
		out.WriteString(piece.header() + piece.body())
	}
	return out.String()
}

// joinListings makes one piece of a changed file's. Hunks and the functions around them are ranked one
// by one, and read best together, from the top.
func joinListings(pieces []Piece) []Piece {
	var joined []Piece
	for _, piece := range pieces {
		i := slices.IndexFunc(joined, func(p Piece) bool { return p.Section == piece.Section && p.Path == piece.Path })
		if i < 0 || piece.Path == "" || !piece.Section.listsChange() {
			joined = append(joined, piece)
			continue
		}
		listing := &joined[i]
		if !strings.Contains(listing.Why, piece.Why) {
			listing.Why = strings.TrimPrefix(listing.Why+"; "+piece.Why, "; ")
		}
		listing.Lines = slices.Concat(listing.Lines, piece.Lines)
		slices.SortStableFunc(listing.Lines, func(a, b Line) int { return slices.Compare(a.order(), b.order()) })
	}
	return joined
}

// order puts deleted lines and notes before the line that they stand above.
func (l Line) order() []int {
	if l.Mark == Deleted || l.Number == 0 {
		return []int{l.above, 0, l.Number}
	}
	return []int{l.Number, 1}
}

func (p Piece) header() string {
	if p.Path == "" {
		return ""
	}
	header := "=== " + oneLine(p.Path)
	if p.AtBase {
		header += " @base"
	}
	if p.Why != "" {
		header += " (" + oneLine(p.Why) + ")"
	}
	return header + "\n"
}

func (p Piece) body() string {
	var out strings.Builder
	last := 0
	for _, line := range p.Lines {
		switch {
		case line.Number == 0:
			last = 0
		case line.Mark == Deleted || p.Section == SectionDocuments: // a document's gaps are its blank lines
		default:
			if line.enclosing != "" && line.Number > last+1 {
				out.WriteString("… in or below: " + oneLine(line.enclosing) + "\n")
			} else if last > 0 && line.Number > last+1 {
				out.WriteString("…\n")
			}
			last = line.Number
		}
		out.WriteString(line.String() + "\n")
	}
	return out.String()
}

func (l Line) String() string {
	if l.Number == 0 {
		return l.Text
	}
	return strings.TrimRight(fmt.Sprintf("%d %1s %s", l.Number, l.Mark, l.Text), " ")
}
