package planner

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

// The plan of a small change should not outweigh the change by much.
const (
	smallChangeLines = 25
	smallPlanBytes   = 12_000
	leastScenarios   = 2
)

// shortened returns an outline with less in it, where its plan has more bytes than the change
// warrants. It returns nil where the plan fits, or holds nothing more that can go.
func (d *changeDraft) shortened(o *outline.Outline, size int) *outline.Outline {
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
	// A scenario that is dropped leaves its hypothesis in §9. One that may fail, by the drafter's word, stays.
	for i, s := range slices.Backward(o.Scenarios) {
		warns := slices.ContainsFunc(o.Warnings, func(w outline.Warning) bool { return w.Scenario == s.Key })
		mayFail := s.Expected != (plan.Prediction{}) && s.Expected.Change != plan.Pass
		stays := mayFail || warns || d.wasDrafted(s.Name) || d.testsKeptClaim(o, s)
		if len(o.Scenarios) > leastScenarios && !stays {
			shorter.Scenarios = slices.Delete(slices.Clone(o.Scenarios), i, i+1)
			shorter.Hypotheses = withSketchOf(s, o.Hypotheses)
			return &shorter
		}
	}
	return withOneOfEach(o)
}

// withSketchOf leaves a reader enough of a dropped scenario to write its test.
func withSketchOf(s outline.Scenario, hypotheses []outline.Hypothesis) []outline.Hypothesis {
	hypotheses = slices.Clone(hypotheses)
	for i, h := range hypotheses {
		if slices.Contains(s.Hypotheses, h.Key) && !s.StockName {
			hypotheses[i].Sketch = sketchOf(s)
		}
	}
	return hypotheses
}

// sketchOf has the steps as well as the oracle, which refers to their cases and values.
func sketchOf(s outline.Scenario) string {
	var parts []string
	for _, part := range [][2]string{{"Workload", s.Workload}, {"Faults", s.Faults}, {"Oracle", s.Oracle}} {
		if text := strings.TrimRight(part[1], ". "); text != "" {
			parts = append(parts, part[0]+": "+text+".")
		}
	}
	return strings.Join(parts, " ")
}

// withOneOfEach keeps one of each thing that a plan can have several of and still test the same.
// It returns nil where there is no more than that.
func withOneOfEach(o *outline.Outline) *outline.Outline {
	shorter := *o
	cut := len(o.Architecture) > 1 || len(o.Missing) > 1 || len(o.Questions) > 1
	shorter.Architecture = take.First(o.Architecture, 1)
	shorter.Missing, shorter.Questions = take.First(o.Missing, 1), take.First(o.Questions, 1)
	shorter.Hypotheses = slices.Clone(o.Hypotheses)
	for i, h := range o.Hypotheses {
		shorter.Hypotheses[i].Where, cut = take.First(h.Where, 1), cut || len(h.Where) > 1
	}
	if !cut {
		return nil
	}
	return &shorter
}

// testsKeptClaim reports whether a scenario tests a claim of the claims file.
func (d *changeDraft) testsKeptClaim(o *outline.Outline, s outline.Scenario) bool {
	var keys []string
	for _, h := range o.Hypotheses {
		if slices.Contains(s.Hypotheses, h.Key) {
			keys = append(keys, h.Claims...)
		}
	}
	return slices.ContainsFunc(o.Claims, func(c outline.Claim) bool {
		return slices.Contains(keys, c.Key) && c.Source.Path != "" && c.Source.Path == d.ClaimsFile
	})
}

// wasDrafted reports whether the previous plan has a scenario of that name.
func (d *changeDraft) wasDrafted(name string) bool {
	return slices.Contains(d.earlierScenarios(), name)
}

func (d *changeDraft) earlierScenarios() []string {
	if d.previous == nil {
		return nil
	}
	var names []string
	for _, s := range d.previous.Scenarios {
		names = append(names, s.Name)
	}
	return names
}
