package markdown

import "strings"

// setCells splits a table row. Where it has more cells than width, its author forgot that a pipe
// ends a cell even within a code span.
func (n *Node) setCells(row string, width int) {
	row = n.content(row)
	n.Cells = splitCells(row, false)
	if width > 0 && len(n.Cells) > width {
		n.Cells = splitCells(row, true)
	}
	n.Text = strings.Join(n.Cells, " | ")
}

func splitCells(row string, spareCode bool) []string {
	row = strings.TrimPrefix(row, "|")
	var cells []string
	start, inCode := 0, false
	for i := range len(row) {
		switch {
		case i > 0 && row[i-1] == '\\':
		case row[i] == '`':
			inCode = spareCode && !inCode
		case row[i] == '|' && !inCode:
			cells = append(cells, cellText(row[start:i]))
			start = i + 1
		}
	}
	if start < len(row) || len(cells) == 0 {
		cells = append(cells, cellText(row[start:]))
	}
	return cells
}

func cellText(cell string) string {
	if strings.Contains(cell, "<") && !strings.Contains(cell, `\<`) {
		cell = MapProse(cell, func(prose string) string { return lineBreakTag.ReplaceAllString(prose, " ") })
	}
	return strings.TrimSpace(strings.ReplaceAll(cell, `\|`, "|"))
}
