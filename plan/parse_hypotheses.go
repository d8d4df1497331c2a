package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// topic is what a stretch of §4 is about, apart from the hypotheses themselves.
type topic int

const (
	noTopic topic = iota
	walkTopic
	categoryTopic
)

func topicOf(node markdown.Node) topic {
	lead := strings.ToLower(node.Text[:min(len(node.Text), 40)])
	if node.Kind == markdown.TableHead {
		lead = strings.ToLower(strings.Join(node.Cells[:min(2, len(node.Cells))], " "))
	}
	lead, _, _ = strings.Cut(lead, ":")
	switch {
	case node.Kind == markdown.Item || node.Kind == markdown.Row || node.Kind == markdown.Fenced:
		return noTopic
	case strings.Contains(lead, "pitfall"):
		return walkTopic
	case strings.Contains(lead, "categories"), strings.Contains(lead, "category") && normal(lead) != "category":
		return categoryTopic
	}
	return noTopic
}

func (p *Plan) readHypotheses(in part) {
	f := p.file
	for _, d := range f.definitions(in, "H") {
		p.readHypothesis(d)
	}
	about := noTopic
	var heads []string
	var headLine int
	var group markdown.Node // a subheading that may name a category, until something under it answers for that
	answerGroup := func(answer string) {
		p.Categories, group = append(p.Categories, coverageOf(group.Text, answer, group.Line())...), markdown.Node{}
	}
	for i := in.first; i < in.end; i++ {
		node := f.nodes[i]
		if b, ok := f.blocks[i]; ok {
			answerGroup(b.id)
			i, about = b.end-1, noTopic
			continue
		}
		about = cmp.Or(topicOf(node), about)
		if node.Kind == markdown.Heading || isBoldLine(node) {
			group = node
		}
		switch node.Kind {
		case markdown.TableHead:
			heads, headLine = mapped(node.Cells, normal), node.Line()
		case markdown.Row:
			r := row{Place: Place{Line: node.Line()}, node: i, heads: heads, cells: node.Cells}
			p.readHypothesisRow(r, headLine, about)
			if b, ok := f.blocks[i]; ok {
				answerGroup(b.id)
			}
		case markdown.Heading:
			about = topicOf(node)
			if notApplicable.MatchString(node.Text) {
				p.readWalkProse(node, about)
			}
		case markdown.Paragraph, markdown.Item:
			if at := notApplicable.FindStringIndex(head(node.Text)); at != nil && normal(node.Text[:at[0]]) == "" {
				answerGroup(oneLine(node.Text))
			} else if f.nodes[i-1].Start == group.Start && topicOf(node) == noTopic && namesCategories(group.Text) {
				// The group stays open, since this may only introduce its hypotheses.
				p.Categories = append(p.Categories, coverageOf(group.Text, oneLine(node.Text), group.Line())...)
			}
			p.readWalkProse(node, about)
		}
	}
	slices.SortStableFunc(p.Hypotheses, func(a, b Hypothesis) int { return a.Line - b.Line })
}

func (p *Plan) readHypothesis(d defined) {
	h := Hypothesis{ID: d.id}
	var claims, scenarios, category string
	h.Title, h.Place = d.fields(hypothesisWords, []slot{
		{LabelCouldFalsify, &claims}, {LabelBecause, &h.Because}, {LabelSubsystem, &h.Subsystem},
		{LabelScenarios, &scenarios}, {LabelCategory, &category},
	})
	if !h.Has(LabelCouldFalsify) {
		claims = h.Title + " " + strings.Join(falsifyPhrase.FindAllString(p.file.flatText(d.part), -1), " ")
	}
	h.Claims, h.Scenarios = planid.List(claims, "CM"), planid.List(scenarios, "S")
	p.Hypotheses = append(p.Hypotheses, h)
	tags := tagsIn(h.Title + " " + h.Because + " " + h.Subsystem)
	p.Categories = append(p.Categories, coverageOf(category+" "+tags, h.ID, h.Line)...)
}

var falsifyPhrase = regexp.MustCompile(`(?i)falsif[^.;]*`)

func (p *Plan) readHypothesisRow(r row, headLine int, about topic) {
	id, rest := planid.Cut(strings.TrimLeft(r.at(0), "*_`"))
	switch {
	case strings.HasPrefix(id, "H") && (about == noTopic || r.has("falsif", "claim")):
		p.file.blocks[r.node] = block{id: id, end: r.node + 1}
		p.Hypotheses = append(p.Hypotheses, Hypothesis{
			Place: r.Place, ID: id, Title: cmp.Or(unwrapBold(strings.TrimLeft(rest, "*_`")), unwrapBold(r.at(1))),
			Claims:  planid.List(cmp.Or(r.cell("could falsify", "falsif", "claim"), r.at(0)+" "+r.at(1)), "CM"),
			Because: r.cell("suspect", "because", "why"), Subsystem: r.cell("subsystem"),
			Scenarios: planid.List(r.cell("scenario", "closed"), "S"),
		})
		p.Categories = append(p.Categories, coverageOf(r.cell("categor"), id, r.Line)...)
	case categoriesAcross(r.heads):
		p.Categories = append(p.Categories, readCategoryColumns(r, headLine)...)
	case r.column("categor") == 0, about == categoryTopic && !r.has("pitfall"):
		p.Categories = append(p.Categories, readCategoryRow(r)...)
	default:
		p.Pitfalls = append(p.Pitfalls, readWalkRow(r))
	}
}

func (p *Plan) readWalkProse(node markdown.Node, about topic) {
	text := oneLine(node.Text)
	categories := readCategories(text, node.Line())
	const mostInAWalk = 2 // "idempotency" and "configuration" also open the names of pitfalls
	if about != walkTopic || len(categories) > mostInAWalk || opensWithCategory(text) {
		categories = readCategoryProse(text, node.Line())
	} else if !notApplicable.MatchString(text) {
		categories = nil
	}
	p.Categories = append(p.Categories, categories...)
	if about != categoryTopic {
		p.Pitfalls = append(p.Pitfalls, readWalkText(text, node.Line())...)
	}
}
