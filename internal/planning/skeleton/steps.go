package skeleton

import (
	"cmp"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/plan"
)

// Steps is what a scenario tells the writer of its test, in plain text.
type Steps struct {
	// StartFrom is an existing test whose set-up fits. It may be zero.
	StartFrom                plan.Test
	Workload, Faults, Oracle string
}

// comments returns the lines of the test's body, without comment marks.
func (s Steps) comments() []string {
	var lines []string
	if name := s.StartFrom.Name; name != "" {
		if strings.Contains(name, " ") {
			name = `"` + name + `"` // It is a title, which would run into the sentence.
		}
		start := "Start from " + name + " in " + s.StartFrom.Path + "."
		if source.RoleOf(s.StartFrom.Path) == source.RoleSource {
			start += " If this test needs private items, put it beside that one."
		}
		lines = wrap(start)
	}
	lines = append(lines, wrap("TODO workload: "+s.Workload)...)
	lines = append(lines, wrap("TODO faults: "+cmp.Or(s.Faults, "None."))...)
	return append(lines, wrap("TODO oracle: "+s.Oracle)...)
}

// wrap breaks text into lines that are safe in a comment. Those after the first are indented.
func wrap(text string) []string {
	const width = 100
	var lines []string
	for word := range strings.FieldsSeq(comment(text)) {
		switch last := len(lines) - 1; {
		case last < 0:
			lines = []string{word}
		// A word that opens a line of a comment may be read as a directive, as +build and type: are.
		case len(lines[last])+len(word) < width || word[0] == '+' || strings.HasSuffix(word, ":"):
			lines[last] += " " + word
		default:
			lines = append(lines, "  "+word)
		}
	}
	return lines
}
