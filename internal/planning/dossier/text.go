package dossier

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/secret"
)

// Every line of evidence starts with a number, "> " or "- ", so none can pass for a heading of the prompt.

// Longer lines are cut. Prose is often written a paragraph to a line.
const (
	maxCodeLine  = 240
	maxProseLine = 1500
)

// Quoted returns free text as one piece that may lose its end.
func Quoted(section Section, label, text string) []Piece {
	piece := Piece{Section: section, Label: label, Divisible: true}
	for line := range strings.Lines(secret.Mask(strings.TrimSpace(text))) {
		line = printable(line)
		for line != "" {
			var head string
			head, line = wrap(line, maxProseLine)
			piece.Lines = append(piece.Lines, Line{Text: "> " + head})
		}
	}
	return []Piece{piece}
}

// Item returns one entry of a list.
func Item(section Section, format string, args ...any) Piece {
	return Piece{Section: section, Lines: []Line{{Text: "- " + oneLine(fmt.Sprintf(format, args...))}}}
}

func oneLine(text string) string {
	return shorten(strings.Join(strings.Fields(text), " "), maxProseLine)
}

func shorten(line string, most int) string {
	line = printable(line)
	if len(line) <= most {
		return line
	}
	// A key that is cut in two would no longer look like one.
	head, _ := splitAt(line, 8*most)
	head, _ = splitAt(secret.Mask(head), most)
	return head + "…"
}

// wrap is splitAt, at a space where there is one.
func wrap(text string, n int) (head, tail string) {
	head, tail = splitAt(text, n)
	if space := strings.LastIndexByte(head, ' '); tail != "" && space > 0 {
		return text[:space], text[space+1:]
	}
	return head, tail
}

// splitAt splits text at the last character boundary within its first n bytes.
func splitAt(text string, n int) (head, tail string) {
	if len(text) <= n {
		return text, ""
	}
	head = strings.ToValidUTF8(text[:n], "")
	return head, text[len(head):]
}

// printable drops line ends, and the invisible characters in which text can be hidden from a reviewer.
func printable(line string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp)) {
			return -1
		}
		return r
	}, line)
}
