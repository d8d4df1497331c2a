package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/cli/display"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/planner"
)

type claimsFlags struct {
	repoFlags
	out string
}

func newClaimsCommand() *cobra.Command {
	var flags claimsFlags
	cmd := &cobra.Command{
		Use:   "claims",
		Short: "Propose a claims file from the project's documents and comments",
		Long: `Propose a claims file: the promises that the project's documents, specifications and API
comments make, each with its source. Correct it before you commit it.

With TESTPLAN_MODEL set a model picks the promises. Without it, rules quote the sentences
that are worded as guarantees, and find far fewer.`,
		Example: `  testplan claims
  testplan claims --out .github/testplan-claims.md`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.run(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	flags.addRepo(cmd)
	cmd.Flags().StringVar(&flags.head, "head", "", "the `REV` to read (default: HEAD)")
	cmd.Flags().StringVar(&flags.out, "out", standardOutput, "write to `FILE`, which must not exist")
	return cmd
}

func (f *claimsFlags) run(ctx context.Context, stdout, stderr io.Writer) error {
	if f.out != standardOutput && exists(f.out) {
		return fmt.Errorf("%s exists; leave out --out to print a proposal that includes its claims", f.out)
	}
	status := newProgress(stderr)
	proposal, err := f.propose(ctx, status)
	status.clear()
	if err != nil {
		return err
	}
	if proposal.Fallback != nil {
		fmt.Fprintln(stderr, "The model could not be used:", printable(proposal.Fallback.Error()))
	}
	switch {
	case len(proposal.Markdown) == 0 && proposal.Drafter == planner.DrafterRules:
		return errors.New("the rules found no promise to quote; set TESTPLAN_MODEL to have a model read the documents")
	case len(proposal.Markdown) == 0:
		return errors.New("the model found no promise in the documents or the comments")
	case proposal.Drafter == planner.DrafterRules:
		fmt.Fprintln(stderr, "Rules picked these sentences by their wording. Delete those that promise nothing.")
	default:
		fmt.Fprintln(stderr, "A model worded these claims. Check that each says no more than its quotation.")
	}
	if f.out != standardOutput {
		return replaceFile(f.out, proposal.Markdown)
	}
	_, err = io.WriteString(stdout, display.Lines(string(proposal.Markdown)))
	return err
}

func (f *claimsFlags) propose(ctx context.Context, status *progress) (*planner.Result, error) {
	w, err := f.open(ctx)
	if err != nil {
		return nil, err
	}
	defer w.close()
	model, err := llm.FromEnv(os.Getenv)
	if err != nil {
		return nil, err
	}
	commit, err := w.openCommit(ctx, f.head)
	if err != nil {
		return nil, err
	}
	return planner.ProposeClaims(ctx, planner.Request{
		Change: commit, Project: planner.ProjectScope{Ignore: commit.Ignore}, Progress: status.show,
		Model:  model.With(llm.UserCache(os.Getenv), nil),
		Budget: llm.Budget{Calls: w.config.Limits.CallsPerPlan, Tokens: w.config.Limits.TokensPerPlan},
	})
}
