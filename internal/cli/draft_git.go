package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/git"
)

// commitMessages returns what a pull request's title and description would say. The title is the
// first commit's subject, which later commits leave alone.
func commitMessages(ctx context.Context, repo *git.Repo, scope *diffscope.Scope) (title, description string, err error) {
	out, err := repo.Run(ctx, "log", "--no-merges", "--reverse", "--format=%B", scope.Base+".."+scope.Head, "--")
	title, description, _ = strings.Cut(strings.TrimSpace(string(out)), "\n")
	return title, strings.TrimSpace(description), err
}

// repositoryName is the last part of the origin's URL, which holds no credential, or the folder's name.
func repositoryName(ctx context.Context, repo *git.Repo) string {
	name := filepath.Base(repo.WorkTree())
	if repo.WorkTree() == "" {
		name = filepath.Base(strings.TrimSuffix(repo.Dir(), string(filepath.Separator)+".git"))
	}
	if url, err := repo.Run(ctx, "config", "--get", "remote.origin.url"); err == nil {
		if last := path.Base(strings.TrimSpace(string(url))); !strings.ContainsAny(last, "@:?") && last != "." && last != ".git" {
			name = last
		}
	}
	return strings.TrimSuffix(name, ".git")
}

// snapshotWorkTree returns a commit on top of HEAD that holds the work tree, less what git ignores.
// It uses an index of its own and no ref, so that nothing the user can see changes.
func snapshotWorkTree(ctx context.Context, repo *git.Repo) (string, error) {
	parent, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "testplan-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	index := filepath.Join(dir, "index")
	if err := copyIndex(filepath.Join(repo.Dir(), "index"), index); err != nil {
		return "", err
	}
	run := func(args ...string) (string, error) {
		// The user's own settings apply here: they say what is ignored, and how line ends are stored.
		cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.splitIndex=false", "-c", "core.safecrlf=false"}, args...)...)
		cmd.Dir = repo.WorkTree()
		cmd.Env = append(os.Environ(), "GIT_DIR="+repo.Dir(), "GIT_WORK_TREE="+repo.WorkTree(), "GIT_INDEX_FILE="+index,
			"GIT_AUTHOR_NAME=testplan", "GIT_AUTHOR_EMAIL=testplan@localhost", "GIT_COMMITTER_NAME=testplan", "GIT_COMMITTER_EMAIL=testplan@localhost")
		out, err := git.Output(ctx, cmd)
		return strings.TrimSpace(string(out)), err
	}
	if _, err := run("add", "--all"); err != nil {
		return "", err
	}
	tree, err := run("write-tree")
	if err != nil {
		return "", err
	}
	return run("commit-tree", "--no-gpg-sign", "-p", parent, "-m", "", tree)
}

// copyIndex keeps the time of the index, by which git spots files that changed in the same instant.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
