package project

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/inventory"
)

// lowerFirst leaves an acronym as it is.
func lowerFirst(text string) string {
	if len(text) < 2 || strings.ToUpper(text[:2]) == text[:2] && text[1] != ' ' {
		return text
	}
	return strings.ToLower(text[:1]) + text[1:]
}

func codes[T any](items []T, name func(T) string) string {
	var names []string
	for _, item := range items {
		if code := markdown.Code(name(item)); !slices.Contains(names, code) {
			names = append(names, code)
		}
	}
	return strings.Join(names, ", ")
}

// withoutChange rewords the catalog's comparisons with a change's base, which a project does not have.
var withoutChange = strings.NewReplacer(
	"the base build", "the last release",
	"the base commit", "the last release",
	"the merge base", "the last release",
	"the change documents", "the release notes document",
)

func fill(template, symbol string) string {
	return catalog.Fill(withoutChange.Replace(template), symbol)
}

func subsystemNames(subsystems []*inventory.Subsystem) string {
	return codes(subsystems, func(s *inventory.Subsystem) string { return s.Name })
}

// nameAt writes a name, and then its place in brackets.
func nameAt(name string, place plan.Citation) string {
	return markdown.Code(name) + " (" + markdown.Code(place.Location()) + ")"
}
