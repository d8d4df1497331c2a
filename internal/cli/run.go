package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

func newRunCommand() *cobra.Command {
	var (
		repo  repoFlags
		flags runFlags
		laid  []string
	)
	cmd := &cobra.Command{
		Use:   "run [PLAN]",
		Short: "Run tests on a change and on its base, and compare",
		Long: `Run tests in throwaway trees of the change and of its base, and say what each shows:
reproduced, new-code, preexisting, fixed, passes, flaky or not-run.

It runs the written tests of PLAN and records their results in it, or the tests in the
files given with --test. With neither, it runs the tests that the change adds or edits,
which tells you whether a regression test really fails without its fix.

Tests run under bubblewrap, with no network and none of your files or secrets. The exit
status is 1 if any test is reproduced or new-code.`,
		Example: `  testplan run
  testplan run docs/testing-plans/batch-wal-syncs-412.md
  testplan run --test wal/crash_test.go=/tmp/crash_test.go --yes`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.validate(); err != nil {
				return err
			}
			w, err := repo.open(cmd.Context())
			if err != nil {
				return err
			}
			defer w.close()
			chosen, err := chooseTests(cmd, w, repo, laid, args)
			if err != nil {
				return err
			}
			return runTests(cmd, w, &flags, chosen)
		},
	}
	repo.addChange(cmd)
	cmd.Flags().StringArrayVar(&laid, "test", nil,
		"lay a file over both commits as `PATH=FILE`, and run the tests in it (may be repeated)")
	flags.register(cmd)
	return cmd
}

func runTests(cmd *cobra.Command, w *workspace, flags *runFlags, chosen *testChoice) error {
	report := runReport{baseFields: baseOf(chosen.change)}
	if len(chosen.request.Tests) == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), chosen.whyNone())
		return flags.report(cmd, report)
	}
	session, err := flags.open(cmd, w, chosen.change)
	if err != nil {
		return err
	}
	results, err := session.Run(cmd.Context(), chosen.request)
	session.Close()
	if err != nil {
		return err
	}
	for _, result := range results {
		report.Results = append(report.Results, newRunResult(chosen.firstScenario(result.Test), result))
	}
	err = flags.report(cmd, report)
	if chosen.plan == nil || err != nil && !errors.Is(err, errFindings) {
		return err
	}
	if err := chosen.record(cmd, results); err != nil {
		return fmt.Errorf("recording the results in %s: %w", chosen.planFile, err)
	}
	return err
}
