package plan

import (
	"regexp"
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
	if text = strings.TrimSpace(text); text != "" {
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

func readFields(nodes []markdown.Node, words vocabulary, runOn bool) []*field {
	r := fieldReader{vocabulary: words, runOn: runOn, fields: []*field{{}}}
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
	if deeper && !open.groups() && !afterCell && (found.size == 0 || open.empty() || open.absorbing || indented && !found.bold) {
		if open.absorbing = true; node.Kind == markdown.Item && len(open.pieces) > 0 {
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
	if name := namedArm.FindStringSubmatch(head(node.Text)); id == "" && name != nil && node.Kind == markdown.Heading {
		id, rest = "/"+strings.ToLower(name[1]), node.Text[len(name[0]):]
	}
	if planid.IsArm(id) {
		r.open(labelArm, node, node.Line()).arm = id
		r.split(node, rest, true)
		return
	}
	switch {
	case found.size > 0:
		opened := r.open(found.label, node, node.Line())
		opened.arm, opened.bold, opened.several = found.arm, found.bold, found.several
		r.split(node, node.Text[found.size:], r.current().groups() || !found.bold && node.Kind == markdown.Paragraph)
	case open.label != labelNone && (deeper || node.Kind == markdown.Paragraph && (open.empty() || open.opener.Kind == markdown.Heading)):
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
		if last = c; c == '`' {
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

// foundLabel is a label that takes up the first size bytes of a text.
type foundLabel struct {
	label   Label
	size    int
	bold    bool
	arm     string
	several []Label
}

var (
	emphasised   = regexp.MustCompile(`^(\*{1,3}|_{1,3})([^*_]{1,80})(?:\*{1,3}|_{1,3})(?:\s*\([^()]{0,60}\))?(\s*:|\s+[-–—→]\s|\.)?`)
	plainLabel   = regexp.MustCompile(`^([^:*]{1,80}?)(?::(?:\s|$)|\s[-–—]\s|$)`)
	namedArm     = regexp.MustCompile("^(?i)arm:?\\s+[*`]*([\\w-]+)[*`]*(?:$|:| [-–—(])")
	blockInTitle = regexp.MustCompile(`^(?i)[*_]{0,3}[\pL /,-]{1,40}\((?:§\s*)?7\.M(\.S)?\)[*_:]{0,4}`)
	joinedLabels = regexp.MustCompile(`^\*{0,3}([\pL /,&+]{1,60})(?::\*{0,3}|\*{1,3}:)`)
	blockName    = regexp.MustCompile(`^(?i)[*_]{0,3}(?:§\s*)?7\.M(\.S)?\b(?:[^:*\n]{0,80})[*_:]{0,4}`)
)

// labelAt reads the label that text starts with. Within a node, only one with a colon counts.
func (v vocabulary) labelAt(text string, startsNode bool) foundLabel {
	start := head(text)
	if label, ok := blockLabel(start); ok && v.holdsBlocks() {
		name := blockName.FindString(start)
		if !startsNode && !strings.HasPrefix(name, "**") {
			return foundLabel{}
		}
		found := foundLabel{label: label, size: len(name), bold: name[0] == '*'}
		if arms := planid.List(name, "S"); len(arms) > 0 && planid.IsArm(arms[0]) {
			found.arm = arms[0]
		}
		if at := notApplicable.FindStringIndex(name); at != nil {
			found.size = at[0]
		}
		return found
	}
	if startsNode && v.holdsBlocks() && strings.Contains(start, "7.") {
		if match := blockInTitle.FindStringSubmatch(start); match != nil {
			return foundLabel{label: blockOf(match[1]), size: len(match[0]), bold: true}
		}
	}
	if name, _, _ := strings.Cut(start, ":"); (startsNode || strings.HasPrefix(start, "*")) && (strings.ContainsAny(name, "/,&+") || strings.Contains(name, " and ")) {
		if match := joinedLabels.FindStringSubmatch(start); match != nil && v.several(match[1]) != nil {
			labels := v.several(match[1])
			return foundLabel{label: labels[0], size: len(match[0]), bold: start[0] == '*', several: labels}
		}
	}
	if match := emphasised.FindStringSubmatch(start); match != nil {
		label, exact := v.find(match[2], startsNode && strings.Contains(match[0], ":"))
		if label != labelNone && (startsNode || strings.ContainsAny(match[0], ":→")) {
			return foundLabel{label: label, size: len(match[0]), bold: exact}
		}
		// The whole of "Oracle: x" may be bold.
		if inner := v.labelAt(match[2], false); startsNode && inner.size > 0 {
			return foundLabel{label: inner.label, size: len(match[1]) + inner.size, bold: true}
		}
		return foundLabel{}
	}
	if !startsNode && !strings.Contains(start[:min(len(start), 32)], ":") {
		return foundLabel{}
	}
	if match := plainLabel.FindStringSubmatch(start); match != nil && (startsNode || strings.Contains(match[0], ":")) {
		if label, _ := v.find(match[1], startsNode && strings.Contains(match[0], ":")); label != labelNone && !strings.HasSuffix(match[0], ".") {
			return foundLabel{label: label, size: len(match[0])}
		}
	}
	return foundLabel{}
}

// blockLabel says whether text starts with §7.M or §7.M.S.
func blockLabel(text string) (Label, bool) {
	if !strings.Contains(text[:min(len(text), 12)], "7.") {
		return labelNone, false
	}
	match := blockName.FindStringSubmatch(text)
	if match == nil {
		return labelNone, false
	}
	return blockOf(match[1]), true
}

func blockOf(suffix string) Label {
	if suffix == "" {
		return LabelModelBlock
	}
	return LabelSurfaceBlock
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

// fill stores a field in the slot for its label, and reports whether there is one.
func (p *Place) fill(slots []slot, f *field) bool {
	for _, s := range slots {
		if s.label == f.label {
			*s.text = p.note(f, *s.text)
			return true
		}
	}
	return false
}
