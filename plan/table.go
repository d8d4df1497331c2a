package plan

import (
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
)

// row is a table row that is read by the words in its columns' heads.
type row struct {
	Place
	node  int
	heads []string // in normal form
	cells []string
}

// rows returns the rows of every table in a section.
func (f *file) rows(in part) []row {
	var rows []row
	var heads []string
	for i := in.first; i < in.end; i++ {
		switch node := f.nodes[i]; node.Kind {
		case markdown.TableHead:
			heads = mapped(node.Cells, normal)
		case markdown.Row:
			rows = append(rows, row{Place: Place{Line: node.Line()}, node: i, heads: heads, cells: node.Cells})
		}
	}
	return rows
}

// maxColumns bounds the search for a column, so that a very wide head cannot slow every row.
const maxColumns = 32

// column returns the first column whose head has a word that starts with a stem, trying stems in order, or -1.
func (r row) column(stems ...string) int {
	for _, stem := range stems {
		for i, head := range r.heads[:min(len(r.heads), maxColumns)] {
			if strings.HasPrefix(head, stem) || strings.Contains(head, " "+stem) {
				return i
			}
		}
	}
	return -1
}

func (r row) has(stems ...string) bool { return r.column(stems...) >= 0 }

func (r row) cell(stems ...string) string { return r.at(r.column(stems...)) }

// cellOr falls back on the column's usual position.
func (r row) cellOr(position int, stems ...string) string {
	if r.has(stems...) {
		return r.cell(stems...)
	}
	return r.at(position)
}

func (r row) at(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return oneLine(r.cells[column])
}

func (r row) text() string { return strings.Join(r.cells, " | ") }

// entries splits a section's text outside tables into top-level list items and paragraphs, each with
// the nodes nested under it.
func (f *file) entries(in part) []part {
	var entries []part
	for i := in.first; i < in.end; {
		node, end := f.nodes[i], i+1
		if node.Kind == markdown.Paragraph || node.Kind == markdown.Item {
			for end < in.end && f.nodes[end].Indent > node.Indent && f.nodes[end].Kind != markdown.Heading {
				end++
			}
			entries = append(entries, part{first: i, end: end})
		}
		i = end
	}
	return entries
}

// flatText is all the text of some nodes on one line.
func (f *file) flatText(in part) string {
	return oneLine(strings.Join(mapped(f.nodes[in.first:in.end], func(n markdown.Node) string { return n.Text }), " "))
}

// prose is the paragraphs and list items of a section, one a line.
func (f *file) prose(in part) string {
	var out strings.Builder
	previous := markdown.Node{Start: -1}
	for _, node := range f.nodes[in.first:in.end] {
		if node.Kind != markdown.Paragraph && node.Kind != markdown.Item {
			continue
		}
		if out.Len() > 0 {
			out.WriteString("\n")
			if previous.End < node.Start {
				out.WriteString("\n")
			}
		}
		if node.Kind == markdown.Item {
			out.WriteString("- ")
		}
		out.WriteString(oneLine(node.Text))
		previous = node
	}
	return out.String()
}

// items lists a section's entries and rows, without the sentence that stands for none.
func (f *file) items(in part) []string {
	items := append(mapped(f.entries(in), f.flatText), mapped(f.rows(in), row.text)...)
	if len(items) == 1 && normal(items[0]) == normal(none) {
		return nil
	}
	return items
}
