package assemble

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/outline"
)

// writeSystem writes §0 and §2, and asks about what the repository leaves open.
func (a *assembly) writeSystem() {
	const mostLines = 28
	var lines []string
	for _, line := range where(a.outline.Architecture, func(line string) bool { return !isBlank(line) }) {
		lines = append(lines, "- "+sentence(line))
	}
	if summary := a.Evidence.System.Summary; len(lines) == 0 && summary.Quote != "" {
		lines = []string{cited(summary.Quote, summary)}
	}
	lines = lines[:min(len(lines), mostLines)]
	a.Plan.Architecture = cmp.Or(strings.Join(lines, "\n"), "Unknown: no document describes the system.")

	var known, unknown []string
	for _, aspect := range a.Evidence.System.Aspects {
		if text := a.settled(aspect); text != "" {
			known = append(known, "- "+strings.ToUpper(aspect.Name[:1])+aspect.Name[1:]+": "+text)
		} else {
			unknown = append(unknown, aspect.Name)
		}
	}
	if len(unknown) > 0 {
		known = append(known, "- Unknown: "+commas(unknown)+".")
		a.Plan.OpenQuestions = append(a.Plan.OpenQuestions, a.question(unknown))
	}
	a.Plan.SUTModel = strings.Join(known, "\n")
}

// settled returns what the repository says of an aspect. A drafter's words need a true quotation.
func (a *assembly) settled(aspect evidence.Aspect) string {
	if i := slices.IndexFunc(a.outline.Aspects, func(o outline.Aspect) bool { return o.Name == aspect.Name }); i >= 0 {
		said := a.outline.Aspects[i]
		if source, ok := a.verify(said.Source); ok && source.Quote != "" && !isBlank(said.Text) {
			return cited(said.Text, source)
		}
		return ""
	}
	if aspect.Source.Quote == "" {
		return ""
	}
	return cited(aspect.Source.Quote, aspect.Source)
}

// question spells out one or two unknowns. More would bury the plan's other questions.
func (a *assembly) question(unknown []string) string {
	if len(unknown) > 2 {
		return "What does the system guarantee on these points: " + commas(unknown) + "?"
	}
	var questions []string
	for _, aspect := range a.Evidence.System.Aspects {
		if slices.Contains(unknown, aspect.Name) {
			questions = append(questions, aspect.Question)
		}
	}
	return "Which document says " + strings.Join(questions, ", and ") + "?"
}
