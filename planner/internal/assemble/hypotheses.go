package assemble

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
)

func (a *assembly) writeHypotheses() {
	const mostPlaces = 3
	for _, h := range a.hypotheses {
		a.Plan.Hypotheses = append(a.Plan.Hypotheses, plan.Hypothesis{
			ID: h.id, Title: clause(h.Title), Claims: ids(h.claims),
			Because:   cited(h.Because, h.Where[:min(len(h.Where), mostPlaces)]...),
			Subsystem: cmp.Or(prose(h.Subsystem), subsystemOf(a.anchorOf(h))),
		})
	}
}

func (a *assembly) anchorOf(h *hypothesis) string {
	if len(h.Where) > 0 {
		return h.Where[0].Path
	}
	return a.Anchor
}

// subsystemOf is a file's folder, or its own name where the folder says nothing.
func subsystemOf(file string) string {
	name := path.Base(path.Dir(file))
	if slices.Contains([]string{".", "src", "lib", "internal", "pkg", "server"}, name) {
		name = strings.TrimSuffix(path.Base(file), path.Ext(file))
	}
	return cmp.Or(markdown.Text(name), "unknown")
}

// writeWalk gives every pitfall and category its verdict. Those with one answer share a row.
func (a *assembly) writeWalk() {
	maybe := plan.PitfallVerdict{Applies: plan.Maybe, Reason: "a weak signal only"}
	no := plan.PitfallVerdict{Applies: plan.No, Reason: "no sign of these"}
	var rows []plan.PitfallVerdict
	for _, pitfall := range a.Catalog.Pitfalls {
		having := ids(where(a.hypotheses, func(h *hypothesis) bool { return slices.Contains(h.Pitfalls, pitfall.ID) }))
		agrees := func(row plan.PitfallVerdict) bool { return slices.Equal(row.Hypotheses, having) }
		same := slices.IndexFunc(rows, agrees)
		switch {
		case same >= 0:
			rows[same].Pitfalls = append(rows[same].Pitfalls, pitfall.ID)
		case len(having) > 0:
			rows = append(rows, plan.PitfallVerdict{
				Pitfalls: []string{pitfall.ID}, Applies: plan.Yes, Hypotheses: having,
			})
		case slices.Contains(a.Suspected, pitfall.ID) || a.leftOpen(pitfall.ID):
			maybe.Pitfalls = append(maybe.Pitfalls, pitfall.ID)
		default:
			no.Pitfalls = append(no.Pitfalls, pitfall.ID)
		}
	}
	isUsed := func(row plan.PitfallVerdict) bool { return len(row.Pitfalls) > 0 }
	a.Plan.Pitfalls = where(append(rows, maybe, no), isUsed)

	var ruledOut []plan.CategoryCoverage
	for _, category := range catalog.Categories() {
		fallsThere := func(h *hypothesis) bool { return slices.Contains(h.categories(), category) }
		having := ids(where(a.hypotheses, fallsThere))
		if len(having) > 0 {
			a.Plan.Categories = append(a.Plan.Categories, plan.CategoryCoverage{Category: category, Hypotheses: having})
		} else {
			ruledOut = append(ruledOut, plan.CategoryCoverage{
				Category: category, NotApplicable: true, Note: "no pitfall marked y falls there",
			})
		}
	}
	a.Plan.Categories = append(a.Plan.Categories, ruledOut...)
}

// leftOpen reports whether a hypothesis that no scenario closes has the pitfall.
func (a *assembly) leftOpen(pitfall string) bool {
	for _, h := range a.outline.Hypotheses {
		if slices.Contains(h.Pitfalls, pitfall) {
			return true
		}
	}
	return false
}

func (h *hypothesis) categories() []string {
	var categories []string
	for _, pitfall := range h.pitfalls {
		categories = union(categories, pitfall.Categories)
	}
	if len(categories) == 0 {
		return catalog.Categories()[:1]
	}
	return categories
}
