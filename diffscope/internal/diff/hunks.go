package diff

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Patch is the hunks of one file.
type Patch struct {
	// Text is the hunks as git wrote them, with context and without a file header.
	Text           string
	Removed, Added []Line
}

// Line is a removed or an added line, numbered on its own side. Text has no line feed.
type Line struct {
	Number int
	Text   string
}

// Numbers returns the number of each line.
func Numbers(lines []Line) []int {
	numbers := make([]int, len(lines))
	for i, line := range lines {
		numbers[i] = line.Number
	}
	return numbers
}

// Block is a run of removed lines and the run of added lines that takes its place. Either may be empty.
type Block struct{ Removed, Added []Line }

// Blocks splits the patch wherever an unchanged line lies between changed ones.
func (p Patch) Blocks() []Block {
	var blocks []Block
	removed, added, shift := p.Removed, p.Added, 0
	for len(removed)+len(added) > 0 {
		var block Block
		start := math.MaxInt // in the old side's numbers
		if len(removed) > 0 {
			start = removed[0].Number
		}
		if len(added) > 0 {
			start = min(start, added[0].Number-shift)
		}
		block.Removed, removed = cutRun(removed, start)
		block.Added, added = cutRun(added, start+shift)
		blocks, shift = append(blocks, block), shift+len(block.Added)-len(block.Removed)
	}
	return blocks
}

func cutRun(lines []Line, first int) (run, rest []Line) {
	length := 0
	for length < len(lines) && lines[length].Number == first+length {
		length++
	}
	return lines[:length], lines[length:]
}

// cursor is one side of a hunk: the next line's number, and how many lines are still due.
type cursor struct{ next, left int }

func (c *cursor) take() int {
	c.next++
	c.left--
	return c.next - 1
}

// ParsePatch reads hunks by their line counts, so content that looks like a header, such as a
// removed SQL comment, stays content.
func ParsePatch(text string) (Patch, error) {
	patch := Patch{Text: text}
	var before, after cursor
	for line := range strings.Lines(text) {
		content := strings.TrimSuffix(line[1:], "\n")
		switch {
		case line[0] == '\\':
		case before.left == 0 && after.left == 0:
			var ok bool
			if before, after, ok = parseHeader(line); !ok {
				return Patch{}, fmt.Errorf("patch: bad hunk header %.80q", line)
			}
		case line[0] == '-' && before.left > 0:
			patch.Removed = append(patch.Removed, Line{before.take(), content})
		case line[0] == '+' && after.left > 0:
			patch.Added = append(patch.Added, Line{after.take(), content})
		case line[0] == ' ' && before.left > 0 && after.left > 0:
			before.take()
			after.take()
		default:
			return Patch{}, fmt.Errorf("patch: line %.80q does not fit its hunk", line)
		}
	}
	if before.left > 0 || after.left > 0 {
		return Patch{}, errors.New("patch: the last hunk is cut short")
	}
	return patch, nil
}

func parseHeader(line string) (before, after cursor, ok bool) {
	fields := strings.SplitN(line, " ", 4)
	if len(fields) < 4 || fields[0] != "@@" {
		return before, after, false
	}
	before, beforeOK := parseRange(fields[1], "-")
	after, afterOK := parseRange(fields[2], "+")
	return before, after, beforeOK && afterOK
}

func parseRange(text, sign string) (cursor, bool) {
	text, signed := strings.CutPrefix(text, sign)
	start, length, hasLength := strings.Cut(text, ",")
	if !hasLength {
		length = "1"
	}
	first, startErr := strconv.ParseUint(start, 10, 31)
	count, lengthErr := strconv.ParseUint(length, 10, 31)
	return cursor{int(first), int(count)}, signed && startErr == nil && lengthErr == nil && (first > 0 || count == 0)
}
