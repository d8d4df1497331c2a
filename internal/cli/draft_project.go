package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// describeProject opens the commit that a project-wide plan is about.
func (f *draftFlags) describeProject(ctx context.Context, w *workspace, head string, request *planner.Request) error {
	c, err := w.openCommit(ctx, head)
	if err != nil {
		return err
	}
	request.Mode, request.Change = plan.ProjectWide, c
	request.Project = planner.ProjectScope{Include: f.include, Exclude: f.exclude, Ignore: c.Ignore}
	return nil
}

func countVerdicts(p *plan.Plan) map[string]int {
	counts, seen := map[string]int{}, map[string]bool{}
	for _, row := range p.Coverage {
		for _, id := range row.Hypotheses {
			if !seen[id] {
				seen[id] = true
				counts[markdown.Plain(row.Verdict)]++
			}
		}
	}
	return counts
}

// writeCoverage sums up a project-wide plan's matrix, and says how it has changed.
func writeCoverage(out io.Writer, d drafted) {
	if d.Plan.Mode != plan.ProjectWide {
		return
	}
	counts := countVerdicts(d.Plan)
	fmt.Fprintf(out, "\nClaims: %d. ", len(d.Plan.Claims))
	if len(d.Plan.Hypotheses) == 0 && d.Drafter == planner.DrafterRules {
		fmt.Fprintln(out, "Rules judge no test and write no scenario. Set TESTPLAN_MODEL for those.")
	} else {
		fmt.Fprintf(out, "Hypotheses: %d covered, %d partial, %d not covered. Scenarios: %d.\n",
			counts["covered"], counts["partial"], counts["not covered"], len(d.Plan.Scenarios))
	}
	if d.Gaps == nil {
		return
	}
	if len(d.Gaps.Opened)+len(d.Gaps.Closed) == 0 {
		fmt.Fprintln(out, "No gap opened or closed since the last draft.")
	}
	for _, gap := range d.Gaps.Opened {
		fmt.Fprintln(out, "Gap opened:", printable(gap))
	}
	for _, gap := range d.Gaps.Closed {
		fmt.Fprintln(out, "Gap closed:", printable(gap))
	}
}
