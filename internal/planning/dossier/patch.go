package dossier

import (
	"regexp"
	"strconv"
	"strings"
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
	// enclosing is git's guess at the function that the hunk lies in.
	enclosing string
	lines     []Line
}

// maxHunkLines splits a long hunk, so that its start can be shown where all of it cannot.
const maxHunkLines = 200

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)`)

func parsePatch(text string) patch {
	p := patch{added: map[int]bool{}, deleted: map[int][]Line{}}
	var base, head int
	for raw := range strings.Lines(text) {
		if match := hunkHeader.FindStringSubmatch(raw); match != nil {
			base, _ = strconv.Atoi(match[1])
			head, _ = strconv.Atoi(match[2])
			p.hunks = append(p.hunks, hunk{first: head, enclosing: strings.TrimSpace(match[3])})
			continue
		}
		if len(p.hunks) == 0 || !strings.ContainsAny(raw[:1], " +-") {
			continue
		}
		if len(p.hunks[len(p.hunks)-1].lines) == maxHunkLines {
			p.hunks = append(p.hunks, hunk{first: head})
		}
		current := &p.hunks[len(p.hunks)-1]
		current.last = head
		line := Line{Number: head, Text: shorten(raw[1:], maxCodeLine)}
		switch raw[0] {
		case '+':
			line.Mark, p.added[head] = Added, true
			head++
		case '-':
			line.Number, line.Mark = base, Deleted
			p.deleted[head] = append(p.deleted[head], line)
			base++
		default:
			base, head = base+1, head+1
		}
		current.lines = append(current.lines, line)
	}
	return p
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
