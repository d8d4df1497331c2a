package plan

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
)

// What Render writes in a section that has nothing to list.
const (
	noneFound = "None found."
	none      = "None."
	unknown   = "Unknown. §9 says how to find out."
)

// Render writes a plan afresh from its fields. A plan with an Origin also gets the comment by which
// Merge tells edits from generated text. To keep a parsed plan's own bytes, use Source or Replace.
func Render(p *Plan) []byte {
	text := render(p.settled())
	if p.Origin.Drafter == "" {
		return text
	}
	return withState(text, p.Origin)
}

// unknownIf fills a section that a project-wide plan has nothing for. A change's plan has no such section.
func (w *writer) unknownIf(p *Plan, empty bool) {
	if empty && p.Mode == ProjectWide {
		w.add(unknown)
	}
}

// render writes a settled plan, without the comment.
func render(p *Plan) []byte {
	var w writer
	w.add("# Test Plan: " + markdown.Text(p.Slug))
	w.fields(
		labelled{LabelDate, p.Date}, labelled{LabelMode, string(cmp.Or(p.Mode, ChangeScoped))},
		labelled{LabelSUT, p.SUT}, labelled{LabelChange, p.Change},
		labelled{LabelAuthor, p.Author}, labelled{LabelStatus, p.Status},
	)
	w.startHere(p)
	w.system(p)
	w.hypotheses(p)
	w.approach(p)
	w.section(SectionScenarios)
	w.unknownIf(p, len(p.Scenarios) == 0)
	w.prose(p.ScenarioNotes)
	for i := range p.Scenarios {
		w.scenario(&p.Scenarios[i])
	}
	w.argument(p)
	return w.bytes()
}

