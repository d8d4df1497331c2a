package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/plan"
)

type statusFlags struct {
	repoFlags
	asJSON bool
	page   string
}

func newStatusCommand() *cobra.Command {
	var flags statusFlags
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show which promises the merged plans name, and which tests hold them",
		Long: `List the claims of all the plans in docs/testing-plans, each with its scenarios. For each
scenario, show whether its test is written, missing, removed or declined, and its last
recorded result. Also show the warnings that were dismissed, or still open at the merge.

It reads one commit and its history. It asks no model and runs no test.`,
		Example: `  testplan status
  testplan status --head v2.1.0 --json
  testplan status --html status.html`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.run(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	flags.addRepo(cmd)
	cmd.Flags().StringVar(&flags.head, "head", "", "the `REV` to read (default: HEAD)")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&flags.page, "html", "",
		"write one self-contained page to `FILE`, or with - to standard output")
	return cmd
}

func (f *statusFlags) run(ctx context.Context, stdout, stderr io.Writer) error {
	if f.asJSON && f.page == standardOutput {
		return errors.New("--json does not go with --html -, since both would print to standard output")
	}
	w, err := f.open(ctx)
	if err != nil {
		return err
	}
	defer w.close()
	commit, err := w.openCommit(ctx, f.head)
	if err != nil {
		return err
	}
	sum, err := ledger.Read(ctx, commit.Pair)
	if err != nil {
		return err
	}
	status := newStatusReport(sum, commit.Range.Head)
	for _, file := range status.Unreadable {
		fmt.Fprintf(stderr, "%s is left out: %s\n", printable(file.Path), printable(file.Error))
	}
	if f.head == "" {
		noteUncommittedPlans(stderr, w.repo, commit.Head)
	}
	if f.page != "" {
		if err := writeStatusPage(f.page, stdout, w.repo.Name(ctx), status); err != nil {
			return err
		}
	}
	switch {
	case f.asJSON:
		return printJSON(stdout, status)
	case f.page == "":
		status.print(stdout)
	case f.page != standardOutput:
		fmt.Fprintf(stdout, "%s Wrote %s.\n", status.Totals(), printable(f.page))
	}
	return nil
}

// noteUncommittedPlans names the plans of the work tree that the commit lacks, such as one that was just drafted.
func noteUncommittedPlans(stderr io.Writer, repo *git.Repo, commit *source.Tree) {
	if repo.WorkTree() == "" {
		return
	}
	entries, _ := os.ReadDir(onDisk(repo, plan.Dir)) // the folder need not exist
	for _, entry := range entries {
		file := path.Join(plan.Dir, entry.Name())
		if path.Ext(file) == ".md" && !commit.Has(file) {
			fmt.Fprintf(stderr, "%s is left out: status reads a commit, and this file is not committed.\n",
				printable(file))
		}
	}
}
