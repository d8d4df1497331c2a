package diffscope

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/diff"
	"github.com/testplan/testplan/diffscope/internal/harmless"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/digest"
)

// place describes the gap between two lines of the base by what holds it and by those two lines.
// It reaches no further, because git merges cleanly whatever does not touch them.
type place struct{ within, above, below string }

type placer interface {
	// placeBefore describes the gap above a line, which may be one past the last.
	placeBefore(line int) place
}

// plainText is a file with no parser. A line is held by the less indented ones above it, and by its [section].
type plainText struct {
	lines []string
	// within has, for each line, a digest of those that hold it.
	within []string
}

func newPlainText(text string) plainText {
	type holder struct {
		depth int
		path  string
	}
	t, open := plainText{lines: strings.Split(text, "\n")}, []holder{{depth: -2}}
	for _, line := range t.lines {
		content := strings.TrimLeft(line, " \t")
		depth := len(line) - len(content)
		if strings.HasPrefix(line, "[") {
			depth = -1
		}
		isRemark := strings.TrimSpace(content) == "" || content[0] == '#'
		for !isRemark && open[len(open)-1].depth >= depth {
			open = open[:len(open)-1]
		}
		path := open[len(open)-1].path
		t.within = append(t.within, path)
		if !isRemark {
			open = append(open, holder{depth, digest.Of(path + line)})
		}
	}
	return t
}

func (t plainText) placeBefore(line int) place {
	return place{within: nth(t.within, line-1), above: nth(t.lines, line-1), below: nth(t.lines, line)}
}

// nth counts from 1, and is empty outside the list.
func nth(list []string, n int) string {
	if n < 1 || n > len(list) {
		return ""
	}
	return list[n-1]
}

// codeText is one side of a parsed file. Its zero value is a side that is absent.
type codeText struct {
	// lines has what each line adds to the file's form, which is nothing for a comment or a blank.
	lines []string
	// within names the innermost symbol on each line, and endsSymbol is set where none goes on past it.
	within     []string
	endsSymbol []bool
}

func newCodeText(file *syntax.File, form *harmless.Form) codeText {
	if form == nil {
		return codeText{}
	}
	raw := strings.Split(file.Source, "\n")
	t := codeText{
		lines: make([]string, len(raw)), within: make([]string, len(raw)),
		endsSymbol: slices.Repeat([]bool{true}, len(raw)),
	}
	for i := range raw {
		t.lines[i] = form.Spell(syntax.Lines{Line: i + 1, EndLine: i + 1})
	}
	// The form has a token of several lines on its first alone, but an edit may touch only the others.
	for _, tokens := range []syntax.Tokens{file.Tokens, file.Comments} {
		for _, token := range tokens {
			first, more := int(token.Line), strings.Count(token.Text, "\n")
			if more == 0 || !strings.Contains(nth(t.lines, first), strings.TrimSpace(token.Text)) {
				continue
			}
			for i := first; i < min(first+more, len(raw)); i++ {
				t.lines[i] += raw[i] + "\n"
			}
		}
	}
	for _, symbol := range file.Symbols {
		name := symbol.FullName()
		for line := max(symbol.Line, 1); line <= min(symbol.EndLine, len(raw)); line++ {
			t.within[line-1], t.endsSymbol[line-1] = name, line == symbol.EndLine
		}
	}
	return t
}

func (t codeText) spell(lines []diff.Line) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(nth(t.lines, line.Number))
	}
	return text.String()
}

// startOfEdit leaves out the comments that a block also edits, so that they do not move its place.
func (t codeText) startOfEdit(at int, block diff.Block, after codeText) int {
	for _, line := range block.Removed {
		if nth(t.lines, line.Number) != "" {
			return line.Number
		}
	}
	if after.spell(block.Added[:1]) == "" {
		at += len(block.Removed)
	}
	// Between declarations, git may put new ones on either side of a blank line or a comment.
	code := at - 1
	for code > 0 && nth(t.lines, code) == "" {
		code--
	}
	if code == 0 || t.endsSymbol[code-1] {
		return code + 1
	}
	return at
}

func (t codeText) placeBefore(line int) place {
	at := place{within: nth(t.within, line-1), above: nth(t.lines, line-1), below: nth(t.lines, line)}
	switch {
	case at.above != "" && t.endsSymbol[line-2]:
		at.below = "" // What follows a declaration may lie past a blank line.
	case at.within == "":
		at.within = nth(t.within, line)
	}
	return at
}