func (w *writer) startHere(p *Plan) {
	start := p.StartHere
	if len(start.Warnings) == 0 && len(start.Leads) == 0 {
		return
	}
	w.section(SectionStartHere)
	w.warnings(start.Warnings)
	var lines []string
	for i, lead := range start.Leads {
		line := strconv.Itoa(i+1) + ". **" + markdown.Text(lead.Scenario) + "**"
		if s := p.Scenario(lead.Scenario); s != nil && s.Name != "" {
			line += " " + markdown.Code(s.Name)
		}
		line += ": " + markdown.Inline(lead.Trigger)
		if lead.At.Path != "" {
			line += " (" + markdown.Code(lead.At.Location()) + ")"
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	w.add(lines...)
}

// system writes §0 to §3.
func (w *writer) system(p *Plan) {
	w.section(SectionArchitecture)
	w.prose(p.Architecture)

	w.section(SectionScope)
	w.prose(p.Scope)
	columns := []string{"File", "Change"}
	if p.Mode == ProjectWide {
		columns = []string{"Surface", "Invariant"}
	}
	writeTable(w, p.ScopeRows, func(r ScopeRow) []string { return []string{r.Subject, r.Detail} }, columns...)

	w.section(SectionClaims)
	w.unknownIf(p, len(p.Claims) == 0)
	writeTable(w, p.Claims, claimCells, "ID", "Claim", "Category", "Source", "Inferred?")

	w.section(SectionMissingClaims)
	noneMissing := noneFound
	if p.Origin.Drafter == "rules" {
		noneMissing = "None listed: the rules do not look for them."
	}
	w.orElse(noneMissing, func() {
		writeTable(w, p.MissingClaims, func(m MissingClaim) []string {
			return []string{m.ID, m.Text, m.Evidence, m.Action}
		}, "ID", "Behaviour relied on", "Evidence", "Suggested action")
	})

	w.section(SectionSUTModel)
	w.prose(p.SUTModel)

	if p.Mode == ProjectWide {
		w.section(SectionInventory)
		w.orElse(noneFound, func() {
			writeTable(w, p.Inventory, func(r InventoryRow) []string {
				return []string{r.Tests, r.Subsystem, r.Invariant, r.Catches}
			}, "Tests", "Subsystem", "Invariant pinned", "Would catch")
		})
	}
}

func claimCells(c Claim) []string {
	inferred := "no"
	if c.Inferred {
		inferred = "yes"
	}
	source := joinNonEmpty("; ", append(mapped(c.Sources, Citation.Markdown), markdown.Inline(c.SourceNote))...)
	return []string{c.ID, c.Text, commas(c.Categories), source, inferred}
}

func (w *writer) hypotheses(p *Plan) {
	w.section(SectionHypotheses)
	w.unknownIf(p, len(p.Hypotheses) == 0)
	for _, h := range p.Hypotheses {
		w.add(markdown.Text(h.ID) + ". **" + cmp.Or(withoutBold(h.Title), "Untitled") + "**")
		w.fields(
			labelled{LabelCouldFalsify, commas(h.Claims)}, labelled{LabelBecause, h.Because},
			labelled{LabelSubsystem, h.Subsystem}, labelled{LabelScenarios, commas(h.Scenarios)},
		)
	}
	w.folded("Pitfall walk and categories", func() {
		writeTable(w, p.Pitfalls, func(v PitfallVerdict) []string {
			return []string{commas(v.Pitfalls), string(v.Applies), joinNonEmpty(": ", commas(v.Hypotheses), v.Reason)}
		}, "Pitfall", "Applies", "Hypotheses or reason")
		writeTable(w, categoryRows(p.Categories), func(row []string) []string { return row }, "Category", "Covered by")
	})
}

// categoryRows gives neighbours with the same answer one row.
func categoryRows(categories []CategoryCoverage) [][]string {
	var rows [][]string
	for _, c := range categories {
		answer := joinNonEmpty(": ", commas(c.Hypotheses), c.Note)
		if c.NotApplicable {
			answer = joinNonEmpty(" because ", "N/A", c.Note)
		}
		if last := len(rows) - 1; last >= 0 && rows[last][1] == answer {
			rows[last][0] += ", " + c.Category
		} else {
			rows = append(rows, []string{c.Category, answer})
		}
	}
	return rows
}

// approach writes §5 to §6b.
func (w *writer) approach(p *Plan) {
	if p.Mode == ProjectWide {
		w.section(SectionCoverage)
		w.unknownIf(p, len(p.Coverage) == 0)
		writeTable(w, p.ClaimCoverage, func(r CoverageRow) []string {
			return []string{commas(r.Claims), r.Verdict, r.Recommended}
		}, "Claim", "Overall verdict", "Recommended scenario")
		writeTable(w, p.Coverage, func(r CoverageRow) []string {
			return []string{commas(r.Claims), commas(r.Hypotheses), r.Tests, r.Verdict, r.Gap, r.Recommended}
		}, "Claim", "Hypothesis", "Existing tests", "Verdict", "Gap kind", "Recommended scenario")
	}

	w.section(SectionTechniques)
	w.unknownIf(p, len(p.Techniques) == 0)
	writeTable(w, p.Techniques, func(t Technique) []string {
		return []string{t.Name, commas(t.Hypotheses), t.Catches, markdown.Code(t.Reference), t.Cost}
	}, "Technique", "Hypotheses", "What only it catches", "Reference", "Cost")

	w.section(SectionEnvironment)
	w.unknownIf(p, len(p.Environment) == 0)
	writeTable(w, p.Environment, func(r Requirement) []string {
		return []string{r.Name, r.Version, commas(r.Scenarios), r.Install}
	}, "Requirement", "Version floor", "Used by scenarios", "Install hint")
}

// argument writes §7b to §9.
func (w *writer) argument(p *Plan) {
	w.section(SectionAdequacy)
	w.unknownIf(p, len(p.Adequacy) == 0)
	writeTable(w, p.Adequacy, func(a Adequacy) []string {
		return []string{commas(a.Claims), a.Threats, commas(a.Scenarios), a.Why}
	}, "Claim", "Threats", "Scenarios", "Why they suffice")

	w.section(SectionResidual)
	w.orElse(none, func() { w.list(p.Residual, false) })

	w.section(SectionConfidence)
	w.prose(p.Confidence)
	writeTable(w, p.Aspects, func(a Aspect) []string { return []string{a.Name, a.Arms, a.Confidence} },
		"Aspect", "Arms", "Confidence")

	w.section(SectionNotCovered)
	w.orElse(none, func() { w.list(p.NotCovered, false) })

	w.section(SectionOpenQuestions)
	w.orElse(none, func() { w.list(p.OpenQuestions, true) })
}
