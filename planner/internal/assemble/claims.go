package assemble

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/outline"
)

// maxUntested bounds the maintainers' claims that a change's plan lists without a scenario.
const maxUntested = 5

func (a *assembly) linkClaim(c outline.Claim) *claim {
	source, found := a.verify(c.Source)
	if !found {
		source = plan.Citation{}
	}
	c.Source, c.Inferred = source, c.Inferred || source.Quote == ""
	isSame := func(kept evidence.Claim) bool { return samePlace(kept.Source, source) }
	if i := slices.IndexFunc(a.keptClaims(), isSame); i >= 0 {
		// A drafter cannot reword a maintainers' claim, or file it under a laxer category.
		kept := a.keptClaims()[i]
		c.Text, c.Categories, c.Inferred = kept.Text, kept.Categories, source.Quote == ""
	}
	isKnown := func(name string) bool { return slices.Contains(catalog.ClaimCategories(), name) }
	c.Categories = union(nil, where(c.Categories, isKnown))
	if isBlank(c.Text) || len(c.Categories) == 0 {
		a.fault(outline.KindClaim, c.Key,
			"It needs its text, and at least one of the categories "+strings.Join(catalog.ClaimCategories(), ", ")+".")
		return nil
	}
	return &claim{Claim: c}
}

func samePlace(a, b plan.Citation) bool {
	return a.Path == b.Path && a.Line == b.Line && a.AtBase == b.AtBase
}

func (a *assembly) keptClaims() []evidence.Claim {
	return where(a.Evidence.Claims, func(c evidence.Claim) bool { return c.Origin == evidence.OriginMaintainers })
}

// untestedClaims are listed though no scenario tests them: the maintainers' that lie nearest to a
// change, and every claim of a whole project.
func (a *assembly) untestedClaims() []*claim {
	var wanted []outline.Claim
	if a.Mode == plan.ProjectWide {
		wanted = slices.Clone(a.outline.Claims)
	}
	for i, kept := range a.keptClaims() {
		if a.Mode == plan.ProjectWide || i < maxUntested || kept.Source.AtBase {
			wanted = append(wanted, outline.Claim{
				Key: kept.Source.Location(), Text: kept.Text, Categories: kept.Categories, Source: kept.Source,
			})
		}
	}
	var untested []*claim
	for _, c := range wanted {
		listed := func(other *claim) bool { return other.Key == c.Key || other.Text == c.Text }
		if slices.ContainsFunc(a.claims, listed) || slices.ContainsFunc(untested, listed) {
			continue
		}
		if linked := a.linkClaim(c); linked != nil {
			untested = append(untested, linked)
		}
	}
	return untested
}

func (a *assembly) writeClaims() {
	for _, c := range a.claims {
		row := plan.Claim{ID: c.id, Text: clause(c.Text), Categories: c.Categories, Inferred: c.Inferred}
		if c.Source.Path != "" {
			row.Sources = []plan.Citation{c.Source}
		} else {
			row.SourceNote = "none found"
		}
		a.Plan.Claims = append(a.Plan.Claims, row)
	}
	for _, m := range where(a.outline.Missing, func(m outline.MissingClaim) bool { return !isBlank(m.Behaviour) }) {
		a.Plan.MissingClaims = append(a.Plan.MissingClaims, plan.MissingClaim{
			ID:       "M" + strconv.Itoa(len(a.Plan.MissingClaims)+1),
			Text:     clause(m.Behaviour),
			Evidence: cmp.Or(places(a.verifyAll([]plan.Citation{m.Source}), ""), "none found"),
			Action:   cmp.Or(clause(m.Action), "Document it"),
		})
	}
}
