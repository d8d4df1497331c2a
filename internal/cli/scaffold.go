package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/planning/skeleton"
	"github.com/testplan/testplan/plan"
)

func newScaffoldCommand() *cobra.Command {
	var flags repoFlags
	cmd := &cobra.Command{
		Use:   "scaffold FILE",
		Short: "Write a plan's skeletons to their target test files",
		Long: `Write each skeleton of the plan in FILE to its target test file. A skeleton skips until
its TODO regions are filled in. A scenario that is declined, or that another test covers,
gets no file.

A file that exists is left as it is. A target is refused if it is not a test file, lies
outside the repository, is hidden, or is behind a symbolic link. The other targets are still
written, and the exit status is then 2.`,
		Example: `  testplan scaffold docs/testing-plans/batch-wal-syncs-412.md`,
		Args:    oneArg("the path of a plan, which `testplan draft` writes to " + plan.Dir),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := readPlan(args[0])
			if err != nil {
				return err
			}
			root, err := scaffoldRoot(cmd.Context(), flags.dir, args[0])
			if err != nil {
				return err
			}
			return scaffold(p, root, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	flags.addRepo(cmd)
	return cmd
}

// scaffoldRoot is the work tree that --repo names, or else the one that holds the plan, or the current one.
func scaffoldRoot(ctx context.Context, dir, planFile string) (string, error) {
	repo, err := git.Open(ctx, cmp.Or(dir, filepath.Dir(planFile)))
	if dir == "" && errors.Is(err, git.ErrNotRepository) {
		repo, err = git.Open(ctx, ".")
	}
	if err != nil {
		return "", err
	}
	if repo.WorkTree() == "" {
		return "", errors.New("a bare repository has no folder for the tests; give --repo a work tree")
	}
	return repo.WorkTree(), nil
}

func scaffold(p *plan.Plan, root string, stdout, stderr io.Writer) error {
	files, err := skeleton.Files(p)
	var refused []error
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		refused = joined.Unwrap()
	}
	if len(files) == 0 && len(refused) == 0 {
		return errors.New("the plan has no skeleton")
	}
	for _, file := range files {
		if why := skeleton.WhyNotOwed(p, file); why != "" {
			fmt.Fprintf(stdout, "left  %s (%s): %s\n", file.Path, printable(file.Scenario), why)
			continue
		}
		err := skeleton.Write(root, file)
		switch {
		case err == nil:
			fmt.Fprintf(stdout, "wrote %s (%s)\n", file.Path, printable(file.Scenario))
		case errors.Is(err, fs.ErrExist):
			fmt.Fprintf(stdout, "kept  %s (%s): it exists\n", file.Path, printable(file.Scenario))
		default:
			refused = append(refused, fmt.Errorf("%s: %w", file.Scenario, err))
		}
	}
	for _, err := range refused {
		fmt.Fprintln(stderr, printable(err.Error()))
	}
	if len(refused) > 0 {
		return fmt.Errorf("%d of the plan's skeletons could not be written", len(refused))
	}
	return nil
}
