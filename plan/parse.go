package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
)

// minSections is how many of the method's sections make a plan of a file with another title.
const minSections = 5

// Parse reads a plan in any of the spellings that people and formatters give it. It reads what is
// there and judges nothing. Its error is ErrNotPlan, ErrTooLarge or a *SyntaxError.
func Parse(source []byte) (*Plan, error) {
	p, err := parse(source)
	if err != nil {
		return nil, err
	}
	sections := map[SectionID]bool{}
	for _, part := range p.file.parts[1:] {
		if part.id != "" {
			sections[part.id] = true
		}
	}
	for _, node := range p.file.nodes {
		if node.Open && strings.Contains(node.Text, "\n#") && (p.Slug != "" || len(sections) >= minSections) {
			return nil, &SyntaxError{
				Line: node.Line(), Problem: "this code fence is never closed, so it hides what follows",
			}
		}
	}
	hasCore := sections[SectionScenarios] || sections[SectionHypotheses] || sections[SectionClaims]
	if len(sections) < minSections && (p.Slug == "" || !hasCore) {
		return nil, fmt.Errorf("%w: it lacks the sections of one, such as %q and %q",
			ErrNotPlan, SectionClaims.Heading(), SectionScenarios.Heading())
	}
	if at := slices.IndexFunc(p.file.lines, isConflictMarker); at >= 0 {
		return nil, &SyntaxError{Line: at + 1, Problem: "this marker is left from a merge conflict"}
	}
	return p, nil
}

// isConflictMarker leaves out the row of equals signs, which also underlines a heading.
func isConflictMarker(line string) bool {
	mark, _, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
	return mark == "<<<<<<<" || mark == ">>>>>>>"
}

func parse(source []byte) (*Plan, error) {
	f, err := readFile(source)
	if err != nil {
		return nil, err
	}
	f.findParts()
	p := &Plan{file: f, Place: Place{Line: 1}}
	for _, part := range f.parts {
		if part.id != SectionHeader {
			part.first++
		}
		p.read(part)
	}
	if p.Mode == "" {
		p.Mode = ChangeScoped
		if len(p.Coverage) > 0 && len(p.Inventory) > 0 {
			p.Mode = ProjectWide
		}
	}
	p.readTypedFields()
	f.state = readState(f.nodes)
	p.Origin = f.state.origin
	return p, nil
}

// read takes in the body of one section.
func (p *Plan) read(in part) {
	f := p.file
	switch in.id {
	case SectionHeader:
		p.readHeader(in)
	case SectionStartHere:
		p.readStartHere(in)
	case SectionArchitecture:
		p.Architecture = f.prose(in)
	case SectionScope:
		p.Scope = f.prose(in)
		p.ScopeRows = mapped(f.rows(in), func(r row) ScopeRow { return ScopeRow{r.Place, r.at(0), r.at(1)} })
	case SectionClaims, SectionMissingClaims:
		p.readClaims(in)
	case SectionSUTModel:
		p.SUTModel = f.prose(in)
	case SectionInventory:
		p.Inventory = append(p.Inventory, mapped(f.rows(in), readInventoryRow)...)
	case SectionHypotheses:
		p.readHypotheses(in)
	case SectionCoverage:
		p.readCoverage(in)
	case SectionTechniques:
		p.readTechniques(in)
	case SectionEnvironment:
		p.readEnvironment(in)
	case SectionScenarios:
		p.readScenarios(in)
	case SectionAdequacy:
		p.readAdequacy(in)
	case SectionResidual:
		p.Residual = append(p.Residual, f.items(in)...)
	case SectionConfidence:
		p.readConfidence(in)
	case SectionNotCovered:
		p.NotCovered = append(p.NotCovered, f.items(in)...)
	case SectionOpenQuestions:
		p.OpenQuestions = append(p.OpenQuestions, f.items(in)...)
	}
}

func (p *Plan) readHeader(in part) {
	nodes := p.file.nodes[in.first:in.end]
	for _, node := range nodes {
		if lead := titleLead.FindString(head(node.Text)); lead != "" && node.Kind != markdown.FrontMatter {
			p.Line, p.Slug = node.Line(), plainName(unwrapBold(node.Text[len(lead):]))
			break
		}
	}
	var mode string
	slots := []slot{
		{LabelDate, &p.Date}, {LabelMode, &mode}, {LabelSUT, &p.SUT},
		{LabelChange, &p.Change}, {LabelAuthor, &p.Author}, {LabelStatus, &p.Status},
	}
	for _, field := range readFields(nodes, headerWords, false) {
		if !p.Has(field.label) {
			p.fill(slots, field)
		}
	}
	mode = normal(mode)
	switch {
	case strings.HasPrefix(mode, "change"):
		p.Mode = ChangeScoped
	case strings.Contains(mode, "project"):
		p.Mode = ProjectWide
	}
}

var (
	leadName  = regexp.MustCompile("^`[^`]*`:? ?")
	leadPlace = regexp.MustCompile(" ?\\((`[^`]+`)\\)$")
)

func (p *Plan) readStartHere(in part) {
	for _, entry := range p.readWarnings(p.file.entries(in)) {
		text := p.file.flatText(entry)
		if id, rest := definition(markdown.Node{Text: text}); strings.HasPrefix(id, "S") {
			lead := readLead(id, text, rest, p.file.nodes[entry.first].Line())
			p.StartHere.Leads = append(p.StartHere.Leads, lead)
		}
	}
}

func readLead(id, text, rest string, line int) Lead {
	lead := Lead{Place: Place{Line: line}, Scenario: id, Trigger: rest}
	if after, rendered := strings.CutPrefix(text, "**"+id+"** "); rendered {
		lead.Trigger = strings.TrimPrefix(after, leadName.FindString(after))
	}
	where := lead.Trigger
	if match := leadPlace.FindStringSubmatch(lead.Trigger); match != nil {
		where = match[1]
	}
	if cited := findCitations(where, true); len(cited) > 0 {
		lead.At = cited[0].Citation
		if where != lead.Trigger {
			lead.Trigger = leadPlace.ReplaceAllString(lead.Trigger, "")
		}
	}
	return lead
}
