package plan

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/planning/markdown"
)

// unit is the smallest piece that Merge keeps or replaces: a warning, claim, hypothesis or scenario, or
// else one paragraph, list item or table row.
type unit struct {
	file       *file
	first, end int // of its nodes
	section    SectionID
	id         string
	// key finds the unit again after an edit. Prose has none.
	key string
	sum string
}

func (u *unit) kind() markdown.Kind { return u.file.nodes[u.first].Kind }

func (u *unit) text() string { return u.file.flatText(part{first: u.first, end: u.end}) }

// content is what a formatter cannot change of the unit.
func (u *unit) content() string {
	var out strings.Builder
	for _, node := range u.file.nodes[u.first:u.end] {
		if node.Kind == markdown.Fenced {
			out.WriteString(canonicalCode(node.Text))
		} else {
			out.WriteString(canonical(node.Text))
		}
		out.WriteString(canonical(strings.Join(node.Comments, "")))
	}
	if u.id == firstWarning {
		// A warning with no id reads as W1, so it says the same with that id as without.
		return strings.Replace(out.String(), warningMark+firstWarning, warningMark, 1)
	}
	return out.String()
}

// units splits a section, its heading included and the state comment left out.
func (f *file) units(in part) []*unit {
	var units []*unit
	for i := in.first; i < in.end; {
		node := f.nodes[i]
		u := &unit{file: f, first: i, end: i + 1, section: in.id}
		switch b, defines := f.blocks[i]; {
		case defines:
			u.id, u.key, u.end = b.id, b.id, b.end
		case node.Kind == markdown.Heading && (i == in.first || in.id == SectionHeader):
			u.key = "heading"
		case node.Kind == markdown.Row, node.Kind == markdown.TableHead:
			u.key = "|" + canonical(node.Cells[0])
		case in.id == SectionHeader:
			u.key = string(headerWords.labelAt(node.Text, true).label)
		}
		i = u.end
		if !isState(node) {
			u.sum = shortHash(u.content())
			units = append(units, u)
		}
	}
	return units
}

// Digest hashes what a parsed plan says. A formatter's pass leaves it alone, and any edit changes it.
func (p *Plan) Digest() string {
	var contents []string
	if p.file != nil {
		for _, in := range p.file.parts {
			contents = append(contents, mapped(p.file.units(in), (*unit).content)...)
		}
	}
	return hash(strings.Join(contents, "\n"))
}

// canonical drops what formatters rewrite in prose: spaces, escapes and the marks of emphasis.
func canonical(text string) string {
	var out strings.Builder
	for piece, isCode := range markdown.Spans(text) {
		if isCode {
			out.WriteString(without(piece, "`"))
		} else {
			out.WriteString(without(piece, `\*_`))
		}
	}
	return out.String()
}

// canonicalCode allows for Prettier, which also formats the code in a fence.
func canonicalCode(code string) string { return without(code, `;,'"()`) }

// without drops white space and the given characters.
func without(text, characters string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(characters, r) {
			return -1
		}
		return r
	}, text)
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// shortHash has 24 bits: enough to tell apart the few units of a section, and small in the file.
func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.StdEncoding.EncodeToString(sum[:3])
}
