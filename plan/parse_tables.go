package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

func readInventoryRow(r row) InventoryRow {
	return InventoryRow{
		Place: r.Place, Tests: r.at(0), Subsystem: r.cell("subsystem"),
		Invariant: r.cell("invariant", "pin"), Catches: r.cell("catch", "failure"),
	}
}

func (p *Plan) readCoverage(in part) {
	rows := p.file.rows(in)
	hasDetail := slices.ContainsFunc(rows, func(r row) bool { return r.has("gap") })
	for _, r := range rows {
		read := CoverageRow{
			Place:       r.Place,
			Claims:      planid.List(r.cellOr(0, "claim"), "CM"),
			Hypotheses:  planid.List(r.cell("hypothes"), "H"),
			Tests:       r.cell("existing", "test"),
			Verdict:     r.cell("verdict", "coverage", "status"),
			Gap:         r.cell("gap"),
			Recommended: r.cell("recommend", "scenario"),
		}
		switch {
		case read.Claims == nil && read.Hypotheses == nil:
		case hasDetail && !r.has("gap"):
			p.ClaimCoverage = append(p.ClaimCoverage, read)
		default:
			p.Coverage = append(p.Coverage, read)
		}
	}
}

var (
	referenceFile = regexp.MustCompile(`(?i)[\w./-]*[\w-]\.md\b`)
	notChosen     = regexp.MustCompile(`(?i)\b(?:not (?:selected|chosen|used|picked)|rejected|left out|omitted` +
		`|skipped|deferred|why not)\b`)
)

func (p *Plan) readTechniques(in part) {
	f := p.file
	rows := f.rows(in)
	// Beside a table with references, any other is about something else, such as what was left out.
	hasReferences := slices.ContainsFunc(rows, func(r row) bool { return r.has("reference") })
	for _, r := range rows {
		if r.has("reference") || r.has("technique") && !hasReferences && !r.has("why not", "checker") {
			hypotheses := planid.List(r.cell("hypothes", "address"), "H")
			if r.has("field") || len(hypotheses) == 0 && notChosen.MatchString(r.text()) {
				continue
			}
			p.Techniques = append(p.Techniques, Technique{
				Place: r.Place, Name: r.cellOr(0, "technique"), Hypotheses: hypotheses,
				Catches: r.cell("catch", "miss"), Reference: referenceIn(r.cell("reference"), r.text()),
				Cost: r.cell("cost"),
			})
		}
	}
	if len(p.Techniques) > 0 {
		return
	}
	for _, entry := range f.techniqueEntries(in) {
		nodes, text := f.nodes[entry.first:entry.end], f.flatText(entry)
		t := Technique{Place: Place{Line: nodes[0].Line()}}
		var hypotheses, reference string
		slots := []slot{
			{LabelCloses, &hypotheses}, {labelCatches, &t.Catches}, {LabelSource, &reference}, {labelCost, &t.Cost},
		}
		for _, field := range readFields(nodes, techniqueWords, true) {
			t.fill(slots, field)
		}
		t.Name = plainName(strings.TrimRight(clauses(oneLine(nodes[0].Text), endsName)[0], separators+";"))
		t.Hypotheses, t.Reference = planid.List(cmp.Or(hypotheses, text), "H"), referenceIn(reference, text)
		isHeading := nodes[0].Kind == markdown.Heading
		saysNotChosen := t.Fields == nil && notChosen.MatchString(head(nodes[0].Text))
		if saysNotChosen && (isHeading || t.Reference == "" || t.Hypotheses == nil) {
			continue
		}
		// Anything else is a remark.
		if isHeading && t.Fields != nil || t.Reference != "" || t.Hypotheses != nil && !isRemark(nodes[0]) {
			p.Techniques = append(p.Techniques, t)
		}
	}
}

func isRemark(node markdown.Node) bool {
	return node.Kind == markdown.Paragraph && !strings.HasPrefix(node.Text, "**")
}

func endsName(text string, i int) bool { return text[i] == ':' || endsSentence(text, i) }

// techniqueEntries splits §6 at its subheadings or, without any, into paragraphs or items with their fields.
func (f *file) techniqueEntries(in part) []part {
	var entries []part
	for i := in.first; i < in.end; i++ {
		node := f.nodes[i]
		if last := len(entries) - 1; last >= 0 && node.Kind != markdown.Heading {
			opener := f.nodes[entries[last].first]
			if opener.Kind == markdown.Heading || node.Indent > opener.Indent || node.Kind > markdown.Heading ||
				node.Kind == markdown.Item && opener.Kind == markdown.Paragraph && !isRemark(opener) ||
				techniqueWords.labelAt(node.Text, true).size > 0 {
				entries[last].end = i + 1
				continue
			}
		}
		entries = append(entries, part{first: i, end: i + 1})
	}
	return entries
}

// referenceIn prefers a file name, wherever it stands, to whatever else the Reference field holds.
func referenceIn(field, all string) string {
	fileIn := func(text string) string { return referenceFile.FindString(markdown.Plain(text)) }
	return cmp.Or(fileIn(field), fileIn(all), plainName(field))
}

func (p *Plan) readEnvironment(in part) {
	f := p.file
	for _, r := range f.rows(in) {
		p.Environment = append(p.Environment, Requirement{
			Place: r.Place, Name: r.at(0), Version: r.cell("version"),
			Scenarios: planid.List(r.cell("used", "scenario"), "S"), Install: r.cell("install"),
		})
	}
	for _, entry := range f.entries(in) {
		if node := f.nodes[entry.first]; node.Kind == markdown.Item {
			p.Environment = append(p.Environment, Requirement{Place: Place{Line: node.Line()}, Name: f.flatText(entry)})
		}
	}
}

func (p *Plan) readAdequacy(in part) {
	f := p.file
	for _, r := range f.rows(in) {
		p.Adequacy = append(p.Adequacy, Adequacy{
			Place: r.Place, Claims: planid.List(r.cellOr(0, "claim"), "CM"), Threats: r.cell("threat"),
			Scenarios: planid.List(r.cellOr(len(r.cells)-1, "scenario"), "S"),
			Why:       r.cellOr(len(r.cells)-1, "why", "argument"),
		})
	}
	for _, entry := range f.entries(in) {
		text := f.flatText(entry)
		if claims := planid.List(text, "CM"); claims != nil {
			p.Adequacy = append(p.Adequacy, Adequacy{
				Place: Place{Line: f.nodes[entry.first].Line()}, Claims: claims, Scenarios: planid.List(text, "S"),
				Why: text,
			})
		}
	}
}

func (p *Plan) readConfidence(in part) {
	p.Confidence = p.file.prose(in)
	for _, r := range p.file.rows(in) {
		// A table of each scenario's checker and evidence gives no confidence by aspect.
		if r.has("aspect", "confidence") || !r.has("checker", "nemesis") {
			p.Aspects = append(p.Aspects, Aspect{
				Place: r.Place, Name: r.at(0), Arms: r.cell("arm", "scenario"),
				Confidence: r.cellOr(len(r.cells)-1, "confidence"),
			})
		}
	}
}
