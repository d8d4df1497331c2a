package plan

import (
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

func (p *Plan) readScenarios(in part) {
	f := p.file
	openers := f.scenarioOpeners(in)
	notes := part{first: in.first, end: append(openers, in.end)[0]}
	p.ScenarioNotes = joinNonEmpty("\n\n", p.ScenarioNotes, f.prose(notes))
	shared := sharedFields(f.nodes[notes.first:notes.end])
	for i, first := range openers {
		end := in.end
		if i+1 < len(openers) {
			end = openers[i+1]
		}
		end = f.beforeComments(first, end)
		id, name := definition(f.nodes[first])
		f.blocks[first] = block{id: id, end: end}
		s := &Scenario{Place: Place{Line: f.nodes[first].Line()}, ID: id}
		r := scenarioReader{scenario: s, target: s, arms: map[string]int{}}
		// With no blank line after a bold title, the first fields are part of its paragraph.
		name, below, _ := strings.Cut(name, "\n")
		r.scenario.Name = plainName(name)
		opening := markdown.Node{Start: f.nodes[first].Start + 1, Indent: f.nodes[first].Indent, Text: below}
		nodes := append([]markdown.Node{opening}, f.nodes[first+1:end]...)
		for _, field := range readFields(nodes, scenarioWords, false) {
			r.take(field)
		}
		r.finish(shared)
		p.Scenarios = append(p.Scenarios, *r.scenario)
	}
}

const idList = `((?:(?:claims?|hypothes[ie]s|and|[CHM]-?\d+)\b[\s,*/–-]*)+)`

// linksInProse read "This scenario falsifies C1 and closes H3, using fuzzing". The first group is a denial.
var linksInProse = map[Label]*regexp.Regexp{
	LabelFalsifies: regexp.MustCompile(`(?i)(\bnot |n['’]t |cannot )?\bfalsif(?:y|ies)[\s*]+` + idList),
	LabelCloses:    regexp.MustCompile(`(?i)(\bnot |n['’]t |cannot )?\bcloses?[\s*]+` + idList),
	LabelTechnique: regexp.MustCompile(`(?i)(\bnot )?\b(?:using|uses|by|via) ` +
		`((?:[\w-]+ ){0,2}(?:testing|fuzzing|simulation|injection|chaos|jepsen|benchmark\w*))\b`),
}

// takeOpening lets the scenario's first sentences stand in for links that have no field.
func (r *scenarioReader) takeOpening() {
	r.target, r.armOpener = r.scenario, nil
	for _, prose := range r.opening {
		for label, link := range linksInProse {
			match := link.FindStringSubmatch(prose.text())
			if match != nil && match[1] == "" && !r.scenario.Has(label) {
				r.take(&field{label: label, line: prose.line, pieces: match[2:]})
			}
		}
	}
}

// scenarioOpeners returns the nodes that open scenarios: headings or, without any, bold lines or summaries.
func (f *file) scenarioOpeners(in part) []int {
	var headings, others []int
	for i := in.first; i < in.end; i++ {
		node := f.nodes[i]
		switch id, _ := definition(node); {
		case !strings.HasPrefix(id, "S") || planid.IsArm(id):
		case node.Kind == markdown.Heading:
			// A deeper heading that repeats the id, such as "S1 skeleton", opens no scenario.
			last := len(headings) - 1
			if last < 0 || node.Level <= f.nodes[headings[last]].Level || !f.repeatsID(headings[last], id) {
				headings = append(headings, i)
			}
		case node.Indent == 0 && looksLikeTitle(node):
			others = append(others, i)
		}
	}
	if headings != nil {
		return headings
	}
	return others
}

func looksLikeTitle(node markdown.Node) bool {
	text := strings.ToLower(head(node.Text))
	return node.Kind == markdown.Tag || strings.HasPrefix(text, "**") || strings.HasPrefix(text, "scenario")
}

func (f *file) repeatsID(opener int, id string) bool {
	opened, _ := definition(f.nodes[opener])
	return opened == id
}

// sharedFields are those that §7 states once, under their full label, for all of its scenarios.
func sharedFields(notes []markdown.Node) map[Label]*field {
	shared := map[Label]*field{}
	for _, field := range readFields(notes, scenarioWords, true) {
		const longestNote = 1000
		note := field.opener.Text[:min(len(field.opener.Text), longestNote)]
		canBeShared := field.text() != "" && field.label != LabelDeclined
		if canBeShared && strings.Contains(normal(note), normal(string(field.label))) {
			field.pieces = []string{field.text()}
			shared[field.label] = field
		}
	}
	return shared
}
