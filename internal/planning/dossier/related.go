package dossier

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/take"
)

// Related returns the unchanged code that bears on the change, most relevant first. Of a long
// function it keeps the parts that mention what links it to the change, or else the start.
func (d *Dossier) Related() []Piece {
	const most, calleeLines, userLines = 14, 36, 26
	var pieces []Piece
	direct, others := d.splitRelated()
	for _, related := range take.First(append(direct, others...), most) {
		span := syntax.Lines{Line: related.Line, EndLine: related.EndLine}
		e := excerpt{path: related.Path, span: span, most: calleeLines}
		if name := usedName(related); name != "" {
			e.most, e.focus = userLines, func(_ int, text string) bool { return uses(text, name) }
		}
		why := syntax.FullName(related.Owner, related.Name) + ": " + related.Why
		pieces = append(pieces, d.piece(SectionRelated, code(related.Name), why, e))
	}
	return pieces
}

// Uses returns, for each function that uses a changed symbol or what a changed line names, one line at
// which it does. Few such functions can be shown, and the line tells a model whether to ask for the rest.
func (d *Dossier) Uses() []Piece {
	var pieces []Piece
	direct, _ := d.splitRelated()
	for _, related := range direct {
		name := usedName(related)
		if name == "" {
			continue
		}
		lines := d.lines(related.Path, false)
		for number := related.Line + 1; number <= min(related.EndLine, len(lines)); number++ {
			if text := strings.TrimSpace(lines[number-1]); uses(text, name) {
				pieces = append(pieces, Piece{
					Section: SectionUses, Path: related.Path, Why: syntax.FullName(related.Owner, related.Name),
					Lines: []Line{{Number: number, Text: shorten(text, maxCodeLine)}},
				})
				break
			}
		}
	}
	return pieces
}

// splitRelated sets apart the code that is linked by a changed symbol, or by a name on a changed line.
// The rest is linked by the lines that stayed.
func (d *Dossier) splitRelated() (direct, others []diffscope.Related) {
	changed := d.changedWords()
	for _, related := range d.scope.Related {
		if changed[cmp.Or(usedName(related), related.Name)] {
			direct = append(direct, related)
		} else {
			others = append(others, related)
		}
	}
	return direct, others
}

// changedWords holds the names of the changed symbols, and every word of the code that is changed in their files.
func (d *Dossier) changedWords() map[string]bool {
	words, paths := map[string]bool{}, map[string]bool{}
	for _, symbol := range d.scope.Symbols {
		words[symbol.Name], paths[symbol.Path] = true, true
	}
	for path := range paths {
		for _, h := range d.patches[path].hunks {
			for _, line := range h.lines {
				if line.Mark == Unchanged || commentLine.MatchString(line.Text) {
					continue
				}
				for _, word := range identifier.FindAllString(line.Text, -1) {
					words[word] = true
				}
			}
		}
	}
	return words
}

var use = regexp.MustCompile(`^(?:calls|uses|writes|may call(?:, through \S+,)?) ([^\s,]+)`)

// usedName is the function or state by which related code reaches the change, or "" if the change calls it.
func usedName(related diffscope.Related) string {
	if match := use.FindStringSubmatch(related.Why); match != nil {
		return match[1]
	}
	return ""
}

func uses(line, name string) bool {
	return syntax.IndexWord(line, name) >= 0 && !commentLine.MatchString(line)
}
