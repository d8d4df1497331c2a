package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/inventory"
)

// dossier is what a model is shown of a subsystem, in pieces, most needed first.
func (a *Analysis) dossier(subsystem *inventory.Subsystem) []string {
	const mostPromises, mostFunctions, functionLines, testLines = 15, 6, 110, 50
	pieces := append(a.introduction(), "## Subsystem "+subsystem.Name+"\n")
	var promises strings.Builder
	near := slices.DeleteFunc(slices.Clone(a.Evidence.Claims), func(c evidence.Claim) bool {
		return c.Origin == evidence.OriginComment && a.Survey.SubsystemOf(c.Source.Path) != subsystem
	})
	slices.SortStableFunc(near, func(x, y evidence.Claim) int { return promiseRank[x.Origin] - promiseRank[y.Origin] })
	for _, claim := range first(near, mostPromises) {
		fmt.Fprintf(&promises, "- %s (%s): %s\n", claim.Source.Location(), claim.Origin, claim.Text)
	}
	pieces = append(pieces, "## Promises found\n"+promises.String())

	// Each function comes with its tests, so that a small context holds whole pairs.
	var later []string
	var shown []*inventory.Function
	seen := map[*inventory.Test]bool{}
	show := func(f *inventory.Function, matches []match) {
		if !slices.Contains(shown, f) {
			shown = append(shown, f)
			pieces = append(pieces, a.excerpt("Function "+f.FullName(), f.Path, f.Line, min(f.EndLine, f.Line+functionLines)))
		}
		var list strings.Builder
		for i, m := range first(matches, 6) {
			fmt.Fprintf(&list, "- %s (%s), %s; injects: %s\n", m.Name, m.Place(), m.Kind, strings.Join(m.Faults.Names(), ", "))
			if i < 2 && !seen[m.Test] {
				seen[m.Test] = true
				later = append(later, a.excerpt("Test "+m.Name, m.Path, m.Line, min(m.EndLine, m.Line+testLines)))
			}
		}
		pieces = append(pieces, "## Tests that reach "+f.FullName()+", the closest few\n"+list.String())
	}
	for _, r := range a.worstFirst() {
		if r.site.Subsystem == subsystem && len(shown) < mostFunctions {
			pieces = append(pieces, fmt.Sprintf("## Suspected by rules: %s in %s\n", r.pitfall.ID, r.site.FullName()))
			show(r.site, a.matches(r.pitfall, r.site))
		}
	}
	longest := slices.Clone(subsystem.Functions)
	slices.SortStableFunc(longest, func(x, y *inventory.Function) int { return y.Lines() - x.Lines() })
	for _, f := range longest {
		if len(shown) < mostFunctions && !slices.Contains(shown, f) {
			show(f, a.matches(a.Catalog.Pitfalls[0], f))
		}
	}
	return append(pieces, later...)
}

var promiseRank = map[evidence.Origin]int{evidence.OriginMaintainers: 0, evidence.OriginComment: 1, evidence.OriginDocs: 2}

func (a *Analysis) introduction() []string {
	var pieces []string
	if summary := a.Evidence.System.Summary; summary.Quote != "" {
		pieces = append(pieces, "## The system\n"+summary.Quote+"\n")
	}
	for _, note := range a.Notes {
		pieces = append(pieces, "## A maintainer's note\n"+note+"\n")
	}
	return pieces
}

func (a *Analysis) overview() []string {
	const mostDocuments, documentLines = 6, 120
	pieces := append(a.introduction(), "## Subsystems\n"+strings.Join(a.sketch(), "\n")+"\n")
	for _, document := range first(a.Evidence.System.Documents, mostDocuments) {
		pieces = append(pieces, a.excerpt("Document", document, 1, documentLines))
	}
	var promises strings.Builder
	for _, claim := range first(a.Evidence.Claims, 40) {
		fmt.Fprintf(&promises, "- %s: %s\n", claim.Source.Location(), claim.Text)
	}
	return append(pieces, "## Promises found\n"+promises.String())
}

// excerpt numbers a file's lines, so that they can be cited.
func (a *Analysis) excerpt(title, file string, from, to int) string {
	text, _ := a.Tree.Read(file) // the survey has read it
	lines := strings.Split(text, "\n")
	var out strings.Builder
	fmt.Fprintf(&out, "## %s, in %s\n", title, file)
	for n := from; n <= min(to, len(lines)); n++ {
		if line := strings.TrimSpace(lines[n-1]); line != "" {
			fmt.Fprintf(&out, "%d %.200s\n", n, line)
		}
	}
	return out.String()
}
