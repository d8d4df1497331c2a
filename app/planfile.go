package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/plan"
)

// planFile is one version of one plan.
type planFile struct {
	path string
	text string
	// parsed is nil where the text is no plan, and unreadable then says why.
	parsed     *plan.Plan
	unreadable error
	place      record.Place
	// own is set for the bot's plan for this pull request.
	own bool
	// added is set for a file that the merge base lacks.
	added    bool
	findings []checks.Finding
}

func parsePlan(path, text string, place record.Place) planFile {
	parsed, err := plan.Parse([]byte(text))
	if err != nil {
		return planFile{path: path, text: text, place: place, unreadable: err}
	}
	return planFile{path: path, text: text, place: place, parsed: parsed}
}

func (f *planFile) generated() bool { return f.parsed != nil && f.parsed.Origin.Drafter != "" }

func (f *planFile) edited() bool { return f.text != "" && (!f.generated() || f.parsed.Edited()) }

// byAuthor tells a plan that a person wrote for this pull request from one that it carries along.
func (f *planFile) byAuthor() bool {
	return f.added && (!f.generated() || gate.PullNumberOf(f.path) == 0)
}

// digest is what a grant binds to. A formatter's pass leaves it alone.
func (f *planFile) digest() string {
	if f.parsed == nil {
		return record.Digest(f.text)
	}
	return withoutStates(f.parsed).Digest()
}

// selfCheck fills in the plan's findings.
func (f *planFile) selfCheck(ctx context.Context, opened *change.Change) error {
	findings, err := checks.Run(ctx, checks.Request{
		Path: f.path, Markdown: []byte(f.text), Parsed: f.parsed, Change: opened, ForChange: f.own,
	})
	switch {
	case errors.Is(f.unreadable, git.ErrTooLarge), errors.Is(err, plan.ErrTooLarge):
		f.findings = []checks.Finding{checks.TooLarge(f.path)}
	case err != nil:
		return fmt.Errorf("checking %s: %w", f.path, err)
	default:
		f.findings = findings
	}
	return nil
}

func (w *workspace) readPlan(ctx context.Context, commit, file string, place record.Place) (planFile, error) {
	text, err := w.ReadFile(ctx, commit, file, plan.MaxSize)
	if errors.Is(err, git.ErrTooLarge) {
		return planFile{path: file, place: place, unreadable: err}, nil
	}
	return parsePlan(file, string(text), place), err
}

// maxPlans bounds the work for a pull request that moves a whole folder of them.
const maxPlans = 20

// plansOnBranch reads the files in the plans folder that the pull request adds or changes, and the one at ownPath.
func (w *workspace) plansOnBranch(ctx context.Context, ownPath string) ([]planFile, error) {
	before, err := w.Plans(ctx, w.mergeBase)
	if err != nil {
		return nil, err
	}
	entries, err := w.Plans(ctx, w.head)
	if err != nil {
		return nil, err
	}
	oldIDs := map[string]string{}
	for _, e := range before {
		oldIDs[e.Path] = e.ID
	}
	var files []planFile
	for _, e := range entries {
		unchanged := e.ID == oldIDs[e.Path]
		tooMany := len(files) >= maxPlans && gate.PullNumberOf(e.Path) != w.number
		if e.Path != ownPath && (unchanged || tooMany) {
			continue
		}
		file, err := w.readPlan(ctx, w.head, e.Path, record.OnBranch)
		if err != nil {
			return nil, err
		}
		file.added = oldIDs[e.Path] == ""
		// The folder may hold other Markdown, but what stands where the bot's plan was is judged.
		if !errors.Is(file.unreadable, plan.ErrNotPlan) || e.Path == ownPath {
			files = append(files, file)
		}
	}
	return files, nil
}

// planOnSide reads the bot's plan from the side branch. With no ownPath, any file named for the pull request serves.
func (w *workspace) planOnSide(ctx context.Context, ownPath string) (planFile, error) {
	for _, e := range w.sideFiles {
		if ownPath == "" || ownPath == e.Path {
			return w.readPlan(ctx, w.sideTip, e.Path, record.OnSide)
		}
	}
	return planFile{}, nil
}
