package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

// From either of these sizes on, §5 gets a summary by claim above its detail.
const (
	splitClaims     = 50
	splitHypotheses = 100
)

const (
	deferred    = "later (§9)"
	noTestKnown = "unknown"
)

type matrixRow struct {
	plan.CoverageRow
	urgency int
	gap     gap
}

// writeMatrix writes §5, and sends the gaps that no scenario fills to §9.
func (a *Analysis) writeMatrix(p *plan.Plan, ids map[outline.Part]string) {
	var rows []matrixRow
	var waiting []string
	for _, r := range a.worstFirst() {
		id := ids[outline.Part{Kind: outline.KindHypothesis, Key: r.key()}]
		i := slices.IndexFunc(p.Hypotheses, func(h plan.Hypothesis) bool { return h.ID == id })
		if i < 0 {
			continue
		}
		recommended := ids[outline.Part{Kind: outline.KindScenario, Key: r.key()}]
		if recommended == "" && r.gap != noGap {
			recommended, waiting = deferred, append(waiting, id)
		}
		for _, claim := range p.Hypotheses[i].Claims {
			rows = append(rows, matrixRow{plan.CoverageRow{
				Claims: []string{claim}, Hypotheses: []string{id}, Tests: r.cell(),
				Verdict: r.gap.verdict(), Gap: gapKinds[r.gap], Recommended: cmp.Or(recommended, "none needed"),
			}, r.urgency(), r.gap})
		}
	}
	for _, claim := range p.Claims {
		row := a.rowOfClaim(claim)
		hasRow := slices.ContainsFunc(rows, func(row matrixRow) bool { return row.Claims[0] == claim.ID })
		if row.Tests != noTestKnown || !hasRow {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(x, y matrixRow) int { return y.urgency - x.urgency })
	for _, row := range rows {
		p.Coverage = append(p.Coverage, row.CoverageRow)
	}
	if len(p.Claims) >= splitClaims || len(p.Hypotheses) >= splitHypotheses {
		p.ClaimCoverage = rollUp(p.Coverage)
	}
	if len(waiting) > 0 {
		p.OpenQuestions = append(p.OpenQuestions,
			"These gaps have no scenario yet, and the worst comes first: "+strings.Join(waiting, ", ")+".")
	}
}

// rowOfClaim says what the merged plans know of a claim's tests, which may be nothing.
func (a *Analysis) rowOfClaim(claim plan.Claim) matrixRow {
	row := matrixRow{gap: unknown}
	row.Claims, row.Tests, row.Recommended = []string{claim.ID}, noTestKnown, "see §9"
	var source plan.Citation
	if len(claim.Sources) > 0 {
		source = claim.Sources[0]
	}
	i := slices.IndexFunc(a.Merged, func(merged *ledger.Claim) bool { return merged.Is(claim.Text, source) })
	if i >= 0 && a.Merged[i].Guards() > 0 {
		row.Tests, row.Recommended, row.gap = a.judgeMerged(a.Merged[i].Scenarios)
	}
	row.Verdict, row.Gap = row.gap.verdict(), gapKinds[row.gap]
	row.urgency = severity(claim.Categories) * int(row.gap)
	return row
}

// rollUp gives each claim one row, in the order of its worst. Verdicts that differ make it partial.
func rollUp(rows []plan.CoverageRow) []plan.CoverageRow {
	var summary []plan.CoverageRow
	for _, row := range rows {
		i := slices.IndexFunc(summary, func(s plan.CoverageRow) bool { return s.Claims[0] == row.Claims[0] })
		if i < 0 {
			summary = append(summary, plan.CoverageRow{
				Claims: row.Claims, Verdict: row.Verdict, Recommended: row.Recommended,
			})
			continue
		}
		if summary[i].Verdict != row.Verdict {
			summary[i].Verdict = shallow.verdict()
		}
		listed := slices.Contains(strings.Split(summary[i].Recommended, ", "), row.Recommended)
		if row.Verdict != noGap.verdict() && !listed {
			summary[i].Recommended += ", " + row.Recommended
		}
	}
	return summary
}

// cell cites the tests, each with how it gets to the code and the faults that matter here.
func (r *risk) cell() string {
	var cited []string
	for _, m := range r.tests {
		how := "through the running system"
		if m.calls == 1 {
			how = "calls it"
		} else if m.calls > 1 {
			how = english.Plural(m.calls, "call", "") + " away"
		}
		if faults := m.Faults & guideTo(r.pitfall).faults; faults != 0 {
			how += "; " + strings.Join(take.First(faults.Names(), 3), ", ")
		}
		cited = append(cited, markdown.Code(m.Name)+" ("+markdown.Code(m.Place().Location())+", "+how+")")
	}
	return cmp.Or(strings.Join(cited, "; "), "none traced to this code")
}
