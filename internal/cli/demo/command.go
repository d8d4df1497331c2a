package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/testplan/testplan/internal/cli/display"
	"github.com/testplan/testplan/internal/cli/interrupt"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

// Main runs the demo as os.Args ask. Its exit status is 0 whatever the check says, and 2 on an error.
func Main() int {
	ctx, stop := interrupt.Context()
	defer stop()
	err := newCommand().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "demo:", display.Lines(err.Error()))
	return 2
}

func newCommand() *cobra.Command {
	var (
		opts   Options
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch testplan deal with a pull request, on a stand-in for GitHub",
		Long: `The demo starts a stand-in for GitHub and the real bot on this machine, opens a pull request
and prints what the bot did. It needs no key, account or network, and never changes your clone.

In the built-in example, a warning is proved by a test and then fixed. The model's replies there
are recorded. For a change of your own, rules draft the plan. If TESTPLAN_MODEL names a model,
that one answers in either case.`,
		Args:          cobra.NoArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			opts.Model, err = llm.FromEnv(os.Getenv)
			if err != nil {
				return err
			}
			if opts.Prove && opts.Model == nil && opts.replays() {
				return errors.New("--prove needs a model to write the tests: set TESTPLAN_MODEL")
			}
			opts.Progress = cmd.ErrOrStderr()
			result, err := runOnNewStandIn(cmd.Context(), opts)
			switch {
			case err != nil:
				return err
			case asJSON:
				return display.JSON(cmd.OutOrStdout(), result)
			default:
				return saveAndTell(cmd.OutOrStdout(), result)
			}
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Repo, "repo", "", "replay a change from the work tree or bare repository at `DIR`")
	flags.StringVar(&opts.Base, "base", "",
		"the `REV` to merge into (default: the default branch, or the parent of --head)")
	flags.StringVar(&opts.Head, "head", "", "the `REV` that holds the change (default: HEAD)")
	flags.StringVar(&opts.Fix, "fix", "", "push the files of the later commit `REV` to the pull request at the end")
	flags.BoolVar(&opts.Prove, "prove", false,
		"have your model prove its warnings; its tests and the change's code run on this machine, with no sandbox")
	flags.BoolVar(&opts.Fork, "fork", false, "open the pull request from a fork, to which the bot cannot push")
	flags.BoolVar(&asJSON, "json", false, "print the pull request's last state as JSON")
	return cmd
}

// standInFailure carries the error of a step that the stand-in cannot take up to runOnNewStandIn.
type standInFailure struct{ error }

func runOnNewStandIn(ctx context.Context, opts Options) (result Result, err error) {
	dir, err := os.MkdirTemp("", "testplan-demo-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(dir)
	gh, err := fakegithub.Start(fakegithub.Options{
		Dir: filepath.Join(dir, "github"), Fatal: func(err error) { panic(standInFailure{err}) },
	})
	if err != nil {
		return Result{}, err
	}
	defer gh.Close()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case standInFailure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	return Run(ctx, gh, filepath.Join(dir, "data"), opts)
}

// saveAndTell leaves the plan and the comment in a temporary folder, since the stand-in's repository is gone.
func saveAndTell(w io.Writer, result Result) error {
	var saved []string
	if result.Plan != "" {
		dir, err := os.MkdirTemp("", "testplan-demo-")
		if err != nil {
			return err
		}
		saved = []string{filepath.Join(dir, path.Base(result.PlanPath)), filepath.Join(dir, "comment.md")}
		for i, text := range []string{result.Plan, result.story.scenes[result.story.fullest()].comment} {
			if err := os.WriteFile(saved[i], []byte(text), 0o600); err != nil {
				return err
			}
		}
	}
	file, isFile := w.(*os.File)
	result.Tell(w, saved, isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "")
	return nil
}
