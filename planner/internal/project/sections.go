package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/inventory"
	"github.com/testplan/testplan/planner/internal/outline"
)

// Complete writes what only a project-wide plan has into an assembled one. parts maps its ids to the outline's keys.
func (a *Analysis) Complete(p *plan.Plan, parts map[string]outline.Part) {
	ids := map[outline.Part]string{}
	for id, part := range parts {
		ids[part] = id
	}
	p.Change = "none: the whole project"
	a.writeScope(p)
	p.Inventory = a.inventoryRows()
	a.writeMatrix(p, ids)
	a.writeLimits(p)
	a.writeUnknowns(p)
	for i, need := range p.Environment {
		p.Environment[i].Name = withoutChange.Replace(need.Name)
		p.Environment[i].Version = withoutChange.Replace(need.Version)
	}
}

var invariants = map[inventory.SurfaceKind]string{
	inventory.SurfaceWire:        "Adjacent releases read each other's messages, and no field changes its meaning",
	inventory.SurfaceRPC:         "A reply tells the real outcome, and a retried request takes effect once",
	inventory.SurfaceRoute:       "A status tells the real outcome, and only those who are allowed get an answer",
	inventory.SurfaceAPI:         "Each call keeps its documented contract, and a failure reaches the caller as one",
	inventory.SurfaceDisk:        "A restart recovers what was acknowledged, from files of this release or the last",
	inventory.SurfaceReplication: "Replicas agree on what is committed, and a term has one leader",
	inventory.SurfaceJob:         "A job makes progress, loses no foreground write, and ends on shutdown",
	inventory.SurfaceSettings:    "A setting applies whole or is refused, and an unset one behaves as it did",
}

func (a *Analysis) writeScope(p *plan.Plan) {
	const mostEachKind, mostMembers = 3, 3
	p.Scope = fmt.Sprintf("In scope: %s in %s: %s.", english.Plural(len(a.Inventory.Files), "file", ""),
		english.Plural(len(a.Inventory.Subsystems), "subsystem", ""), subsystemNames(a.Inventory.Subsystems))
	var out []string
	for _, left := range a.Inventory.Left {
		places := codes(take.First(left.Places, 6), func(place string) string { return place })
		out = append(out, fmt.Sprintf("%s (%s in %s)", left.Reason, english.Plural(left.Files, "file", ""), places))
	}
	if len(out) == 0 {
		out = []string{"nothing"}
	}
	p.Scope += "\n\nOut of scope: " + strings.Join(out, "; ") + "."

	listed := map[inventory.SurfaceKind]int{}
	for _, surface := range a.Inventory.Surfaces {
		listed[surface.Kind]++
		if listed[surface.Kind] > mostEachKind {
			continue
		}
		at := markdown.Code(fmt.Sprintf("%s:%d", surface.Members[0].Path, surface.Members[0].Line))
		members := codes(take.First(surface.Members, mostMembers), func(m inventory.Member) string { return m.Name })
		if more := len(surface.Members) - mostMembers; more > 0 {
			members += fmt.Sprintf(" and %d more", more)
		}
		p.ScopeRows = append(p.ScopeRows, plan.ScopeRow{
			Subject: fmt.Sprintf("%s of %s: %s (%s)", surface.Kind, markdown.Code(surface.Where), members, at),
			Detail:  invariants[surface.Kind],
		})
	}
}

