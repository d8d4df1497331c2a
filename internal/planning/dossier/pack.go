// Package dossier turns a repository and a change into text for a model: pieces of evidence with
// line numbers, packed by rank into a budget of tokens. It also answers the model's look-ups, and
// holds the places and names in its replies to the repository.
package dossier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/llm"
)

// Section is a heading of the evidence. Sections appear in this order, whatever their rank.
type Section int

// The sections.
const (
	SectionDescription Section = iota
	SectionGuidance
	SectionWarning
	SectionDocuments
	SectionSubsystems
	SectionCode
	SectionDiff
	SectionFunctions
	SectionRelated
	SectionLookups
	SectionSignals
	SectionSurfaces
	SectionHistory
	SectionClaims
	SectionTestDiff
	SectionTesting
	SectionTestCode
	SectionManifest
	SectionEarlier
	SectionChecklist
	SectionNotes
	SectionPredictions
	SectionFaults
	SectionNewTest
	SectionFix
	SectionRuns
)

func (s Section) heading() string {
	return "\n## " + [...]string{
		SectionDescription: "The author's description",
		SectionGuidance:    "What the maintainers want the plan to look at",
		SectionDocuments:   "Documents",
		SectionSubsystems:  "Subsystems",
		SectionCode:        "Code",
		SectionTestCode:    "The code of existing tests",
		SectionDiff:        "Diff",
		SectionFunctions: "The changed functions, whole: " +
			"without the + lines as they were, without the - lines as they are",
		SectionRelated:     "Related code",
		SectionLookups:     "Looked up",
		SectionSignals:     "Signals",
		SectionSurfaces:    "Surfaces that the change reaches",
		SectionHistory:     "Earlier fixes to this code",
		SectionClaims:      "Claims that the repository makes",
		SectionTestDiff:    "Tests in the change",
		SectionTesting:     "Existing tests, helpers and fault tools",
		SectionEarlier:     "Scenarios of the earlier plan: keep the name of any that you write again",
		SectionChecklist:   "Checklist of pitfalls",
		SectionNotes:       "Your notes",
		SectionPredictions: "Predictions",
		SectionFaults:      "Faults",
		SectionWarning:     "The warning and its scenario",
		SectionManifest:    "Manifests and test settings",
		SectionNewTest:     "The new test",
		SectionFix:         "The fix that was tried",
		SectionRuns:        "What happened when it ran",
	}[s] + "\n"
}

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
}

// Pack takes pieces in order of rank while they fit in tokens, and skips code that is already shown.
func Pack(tokens int, ranked ...[]Piece) Packed {
	// smallestCut is the least room in which part of a piece is worth showing.
	const smallestCut = 150
	noteTokens := min(tokens/10, 300)
	room := tokens - noteTokens
	var packed Packed
	var chosen []Piece
	shown, opened := map[place]bool{}, map[Section]bool{}
	for _, piece := range slices.Concat(ranked...) {
		if len(piece.Lines) == 0 || piece.within(shown) {
			continue
		}
		free := room
		if !opened[piece.Section] {
			free -= llm.EstimateTokens(piece.Section.heading())
		}
		if piece.Tokens() <= free {
			packed.Shown = addLabel(packed.Shown, piece.Label)
		} else {
			packed.Omitted = addLabel(packed.Omitted, piece.Label)
			if !piece.Divisible || free < smallestCut {
				continue
			}
			// Half is left for the pieces that follow.
			piece = piece.cut(free / 2)
			if len(piece.Lines) == 0 {
				continue
			}
		}
		room, opened[piece.Section] = free-piece.Tokens(), true
		chosen = append(chosen, piece)
		for _, line := range piece.Lines {
			shown[piece.place(line)] = true
		}
	}
	packed.Text = render(chosen) + omissionNote(packed.Omitted, noteTokens)
	return packed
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

func (p Piece) within(shown map[place]bool) bool {
	return p.Path != "" && !slices.ContainsFunc(p.Lines, func(line Line) bool { return !shown[p.place(line)] })
}

// Tokens estimates the room that the piece takes.
func (p Piece) Tokens() int { return llm.EstimateTokens(p.header() + p.body()) }

// cut keeps the lines that fit, which may be none.
func (p Piece) cut(tokens int) Piece {
	tokens -= llm.EstimateTokens(p.header())
	end := slices.IndexFunc(p.Lines, func(line Line) bool {
		tokens -= llm.EstimateTokens(line.String())
		return tokens < 0
	})
	if end >= 0 {
		p.Lines = p.Lines[:end:end]
	}
	if end > 0 {
		p.Lines = append(p.Lines, Line{Text: "[the rest did not fit]"})
	}
	return p
}

func render(pieces []Piece) string {
	// Hunks are ranked one by one, and read best file by file, from the top.
	fileOrder := map[string]int{}
	for _, piece := range pieces {
		if _, seen := fileOrder[piece.Path]; !seen {
			fileOrder[piece.Path] = len(fileOrder)
		}
	}
	slices.SortStableFunc(pieces, func(a, b Piece) int {
		if a.Section != SectionDiff || b.Section != SectionDiff {
			return cmp.Compare(a.Section, b.Section)
		}
		return cmp.Or(fileOrder[a.Path]-fileOrder[b.Path], a.Lines[0].Number-b.Lines[0].Number)
	})
	var out strings.Builder
	for i, piece := range pieces {
		if i == 0 || pieces[i-1].Section != piece.Section {
			out.WriteString(piece.Section.heading())
		}
		out.WriteString(piece.header() + piece.body())
	}
	return out.String()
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
		// A document's gaps are its blank lines.
		if line.Mark != Deleted && line.Number > 0 && p.Section != SectionDocuments {
			if last > 0 && line.Number > last+1 {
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

func omissionNote(omitted []string, tokens int) string {
	for most := min(len(omitted), 15); most > 0; most-- {
		note := "\n## Left out for lack of room\n" + Enumerate(omitted, most) + "\n"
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
