package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// drafted is a draft, and the file that holds it.
type drafted struct {
	*planner.Result
	// file is as --out gave it, or else relative to the top of the work tree. It is empty where none was written.
	file string
	// scope is nil for a project-wide plan.
	scope *diffscope.Scope
	base  baseFields
	// scaffold is the command that writes the plan's test files.
	scaffold string
}

// draftTo drafts over the plan that is at out already, and writes the result there.
func draftTo(ctx context.Context, out string, request planner.Request) (drafted, error) {
	repo, scope := request.Change.Repo, request.Change.Scope
	skipped := scope != nil && scope.Verdict == diffscope.VerdictSkip && !request.Force
	switch {
	case out == standardOutput || skipped:
		result, err := draftWithMemo(ctx, request)
		return drafted{Result: result}, err
	case out != "":
		request.Path = pathInWorkTree(repo, out)
		return draftOver(ctx, out, out, request)
	case repo.WorkTree() == "":
		return drafted{}, errors.New("a bare repository has no folder for the plan; give --out FILE, or --out -")
	}
	if err := refuseLinks(repo.WorkTree(), plan.Dir); err != nil {
		return drafted{}, err
	}
	if request.Mode == plan.ProjectWide {
		request.Path = projectPlan(repo)
	} else {
		request.Path = earlierPlan(request.Change)
	}
	if request.Path != "" {
		return draftOver(ctx, onDisk(repo, request.Path), request.Path, request)
	}
	return draftNew(ctx, request)
}

// draftNew writes a change's first plan, under a name that no other plan has.
func draftNew(ctx context.Context, request planner.Request) (drafted, error) {
	repo := request.Change.Repo
	result, err := draftWithMemo(ctx, request)
	if err != nil || result.Plan == nil {
		return drafted{Result: result}, err
	}
	// Another change's plan may have the name that this one was given.
	free := result.Path
	for n := 2; exists(onDisk(repo, free)); n++ {
		free = strings.TrimSuffix(result.Path, ".md") + "-v" + strconv.Itoa(n) + ".md"
	}
	if free != result.Path {
		request.Path, request.Fresh = free, false
		again, err := draftOver(ctx, onDisk(repo, free), free, request)
		if err == nil {
			again.Usage = again.Usage.Plus(result.Usage)
		}
		return again, err
	}
	return drafted{Result: result, file: free}, replaceFile(onDisk(repo, free), result.Markdown)
}

// draftOver drafts over whatever plan is in file. Messages call that file shown.
func draftOver(ctx context.Context, file, shown string, request planner.Request) (drafted, error) {
	previous, err := readPrevious(file)
	if err != nil {
		return drafted{}, err
	}
	request.Previous = previous
	result, err := draftWithMemo(ctx, request)
	switch {
	case errors.Is(err, plan.ErrNotPlan):
		return drafted{}, fmt.Errorf("%s exists and is not a test plan; move it, or give another --out", shown)
	case errors.Is(err, planner.ErrOtherMode) && request.Mode != plan.ProjectWide:
		return drafted{}, fmt.Errorf("%s is a project-wide plan; give --project, or another --out", shown)
	case errors.Is(err, planner.ErrOtherMode):
		return drafted{}, fmt.Errorf("%s is the plan of a change; move it, or give another --out", shown)
	case err != nil || result.Plan == nil:
		return drafted{Result: result}, err
	}
	if now, err := readPrevious(file); err != nil || !bytes.Equal(now, request.Previous) {
		return drafted{}, fmt.Errorf(
			"%s was edited while the plan was being drafted, and is left as it is; draft again", shown)
	}
	return drafted{Result: result, file: shown}, replaceFile(file, result.Markdown)
}

// draftedPlans yields the plans in the work tree's plan folder that testplan drafted, by path from the top.
func draftedPlans(repo *git.Repo, skip func(file string) bool) iter.Seq2[string, *plan.Plan] {
	return func(yield func(string, *plan.Plan) bool) {
		entries, _ := os.ReadDir(onDisk(repo, plan.Dir)) // with no folder there is no plan
		for _, entry := range entries {
			file := plan.Dir + "/" + entry.Name()
			if !entry.Type().IsRegular() || path.Ext(file) != ".md" || skip(file) {
				continue
			}
			p, err := readPlan(onDisk(repo, file))
			if err == nil && p.Origin.Drafter != "" && !yield(file, p) {
				return
			}
		}
	}
}

// earlierPlan finds this change's plan in the work tree: one that the merge base lacks, and that
// was drafted from the same change or, failing that, lists one of its files.
func earlierPlan(c *change.Change) string {
	found := ""
	for file, p := range draftedPlans(c.Repo, c.Base.Has) {
		switch {
		case p.Mode == plan.ProjectWide:
		case c.HasFingerprint(p.Origin.Fingerprint):
			return file
		case found == "" && listsChangedFile(p, c.Scope):
			found = file
		}
	}
	return found
}

func listsChangedFile(p *plan.Plan, scope *diffscope.Scope) bool {
	return slices.ContainsFunc(p.ScopeRows, func(row plan.ScopeRow) bool {
		listed := markdown.Plain(row.Subject)
		return slices.ContainsFunc(scope.Files, func(file diffscope.File) bool { return file.Path == listed })
	})
}

// projectPlan is the usual path, unless the one project-wide plan that testplan drafted here has been renamed.
func projectPlan(repo *git.Repo) string {
	if exists(onDisk(repo, planner.ProjectPath)) {
		return planner.ProjectPath
	}
	var found []string
	for file, p := range draftedPlans(repo, func(string) bool { return false }) {
		if p.Mode == plan.ProjectWide {
			found = append(found, file)
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	return planner.ProjectPath
}
