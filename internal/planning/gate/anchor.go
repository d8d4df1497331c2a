package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/digest"
	"github.com/testplan/testplan/plan"
)

// Anchor finds a cited line again after it has moved. It is stored.
type Anchor struct {
	Path string `json:"path"`
	// Symbol holds the line. It is empty outside any, and in a file that is not parsed.
	Symbol string `json:"symbol,omitempty"`
	// Line is a hint, and Text the digest of what it said.
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Raise anchors a drafted warning to the code of a change.
func Raise(ctx context.Context, opened *change.Change, drafted plan.Warning) (Warning, error) {
	w := Warning{ID: drafted.ID, Text: drafted.Text, Scenarios: drafted.Scenarios}
	for _, at := range drafted.At {
		tree := opened.Head
		if at.AtBase {
			tree = opened.Base
		}
		paths := quote.Resolve(tree, at.Path)
		if len(paths) == 0 {
			continue
		}
		file, err := readCited(ctx, tree, paths[0])
		if err != nil {
			return Warning{}, err
		}
		if at.Line >= 1 && at.Line <= len(file.lines) {
			w.At = append(w.At, file.anchor(paths[0], at.Line))
		}
	}
	standing, err := Locate(ctx, opened, w)
	w.Raised = standing.Now
	return w, err
}

// Locate finds a warning's code at the head of a change. One that cites nothing is about the whole change.
func Locate(ctx context.Context, opened *change.Change, w Warning) (Standing, error) {
	s := Standing{Warning: w, Now: Version{Fingerprint: opened.Scope.Fingerprint, Cited: opened.Scope.Fingerprint}}
	var cited []string
	for _, anchor := range w.At {
		file, err := readCited(ctx, opened.Head, anchor.Path)
		if err != nil {
			return Standing{}, err
		}
		line, code := file.find(anchor)
		if s.Path == "" && line > 0 {
			s.Path, s.Line = anchor.Path, line
		}
		cited = append(cited, code)
	}
	if len(cited) > 0 {
		s.Now.Cited = shortDigest(fmt.Sprintf("%q", cited))
	}
	return s, nil
}

// citedFile has no lines where the file is gone, and no syntax where it has no parser.
type citedFile struct {
	lines  []string
	syntax *syntax.File
}

func readCited(ctx context.Context, tree *source.Tree, path string) (citedFile, error) {
	text, err := tree.Read(path)
	if isUnreadable(err) {
		return citedFile{}, nil
	}
	if err != nil {
		return citedFile{}, err
	}
	parsed, _ := tree.Parse(ctx, path) // Without it the file is read as text.
	return citedFile{lines: slices.Collect(strings.Lines(text)), syntax: parsed}, ctx.Err()
}

func (f citedFile) anchor(path string, line int) Anchor {
	a := Anchor{Path: path, Line: line, Text: shortDigest(strings.TrimSpace(f.lines[line-1]))}
	if f.syntax != nil {
		if symbol := f.syntax.SymbolAt(line); symbol != nil {
			a.Symbol = symbol.FullName()
		}
	}
	return a
}

// find returns where an anchor is, and the code that it stands for: its symbol without comments or,
// failing that, the lines around it. Where the line is gone, the nearest that is left takes its place.
func (f citedFile) find(a Anchor) (line int, code string) {
	within := syntax.Lines{Line: 1, EndLine: len(f.lines)}
	if f.syntax != nil {
		for _, symbol := range slices.Backward(f.syntax.Symbols) {
			if symbol.FullName() == a.Symbol {
				within, code = symbol.Lines, f.spell(symbol.Tokens)+code
			}
		}
	}
	distance := func(n int) int { return max(n-a.Line, a.Line-n) }
	for n := within.Line; n <= min(within.EndLine, len(f.lines)); n++ {
		isNearer := line == 0 || distance(n) < distance(line)
		if isNearer && shortDigest(strings.TrimSpace(f.lines[n-1])) == a.Text {
			line = n
		}
	}
	if line == 0 {
		return min(max(a.Line, within.Line), within.EndLine), cmp.Or(code, strings.Join(f.lines, ""))
	}
	const around = 3
	return line, cmp.Or(code, strings.Join(f.lines[max(line-1-around, 0):min(line+around, len(f.lines))], ""))
}

// spell keeps each line's indentation, which in some languages is its meaning.
func (f citedFile) spell(tokens syntax.Tokens) string {
	var text strings.Builder
	for i, token := range tokens {
		if n := int(token.Line); (i == 0 || tokens[i-1].Line != token.Line) && n <= len(f.lines) {
			line := f.lines[n-1]
			text.WriteString("\n" + line[:len(line)-len(strings.TrimLeft(line, " \t"))])
		}
		text.WriteString(token.Text + " ")
	}
	return text.String()
}

func shortDigest(text string) string { return digest.Of(text)[:24] }
