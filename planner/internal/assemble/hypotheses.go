package assemble

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

func (a *assembly) writeHypotheses() {
	const mostPlaces = 3
	for _, h := range a.hypotheses {
		a.Plan.Hypotheses = append(a.Plan.Hypotheses, plan.Hypothesis{
			ID: h.id, Title: clause(h.Title), Claims: ids(h.claims),
			Because:   cited(h.Because, take.First(h.Where, mostPlaces)...),
			Subsystem: cmp.Or(Prose(h.Subsystem), subsystemOf(a.anchorOf(h))),
		})
	}
}

// subsystemOf is a file's folder, or its own name where the folder says nothing.
func subsystemOf(file string) string {
	name := path.Base(path.Dir(file))
	if slices.Contains([]string{".", "src", "lib", "internal", "pkg", "server"}, name) {
		name = strings.TrimSuffix(path.Base(file), path.Ext(file))
	}
	return cmp.Or(markdown.Text(name), "unknown")
}
