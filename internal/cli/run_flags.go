package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/local"
	"github.com/testplan/testplan/internal/proof/sandbox"
)

// runFlags are the flags of every command that runs tests.
type runFlags struct {
	setup                []string
	times                int
	timeout              time.Duration
	yes, noSandbox, json bool
}

func (f *runFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.setup, "setup", nil, "run `COMMAND` in each tree, with the network, before the tests")
	flags.IntVar(&f.times, "times", proof.DefaultTimes, "run each test `N` times on each commit")
	flags.DurationVar(&f.timeout, "timeout", proof.DefaultTimeout, "end one run of one test after `DURATION`")
	flags.BoolVar(&f.yes, "yes", false, "run without asking first")
	flags.BoolVar(&f.noSandbox, "no-sandbox", false, "let the tests reach your files and the network")
	flags.BoolVar(&f.json, "json", false, "print the results as JSON")
}

func (f *runFlags) validate() error {
	switch {
	case f.times < 1:
		return errors.New("--times must be at least 1")
	case f.timeout <= 0:
		return errors.New("--timeout must be above zero, such as 30s")
	}
	return nil
}

// runSession is a proof.Runner that applies the flags, asks before it runs anything new, and shows progress.
type runSession struct {
	*local.Runner
	flags    *runFlags
	change   *change.Change
	settings proof.Settings
	answers  *bufio.Reader
	stderr   io.Writer
	progress *progress
	// agreed holds the commands and files that the user has said yes to.
	agreed map[proof.File]bool
}

var errNoBase = errors.New("the change has no base to compare with; give --base")

// open refuses where there is no sandbox. It runs none of the repository's code.
func (f *runFlags) open(cmd *cobra.Command, w *workspace, c *change.Change) (*runSession, error) {
	if err := f.validate(); err != nil {
		return nil, err
	}
	if c.Base == nil {
		return nil, errNoBase
	}
	box, err := f.sandbox(cmd.Context())
	if err != nil {
		return nil, err
	}
	cacheDir, err := local.UserCacheDir()
	if err != nil {
		return nil, err
	}
	s := &runSession{
		flags: f, change: c, settings: w.config.Run, agreed: map[proof.File]bool{},
		answers: bufio.NewReader(cmd.InOrStdin()), stderr: cmd.ErrOrStderr(), progress: newProgress(cmd.ErrOrStderr()),
	}
	s.settings.Setup = slices.Concat(s.settings.Setup, f.setup)
	options := local.Options{Settings: s.settings, Sandbox: box, CacheDir: cacheDir, Progress: s.show}
	s.Runner, err = local.Open(cmd.Context(), c.Pair, options)
	return s, err
}

func (f *runFlags) sandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	if f.noSandbox {
		return sandbox.Unconfined(), nil
	}
	box, err := sandbox.New(ctx)
	if errors.Is(err, sandbox.ErrUnavailable) {
		err = fmt.Errorf("%w; install bubblewrap, or give --no-sandbox if you trust this code with your files", err)
	}
	return box, err
}

// show names the present step: on one line of a terminal, and line by line in a log.
func (s *runSession) show(step string) {
	if isTerminal(s.stderr) {
		s.progress.write(fmt.Sprintf("%.79s", printable(step)))
		return
	}
	fmt.Fprintln(s.stderr, printable(step))
}

// Run implements proof.Runner.
func (s *runSession) Run(ctx context.Context, request proof.Request) ([]proof.Result, error) {
	if request.Times == 0 {
		request.Times = s.flags.times
	}
	request.Timeout = s.flags.timeout
	if err := s.confirm(ctx, request); err != nil {
		return nil, err
	}
	defer s.progress.clear()
	return s.Runner.Run(ctx, request)
}

// Close removes the trees. A failure to do so loses no result, so it is only reported.
func (s *runSession) Close() {
	if err := s.Runner.Close(); err != nil {
		fmt.Fprintln(s.stderr, "testplan: removing the trees:", err)
	}
}
