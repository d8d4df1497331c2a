package assemble

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/markdown"
)

// untested is what the drafter says that its scenarios leave out. Where it says nothing, these are the changed
// functions that they are not about, and the categories that are neither tested nor ruled out.
func (a *assembly) untested() []string {
	const mostNamed = 5
	if len(sentences(a.outline.Untested)) > 0 || a.Scope == nil {
		return a.outline.Untested
	}
	var gaps, open []string
	if names := a.unaimed(); len(names) > 0 {
		gaps = append(gaps, "No scenario is aimed at the change to "+dossier.Enumerate(names, mostNamed))
	}
	for _, row := range a.Plan.Categories {
		if row.Note == unexamined {
			open = append(open, row.Category)
		}
	}
	if len(open) > 0 {
		gaps = append(gaps, "No scenario looks at what the change does to "+strings.Join(open, ", "))
	}
	return gaps
}

// unaimed names the changed functions that no scenario is about, or runs on its way to another.
func (a *assembly) unaimed() []string {
	var aimed, others []string
	for _, symbol := range where(a.changedSymbols(), a.isAimedAt) {
		aimed = union(aimed, append([]string{symbol.Name}, symbol.ReachedFrom...))
	}
	for _, symbol := range a.changedSymbols() {
		isFunction := symbol.Kind == string(syntax.Function) || symbol.Kind == string(syntax.Method)
		if isFunction && symbol.Status != "deleted" && !slices.Contains(aimed, symbol.Name) {
			others = union(others, []string{markdown.Code(symbol.Name)})
		}
	}
	return others
}
