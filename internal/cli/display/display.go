// Package display keeps text from a repository, a plan or a test from steering a terminal or a CI runner.
// Every command prints such text through it.
package display

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// oldCommand opens a workflow command anywhere in a line. The usual "::" does so only at the start.
const oldCommand = "##["

// Line returns text as one line, with no escape sequence and no workflow command.
func Line(text string) string {
	text = strings.Map(func(r rune) rune {
		if steers(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, "::", `\::`, 1)
	}
	return strings.ReplaceAll(text, oldCommand, `##\[`)
}

// Lines is Line for text whose line breaks should stay, such as an error or a test's output.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Line(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// JSON prints a value, and spells with escapes what Line would replace. A reader gets the exact text.
func JSON[T any](w io.Writer, value T) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	var out strings.Builder
	for _, r := range strings.ReplaceAll(encoded.String(), oldCommand, `##\u005b`) {
		if steers(r) && r != '\n' {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func steers(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
