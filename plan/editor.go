package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
)

// editor changes a plan's lines as its drafter would: what counted as generated still does.
// Each step parses the plan again, and after a failure none does anything.
type editor struct {
	*Plan
	err error
}

func (e *editor) fail(err error) { e.err = cmp.Or(e.err, err) }

// splice puts text in place of the lines from start up to end.
func (e *editor) splice(start, end int, text string) {
	if e.err != nil {
		return
	}
	next, err := parse(e.file.spliced(start, end, text))
	if err == nil {
		next, err = restamped(e.file, next)
	}
	if err != nil {
		e.fail(err)
		return
	}
	e.Plan = next
}

func (e *editor) replace(node markdown.Node, text string) { e.splice(node.Start, node.End, text) }

// remove also takes the blank line that a paragraph would leave doubled.
func (e *editor) remove(node markdown.Node) {
	if e.file.isBlank(node.Start-1) && e.file.isBlank(node.End) {
		node.Start--
	}
	e.replace(node, "")
}

func (e *editor) insertParagraph(line int, text string) {
	if !e.file.isBlank(line) {
		text += "\n\n"
	}
	e.splice(line, line, "\n"+text)
}

// addField writes a field in the list that has the scenario's oracle, or else after its own text.
func (e *editor) addField(s *Scenario, text string) {
	f := e.file
	line := max(s.Fields[LabelOracle], s.Fields[LabelExpected], s.Fields[LabelCoveredBy])
	for _, result := range s.Results {
		line = max(line, result.Line)
	}
	parent, _, isArm := strings.Cut(s.ID, "/")
	nodes := slices.DeleteFunc(slices.Clone(f.nodesOf(parent)), func(n markdown.Node) bool { return n.End < s.Line })
	at := slices.IndexFunc(nodes, func(n markdown.Node) bool { return n.Start < line && line <= n.End })
	if at >= 0 && nodes[at].Kind == markdown.Item {
		item, end := nodes[at], at+1
		for end < len(nodes) && nodes[end].Indent > item.Indent {
			end++
		}
		e.splice(nodes[end-1].End, nodes[end-1].End, strings.Repeat(" ", item.Indent)+f.bullet(item)+text)
		return
	}
	if len(nodes) == 0 || isArm && (nodes[0].Kind == markdown.Row || nodes[0].Kind == markdown.TableHead) {
		e.fail(fmt.Errorf("%s stands in a table, which has no room for a record: give it a heading", s.ID))
		return
	}
	end := len(nodes)
	for _, arm := range e.Scenario(parent).Arms {
		if i := slices.IndexFunc(nodes, func(n markdown.Node) bool { return n.End >= arm.Line }); i > 0 {
			end = min(end, i)
		}
	}
	for end > 1 && end < len(nodes) && nodes[end].Kind == markdown.Row {
		end-- // a table of arms stays whole
	}
	e.insertParagraph(nodes[end-1].End, text)
}

// restamped updates the comment that tells generated text from edits, after one splice.
func restamped(before *file, p *Plan) (*Plan, error) {
	f := p.file
	at := slices.IndexFunc(f.nodes, isState)
	if at < 0 {
		return p, nil
	}
	comment := f.raw(f.nodes[at])
	for id, records := range before.state.generated {
		word := func(records []record) string { return " " + string(id) + "=" + recordList(records) }
		now := afterSplice(records, before.unitsOf(id), f.unitsOf(id))
		comment = strings.Replace(comment, word(records), word(now), 1)
	}
	return parse(f.spliced(f.nodes[at].Start, f.nodes[at].End, comment))
}

// afterSplice returns a section's records once one unit has been added, removed or rewritten.
// A unit that a person had edited has no record, and gets none.
func afterSplice(records []record, before, after []*unit) []record {
	same := 0
	for same < min(len(before), len(after)) && before[same].sum == after[same].sum {
		same++
	}
	records = slices.Clone(records)
	if len(after) > len(before) {
		return slices.Insert(records, min(same, len(records)), record{sum: after[same].sum})
	}
	at := slices.IndexFunc(records, func(r record) bool { return same < len(before) && r.sum == before[same].sum })
	switch {
	case at < 0:
	case len(after) < len(before):
		return slices.Delete(records, at, at+1)
	default:
		records[at].sum = after[same].sum
	}
	return records
}

// spliced returns the file with text in place of the lines from start up to end.
func (f *file) spliced(start, end int, text string) []byte {
	before := strings.Join(f.lines[:start], "")
	if start > 0 && strings.TrimRight(before, "\r\n") == before {
		before += f.newline()
	}
	return f.encode(before + withNewlines(text, f.newline()) + strings.Join(f.lines[end:], ""))
}

// raw is a node's lines as the file has them, without the last one's ending.
func (f *file) raw(node markdown.Node) string {
	return strings.TrimRight(strings.Join(f.lines[node.Start:node.End], ""), "\r\n")
}

func (f *file) isBlank(line int) bool {
	return line >= len(f.lines) || line >= 0 && strings.TrimSpace(f.lines[line]) == ""
}

// bullet is an item's marker, since another would start a new list.
func (f *file) bullet(item markdown.Node) string {
	if line := strings.TrimSpace(f.lines[item.Start]); line[0] == '*' || line[0] == '+' {
		return line[:1] + " "
	}
	return "- "
}

// textNodeAt returns the paragraph or list item that starts at a line.
func (f *file) textNodeAt(line int) (markdown.Node, bool) {
	at := slices.IndexFunc(f.nodes, func(n markdown.Node) bool { return n.Line() == line && n.Kind <= markdown.Item })
	if at < 0 {
		return markdown.Node{}, false
	}
	return f.nodes[at], true
}

// nodesOf returns the nodes that define a warning, claim, hypothesis or scenario, or nil.
func (f *file) nodesOf(id string) []markdown.Node {
	for first := range f.nodes {
		if b, ok := f.blocks[first]; ok && b.id == id {
			return f.nodes[first:b.end]
		}
	}
	return nil
}

// unitsOf splits the first section with that id.
func (f *file) unitsOf(id SectionID) []*unit {
	at := slices.IndexFunc(f.parts, func(in part) bool { return in.id == id })
	if at < 0 {
		return nil
	}
	return f.units(f.parts[at])
}
