// Package gittest builds small repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/code/git"
)

// Files maps paths to contents.
type Files = map[string]string

// Repo is a checkout in a temporary folder, on branch main.
type Repo struct {
	Dir string
	t   testing.TB
}

// New returns an empty repository.
func New(t testing.TB) *Repo {
	t.Helper()
	r := &Repo{Dir: t.TempDir(), t: t}
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	return r
}

// Git runs git in the checkout and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "maintenance.auto=false", "-c", "core.fsync=none"}, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = git.Environ()
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		cmd.Env = append(cmd.Env, "GIT_"+role+"_NAME=test", "GIT_"+role+"_EMAIL=test@example.com", "GIT_"+role+"_DATE=2026-01-01T00:00:00Z")
	}
	out, err := git.Output(r.t.Context(), cmd)
	if err != nil {
		r.t.Fatalf("git %s: %v", strings.Join(args, " "), err)
	}
	return strings.TrimSpace(string(out))
}

// Write puts files in the checkout without committing them.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for path, content := range files {
		path = filepath.Join(r.Dir, filepath.FromSlash(path))
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			r.t.Fatal(err)
		}
	}
}

// Commit writes files, commits everything in the checkout, and returns the commit's id.
func (r *Repo) Commit(message string, files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all", "--force")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Open opens the checkout as the product would.
func (r *Repo) Open() *git.Repo {
	r.t.Helper()
	repo, err := git.Open(r.t.Context(), r.Dir)
	if err != nil {
		r.t.Fatal(err)
	}
	return repo
}
