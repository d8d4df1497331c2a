package checks

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/planning/planid"
	"github.com/testplan/testplan/plan"
)

var claimCategory = Rule{
	ID: "claim-category", Severity: Error,
	Summary: "A claim has none of the eleven categories.",
	Doc: "The category decides which scenarios need §7.M and §7.M.S. The eleven are " +
		series(catalog.ClaimCategories()) +
		". A claim may have several. Tenancy, authorization, namespaces and routing are all boundary.",
	Fix: "Give the claim one of the eleven.",
	check: func(p *pass) {
		known := catalog.ClaimCategories()
		choices := strings.Join(known, ", ")
		hasCategory := func(c plan.Claim) bool { return len(c.Categories) > 0 }
		if len(p.Claims) > 1 && !slices.ContainsFunc(p.Claims, hasCategory) {
			p.report(p.Claims[0].Line, "",
				"No claim has a category. Add a Category column, and give each claim one of: %s.", choices)
			return
		}
		for _, c := range p.Claims {
			switch {
			case len(c.Categories) == 0:
				p.report(c.LineOf(plan.LabelCategory), c.ID, "%s has no category. Give it one of: %s.", c.ID, choices)
			case !slices.Contains(known, c.Categories[0]):
				p.report(c.LineOf(plan.LabelCategory), c.ID,
					"%s has the category %s, which is not a known one. Use one of: %s.",
					c.ID, quoted(c.Categories[0]), choices)
			}
		}
	},
}

var adequacy = Rule{
	ID: "adequacy", Severity: Error,
	Summary: "A claim is in neither the adequacy argument nor the residual uncertainty.",
	Doc: "For each claim, either §7b must argue that the scenarios cover it, or §7c must admit that they do not. A " +
		"range such as C1–C3 names each claim in it.",
	Fix: "Add the claim's threats and scenarios to §7b, or say in §7c why it goes untested.",
	check: func(p *pass) {
		if p.lacking[plan.SectionAdequacy] || p.lacking[plan.SectionResidual] {
			return
		}
		argued := map[string]bool{}
		for _, passage := range append(p.passages(plan.SectionAdequacy), p.passages(plan.SectionResidual)...) {
			for _, id := range planid.List(passage.Text, "C") {
				argued[id] = true
			}
		}
		for _, c := range p.Claims {
			if !argued[c.ID] {
				argued[c.ID] = true
				p.report(c.Line, c.ID,
					"%s is in neither §7b nor §7c. Add its threats and scenarios to §7b, "+
						"or say in §7c why it goes untested.", c.ID)
			}
		}
	},
}
