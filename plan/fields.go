package plan

import (
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// field is a labelled value, however it was laid out: list item, paragraph, heading or table row.
type field struct {
	label Label
	line  int
	// pieces are the value's own text and whatever is nested under it.
	pieces []string
	fences []markdown.Node
	// arm is set where the label names an arm, as in "§7.M for S1/api". It may lack its scenario: "/api".
	arm string
	// several is set where the value is that of more than one label.
	several []Label
	// bold is set where the label is, so that plain words in the value are no label.
	bold bool
	// opener is the node that the label stands in, and absorbing whether deeper nodes have joined it.
	opener    markdown.Node
	absorbing bool
}

func (f *field) text() string { return oneLine(strings.Join(f.pieces, " ")) }

func (f *field) empty() bool { return len(f.pieces) == 0 && len(f.fences) == 0 }

func (f *field) add(text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		f.pieces = append(f.pieces, text)
	}
}

// groups reports whether the fields below belong to this one and are not its value.
func (f *field) groups() bool {
	switch f.label {
	case LabelModelBlock, LabelSurfaceBlock, LabelArms, labelArm, labelBudgets, labelControls, labelNone:
		return true
	}
	return f.several != nil && f.empty()
}

type fieldReader struct {
	vocabulary vocabulary
	// runOn allows plain labels after any full stop, as in "Subsystem: log. Scenario: S1".
	runOn  bool
	fields []*field
	table  fieldTable
}

func readFields(nodes []markdown.Node, labels vocabulary, runOn bool) []*field {
	r := fieldReader{vocabulary: labels, runOn: runOn, fields: []*field{{}}}
	for _, node := range nodes {
		r.read(node)
	}
	return r.fields
}

func (r *fieldReader) current() *field { return r.fields[len(r.fields)-1] }

func (r *fieldReader) open(label Label, node markdown.Node, line int) *field {
	r.fields = append(r.fields, &field{label: label, line: line, opener: node})
	return r.current()
}

func (r *fieldReader) read(node markdown.Node) {
	switch node.Kind {
	case markdown.Fenced:
		r.current().fences = append(r.current().fences, node)
	case markdown.TableHead:
		r.tableHead(node)
	case markdown.Row:
		r.row(node)
	case markdown.Paragraph, markdown.Item, markdown.Heading, markdown.Tag:
		r.text(node)
	}
}

func (r *fieldReader) text(node markdown.Node) {
	open := r.current()
	found := r.vocabulary.labelAt(node.Text, true)
	isText := node.Kind == markdown.Paragraph || node.Kind == markdown.Item
	indented := node.Indent > open.opener.Indent
	deeper := isText && (indented || node.Kind == markdown.Item && open.opener.Kind != markdown.Item)
	afterCell := open.opener.Kind == markdown.Row && found.size > 0 // even an empty cell ends with its table
	isNoField := found.size == 0 || open.empty() || open.absorbing || indented && !found.bold
	if deeper && !open.groups() && !afterCell && isNoField {
		open.absorbing = true
		if node.Kind == markdown.Item && len(open.pieces) > 0 {
			last := &open.pieces[len(open.pieces)-1]
			if !strings.ContainsAny((*last)[len(*last)-1:], ".;:,") {
				*last += ";"
			}
		}
		open.add(node.Text)
		return
	}
	id, rest := definition(node)
	if open.label == LabelArms && deeper && len(planid.List(node.Text, "S")) > 1 && !strings.Contains(node.Text, ":") {
		open.add(node.Text) // the list of arms, and not the start of one
		return
	}
	name := namedArm.FindStringSubmatch(head(node.Text))
	if id == "" && name != nil && node.Kind == markdown.Heading {
		id, rest = "/"+strings.ToLower(name[1]), node.Text[len(name[0]):]
	}
	if planid.IsArm(id) {
		r.open(labelArm, node, node.Line()).arm = id
		r.split(node, rest, true)
		return
	}
	awaitsValue := open.empty() || open.opener.Kind == markdown.Heading
	switch {
	case found.label == LabelResult: // a test's message may hold anything, and none of it is a label
		r.open(found.label, node, node.Line()).add(node.Text[found.size:])
	case found.size > 0:
		opened := r.open(found.label, node, node.Line())
		opened.arm, opened.bold, opened.several = found.arm, found.bold, found.several
		r.split(node, node.Text[found.size:], r.current().groups() || !found.bold && node.Kind == markdown.Paragraph)
	case open.label != labelNone && (deeper || node.Kind == markdown.Paragraph && awaitsValue):
		open.add(node.Text)
	default:
		r.open(labelNone, node, node.Line())
		r.split(node, node.Text, false)
	}
}

// split gives text, the end of node, to the open field, and opens another at each label within it.
func (r *fieldReader) split(node markdown.Node, text string, plainLabels bool) {
	line := node.Line() + strings.Count(node.Text, "\n") - strings.Count(text, "\n")
	start, inCode, last := 0, false, byte('.')
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\n' {
			line++
		}
		if c == ' ' || c == '\n' {
			continue
		}
		afterStop := strings.IndexByte(".;)*", last) >= 0
		startsWord := i == 0 || text[i-1] == ' ' || text[i-1] == '\n'
		last = c
		if c == '`' {
			inCode = !inCode
		}
		capital := 'A' <= c && c <= 'Z'
		mayBePlain := plainLabels && (capital || afterStop) || r.runOn && capital && afterStop && !r.current().bold
		if inCode || !startsWord || c != '*' && c != '_' && !mayBePlain {
			continue
		}
		if found := r.vocabulary.labelAt(text[i:], false); found.size > 0 {
			r.current().add(text[start:i])
			opened := r.open(found.label, node, line)
			opened.arm, opened.several = found.arm, found.several
			line += strings.Count(text[i:i+found.size], "\n")
			start = i + found.size
			i, last = start-1, ':'
		}
	}
	r.current().add(text[start:])
}

// note records where a field is written, and returns its text after any that the label had before.
func (p *Place) note(f *field, before string) string {
	if p.Fields == nil {
		p.Fields = map[Label]int{}
	}
	if !p.Has(f.label) {
		p.Fields[f.label] = f.line
	}
	if len(before) > maxRepeatedField {
		return before
	}
	return joinNonEmpty("; ", before, f.text())
}

// maxRepeatedField keeps a label that is repeated without end from costing quadratic time.
const maxRepeatedField = 16 << 10

// fill stores a field in the slot for its label, if there is one.
func (p *Place) fill(slots []slot, f *field) {
	for _, s := range slots {
		if s.label == f.label {
			*s.text = p.note(f, *s.text)
		}
	}
}
