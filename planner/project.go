package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/internal/code/git"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/assemble"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/inventory"
	"github.com/testplan/testplan/planner/internal/outline"
	"github.com/testplan/testplan/planner/internal/project"
)

// ProjectPath is where a project-wide plan lives unless the request says otherwise.
const ProjectPath = plan.Dir + "/project-wide.md"

// ProjectScope chooses the production code of a project-wide plan, by folders or globs.
type ProjectScope struct {
	// Include defaults to all but examples, tools, benchmarks and vendored code. Exclude wins over it.
	// A pattern in either that matches no file is an error.
	Include, Exclude []string
	// Ignore is excluded too, and may match nothing.
	Ignore []string
}

// GapChanges names the hypotheses whose coverage differs from the previous project-wide plan's.
type GapChanges struct {
	Opened []string `json:"opened"`
	Closed []string `json:"closed"`
}

// ErrOtherMode reports a previous plan that is project-wide where a change's is drafted, or the reverse.
var ErrOtherMode = errors.New("the previous plan is of the other mode")

// projectDraft is the state of drafting a project-wide plan.
type projectDraft struct {
	Request
	tree     *source.Tree
	analysis *project.Analysis
	previous *plan.Plan
}

func draftProject(ctx context.Context, request Request) (*Result, error) {
	d := &projectDraft{Request: request}
	d.Path = cmp.Or(d.Path, ProjectPath)
	if d.Progress == nil {
		d.Progress = func(string, int, int) {}
	}
	repo, err := git.Open(ctx, cmp.Or(d.Dir, "."))
	if err != nil {
		return nil, err
	}
	d.Dir = repo.Dir()
	if d.Head, err = repo.Resolve(ctx, cmp.Or(d.Head, "HEAD")); err != nil {
		return nil, err
	}
	if len(d.Previous) > 0 {
		if d.previous, err = plan.Parse(d.Previous); err != nil {
			return nil, fmt.Errorf("reading the previous plan: %w", err)
		} else if d.previous.Mode != plan.ProjectWide {
			return nil, ErrOtherMode
		}
	}
	if d.tree, err = source.Open(ctx, repo, d.Head); err != nil {
		return nil, err
	}
	defer d.tree.Close()
	if err := d.analyse(ctx); err != nil {
		return nil, err
	}
	result, err := d.draft(ctx)
	// A cancelled run reads as a repository with nothing in it, which must not pass for a result.
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return result, err
}

func (d *projectDraft) analyse(ctx context.Context) error {
	found, err := inventory.Read(ctx, inventory.Request{
		Tree: d.tree, Include: d.Project.Include, Exclude: d.Project.Exclude, Ignore: d.Project.Ignore,
		Progress: func(done, total int) { d.Progress("reading code and tests", done, total) },
	})
	if err != nil {
		return err
	}
	d.Progress("matching claims with tests", 0, 0)
	d.analysis = project.ByRules(project.Input{
		Tree: d.tree, Survey: found, Evidence: evidence.GatherProject(d.tree, found.Files, d.ClaimsFile), Catalog: d.Catalog, Notes: d.Notes,
	})
	return nil
}

func (d *projectDraft) draft(ctx context.Context) (*Result, error) {
	result := &Result{Path: d.Path, Drafter: DrafterRules}
	byline := "testplan, by rules (no model)"
	if d.Model != nil {
		session := d.Model.Start(d.Budget, d.Fresh)
		review := d.analysis.Review(ctx, session, d.Progress)
		result.Usage = session.Usage()
		switch {
		case review.Done > 0:
			result.Drafter, result.Unfinished = DrafterModel, review.Stopped
			byline = fmt.Sprintf("testplan, with the model %s for %d of %d subsystems", markdown.Code(d.Model.Name), review.Done, review.Total)
		case d.previous != nil && d.previous.Origin.Drafter != DrafterRules:
			// The rules would write a poorer plan than the one that a model or a person wrote.
			result.Markdown, result.Drafter, result.Fallback, result.Kept = d.Previous, d.previous.Origin.Drafter, review.Stopped, true
			return result, d.conclude(ctx, result)
		default:
			result.Fallback, byline = review.Stopped, "testplan, by rules, because the model could not be used"
		}
	}
	drafted, err := d.write(ctx)
	if err != nil {
		return nil, err
	}
	drafted.Author, drafted.Origin = byline, plan.Origin{Drafter: result.Drafter, Fallback: result.Fallback != nil}
	if result.Markdown, result.Collisions, err = plan.Merge(d.Previous, drafted); err != nil {
		return nil, fmt.Errorf("merging with the previous plan: %w", err)
	}
	return result, d.conclude(ctx, result)
}

// write assembles the plan. Where a part fails the self-check, the analysis gives it up and the next best moves up.
func (d *projectDraft) write(ctx context.Context) (*plan.Plan, error) {
	const mostRounds = 4
	for round := 1; ; round++ {
		built, err := assemble.Plan(assemble.Input{
			Mode: plan.ProjectWide, Path: d.Path, Head: d.tree, Base: d.tree, Evidence: d.analysis.Evidence, Catalog: d.Catalog, Previous: d.previous,
		}, d.analysis.Outline())
		if err != nil {
			return nil, err
		}
		p := built.Plan
		d.analysis.Complete(p, built.Parts)
		p.Slug, p.Date, p.Status = strings.TrimSuffix(path.Base(d.Path), path.Ext(d.Path)), d.Date.Format(time.DateOnly), "draft"
		p.SUT, p.Change = markdown.Text(cmp.Or(d.Name, "this repository")), "none: the whole project"
		findings, err := d.check(ctx, plan.Render(p))
		if err != nil {
			return nil, err
		}
		faults := slices.Clone(built.Problems)
		for _, finding := range findings {
			if part, ok := built.Parts[planid.Scenario(finding.Subject)]; ok && finding.Severity == checks.Error {
				faults = append(faults, outline.Problem{Kind: part.Kind, Key: part.Key})
			}
		}
		if len(faults) == 0 || round == mostRounds {
			return p, nil
		}
		d.analysis.GiveUp(faults)
	}
}

func (d *projectDraft) check(ctx context.Context, text []byte) ([]checks.Finding, error) {
	d.Progress("running the self-check", 0, 0)
	findings, err := checks.Run(ctx, checks.Request{Path: d.Path, Markdown: text, Dir: d.Dir, Head: d.Head, Levels: d.Levels, Catalog: d.Catalog})
	if err != nil {
		return nil, fmt.Errorf("checking the draft: %w", err)
	}
	return findings, nil
}

// conclude reads the final text back, checks it, and compares its gaps with the previous plan's.
func (d *projectDraft) conclude(ctx context.Context, result *Result) (err error) {
	if result.Plan, err = plan.Parse(result.Markdown); err != nil {
		return fmt.Errorf("reading the draft back: %w", err)
	}
	if d.previous != nil {
		opened, closed := project.GapChanges(d.previous, result.Plan)
		result.Gaps = &GapChanges{Opened: append([]string{}, opened...), Closed: append([]string{}, closed...)}
	}
	result.Findings, err = d.check(ctx, result.Markdown)
	return err
}