// writeLimits replaces what assembly says of a change in §7c, §7d and §8.
func (a *Analysis) writeLimits(p *plan.Plan) {
	var covered, open, partly []string
	for _, claim := range p.Claims {
		testsIt := func(row plan.Adequacy) bool { return slices.Contains(row.Claims, claim.ID) }
		if slices.ContainsFunc(p.Adequacy, testsIt) {
			waits := func(row plan.CoverageRow) bool { return row.Claims[0] == claim.ID && row.Recommended == deferred }
			if slices.ContainsFunc(p.Coverage, waits) {
				partly = append(partly, claim.ID)
			}
			continue
		}
		hasGap := func(row plan.CoverageRow) bool { return row.Claims[0] == claim.ID && row.Verdict != noGap.verdict() }
		if slices.ContainsFunc(p.Coverage, hasGap) {
			open = append(open, claim.ID)
		} else {
			covered = append(covered, claim.ID)
		}
	}
	p.Residual = nil
	if len(covered) > 0 {
		p.Residual = append(p.Residual, strings.Join(covered, ", ")+
			": no new scenario, as the tests in §5 cover them. Revisit when those tests are changed or skipped.")
	}
	if len(partly) > 0 {
		p.Residual = append(p.Residual, strings.Join(partly, ", ")+
			": the scenarios test only some of the threats in §7b. Revisit with the gaps that §9 lists.")
	}
	if len(open) > 0 {
		p.Residual = append(p.Residual, strings.Join(open, ", ")+
			": no scenario, and §5 shows no test that is known to hold them. Revisit with what §9 asks for.")
	}
	p.Residual = append(p.Residual, "The tests were read, not run, and a call that could not be resolved is missed. "+
		"Revisit a row of §3 or §5 with a coverage run before relying on it.")

	p.NotCovered = nil
	for _, text := range slices.Concat(a.limits, a.Evidence.Problems) {
		p.NotCovered = append(p.NotCovered, markdown.Inline(secret.Mask(text)))
	}
	if unread := a.Inventory.Unread; len(unread) > 0 {
		files, example := english.Plural(len(unread), "file", ""), markdown.Code(unread[0])
		p.NotCovered = append(p.NotCovered, files+" that could not be parsed, such as "+example+".")
	}
	quiet := slices.DeleteFunc(slices.Clone(a.Inventory.Subsystems), func(s *inventory.Subsystem) bool {
		return slices.ContainsFunc(a.risks, func(r *risk) bool { return r.site.Subsystem == s })
	})
	if len(quiet) > 0 && len(a.risks) > 0 {
		p.NotCovered = append(p.NotCovered, "Subsystems with no hypothesis: "+subsystemNames(quiet)+".")
	}
	p.NotCovered = append(p.NotCovered,
		"What §1 puts out of scope, and tests and dependencies that live in other repositories.")
}

// writeUnknowns says what the plan does not know, and how to find out.
func (a *Analysis) writeUnknowns(p *plan.Plan) {
	const withModel = "Set `TESTPLAN_MODEL` and draft again: a model reads the documents for claims, and the code " +
		"and its tests for gaps."
	var unjudged []string
	for _, claim := range p.Claims {
		isUnknown := func(row plan.CoverageRow) bool {
			return row.Claims[0] == claim.ID && row.Verdict == unknown.verdict() && row.Tests == noTestKnown
		}
		if slices.ContainsFunc(p.Coverage, isUnknown) {
			unjudged = append(unjudged, claim.ID)
		}
	}
	var next []string
	if len(unjudged) > 0 {
		next = append(next, "Which tests hold "+strings.Join(unjudged, ", ")+"? Nothing has judged that.")
	}
	if !a.modelJudged {
		next = append(next, withModel, "Or list the promises in the claims file, which `testplan claims` can start.")
	}
	p.OpenQuestions = append(next, p.OpenQuestions...)
	for i, verdict := range p.Pitfalls {
		if verdict.Applies == plan.No {
			p.Pitfalls[i].Applies = plan.Maybe
			p.Pitfalls[i].Reason = "unknown, as only some of the code was read for it"
		}
	}
	if len(p.Hypotheses) == 0 {
		p.Pitfalls, p.Categories = nil, nil
	}
	if len(p.Scenarios) == 0 {
		p.Techniques, p.Environment, p.ScenarioNotes = nil, nil, ""
		p.Confidence = "Nothing has been run. This plan is an inventory, and gives no confidence in any claim."
	}
}
