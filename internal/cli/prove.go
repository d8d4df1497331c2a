package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/prove"
	"github.com/testplan/testplan/planner"
)

type proveFlags struct {
	repoFlags
	runFlags
	scenarios []string
	out       string
	fresh     bool
}

func newProveCommand() *cobra.Command {
	var flags proveFlags
	cmd := &cobra.Command{
		Use:   "prove [PLAN]",
		Short: "Have a model write the test that settles each warning, and run it",
		Long: `For each warning of a plan, have a model write one new test file, and run it on the change
and on its base. A test that fails on the change alone, for the right reason, is written to
the scenario's target file, and the plan records every result.

It needs TESTPLAN_MODEL. With no PLAN it takes this change's plan, and drafts one if there
is none. Tests run as under ` + "`testplan run`" + `, and no existing code is edited. The exit status
is 1 if any test is reproduced or new-code.`,
		Example: `  testplan prove
  testplan prove --scenario S3 docs/testing-plans/batch-wal-syncs-412.md
  testplan prove --out /tmp/proof --yes --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, cmp.Or(args...)) },
	}
	flags.addChange(cmd)
	set := cmd.Flags()
	set.StringArrayVar(&flags.scenarios, "scenario", nil,
		"prove the scenario or warning with this `ID` (default: each open warning); may be repeated")
	set.StringVar(&flags.out, "out", "", "write the tests under `DIR` (default: the work tree)")
	set.BoolVar(&flags.fresh, "fresh", false, "ask the model again where its reply is cached")
	flags.register(cmd)
	return cmd
}

func (f *proveFlags) run(cmd *cobra.Command, planFile string) error {
	ctx := cmd.Context()
	model, err := llm.FromEnv(os.Getenv)
	if err := cmp.Or(f.validate(), err); err != nil {
		return err
	}
	if model == nil {
		return errors.New("prove needs a model; set TESTPLAN_MODEL, or write the test and give it to `testplan run`")
	}
	w, err := f.repoFlags.open(ctx)
	if err != nil {
		return err
	}
	defer w.close()
	drafting := draftFlags{repoFlags: f.repoFlags}
	request := planner.Request{
		Name: w.repo.Name(ctx), Force: len(f.scenarios) > 0, Fresh: f.fresh,
		Model:  model.With(llm.UserCache(os.Getenv), nil),
		Budget: llm.Budget{Calls: w.config.Limits.CallsPerPlan, Tokens: w.config.Limits.TokensPerPlan},
	}
	if err := drafting.describeChange(ctx, w, f.head, &request); err != nil {
		return err
	}
	// A machine that cannot run tests is found out before the model is paid.
	session, err := f.runFlags.open(cmd, w, request.Change)
	if err != nil {
		return err
	}
	defer session.Close()
	noteUncommitted(cmd, request.Change, nil)
	job := &proveJob{flags: f, session: session, planFile: planFile}
	subjects, err := job.subjects(ctx, request)
	if err != nil {
		return err
	}
	prover := &prove.Prover{
		Change: request.Change, Model: request.Model, Budget: request.Budget, Fresh: f.fresh,
		Settings: session.settings, Libraries: job.libraries, Format: formatAs(request.Change.Base),
		Progress: job.show,
	}
	for _, subject := range subjects {
		job.states = append(job.states, prover.Start(subject, request.Title+"\n\n"+request.Description))
	}
	// Whatever was proved before an error or an interrupt is kept.
	trouble := job.drive(ctx, prover)
	session.progress.clear()
	report, saveErr := job.save()
	verdict := report.print(cmd, f.json)
	return cmp.Or(errors.Join(saveErr, job.record()), verdict, trouble)
}

// proveJob is one use of the command.
type proveJob struct {
	flags   *proveFlags
	session *runSession
	// turn lets one request at a time be confirmed and run.
	turn     sync.Mutex
	planFile string
	// drafting is what it cost to draft the plan.
	drafting llm.Usage
	states   []*prove.State
	// placed holds the tests that have been written to their targets.
	placed []proof.File
}

// drive ends every state. With nothing to ask the user, one test is written while another runs.
func (j *proveJob) drive(ctx context.Context, prover *prove.Prover) error {
	const together = 4
	var group errgroup.Group
	group.SetLimit(1)
	if j.flags.yes {
		group.SetLimit(together)
	}
	for _, state := range j.states {
		group.Go(func() error {
			err := parallel.Try(func() error { return prover.Drive(ctx, state, j) })
			if err != nil {
				state.Abandon(whyStopped(ctx, err))
			}
			return err
		})
	}
	return group.Wait()
}

func whyStopped(ctx context.Context, err error) string {
	if ctx.Err() != nil {
		return "It was interrupted. Run it again: the model's replies so far are cached."
	}
	return fmt.Sprintf("It could not go on: %v. Run it again: the model's replies so far are cached.", err)
}

// Run implements proof.Runner.
func (j *proveJob) Run(ctx context.Context, request proof.Request) ([]proof.Result, error) {
	j.turn.Lock()
	defer j.turn.Unlock()
	return j.session.Run(ctx, request)
}

func (j *proveJob) show(s *prove.State) {
	step := fmt.Sprintf("writing the test, round %d of at most %d", s.Rounds+1, prove.MaxRounds)
	if s.Step == prove.StepReview {
		step = "reviewing why the test fails"
	}
	j.session.show(s.Subject.Name() + ": " + step)
}

// libraries adds the user's own downloads to the runner's, which are empty until a test has run.
func (j *proveJob) libraries() []string {
	home, _ := os.UserHomeDir() // with no home the patterns match nothing
	goPath, _, _ := strings.Cut(build.Default.GOPATH, string(filepath.ListSeparator))
	folders := []string{cmp.Or(os.Getenv("GOMODCACHE"), filepath.Join(goPath, "pkg", "mod"))}
	folders = append(folders, foldersIn(cmp.Or(os.Getenv("CARGO_HOME"), home+"/.cargo"), "registry/src/*")...)
	folders = append(folders, foldersIn(os.Getenv("VIRTUAL_ENV"), "lib/*/site-packages")...)
	for _, pattern := range []string{"node_modules", ".venv/lib/*/site-packages"} {
		folders = append(folders, foldersIn(j.session.change.Repo.WorkTree(), pattern)...)
	}
	return slices.Concat(j.session.DependencyDirs(), folders)
}

// foldersIn leaves out what lies behind a symbolic link, which a checked-out change could point anywhere.
func foldersIn(root, pattern string) []string {
	if root == "" {
		return nil
	}
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil
	}
	matches, _ := fs.Glob(os.DirFS(root), pattern) // the patterns are well formed
	var folders []string
	for _, match := range matches {
		if refuseLinks(root, match) == nil {
			folders = append(folders, filepath.Join(root, match))
		}
	}
	return folders
}
