package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/shell"
	"github.com/testplan/testplan/planner"
)

// standardOutput is the value of --out that prints the plan.
const standardOutput = "-"

type draftFlags struct {
	repoFlags
	out, title                                 string
	notes, include, exclude                    []string
	asJSON, uncommitted, force, fresh, project bool
}

func newDraftCommand() *cobra.Command {
	var flags draftFlags
	cmd := &cobra.Command{
		Use:   "draft",
		Short: "Write the test plan of a change, or of the whole project",
		Long: `Write the test plan of a change to docs/testing-plans, and run the self-check on it.

If TESTPLAN_MODEL is set, a model drafts the plan. Otherwise built-in rules draft it, and no
code leaves the machine. Drafting again keeps the plan's name, ids, target files and your
edits. If the change needs no plan, or only lighter testing, nothing is written and the exit
status is 0.

With --project the plan covers the whole repository: its existing tests, a coverage matrix
by claim, and scenarios for the worst gaps. Drafting again says which gaps opened or closed.`,
		Example: `  testplan draft                      this branch against the default branch
  testplan draft --uncommitted        the same, with what is not yet committed
  testplan draft --base v1.4.0 --out -
  testplan draft --note 'Followers may be 2 versions behind.'
  testplan draft --project --exclude cmd`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.run(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	flags.addChange(cmd)
	set := cmd.Flags()
	set.StringVar(&flags.out, "out", "",
		"write the plan to `FILE`, or with - to standard output (default: docs/testing-plans/<slug>.md)")
	set.BoolVar(&flags.asJSON, "json", false, "print a summary as JSON")
	set.BoolVar(&flags.uncommitted, "uncommitted", false, "include staged, unstaged and untracked files")
	set.BoolVar(&flags.force, "force", false, "draft a plan even for a change that needs none")
	set.BoolVar(&flags.fresh, "fresh", false,
		"draft from the whole change and ask the model again; with no model, let rules replace a model's text")
	set.StringVar(&flags.title, "title", "", "the change's title as `TEXT` (default: its first commit's subject)")
	set.StringArrayVar(&flags.notes, "note", nil, "`TEXT` that the drafter should know; may be repeated")
	set.BoolVar(&flags.project, "project", false, "plan the whole project at --head, not a change")
	set.StringArrayVar(&flags.include, "include", nil,
		"with --project, plan only the code in this folder or `GLOB`; may be repeated")
	set.StringArrayVar(&flags.exclude, "exclude", nil,
		"with --project, leave out the code in this folder or `GLOB`; may be repeated")
	return cmd
}

func (f *draftFlags) run(ctx context.Context, stdout, stderr io.Writer) error {
	if err := f.validate(); err != nil {
		return err
	}
	w, err := f.open(ctx)
	if err != nil {
		return err
	}
	defer w.close()
	status := newProgress(stderr)
	written, err := f.draft(ctx, w, status)
	status.clear()
	if err != nil {
		return err
	}
	if err := f.report(written, stdout, stderr); err != nil {
		return err
	}
	isError := func(finding checks.Finding) bool { return finding.Severity == checks.Error }
	if slices.ContainsFunc(written.Findings, isError) {
		return errFindings
	}
	return nil
}

func (f *draftFlags) validate() error {
	switch {
	case f.asJSON && f.out == standardOutput:
		return errors.New("--json does not go with --out -, since both would print to standard output")
	case f.project && (f.base != "" || f.title != "" || f.force):
		return errors.New("--base, --title and --force are about a change, and do not go with --project")
	case !f.project && len(f.include)+len(f.exclude) > 0:
		return errors.New("--include and --exclude need --project; for a change, set ignore in the config")
	case f.uncommitted && f.head != "":
		return errors.New("--uncommitted does not go with --head, since the work tree is the head")
	}
	return nil
}

func (f *draftFlags) draft(ctx context.Context, w *workspace, status *progress) (drafted, error) {
	model, err := llm.FromEnv(os.Getenv)
	if err != nil {
		return drafted{}, err
	}
	status.show("working out the scope", 0, 0)
	head, err := f.headRevision(ctx, w.repo)
	if err != nil {
		return drafted{}, err
	}
	request := planner.Request{
		Name: w.repo.Name(ctx), Notes: f.notes, Force: f.force, Fresh: f.fresh, Progress: status.show,
		Model:  model.With(llm.UserCache(os.Getenv), nil),
		Budget: llm.Budget{Calls: w.config.Limits.CallsPerPlan, Tokens: w.config.Limits.TokensPerPlan},
	}
	if f.project {
		err = f.describeProject(ctx, w, head, &request)
	} else {
		err = f.describeChange(ctx, w, head, &request)
	}
	if err != nil {
		return drafted{}, err
	}
	written, err := draftTo(ctx, f.out, request)
	written.scope, written.base = request.Change.Scope, baseOf(request.Change)
	written.scaffold = f.scaffoldCommand(w.repo, written.file)
	return written, err
}

// scaffoldCommand works from the current folder, wherever the repository and the plan are.
func (f *draftFlags) scaffoldCommand(repo *git.Repo, file string) string {
	switch {
	case f.out == "":
		return shell.Words("testplan", "scaffold", fromCurrentFolder(onDisk(repo, file)))
	case f.dir != "":
		return shell.Words("testplan", "scaffold", "--repo", f.dir, file)
	}
	return shell.Words("testplan", "scaffold", file)
}

// describeChange opens the change, and fills in what a pull request would say of it.
func (f *draftFlags) describeChange(ctx context.Context, w *workspace, head string, request *planner.Request) error {
	c, err := w.openChange(ctx, f.base, head)
	if err != nil {
		return err
	}
	title, description, err := w.repo.Describe(ctx, c.Range)
	if err != nil {
		return err
	}
	request.Change, request.Title, request.Description = c, cmp.Or(f.title, title), description
	level, err := w.gateLevel(ctx, f.base, c)
	request.NoLighter = !level.AcceptsLighter()
	return err
}

func (f *draftFlags) headRevision(ctx context.Context, repo *git.Repo) (string, error) {
	if !f.uncommitted {
		return f.head, nil
	}
	if repo.WorkTree() == "" {
		return "", errors.New("--uncommitted needs a work tree, and this repository is bare")
	}
	head, err := repo.Snapshot(ctx)
	if err != nil {
		return "", fmt.Errorf("reading the work tree: %w", err)
	}
	return head, nil
}
