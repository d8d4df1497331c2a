package checks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
	"github.com/testplan/testplan/plan"
)

const unknownReferenceID = "unknown-reference"

var unknownReference = Rule{
	ID: unknownReferenceID, Severity: Error,
	Summary: "A claim, hypothesis or scenario id is used and not defined, or is defined twice.",
	Doc: "Each unknown id is reported once. It is an error in a field or table that lists ids, and in §7b to §7d. " +
		"In other prose it is a warning, since S3 may be a store and C1 a client. Code and quotations are not read.",
	Fix:   "Correct the id, or define it.",
	check: checkReferences,
}

// idKinds says what each letter stands for, and where it is defined.
var idKinds = map[byte]struct {
	noun    string
	section plan.SectionID
}{
	'C': {"claim", plan.SectionClaims},
	'M': {"missing claim", plan.SectionMissingClaims},
	'H': {"hypothesis", plan.SectionHypotheses},
	'S': {"scenario", plan.SectionScenarios},
}

// use is an id at a line.
type use struct {
	id   string
	line int
	sure bool
}

func checkReferences(p *pass) {
	defined, repeated := map[string]int{}, map[byte]int{}
	for _, d := range p.definitions() {
		if first, twice := defined[d.id]; twice {
			repeated[d.id[0]]++
			p.report(d.line, d.id, "%s is defined twice, here and at line %d. Give this one an unused number.",
				d.id, first)
		} else {
			defined[d.id] = d.line
		}
	}
	for i := range p.Scenarios {
		for _, arm := range armIDs(&p.Scenarios[i]) {
			defined[arm] = p.Scenarios[i].Line
		}
	}
	// Several missing claims may share a paragraph.
	for _, passage := range p.passages(plan.SectionMissingClaims) {
		for _, id := range planid.List(passage.Text, "M") {
			defined[id] = passage.Line
		}
	}
	reported := map[string]bool{}
	var last use
	for _, u := range append(p.listedUses(), p.proseUses()...) {
		scenario := p.scenarios[planid.Scenario(u.id)]
		if planid.IsArm(u.id) && (scenario == nil || len(p.arms[scenario]) == 0) {
			u.id = planid.Scenario(u.id)
		}
		kind := idKinds[u.id[0]]
		if defined[u.id] > 0 || defined[withoutCase(u.id)] > 0 || reported[u.id] || p.lacking[kind.section] {
			continue
		}
		restOfRange := u.line == last.line && u.id[0] == last.id[0] && planid.Number(u.id) == planid.Number(last.id)+1
		reported[u.id], last = true, u
		switch {
		case restOfRange:
		case repeated[u.id[0]] > 0:
			repeated[u.id[0]]-- // most likely the number that the second definition should have
		case planid.IsArm(u.id):
			p.warn(u.line, u.id, "%s has no arm %s. Use one of %s, or add the arm.",
				scenario.ID, u.id, series(p.arms[scenario]))
		default:
			p.reportIf(u.sure, u.line, u.id, "%s is not defined. Correct the id, or add that %s to §%s.",
				u.id, kind.noun, kind.section)
		}
	}
}

// withoutCase returns the id that another may be a case of: S1 for S1a.
func withoutCase(id string) string { return strings.TrimRight(id, "abcdefgh") }

func (p *pass) definitions() []use {
	var all []use
	for _, c := range p.Claims {
		all = append(all, use{id: c.ID, line: c.Line})
	}
	for _, m := range p.MissingClaims {
		all = append(all, use{id: m.ID, line: m.Line})
	}
	for _, h := range p.Hypotheses {
		all = append(all, use{id: h.ID, line: h.Line})
	}
	for _, s := range p.Scenarios {
		all = append(all, use{id: s.ID, line: s.Line})
	}
	return all
}

// listedUses are those in fields that hold nothing but ids.
func (p *pass) listedUses() []use {
	var all []use
	add := func(line int, lists ...[]string) {
		for _, id := range slices.Concat(lists...) {
			all = append(all, use{id, line, true})
		}
	}
	for _, h := range p.Hypotheses {
		add(h.LineOf(plan.LabelCouldFalsify), h.Claims)
		add(h.LineOf(plan.LabelScenarios), h.Scenarios)
	}
	for _, s := range p.ScenariosAndArms() {
		add(s.LineOf(plan.LabelFalsifies), s.Falsifies)
		add(s.LineOf(plan.LabelCloses), s.Closes)
	}
	for _, v := range p.Pitfalls {
		add(v.Line, v.Hypotheses)
	}
	for _, c := range p.Categories {
		add(c.Line, c.Hypotheses)
	}
	for _, r := range slices.Concat(p.Coverage, p.ClaimCoverage) {
		add(r.Line, r.Claims, r.Hypotheses, planid.List(r.Recommended, "S"))
	}
	for _, t := range p.Techniques {
		add(t.Line, t.Hypotheses)
	}
	for _, r := range p.Environment {
		add(r.Line, r.Scenarios)
	}
	for _, lead := range p.StartHere.Leads {
		add(lead.Line, []string{lead.Scenario})
	}
	return all
}

var quotation = regexp.MustCompile(`“[^”]*”|"[^"]*"`)

// argumentSections are those whose prose is about the plan's own claims and scenarios.
var argumentSections = []plan.SectionID{plan.SectionAdequacy, plan.SectionResidual, plan.SectionConfidence}

// proseUses returns the ids in prose, first those that surely are ids.
func (p *pass) proseUses() []use {
	var sure, unsure []use
	for _, section := range p.sections {
		argues := slices.Contains(argumentSections, section.ID)
		for _, passage := range section.Passages {
			// The title of a change is not the plan's own wording.
			hasChangeLabel := strings.Contains(passage.Text, string(plan.LabelChange))
			if passage.Code || section.ID == plan.SectionHeader && hasChangeLabel {
				continue
			}
			text := ownWords(passage.Text)
			line, counted := passage.Line, 0
			for _, mention := range planid.Find(text) {
				line, counted = line+strings.Count(text[counted:mention.Start], "\n"), mention.Start
				for _, id := range mention.IDs {
					switch {
					case id[0] == 'M', id == "S3" && !argues:
					case argues && (id != "S3" || section.ID == plan.SectionAdequacy):
						sure = append(sure, use{id, line, true})
					default:
						unsure = append(unsure, use{id, line, false})
					}
				}
			}
		}
	}
	return append(sure, unsure...)
}

// ownWords blanks out code and quotations, and keeps the line breaks.
func ownWords(text string) string {
	blank := func(piece string) string { return " " + strings.Repeat("\n", strings.Count(piece, "\n")) }
	var out strings.Builder
	for piece, isCode := range markdown.Spans(text) {
		if isCode {
			if id, rest := planid.Cut(strings.Trim(piece, "`")); id == "" || rest != "" {
				piece = blank(piece)
			}
		}
		out.WriteString(piece)
	}
	if !strings.ContainsAny(text, `“"`) {
		return out.String()
	}
	return quotation.ReplaceAllStringFunc(out.String(), blank)
}
