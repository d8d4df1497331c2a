// Package git reads repositories through the git command. It uses no shell. Except for
// Snapshot and Touched it uses no work tree, and the host's git settings do not change what it returns.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// ErrNotRepository reports a folder that belongs to no git repository.
var ErrNotRepository = errors.New("not a git repository")

// Repo is a repository on disk. It is safe for concurrent use.
type Repo struct {
	gitDir   string
	workTree string
	// held is the reader that Hold keeps open, or nil.
	held *objectReader
}

// Bare is the bare repository at an absolute path. Unlike Open it looks for nothing, so a folder
// that is damaged is never mistaken for a part of a repository around it.
func Bare(dir string) *Repo { return &Repo{gitDir: dir} }

// Open finds the repository that dir is, or lies in.
func Open(ctx context.Context, dir string) (*Repo, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("%s: %w: no such folder", dir, ErrNotRepository)
	}
	// Discovery alone reads the user's config, which holds their safe.directory list.
	cmd := exec.CommandContext(ctx, "git", "rev-parse", "--absolute-git-dir", "--is-inside-work-tree", "--show-cdup")
	cmd.Dir = dir
	cmd.Env = inherit("PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CEILING_DIRECTORIES", "SYSTEMROOT")
	cmd.Env = append(cmd.Env, "LC_ALL=C")
	out, err := Output(ctx, cmd)
	var failed *Error
	if errors.As(err, &failed) && strings.Contains(failed.Stderr, "not a git repository") {
		return nil, fmt.Errorf("%s: %w", absolute(dir), ErrNotRepository)
	}
	if err != nil {
		return nil, err
	}
	lines := strings.Split(string(out), "\n")
	repo := &Repo{gitDir: lines[0]}
	if len(lines) > 2 && lines[1] == "true" {
		repo.workTree = filepath.Join(absolute(dir), lines[2])
	}
	return repo, nil
}

// Hold returns the repository with one git process kept open until Close or the end of ctx.
// Resolve, ResolveRange, ReadFile and Blobs then share that process.
func (r *Repo) Hold(ctx context.Context) (*Repo, error) {
	reader, err := r.startObjectReader(ctx)
	if err != nil {
		return nil, err
	}
	return &Repo{gitDir: r.gitDir, workTree: r.workTree, held: reader}, nil
}

// Close ends the process that Hold started. It does nothing to any other Repo.
func (r *Repo) Close() error {
	if r.held == nil {
		return nil
	}
	return r.held.close()
}

// Dir is the repository's git directory.
func (r *Repo) Dir() string { return r.gitDir }

// WorkTree is the top of the checkout, or empty for a bare repository.
func (r *Repo) WorkTree() string { return r.workTree }

// Command prepares git for this repository in an environment built from scratch.
func (r *Repo) Command(ctx context.Context, args ...string) *exec.Cmd {
	fixed := []string{
		"--git-dir", r.gitDir, "--no-pager",
		"-c", "core.attributesFile=" + os.DevNull,
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.fsmonitor=false",
		"-c", "core.quotePath=false",
		"-c", "color.ui=never",
		"-c", "log.showSignature=false",
	}
	cmd := exec.CommandContext(ctx, "git", append(fixed, args...)...)
	cmd.Dir = r.gitDir
	cmd.Env = Environ()
	// This also bounds the reading of output after a clean exit, which takes seconds on an overloaded machine.
	cmd.WaitDelay = 20 * time.Second
	return cmd
}

// Run runs git and returns its standard output. A non-zero exit is an *Error.
func (r *Repo) Run(ctx context.Context, args ...string) ([]byte, error) {
	return Output(ctx, r.Command(ctx, args...))
}

// Environ is the environment that every git command gets: no host config and no secrets.
func Environ() []string {
	return append(inherit("PATH", "TMPDIR", "SYSTEMROOT"),
		"GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_ATTR_NOSYSTEM=1",
		"GIT_LITERAL_PATHSPECS=1",
		"GIT_NO_REPLACE_OBJECTS=1",
		"GIT_TERMINAL_PROMPT=0",
		"LC_ALL=C",
	)
}

// Error is a git command that exited with a non-zero status.
type Error struct {
	ExitCode int
	Stderr   string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git: exit status %d", e.ExitCode)
	}
	return "git: " + strings.Join(strings.Fields(e.Stderr), " ")
}

// Output runs a prepared command and returns its standard output.
func Output(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	return out, explainExit(ctx, err, &stderr)
}

// explainExit turns the error of a git process that has ended into one that gives the cause.
func explainExit(ctx context.Context, err error, stderr *bytes.Buffer) error {
	var exit *exec.ExitError
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, &exit):
		return &Error{ExitCode: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	default:
		return fmt.Errorf("running git: %w", err)
	}
}

// ExitedWith reports whether err is git's exit with that status.
func ExitedWith(err error, code int) bool {
	var failed *Error
	return errors.As(err, &failed) && failed.ExitCode == code
}

func inherit(names ...string) []string {
	var env []string
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func absolute(dir string) string {
	if resolved, err := filepath.Abs(dir); err == nil {
		dir = resolved
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return dir
}
