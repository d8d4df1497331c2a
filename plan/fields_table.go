package plan

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// fieldTable is what a table's head says of the fields in it.
type fieldTable struct {
	// labels is set where each column is a field, and arms where each is an arm.
	labels []Label
	arms   []string
	// armsDown is set where each row is an arm.
	armsDown bool
}

func armIn(cell string) string {
	if id, _ := planid.Cut(strings.TrimLeft(cell, "*`_")); planid.IsArm(id) {
		return id
	}
	return ""
}

func (r *fieldReader) tableHead(node markdown.Node) {
	cells := node.Cells[:min(len(node.Cells), maxColumns)]
	labels := mapped(cells, func(cell string) Label { return r.vocabulary.labelAt(cell, true).label })
	arms := mapped(cells, armIn)
	r.table = fieldTable{armsDown: slices.Contains([]string{"arm", "arm id", "scenario arm"}, normal(cells[0]))}
	// A table under an empty field is its value, and one with labels down the side has none across.
	isValue := r.current().empty() && !r.current().groups() && !r.table.armsDown
	switch {
	case arms[0] == "" && slices.Max(arms) != "":
		r.table.arms = arms
	case isValue:
	case slices.Max(labels[min(1, len(labels)-1):]) != labelNone && len(labels) > 1:
		r.table.labels = labels
	case labels[0] != labelNone:
		r.row(node)
	}
}

func (r *fieldReader) row(node markdown.Node) {
	table, first, arm := r.table, r.vocabulary.labelAt(node.Cells[0], true), armIn(node.Cells[0])
	if name := normal(node.Cells[0]); arm == "" && table.armsDown && name != "" {
		arm = "/" + strings.ReplaceAll(name, " ", "-")
	}
	if arm != "" {
		r.open(labelArm, node, node.Line()).arm = arm
	}
	hasRowName := table.labels != nil && table.labels[0] != labelNone
	switch {
	case table.arms != nil && first.size > 0:
		for i, cell := range node.Cells[:min(len(node.Cells), len(table.arms))] {
			if table.arms[i] != "" {
				r.open(first.label, node, node.Line()).arm = table.arms[i]
				r.current().add(cell)
			}
		}
	case table.labels != nil && (arm != "" || first.size == 0 && (hasRowName || r.current().label == labelArm)):
		owner := r.current()
		for i, cell := range node.Cells[:min(len(node.Cells), len(table.labels))] {
			if table.labels[i] != labelNone && (i > 0 || arm == "") {
				r.open(table.labels[i], node, node.Line()).add(cell)
			} else if arm != "" {
				owner.add(cell) // it may hold the arm's status or file
			}
		}
	case first.size > 0 && arm == "":
		r.open(first.label, node, node.Line()).arm = first.arm
		afterLabel := strings.TrimSpace(node.Cells[0][first.size:])
		value := joinNonEmpty(", ", append([]string{afterLabel}, node.Cells[1:]...)...)
		r.split(node, value, r.current().groups())
	case r.current().opener.Kind == markdown.Row && r.current().label != labelArm:
		r.open(labelNone, node, node.Line())
	default:
		r.current().add(strings.Join(node.Cells, ": ") + ";")
	}
}
