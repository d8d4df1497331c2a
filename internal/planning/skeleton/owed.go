package skeleton

import (
	"slices"

	"github.com/testplan/testplan/internal/planning/planid"
	"github.com/testplan/testplan/plan"
)

// WhyNotOwed says why nobody needs to write a skeleton of the plan, or nothing if somebody does.
func WhyNotOwed(p *plan.Plan, file File) string {
	isTarget := func(test plan.Test) bool { return test.Path == file.Path }
	own, whole := p.Scenario(file.Scenario), p.Scenario(planid.Scenario(file.Scenario))
	switch {
	case own == nil || whole == nil:
	case own.Declined != "" || whole.Declined != "":
		return "it is declined"
	case own.CoveredBy != "" && !slices.ContainsFunc(own.Tests(), isTarget):
		return "another test covers it"
	}
	return ""
}
