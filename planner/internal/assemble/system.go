package assemble

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/outline"
)

// writeArchitecture writes §0. Where the drafter says nothing, the calls that lead to the change stand in.
func (a *assembly) writeArchitecture() {
	const mostLines = 28
	lines := sentences(a.outline.Architecture)
	if len(lines) == 0 {
		lines = sentences(a.callPaths())
	}
	if len(lines) == 0 {
		a.Plan.Architecture = "No path from an entry point to the code under test was found."
		return
	}
	a.Plan.Architecture = "- " + strings.Join(take.First(lines, mostLines), "\n- ")
}

// callPaths says how the symbols that the hypotheses cite are reached.
func (a *assembly) callPaths() []string {
	var paths []string
	for _, symbol := range a.changedSymbols() {
		if how := a.wayTo(symbol); how != "" && a.isAimedAt(symbol) {
			paths = union(paths, []string{markdown.Code(symbol.Name) + " " + how})
		}
	}
	return paths
}

// wayTo is empty for a symbol that is no entry point, and that none is known to reach.
func (a *assembly) wayTo(symbol diffscope.Symbol) string {
	if len(symbol.ReachedFrom) > 1 {
		return "is reached by " + markdown.Code(strings.Join(symbol.ReachedFrom, " → "))
	}
	for _, surface := range a.scope().Surfaces {
		isIt := surface.Line == symbol.Line || surface.Name == syntax.FullName(symbol.Owner, symbol.Name)
		if entry := entryPoints[surface.Kind]; entry != "" && surface.Path == symbol.Path && isIt {
			return "is itself " + entry
		}
	}
	return ""
}

// entryPoints describes the kinds of surface at which work enters the system.
var entryPoints = map[string]string{
	"api": "part of the public API", "rpc": "an RPC entry point", "route": "the entry point of a route",
	"job": "a background job",
}

// aspectOf gives the aspect of the system on which a category of claim rests.
var aspectOf = map[string]string{
	catalog.Boundary: "tenancy", catalog.Fairness: "tenancy", catalog.Durability: "persistence",
	catalog.Membership: "replication", catalog.Ordering: "ordering", catalog.Isolation: "ordering",
	catalog.Idempotency: "retry",
}

// restsOn reports whether a claim under test depends on an aspect. A whole project depends on all.
func (a *assembly) restsOn(aspect string) bool {
	return a.Mode == plan.ProjectWide || slices.ContainsFunc(a.scenarios, func(s *scenario) bool {
		return slices.ContainsFunc(s.categories(), func(category string) bool { return aspectOf[category] == aspect })
	})
}

// writeModel writes §2. A whole project's plan also asks about what the repository leaves open.
func (a *assembly) writeModel() {
	var lines, unknown, needed []string
	for _, aspect := range a.Evidence.System.Aspects {
		if text := a.settled(aspect); text != "" {
			lines = append(lines, "- "+strings.ToUpper(aspect.Name[:1])+aspect.Name[1:]+": "+text)
			continue
		}
		unknown = append(unknown, aspect.Name)
		needed = append(needed, aspect.Question)
	}
	if len(unknown) > 0 {
		lines = append(lines, "- Unknown: "+strings.Join(unknown, ", ")+".")
	}
	if len(needed) > 0 && a.Mode == plan.ProjectWide {
		a.Plan.OpenQuestions = append(a.Plan.OpenQuestions, "Which document says "+strings.Join(needed, "; ")+"?")
	}
	a.Plan.SUTModel = strings.Join(lines, "\n")
}

// settled returns what the repository says of an aspect. A drafter's words need a true quotation.
// A sentence that was found by its words alone is shown only where a claim rests on the aspect, and the
// drafter of a change has not chosen the facts itself.
func (a *assembly) settled(aspect evidence.Aspect) string {
	if i := slices.IndexFunc(a.outline.Aspects, func(o outline.Aspect) bool { return o.Name == aspect.Name }); i >= 0 {
		said := a.outline.Aspects[i]
		if source, ok := a.verify(said.Source); ok && source.Quote != "" && !isBlank(said.Text) {
			return cited(said.Text, source)
		}
		return ""
	}
	hasChosen := len(a.outline.Aspects) > 0 && a.Mode != plan.ProjectWide
	if aspect.Source.Quote == "" || hasChosen || !a.restsOn(aspect.Name) {
		return ""
	}
	return cited(aspect.Source.Quote, aspect.Source)
}
