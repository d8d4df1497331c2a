package checks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/plan"
)

// victim is a valid plan and the damaged copies made of it. Each edit makes one copy, or none where
// the plan lacks what it edits. Lines count from 1.
type victim struct {
	*plan.Plan
	lines  []string
	copies []damaged
}

type damaged struct{ text, edit string }

func (d defect) in(t *testing.T, text string) []damaged {
	parsed, err := plan.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	v := victim{Plan: parsed, lines: strings.Split(text, "\n")}
	d.inject(&v)
	return v.copies
}

func (v *victim) line(n int) string { return v.lines[n-1] }

func (v *victim) isRow(n int) bool { return strings.HasPrefix(v.line(n), "|") }

func (v *victim) splice(first, end int, lines ...string) {
	v.copies = append(v.copies, damaged{
		text: strings.Join(slices.Concat(v.lines[:first-1], lines, v.lines[end-1:]), "\n"),
		edit: fmt.Sprintf("lines %d to %d become %.200q", first, end-1, lines),
	})
}

// sub replaces the first match in a line.
func (v *victim) sub(line int, pattern, replacement string) {
	if line == 0 {
		return
	}
	re, text := regexp.MustCompile(pattern), v.line(line)
	if at := re.FindStringSubmatchIndex(text); at != nil {
		v.splice(line, line+1, string(re.ExpandString([]byte(text[:at[0]]), replacement, text, at))+text[at[1]:])
	}
}

func (v *victim) set(owner plan.Place, label plan.Label, value, replacement string) {
	if value != "" {
		v.sub(owner.Fields[label], `(.*)`+regexp.QuoteMeta(value), "${1}"+replacement)
	}
}

// drop deletes a field that is one list item or one row of two cells.
func (v *victim) drop(owner plan.Place, label plan.Label) {
	first := owner.Fields[label]
	if first == 0 || !aloneOnLine.MatchString(v.line(first)) || strings.Contains(v.line(first), "Budgets:") {
		return
	}
	indent := func(n int) int { return len(v.line(n)) - len(strings.TrimLeft(v.line(n), " ")) }
	end := first + 1
	for indent(end) > indent(first) {
		end++
	}
	v.splice(first, end)
}

var aloneOnLine = regexp.MustCompile(`^ *[-*] |^\|[^|]*\|[^|]*\|$`)

func (v *victim) eachSection(visit func(id plan.SectionID, first, end int)) {
	sections := append(v.Sections(), plan.Section{Line: len(v.lines)})
	for i, section := range sections {
		if slices.Contains(v.Mode.Sections(), section.ID) {
			visit(section.ID, section.Line, sections[i+1].Line)
		}
	}
}

func (v *victim) appendTo(section plan.SectionID, text string) {
	v.eachSection(func(id plan.SectionID, _, end int) {
		if id == section {
			v.splice(end, end, text, "")
		}
	})
}

func (v *victim) eachSurfaceBlock(visit func(*plan.Scenario, *plan.SurfaceBlock)) {
	for i, s := range v.Scenarios {
		if s.Surfaces != nil {
			visit(&v.Scenarios[i], s.Surfaces)
		}
	}
}

func (v *victim) falsifies(s *plan.Scenario, category string) bool {
	return slices.ContainsFunc(v.Claims, func(c plan.Claim) bool {
		return slices.Contains(s.Falsifies, c.ID) && slices.Contains(c.Categories, category)
	})
}
