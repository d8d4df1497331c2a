// Package gittest builds small repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/git"
)

// Files maps paths to contents.
type Files = map[string]string

// Repo is a checkout in a temporary folder, on branch main.
type Repo struct {
	Dir string
	t   testing.TB
}

// settings are those of git init, less compression.
const settings = `[core]
	repositoryformatversion = 0
	logallrefupdates = true
	compression = 0
`

// New returns an empty repository. It writes the few files that git needs, which is quicker than git init.
func New(t testing.TB) *Repo {
	t.Helper()
	r := &Repo{Dir: t.TempDir(), t: t}
	r.Write(Files{".git/HEAD": "ref: refs/heads/main\n", ".git/config": settings})
	for _, folder := range []string{"objects", "refs"} {
		if err := os.Mkdir(filepath.Join(r.Dir, ".git", folder), 0o750); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

// Git runs git in the checkout and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	args = append([]string{"-c", "maintenance.auto=false", "-c", "core.fsync=none"}, args...)
	cmd := exec.CommandContext(r.t.Context(), "git", args...)
	cmd.Dir = r.Dir
	cmd.Env = git.Environ()
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		prefix := "GIT_" + role
		cmd.Env = append(cmd.Env,
			prefix+"_NAME=test", prefix+"_EMAIL=test@example.com", prefix+"_DATE=2026-01-01T00:00:00Z")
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
	return r.head()
}

// head reads the ref that a commit has just written, to save a process.
func (r *Repo) head() string {
	r.t.Helper()
	for name := "HEAD"; ; {
		content, err := os.ReadFile(filepath.Join(r.Dir, ".git", name))
		if err != nil {
			return r.Git("rev-parse", "HEAD")
		}
		target, symbolic := strings.CutPrefix(strings.TrimSpace(string(content)), "ref: ")
		if !symbolic {
			return target
		}
		name = target
	}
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
