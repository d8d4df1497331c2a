package project

import (
	"slices"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/inventory"
	"github.com/testplan/testplan/planner/internal/outline"
)

// attachClaims gives each risk the promises that it would break: those that the repository makes
// or, where it makes none, the pitfall's own, marked as inferred.
func (a *Analysis) attachClaims() {
	const mostEachPitfall = 3
	counts := map[string]int{}
	for _, found := range a.Evidence.Claims {
		claim := documented(found)
		kept := found.Origin == evidence.OriginMaintainers
		pitfall, ok := a.pitfallOf(found, kept)
		var site *inventory.Function
		if ok && (kept || counts[pitfall.ID] < mostEachPitfall) {
			site = a.siteOf(found, pitfall)
		}
		if site == nil {
			if kept {
				a.unplaced = append(a.unplaced, claim)
			}
			continue
		}
		counts[pitfall.ID]++
		r := a.riskAt(pitfall, site)
		r.claims = append(r.claims, claim)
	}
	inferred := map[string]outline.Claim{}
	for _, r := range a.risks {
		if len(r.claims) > 0 {
			continue
		}
		if _, ok := inferred[r.pitfall.ID]; !ok {
			inferred[r.pitfall.ID] = inferredClaim(r.pitfall, r.site)
		}
		r.claims = []outline.Claim{inferred[r.pitfall.ID]}
	}
}

func documented(found evidence.Claim) outline.Claim {
	return outline.Claim{Key: found.Text, Text: found.Text, Categories: found.Categories, Source: found.Source}
}

func inferredClaim(pitfall catalog.Pitfall, site *inventory.Function) outline.Claim {
	source := site.Place()
	source.Quote = site.Name
	return outline.Claim{
		Key: pitfall.ID, Text: pitfall.Promise, Categories: pitfall.ClaimCategories[:1], Source: source, Inferred: true,
	}
}

// pitfallOf finds the pitfall that a promise speaks of. For the maintainers' own, its category is enough.
func (a *Analysis) pitfallOf(claim evidence.Claim, kept bool) (best catalog.Pitfall, ok bool) {
	wording, most := words.TextOf(claim.Text), 0
	for _, pitfall := range a.Catalog.Pitfalls {
		spoken := wording.Count(pitfall.Guide.Topic)
		isClaimed := func(c string) bool { return slices.Contains(claim.Categories, c) }
		shares := slices.ContainsFunc(pitfall.ClaimCategories, isClaimed)
		if !kept && spoken == 0 {
			continue
		}
		score := 2 * spoken
		if shares {
			score += 2
		}
		if slices.Contains(claim.Categories, pitfall.ClaimCategories[0]) {
			score++
		}
		if score > most {
			best, most = pitfall, score
		}
	}
	return best, most > 0
}

// siteOf finds the code that keeps a promise: the function that a comment documents, or else the
// one that is most open to the pitfall, in the comment's own subsystem where it has one.
func (a *Analysis) siteOf(claim evidence.Claim, pitfall catalog.Pitfall) *inventory.Function {
	const shortestSite = 6
	sites := a.sites[pitfall.ID]
	if claim.Origin != evidence.OriginComment {
		if len(sites) == 0 {
			return nil
		}
		return sites[0]
	}
	home := a.Inventory.SubsystemOf(claim.Source.Path)
	if home == nil || a.Inventory.FunctionAt(claim.Source.Path, claim.Source.Line) != nil {
		return nil // a remark within a function promises its callers nothing
	}
	if claim.Symbol != "" {
		i := slices.IndexFunc(home.Functions, func(f *inventory.Function) bool {
			return f.Path == claim.Source.Path && f.Name == claim.Symbol && f.Line > claim.Source.Line
		})
		if i < 0 || home.Functions[i].Lines() < shortestSite {
			return nil
		}
		// One word in common may be chance, unless the function is plainly open to the pitfall.
		if g := guideTo(pitfall); g.fit(home.Functions[i]) == 0 && words.TextOf(claim.Text).Count(g.Topic) < 2 {
			return nil
		}
		return home.Functions[i]
	}
	if i := slices.IndexFunc(sites, func(f *inventory.Function) bool { return f.Subsystem == home }); i >= 0 {
		return sites[i]
	}
	return nil
}
