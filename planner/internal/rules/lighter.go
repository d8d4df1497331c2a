package rules

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/planner/internal/evidence"
)

// Lighter returns the rules' answer that they see no reason for a plan, as plain text.
// It is empty where they have one.
func Lighter(in Input) string {
	if len(in.suspicions())+len(in.borneClaims(evidence.OriginMaintainers))+len(in.noted()) > 0 {
		return ""
	}
	if MovesCriticalDependency(in.Scope) {
		return ""
	}
	answer := "The rules see no known risk in this change. That is no all-clear: they match shapes in the diff " +
		"and do not follow its logic, so they miss many real regressions."
	if len(in.Scope.Limits) > 0 {
		answer += " Part of the change could not be analysed in full."
	}
	return answer + " Review it, and run the tests that reach it."
}

// MovesCriticalDependency reports a change for which the maintainers have asked for a plan in advance.
func MovesCriticalDependency(scope *diffscope.Scope) bool {
	return slices.ContainsFunc(scope.Files, func(file diffscope.File) bool { return file.Critical })
}

// BlastRadius says in a sentence or two how far a change reaches.
func BlastRadius(scope *diffscope.Scope) string {
	const mostNamed = 3
	var changed, beside []string
	add := func(names []string, name string) []string {
		if len(names) == mostNamed || slices.Contains(names, markdown.Code(name)) {
			return names
		}
		return append(names, markdown.Code(name))
	}
	for _, symbol := range scope.Symbols {
		changed = add(changed, symbol.Name)
	}
	if len(changed) == 0 {
		for _, file := range scope.Files {
			if file.Harmless == "" {
				changed = add(changed, file.Path)
			}
		}
	}
	if len(changed) == 0 {
		return scope.Reason
	}
	text := "The change is to " + strings.Join(changed, ", ")
	if len(scope.Symbols) > mostNamed {
		text += " and more"
	}
	for _, related := range scope.Related {
		beside = add(beside, related.Name)
	}
	if len(beside) > 0 {
		text += ". Unchanged code to read beside it: " + strings.Join(beside, ", ")
	}
	return text + "."
}
