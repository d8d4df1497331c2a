package app

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/git"
	"github.com/testplan/testplan/plan"
)

const (
	maxPlanBytes = 1 << 20
	// maxPlans bounds the work for a pull request that moves a whole folder of them.
	maxPlans = 20
)

// planFile is one version of one plan.
type planFile struct {
	path string
	text string
	// parsed is nil where the text is no plan, and unreadable then says why.
	parsed     *plan.Plan
	unreadable error
	place      report.Place
	own        bool
	// added is set for a file that the merge base lacks.
	added    bool
	findings []checks.Finding
}

func parsePlan(path, text string, place report.Place) planFile {
	file := planFile{path: path, text: text, place: place}
	if file.parsed, file.unreadable = plan.Parse([]byte(text)); file.unreadable != nil {
		file.parsed = nil
	}
	return file
}

func (f planFile) generated() bool { return f.parsed != nil && f.parsed.Origin.Drafter != "" }

func (f planFile) edited() bool { return f.text != "" && (!f.generated() || f.parsed.Edited()) }

func (f planFile) isProjectWide() bool { return f.parsed != nil && f.parsed.Mode == plan.ProjectWide }

// authored tells a plan that was written for this pull request from one that it carries along.
func (f planFile) authored() bool { return f.added && (!f.generated() || numberOf(f.path) == 0) }

// digest is what a grant binds to. A formatter's pass leaves it alone.
func (f planFile) digest() string {
	if f.parsed == nil {
		return record.Digest(f.text)
	}
	return f.parsed.Digest()
}

var numberedName = regexp.MustCompile(`^[^/\\]*-([1-9]\d{0,8})\.md$`)

// numberOf returns the pull request that the bot would have written a file for, or 0.
func numberOf(file string) int {
	dir, name := path.Split(file)
	match := numberedName.FindStringSubmatch(name)
	if dir != plan.Dir+"/" || match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}

func (w *workspace) readPlan(ctx context.Context, commit, file string, place report.Place) (planFile, error) {
	text, err := w.ReadFile(ctx, commit, file, maxPlanBytes)
	if errors.Is(err, git.ErrTooLarge) {
		return planFile{path: file, place: place, unreadable: err}, nil
	}
	return parsePlan(file, string(text), place), err
}

// plansInPullRequest reads the files in the plans folder that the pull request adds or changes.
func (p *pass) plansInPullRequest(ctx context.Context) ([]planFile, error) {
	before, err := p.work.Plans(ctx, p.work.mergeBase)
	if err != nil {
		return nil, err
	}
	entries, err := p.work.Plans(ctx, p.rec.Head)
	if err != nil {
		return nil, err
	}
	oldIDs := map[string]string{}
	for _, e := range before {
		oldIDs[e.Path] = e.ID
	}
	var files []planFile
	for _, e := range entries {
		if e.Path != p.rec.Plan.Path && (e.ID == oldIDs[e.Path] || len(files) >= maxPlans && numberOf(e.Path) != p.Number) {
			continue
		}
		file, err := p.work.readPlan(ctx, p.rec.Head, e.Path, report.OnBranch)
		if err != nil {
			return nil, err
		}
		file.added = oldIDs[e.Path] == ""
		// The folder may hold other Markdown, but what stands where the bot's plan was is judged.
		if !errors.Is(file.unreadable, plan.ErrNotPlan) || e.Path == p.rec.Plan.Path {
			files = append(files, file)
		}
	}
	return files, nil
}

// takeOwn removes the bot's plan from files and returns it. It goes by the name where the record
// knows no path, or the file was renamed.
func (p *pass) takeOwn(files []planFile) (own planFile, others []planFile) {
	i := slices.IndexFunc(files, func(f planFile) bool { return f.path == p.rec.Plan.Path })
	if i < 0 {
		i = slices.IndexFunc(files, func(f planFile) bool { return f.added && f.generated() && numberOf(f.path) == p.Number })
	}
	if i < 0 || !files[i].generated() {
		return planFile{}, files
	}
	own = files[i]
	own.own, p.rec.Plan.Path = true, own.path
	return own, slices.Delete(files, i, i+1)
}

// sideCopy reads the bot's plan from the side branch.
func (p *pass) sideCopy(ctx context.Context) (planFile, error) {
	for _, e := range p.work.sideFiles {
		if p.rec.Plan.Path == "" || p.rec.Plan.Path == e.Path {
			p.rec.Plan.Path = e.Path
			return p.work.readPlan(ctx, p.work.sideTip, e.Path, report.OnSide)
		}
	}
	return planFile{}, nil
}

// selfCheck fills in a plan's findings.
func (p *pass) selfCheck(ctx context.Context, file *planFile, scope *diffscope.Scope) error {
	if errors.Is(file.unreadable, git.ErrTooLarge) {
		file.findings = []checks.Finding{{
			Rule: "unreadable-plan", Severity: checks.Error, Path: file.path, Line: 1,
			Message: fmt.Sprintf("This file cannot be read as a plan: %v.", file.unreadable),
		}}
		return nil
	}
	request := checks.Request{
		Path: file.path, Markdown: []byte(file.text),
		Dir: p.work.Dir(), Base: scope.Base, Head: scope.Head,
		Levels: p.config.Rules, Catalog: p.config.Catalog,
	}
	if scope.Verdict != diffscope.VerdictSkip {
		request.Scope = scope
	}
	findings, err := checks.Run(ctx, request)
	if err != nil {
		return fmt.Errorf("checking %s: %w", file.path, err)
	}
	if request.Scope != nil && file.isProjectWide() {
		findings = append(findings, checks.Finding{
			Rule: "stale-plan", Severity: checks.Error, Path: file.path, Line: file.parsed.Line,
			Message: "A project-wide plan says nothing about this change. Set the plan mode back to change-scoped.",
		})
	}
	file.findings = findings
	return nil
}
