package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/inventory"
	"github.com/testplan/testplan/planner/internal/outline"
)

// sketch is §0 by rules: the README's own words, then the largest subsystems and what each calls.
func (a *Analysis) sketch() []string {
	const mostSubsystems = 14
	var lines []string
	if summary := a.Evidence.System.Summary; summary.Quote != "" {
		lines = append(lines, strings.TrimRight(summary.Quote, ".")+" ("+markdown.Code(summary.Location())+")")
	}
	for _, subsystem := range take.First(a.Inventory.Subsystems, mostSubsystems) {
		line := fmt.Sprintf("%s, %d lines", markdown.Code(subsystem.Name), subsystem.Lines)
		if roles := a.rolesOf(subsystem); len(roles) > 0 {
			line += ": " + strings.Join(roles, ", ")
		}
		if uses := take.First(subsystem.Uses(), 3); len(uses) > 0 {
			line += ". Calls " + subsystemNames(uses)
		}
		lines = append(lines, line)
	}
	return lines
}

func (a *Analysis) rolesOf(subsystem *inventory.Subsystem) []string {
	var roles []string
	for _, surface := range a.Inventory.Surfaces {
		if surface.Where == subsystem.Name && len(surface.Members) > 1 {
			roles = append(roles, lowerFirst(string(surface.Kind)))
		}
	}
	return roles
}

// aspectSurfaces are the surfaces that show where an aspect lives.
var aspectSurfaces = map[string][]inventory.SurfaceKind{
	"persistence": {inventory.SurfaceDisk}, "replication": {inventory.SurfaceReplication},
	"network": {inventory.SurfaceWire, inventory.SurfaceRPC, inventory.SurfaceRoute},
}

// aspectsFromCode says where an aspect lives when no document settles it. Code shows the place and
// not the guarantee, so the question stays open.
func (a *Analysis) aspectsFromCode(settled []outline.Aspect) (aspects []outline.Aspect, questions []string) {
	aspects = slices.Clone(settled)
	for _, aspect := range a.Evidence.System.Aspects {
		isSettled := slices.ContainsFunc(settled, func(s outline.Aspect) bool { return s.Name == aspect.Name })
		if aspect.Source.Quote != "" || isSettled {
			continue
		}
		surfaces := slices.DeleteFunc(slices.Clone(a.Inventory.Surfaces), func(s inventory.Surface) bool {
			return !slices.Contains(aspectSurfaces[aspect.Name], s.Kind) || len(s.Members) < 2
		})
		if len(surfaces) == 0 {
			continue
		}
		homes := codes(take.First(surfaces, 3), func(s inventory.Surface) string { return s.Where })
		lead := surfaces[0].Members[0]
		aspects = append(aspects, outline.Aspect{
			Name: aspect.Name, Source: plan.Citation{Path: lead.Path, Line: lead.Line, Quote: lead.Name},
			Text: "no guarantee was found in the documents. The code is in " + homes,
		})
		questions = append(questions, "Which document says "+aspect.Question+"?")
	}
	return aspects, questions
}
