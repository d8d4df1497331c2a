package assemble

import (
	"regexp"
	"slices"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

// writeWalk gives every pitfall its verdict. Those with one answer share a row.
func (a *assembly) writeWalk() {
	open := plan.PitfallVerdict{Applies: plan.Maybe, Reason: "raised in §9, with no scenario"}
	named := plan.PitfallVerdict{Applies: plan.Maybe}
	var hints []plan.Citation
	rest := plan.PitfallVerdict{Applies: plan.No, Reason: "the drafter tied no hypothesis to these"}
	if a.ByRules {
		rest = plan.PitfallVerdict{Applies: plan.Maybe, Reason: "no rule matched, which is no all-clear"}
	}
	var rows []plan.PitfallVerdict
	for _, pitfall := range a.Catalog.Pitfalls {
		having := ids(where(a.hypotheses, func(h *hypothesis) bool { return slices.Contains(h.Pitfalls, pitfall.ID) }))
		agrees := func(row plan.PitfallVerdict) bool { return slices.Equal(row.Hypotheses, having) }
		hasIt := func(h outline.Hypothesis) bool { return slices.Contains(h.Pitfalls, pitfall.ID) }
		same := slices.IndexFunc(rows, agrees)
		switch {
		case same >= 0:
			rows[same].Pitfalls = append(rows[same].Pitfalls, pitfall.ID)
		case len(having) > 0:
			rows = append(rows, plan.PitfallVerdict{
				Pitfalls: []string{pitfall.ID}, Applies: plan.Yes, Hypotheses: having,
			})
		case slices.ContainsFunc(a.leftOpen(), hasIt):
			open.Pitfalls = append(open.Pitfalls, pitfall.ID)
		case slices.Contains(a.Suspected, pitfall.ID) && len(a.hintsAt(pitfall.ID)) > 0:
			named.Pitfalls, hints = append(named.Pitfalls, pitfall.ID), union(hints, a.hintsAt(pitfall.ID)[:1])
		default:
			rest.Pitfalls = append(rest.Pitfalls, pitfall.ID)
		}
	}
	named.Reason = "a rule flagged the kind of edit at " + places(hints, ", ") + ", and no hypothesis follows it up"
	isUsed := func(row plan.PitfallVerdict) bool { return len(row.Pitfalls) > 0 }
	a.Plan.Pitfalls = where(append(rows, open, named, rest), isUsed)
}

// leftOpen lists the drafter's sound hypotheses that no scenario closes.
func (a *assembly) leftOpen() []outline.Hypothesis {
	return where(a.outline.Hypotheses, func(h outline.Hypothesis) bool {
		closed := slices.ContainsFunc(a.hypotheses, func(other *hypothesis) bool { return other.Key == h.Key })
		faulty := slices.ContainsFunc(a.Problems, func(p outline.Problem) bool { return p.Key == h.Key })
		return !closed && !faulty && !isBlank(h.Title)
	})
}

// writeCategories says of each category which hypotheses cover it, or why the drafter ruled it out.
// Where the drafter gave no reason, the plan admits that and does not make one up.
func (a *assembly) writeCategories() {
	var rest []plan.CategoryCoverage
	for _, category := range catalog.Categories() {
		fallsThere := func(h *hypothesis) bool { return slices.Contains(h.categories(), category) }
		having := ids(where(a.hypotheses, fallsThere))
		reasons := where(a.outline.RuledOut, func(r outline.RuledOut) bool {
			return slices.Contains(r.Categories, category) && !isBlank(r.Because)
		})
		switch {
		case len(having) > 0:
			a.Plan.Categories = append(a.Plan.Categories, plan.CategoryCoverage{Category: category, Hypotheses: having})
		case len(reasons) > 0:
			note := leadIn.ReplaceAllString(clause(reasons[0].Because), "")
			rest = append(rest, plan.CategoryCoverage{Category: category, NotApplicable: true, Note: note})
		default:
			rest = append(rest, plan.CategoryCoverage{Category: category, Note: unexamined})
		}
	}
	// Neighbours with one note share a row.
	for _, row := range rest {
		isLike := func(other plan.CategoryCoverage) bool { return other.Note == row.Note }
		if !slices.ContainsFunc(a.Plan.Categories, isLike) {
			a.Plan.Categories = append(a.Plan.Categories, where(rest, isLike)...)
		}
	}
}

const unexamined = "Open: neither tested nor ruled out"

var leadIn = regexp.MustCompile(`(?i)^(?:n/a\W+)?because\s+`)

// categoryOf gives the category in which a threat to such a claim falls.
var categoryOf = map[string]string{
	catalog.Safety: "correctness", catalog.Durability: "durability", catalog.Liveness: "liveness",
	catalog.Idempotency: "idempotency / replay", catalog.Performance: "performance / fairness",
	catalog.Fairness: "performance / fairness",
}

func (h *hypothesis) categories() []string {
	categories := slices.Clone(h.Categories)
	for _, pitfall := range h.pitfalls {
		if len(h.Categories) == 0 {
			categories = union(categories, pitfall.Categories)
		}
	}
	for _, c := range h.claims {
		for _, name := range c.Categories {
			if category, ok := categoryOf[name]; ok {
				categories = append(categories, category)
			}
		}
	}
	if len(categories) == 0 {
		return catalog.Categories()[:1]
	}
	return categories
}
