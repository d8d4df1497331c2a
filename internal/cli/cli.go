// Package cli is the testplan command line. Each command has a file of its own.
package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/cli/display"
	"github.com/testplan/testplan/internal/cli/interrupt"
)

// The exit statuses that scripts depend on.
const (
	exitOK       = 0
	exitFindings = 1
	exitTrouble  = 2
)

// errFindings ends a command that has already printed findings of severity error.
var errFindings = errors.New("the plan has errors")

// Main runs the command that os.Args names and returns its exit status.
func Main() int {
	ctx, stop := interrupt.Context()
	defer stop()

	err := newRootCommand().ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFindings):
		return exitFindings
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "testplan: interrupted")
	default:
		fmt.Fprintln(os.Stderr, "testplan:", display.Lines(err.Error()))
	}
	return exitTrouble
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "testplan",
		Short: "Test plans for changes to databases, queues and other stateful systems",
		Long: `testplan says which promise of a system a change could break, and the test that
would show it.

The exit status is 0 if all is well, 1 if a command finds a problem, such as an
error in a plan, and 2 if it cannot do its work.`,
		Example: `  testplan scope                       what this branch puts at risk
  testplan draft                       write its plan to docs/testing-plans
  testplan check docs/testing-plans    run the self-check on every plan`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		newScopeCommand(), newDraftCommand(), newCheckCommand(), newScaffoldCommand(), newBacktestCommand(),
		newExplainCommand(), newConfigCommand(), newSetupCommand(), newServeCommand(), newDoctorCommand(),
		newStatusCommand(), newClaimsCommand(),
		newRunCommand(), newProveCommand(), newBackupCommand(), newVersionCommand(),
	)
	return root
}

// oneArg accepts exactly one argument, and otherwise says what it should be.
func oneArg(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s needs one argument: %s", cmd.Name(), what)
		}
		return nil
	}
}
