package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/pick"
)

func newRunCommand() *cobra.Command {
	var (
		repo  repoFlags
		flags runFlags
		laid  []string
		race  bool
	)
	cmd := &cobra.Command{
		Use:   "run [PLAN]",
		Short: "Run tests on a change and on its base, and compare",
		Long: `Run tests on throwaway copies of the change and of its base, and give each test an outcome:
reproduced, new-code, preexisting, fixed, passes, flaky or not-run.

With no argument, it runs the tests that the change adds or edits. That tells you whether a
regression test really fails without its fix. Given a PLAN, it runs the plan's written tests
and records their results in the plan. Given --test, it runs the tests in those files.

Tests run under bubblewrap, with no network and none of your files or secrets. The exit
status is 1 if a test fails on the change, and either passes on the base (reproduced) or
cannot be built there (new-code).`,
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
			chosen.request.Race = race
			return runTests(cmd, w, &flags, chosen)
		},
	}
	repo.addChange(cmd)
	cmd.Flags().StringArrayVar(&laid, "test", nil,
		"lay a file over both commits as `PATH=FILE`, and run the tests in it (may be repeated)")
	cmd.Flags().BoolVar(&race, "race", false, "run Go tests under the race detector")
	flags.register(cmd)
	return cmd
}

func runTests(cmd *cobra.Command, w *workspace, flags *runFlags, chosen *testChoice) error {
	report := runReport{baseFields: baseOf(chosen.change)}
	noteUncommitted(cmd, chosen.change, chosen.request.Overlay(proof.Head))
	if len(chosen.request.Tests) == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), chosen.whyNone())
		return flags.report(cmd, report)
	}
	results, err := runChosen(cmd, w, flags, chosen)
	if err != nil {
		return err
	}
	chosen.dropRepeats(results)
	chosen.sharpen(cmd.Context(), results)
	for _, test := range chosen.request.Tests {
		row := newRunResult(chosen.firstScenario(test), results[test])
		row.Outcome, row.Message = chosen.decide(test, results)
		report.Results = append(report.Results, row)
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

func runChosen(cmd *cobra.Command, w *workspace, flags *runFlags, t *testChoice) (map[proof.Test]proof.Result, error) {
	session, err := flags.open(cmd, w, t.change)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	session.Borrow(t.borrowed)
	byTest := map[proof.Test]proof.Result{}
	for _, request := range t.requests() {
		results, err := session.Run(cmd.Context(), request)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			byTest[result.Test] = result
		}
	}
	return byTest, nil
}

// dropRepeats leaves a file that ran whole with only the tests that have no result of their own, if it has any.
func (t *testChoice) dropRepeats(results map[proof.Test]proof.Result) {
	t.request.Tests = slices.DeleteFunc(t.request.Tests, func(whole proof.Test) bool {
		if whole.Name != "" {
			return false
		}
		var named []proof.Result
		for test, result := range results {
			if test.Path == whole.Path && test.Name != "" && slices.Equal(t.scenarios[test], t.scenarios[whole]) {
				named = append(named, result)
			}
		}
		rest, isNew := results[whole].Beyond(named)
		results[whole] = rest
		return !isNew
	})
}

func (t *testChoice) sharpen(ctx context.Context, results map[proof.Test]proof.Result) {
	isAdded := func(name string) bool { return pick.AddsName(ctx, t.change.Pair, name) }
	for test, result := range results {
		if _, isModels := t.byModel[test]; !isModels {
			results[test] = result.Sharpen(isAdded)
		}
	}
}
