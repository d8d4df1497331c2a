package report

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/planning/markdown"
)

// The picture stays small enough to read at a comment's width.
const (
	maxChanged   = 4
	maxNeighbour = 3
	maxLabel     = 36
)

const oneNameARow = "---\nconfig: {flowchart: {wrappingWidth: 400}}\n---\n"

// blastRadius draws the changed code between the entry points that reach it and what it may affect.
func blastRadius(scope *diffscope.Scope) string {
	changed, entries := changedCode(scope)
	if len(changed) == 0 {
		return ""
	}
	var related, surfaces []string
	for _, r := range scope.Related {
		name := syntax.FullName(r.Owner, r.Name)
		if !slices.Contains(entries, name) && !slices.Contains(entries, r.Name) {
			related = append(related, name)
		}
	}
	for _, s := range scope.Surfaces {
		surfaces = append(surfaces, clip(s.Name, maxLabel-len(s.Kind)-3)+" ("+s.Kind+")")
	}
	lines := []string{"flowchart LR", node("changed", "Changed", changed, maxChanged)}
	if len(entries) > 0 {
		lines = append(lines, node("entries", "Reached from", entries, maxNeighbour), "entries --> changed")
	}
	if len(surfaces) > 0 {
		lines = append(lines, node("surfaces", "Surfaces", surfaces, maxNeighbour), "changed --> surfaces")
	}
	if len(related) > 0 {
		lines = append(lines, node("related", "Unchanged, but related", related, maxNeighbour), "changed -.-> related")
	}
	lines = append(lines, "style changed stroke:#d29922,stroke-width:3px")
	return markdown.Fence("mermaid", oneNameARow+strings.Join(lines, "\n  "))
}

// changedCode names the changed symbols, or the files where there are none, and their entry points.
func changedCode(scope *diffscope.Scope) (changed, entries []string) {
	for _, symbol := range scope.Symbols {
		changed = append(changed, syntax.FullName(symbol.Owner, symbol.Name))
		if len(symbol.ReachedFrom) > 1 {
			entries = append(entries, symbol.ReachedFrom[0])
		}
	}
	for _, file := range scope.Files {
		if len(scope.Symbols) == 0 && file.Harmless == "" {
			changed = append(changed, path.Base(file.Path))
		}
	}
	return changed, entries
}

func node(id, heading string, names []string, most int) string {
	var rows []string
	for _, name := range names {
		if row := label(name); !slices.Contains(rows, row) {
			rows = append(rows, row)
		}
	}
	if len(rows) > most+1 {
		rows = append(rows[:most], fmt.Sprintf("<i>and %d more</i>", len(rows)-most))
	}
	return fmt.Sprintf(`%s["<b>%s</b><br>%s"]`, id, heading, strings.Join(rows, "<br>"))
}

// label spells all punctuation as entities, which Mermaid reads neither as syntax nor as Markdown.
func label(name string) string {
	var out strings.Builder
	for _, r := range clip(name, maxLabel) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == ' ' || r == '.' {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
