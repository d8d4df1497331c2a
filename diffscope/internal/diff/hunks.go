package diff

import (
	"fmt"
	"math"
	"strings"

	godiff "github.com/sourcegraph/go-diff/diff"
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

// ParsePatch numbers the changed lines of one file's hunks. The hunks must have context: without it,
// go-diff takes a line that changes from "-- x" to "++ x" for the header of another file.
func ParsePatch(text string) (Patch, error) {
	hunks, err := godiff.ParseHunksOptions([]byte(text), godiff.ParseOptions{KeepCR: true})
	if err != nil {
		return Patch{}, fmt.Errorf("patch: %w", err)
	}
	patch := Patch{Text: text}
	for _, hunk := range hunks {
		if err := patch.addLines(hunk); err != nil {
			return Patch{}, err
		}
	}
	return patch, nil
}

func (p *Patch) addLines(hunk *godiff.Hunk) error {
	oldStart, newStart := int(hunk.OrigStartLine), int(hunk.NewStartLine)
	oldCount, newCount := 0, 0
	for line := range strings.Lines(string(hunk.Body)) {
		text := strings.TrimSuffix(line[1:], "\n")
		switch line[0] {
		case '-':
			p.Removed = append(p.Removed, Line{oldStart + oldCount, text})
			oldCount++
		case '+':
			p.Added = append(p.Added, Line{newStart + newCount, text})
			newCount++
		case ' ':
			oldCount++
			newCount++
		}
	}
	// go-diff accepts a hunk that was cut short.
	if oldCount != int(hunk.OrigLines) || newCount != int(hunk.NewLines) {
		return fmt.Errorf("patch: the hunk at line %d has %d old and %d new lines, and its header says %d and %d",
			newStart, oldCount, newCount, hunk.OrigLines, hunk.NewLines)
	}
	return nil
}
