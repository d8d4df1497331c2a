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
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/git"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/llm"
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

With TESTPLAN_MODEL set a model drafts the plan. Without it rules do, and no code leaves
the machine. Drafting again keeps the plan's name, ids, target files and your edits.
A change that needs no plan gets none, and the exit status is 0.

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
	cmd.Flags().StringVar(&flags.out, "out", "", "write the plan to `FILE`, or with - to standard output (default: docs/testing-plans/<slug>.md)")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print a summary as JSON")
	cmd.Flags().BoolVar(&flags.uncommitted, "uncommitted", false, "include staged, unstaged and untracked files")
	cmd.Flags().BoolVar(&flags.force, "force", false, "draft a plan even for a change that needs none")
	cmd.Flags().BoolVar(&flags.fresh, "fresh", false, "ask the model again where its reply is cached")
	cmd.Flags().StringVar(&flags.title, "title", "", "the change's title as `TEXT` (default: its first commit's subject)")
	cmd.Flags().StringArrayVar(&flags.notes, "note", nil, "`TEXT` that the drafter should know; may be repeated")
	cmd.Flags().BoolVar(&flags.project, "project", false, "plan the whole project at --head, not a change")
	cmd.Flags().StringArrayVar(&flags.include, "include", nil, "with --project, plan only the code in this folder or `GLOB`; may be repeated")
	cmd.Flags().StringArrayVar(&flags.exclude, "exclude", nil, "with --project, leave out the code in this folder or `GLOB`; may be repeated")
	return cmd
}

func (f *draftFlags) run(ctx context.Context, stdout, stderr io.Writer) error {
	repo, err := f.open(ctx)
	if err != nil {
		return err
	}
	if err := f.validate(repo); err != nil {
		return err
	}
	settings, err := loadConfig(ctx, repo)
	if err != nil {
		return err
	}
	model, err := llm.FromEnv(os.Getenv)
	if err != nil {
		return err
	}
	status := newProgress(stderr)
	request := planner.Request{
		Dir: repo.Dir(), Name: repositoryName(ctx, repo), Notes: f.notes, ClaimsFile: settings.ClaimsFile,
		Force: f.force, Fresh: f.fresh, NoLighter: settings.Gate.AtLeast(config.Reviewed),
		Model:   model.With(llm.UserCache(os.Getenv), nil),
		Budget:  llm.Budget{Calls: settings.Limits.CallsPerPlan, Tokens: settings.Limits.TokensPerPlan},
		Catalog: settings.Catalog, Levels: settings.Rules, Progress: status.show,
	}
	status.show("working out the scope", 0, 0)
	var written drafted
	if f.project {
		written, err = f.draftProject(ctx, repo, settings, request)
	} else if err = f.describeChange(ctx, repo, settings, &request); err == nil {
		written, err = draftTo(ctx, repo, f.out, request)
	}
	status.clear()
	if err != nil {
		return err
	}
	if err := f.report(written, request.Scope, stdout, stderr); err != nil {
		return err
	}
	if slices.ContainsFunc(written.Findings, func(finding checks.Finding) bool { return finding.Severity == checks.Error }) {
		return errFindings
	}
	return nil
}

func (f *draftFlags) validate(repo *git.Repo) error {
	switch {
	case f.asJSON && f.out == standardOutput:
		return errors.New("--json does not go with --out -, since both would print to standard output")
	case f.project && (f.base != "" || f.title != "" || f.force):
		return errors.New("--base, --title and --force are about a change, and do not go with --project")
	case !f.project && len(f.include)+len(f.exclude) > 0:
		return errors.New("--include and --exclude need --project; for a change, set ignore in the config")
	case f.uncommitted && f.head != "":
		return errors.New("--uncommitted does not go with --head, since the work tree is the head")
	case f.uncommitted && repo.WorkTree() == "":
		return errors.New("--uncommitted needs a work tree, and this repository is bare")
	}
	return nil
}

// describeChange fills in the request's scope, title and description.
func (f *draftFlags) describeChange(ctx context.Context, repo *git.Repo, settings config.Config, request *planner.Request) error {
	head, err := f.headRevision(ctx, repo)
	if err != nil {
		return err
	}
	scope, err := diffscope.Analyze(ctx, diffscope.Request{
		Dir: repo.Dir(), Base: f.base, Head: head, Ignore: settings.Ignore, CriticalDependencies: settings.CriticalDependencies,
	})
	if err != nil {
		return err
	}
	title, description, err := commitMessages(ctx, repo, scope)
	request.Scope, request.Title, request.Description = scope, cmp.Or(f.title, title), description
	return err
}

func (f *draftFlags) headRevision(ctx context.Context, repo *git.Repo) (string, error) {
	if !f.uncommitted {
		return f.head, nil
	}
	head, err := snapshotWorkTree(ctx, repo)
	if err != nil {
		return "", fmt.Errorf("reading the work tree: %w", err)
	}
	return head, nil
}
