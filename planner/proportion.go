package planner

import (
	"slices"

	"github.com/testplan/testplan/planner/internal/outline"
)

// The plan of a small change should not outweigh the change by much.
const (
	smallChangeLines = 25
	smallPlanBytes   = 10_000
	leastScenarios   = 2
)

// shortened returns an outline with less in it, where its plan has more bytes than the change
// warrants. It returns nil where the plan fits, or holds nothing more that can go.
func (d *drafting) shortened(o *outline.Outline, size int) *outline.Outline {
	lines := 0
	for _, file := range d.Scope.Files {
		if file.Harmless == "" {
			lines += file.Added + file.Removed
		}
	}
	if lines > smallChangeLines || size <= smallPlanBytes {
		return nil
	}
	shorter := *o
	if len(o.Architecture) > 2 {
		shorter.Architecture = o.Architecture[:2]
		return &shorter
	}
	// A scenario that is dropped leaves its hypothesis in §9. One that is expected to fail stays.
	for i, s := range slices.Backward(o.Scenarios) {
		if len(o.Scenarios) > leastScenarios && s.Expected.Change != outline.Fail && !d.wasDrafted(s.Name) {
			shorter.Scenarios = slices.Delete(slices.Clone(o.Scenarios), i, i+1)
			return &shorter
		}
	}
	return nil
}

// wasDrafted reports whether the previous plan has a scenario of that name.
func (d *drafting) wasDrafted(name string) bool { return slices.Contains(d.earlierScenarios(), name) }

func (d *drafting) earlierScenarios() []string {
	if d.previous == nil {
		return nil
	}
	var names []string
	for _, s := range d.previous.Scenarios {
		names = append(names, s.Name)
	}
	return names
}
