package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/assemble"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/inventory"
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
	*drafting
	path     string
	analysis *project.Analysis
}

func draftProject(ctx context.Context, shared *drafting) (*Result, error) {
	analysis, err := shared.analyseProject(ctx)
	if err != nil {
		return nil, err
	}
	d := &projectDraft{drafting: shared, path: cmp.Or(shared.request.Path, ProjectPath), analysis: analysis}
	d.progress("matching claims with tests")
	merged, err := ledger.Read(ctx, d.Pair)
	if err != nil {
		return nil, err
	}
	merged.LeaveOut(func(p ledger.Plan) bool { return p.Mode == plan.ProjectWide })
	d.analysis.Merged = merged.Claims()
	result, err := d.draft(ctx)
	if err != nil {
		return nil, err
	}
	if d.previous != nil {
		opened, closed := project.GapChanges(d.previous, result.Plan)
		result.Gaps = &GapChanges{Opened: append([]string{}, opened...), Closed: append([]string{}, closed...)}
	}
	return result, nil
}

func (d *drafting) analyseProject(ctx context.Context) (*project.Analysis, error) {
	chosen := d.request.Project
	found, err := inventory.Read(ctx, inventory.Request{
		Tree: d.Head, Include: chosen.Include, Exclude: chosen.Exclude, Ignore: chosen.Ignore,
		Progress: func(done, total int) { d.progressOf("reading code and tests", done, total) },
	})
	if err != nil {
		return nil, err
	}
	return project.ByRules(project.Input{
		Change: d.Change, Inventory: found, Notes: d.request.Notes,
		Evidence: evidence.GatherProject(ctx, d.Head, found.Files, d.ClaimsFile, project.InBody(found)),
	}), nil
}

func (d *projectDraft) draft(ctx context.Context) (*Result, error) {
	switch {
	case d.session == nil && d.previousIsJudged() && !d.request.Fresh:
		return d.keepPrevious(ctx, d.path, errWouldLoseScenarios)
	case d.session == nil:
		return d.writeUp(ctx, author{drafter: DrafterRules})
	}
	review := d.analysis.Review(ctx, d.session, d.progressOf)
	switch {
	case review.Done == 0 && (d.previousOutranksRules() || d.previousIsJudged()):
		return d.keepPrevious(ctx, d.path, review.Stopped)
	case review.Done == 0:
		return d.writeUp(ctx, author{drafter: DrafterRules, fallback: review.Stopped})
	}
	remark := fmt.Sprintf(" for %d of %d subsystems", review.Done, review.Total)
	result, err := d.writeUp(ctx, author{drafter: DrafterModel, remark: remark})
	if err != nil {
		return nil, err
	}
	result.Unfinished = review.Stopped
	return result, nil
}

var errWouldLoseScenarios = errors.New("it has hypotheses or scenarios, which only a model can draft again")

// previousIsJudged reports whether the previous plan has more than the inventory that the rules write.
func (d *projectDraft) previousIsJudged() bool {
	return d.previous != nil && len(d.previous.Hypotheses)+len(d.previous.Scenarios) > 0
}

// writeUp makes a result of the analysis as it stands.
func (d *projectDraft) writeUp(ctx context.Context, by author) (*Result, error) {
	// What moves up in the place of a faulty part can be at fault too, so the remedy is repeated.
	draft, err := d.settle(ctx, d.write, version{d.analysis.Outline(), by}, d.giveUp, d.giveUp, d.giveUp)
	if err != nil {
		return nil, err
	}
	return d.finish(ctx, draft)
}

// giveUp has the analysis drop the parts at fault, so that the next best move up.
func (d *projectDraft) giveUp(draft *attempt) *version {
	if len(draft.faults) == 0 {
		return nil
	}
	d.analysis.GiveUp(draft.faults)
	return &version{d.analysis.Outline(), draft.by}
}

func (d *projectDraft) write(v version) (*attempt, error) {
	built, err := assemble.Plan(assemble.Input{
		Mode: plan.ProjectWide, Path: d.path, Change: d.Change, Evidence: d.analysis.Evidence,
	}, v.outline)
	if err != nil {
		return nil, err
	}
	d.writeHeader(built.Plan, slugOf(d.path), v.by)
	d.analysis.Complete(built.Plan, built.Parts)
	return &attempt{Result: built, path: d.path, markdown: plan.Render(built.Plan)}, nil
}
