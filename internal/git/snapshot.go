package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Snapshot returns a commit on top of HEAD that holds the work tree, less what git ignores.
// It uses an index of its own and no ref, so that nothing the user can see changes.
func (r *Repo) Snapshot(ctx context.Context) (string, error) {
	parent, err := r.Resolve(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "testplan-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	index := filepath.Join(dir, "index")
	if err := copyIndex(filepath.Join(r.gitDir, "index"), index); err != nil {
		return "", err
	}
	if _, err := r.runOnIndex(ctx, index, "add", "--all"); err != nil {
		return "", err
	}
	tree, err := r.runOnIndex(ctx, index, "write-tree")
	if err != nil {
		return "", err
	}
	return r.runOnIndex(ctx, index, "commit-tree", "--no-gpg-sign", "-p", parent, "-m", "", tree)
}

// Touched returns the files in a folder of the work tree that may differ from a commit's. It goes by
// what the index knows of their sizes and times, so a file that it lists may still be the same.
func (r *Repo) Touched(ctx context.Context, commit, dir string) (map[string]bool, error) {
	cmd := r.Command(ctx, "--work-tree", r.workTree,
		"diff-index", "--name-only", "-z", "--no-renames", commit, "--", dir)
	cmd.Dir = r.workTree
	out, err := Output(ctx, cmd)
	touched := map[string]bool{}
	for file := range strings.SplitSeq(string(out), "\x00") {
		touched[file] = true
	}
	return touched, err
}

// Uncommitted lists the files in which the work tree or the index differs from HEAD, less what git ignores.
func (r *Repo) Uncommitted(ctx context.Context) ([]string, error) {
	out, err := r.runOnIndex(ctx, filepath.Join(r.gitDir, "index"), "--no-optional-locks",
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	var files []string
	for entry := range strings.SplitSeq(out, "\x00") {
		if _, file, ok := strings.Cut(strings.TrimSpace(entry), " "); ok {
			files = append(files, strings.TrimPrefix(file, " "))
		}
	}
	return files, err
}

// runOnIndex runs git with the user's own settings, since they say what is ignored and how line ends are stored.
func (r *Repo) runOnIndex(ctx context.Context, index string, args ...string) (string, error) {
	settings := []string{"-c", "core.splitIndex=false", "-c", "core.safecrlf=false"}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Dir = r.workTree
	cmd.Env = append(os.Environ(),
		"GIT_DIR="+r.gitDir, "GIT_WORK_TREE="+r.workTree, "GIT_INDEX_FILE="+index,
		"GIT_AUTHOR_NAME=testplan", "GIT_AUTHOR_EMAIL=testplan@localhost",
		"GIT_COMMITTER_NAME=testplan", "GIT_COMMITTER_EMAIL=testplan@localhost",
	)
	out, err := Output(ctx, cmd)
	return strings.TrimSpace(string(out)), err
}

// copyIndex keeps the time of the index, by which git spots files that changed in the same instant.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
