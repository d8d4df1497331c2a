package dossier

import (
	"strings"

	godiff "github.com/sourcegraph/go-diff/diff"
)

// patch is one file's change, line by line.
type patch struct {
	hunks []hunk
	added map[int]bool
	// deleted holds the lines that stood just above each line of the changed file.
	deleted map[int][]Line
}

type hunk struct {
	// first and last are lines of the changed file.
	first, last int
	lines       []Line
}

// maxHunkLines splits a long hunk, so that its start can be shown where all of it cannot.
const maxHunkLines = 200

func parsePatch(text string) patch {
	p := patch{added: map[int]bool{}, deleted: map[int][]Line{}}
	// The analysis has parsed the same text. Where a caller's own scope holds another, no hunk is shown.
	hunks, _ := godiff.ParseHunksOptions([]byte(text), godiff.ParseOptions{KeepCR: true})
	for _, h := range hunks {
		p.add(h)
	}
	return p
}

func (p *patch) add(parsed *godiff.Hunk) {
	base, head := int(parsed.OrigStartLine), int(parsed.NewStartLine)
	current := hunk{first: head}
	enclosing := parsed.Section
	for raw := range strings.Lines(string(parsed.Body)) {
		if len(current.lines) == maxHunkLines {
			p.hunks, current = append(p.hunks, current), hunk{first: head}
		}
		current.last = head
		line := Line{Number: head, Text: shorten(raw[1:], maxCodeLine), enclosing: enclosing}
		enclosing = ""
		switch raw[0] {
		case '+':
			line.Mark, p.added[head] = Added, true
			head++
		case '-':
			line.Number, line.Mark, line.above = base, Deleted, head
			p.deleted[head] = append(p.deleted[head], line)
			base++
		default:
			base, head = base+1, head+1
		}
		current.lines = append(current.lines, line)
	}
	p.hunks = append(p.hunks, current)
}

func (p patch) touches(line int) bool { return p.added[line] || len(p.deleted[line]) > 0 }

func (h hunk) changedLines() int {
	count := 0
	for _, line := range h.lines {
		if line.Mark != Unchanged {
			count++
		}
	}
	return count
}
