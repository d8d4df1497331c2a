package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/testplan/testplan/internal/code/git"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

func (f *draftFlags) draftProject(ctx context.Context, repo *git.Repo, settings config.Config, request planner.Request) (drafted, error) {
	head, err := f.headRevision(ctx, repo)
	if err != nil {
		return drafted{}, err
	}
	request.Mode, request.Head = plan.ProjectWide, head
	request.Project = planner.ProjectScope{Include: f.include, Exclude: f.exclude, Ignore: settings.Ignore}
	return draftTo(ctx, repo, f.out, request)
}

// projectPlan is the usual path, unless the one project-wide plan that testplan drafted here has been renamed.
func projectPlan(repo *git.Repo) string {
	if exists(filepath.Join(repo.WorkTree(), planner.ProjectPath)) {
		return planner.ProjectPath
	}
	entries, _ := os.ReadDir(filepath.Join(repo.WorkTree(), plan.Dir)) // no folder, no plan
	var found []string
	for _, entry := range entries {
		file := plan.Dir + "/" + entry.Name()
		if !entry.Type().IsRegular() || path.Ext(file) != ".md" {
			continue
		}
		if p, err := readPlan(filepath.Join(repo.WorkTree(), file)); err == nil && p.Mode == plan.ProjectWide && p.Origin.Drafter != "" {
			found = append(found, file)
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	return planner.ProjectPath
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
	fmt.Fprintf(out, "\nClaims: %d. Hypotheses: %d covered, %d partial, %d not covered. Scenarios: %d.\n",
		len(d.Plan.Claims), counts["covered"], counts["partial"], counts["not covered"], len(d.Plan.Scenarios))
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
