package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
)

// writer builds Markdown out of blocks, with one blank line between them.
type writer struct{ blocks []string }

func (w *writer) bytes() []byte { return []byte(strings.Join(w.blocks, "\n\n") + "\n") }

// add takes lines that are already safe.
func (w *writer) add(lines ...string) {
	if block := strings.Join(lines, "\n"); block != "" {
		w.blocks = append(w.blocks, block)
	}
}

func (w *writer) section(id SectionID) { w.add("## " + id.Heading()) }

func (w *writer) prose(text string) { w.add(markdown.Block(text)) }

// orElse writes a sentence where write adds nothing, so that the section does not look forgotten.
func (w *writer) orElse(sentence string, write func()) {
	before := len(w.blocks)
	write()
	if len(w.blocks) == before {
		w.add(sentence)
	}
}

func (w *writer) folded(summary string, write func()) {
	before := len(w.blocks)
	write()
	if len(w.blocks) > before {
		w.blocks = slices.Insert(w.blocks, before, "<details><summary>"+summary+"</summary>")
		w.add("</details>")
	}
}

func (w *writer) list(items []string, numbered bool) {
	var lines []string
	for _, item := range items {
		marker := "- "
		if numbered {
			marker = strconv.Itoa(len(lines)+1) + ". "
		}
		if text := markdown.Inline(item); text != "" {
			lines = append(lines, marker+text)
		}
	}
	w.add(lines...)
}

// labelled is a field to write.
type labelled struct {
	label Label
	text  string
}

// fields writes a list of those that have a value.
func (w *writer) fields(fields ...labelled) { w.add(fieldLines(fields)...) }

func fieldLines(fields []labelled) []string {
	var lines []string
	for _, field := range fields {
		if text := withoutBold(field.text); text != "" {
			lines = append(lines, "- "+bold(field.label)+" "+text)
		}
	}
	return lines
}

// withoutBold is markdown.Inline for places where bold words would read as a label.
func withoutBold(text string) string {
	return markdown.Inline(markdown.MapProse(markdown.Inline(text), boldRemover.Replace))
}

var boldRemover = strings.NewReplacer(`\\`, `\\`, `\*`, `\*`, "**", "")

func bold(label Label) string { return "**" + string(label) + ":**" }

// writeTable writes a row for each item, and nothing where there are none.
func writeTable[T any](w *writer, items []T, cells func(T) []string, columns ...string) {
	if len(items) == 0 {
		return
	}
	lines := []string{tableRow(columns), strings.Repeat("|---", len(columns)) + "|"}
	for _, item := range items {
		lines = append(lines, tableRow(cells(item)))
	}
	w.add(lines...)
}

func tableRow(cells []string) string {
	var row strings.Builder
	for _, cell := range cells {
		row.WriteString("| " + markdown.Cell(cell) + " ")
	}
	return row.String() + "|"
}

func commas(items []string) string { return strings.Join(items, ", ") }

// joinNonEmpty joins the parts that have text.
func joinNonEmpty(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, isEmpty), separator)
}

func isEmpty(text string) bool { return text == "" }

func mapped[T, U any](items []T, convert func(T) U) []U {
	var out []U
	for _, item := range items {
		out = append(out, convert(item))
	}
	return out
}
