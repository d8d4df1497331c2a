package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/git"
)

// repoFlags name a repository and a change in it.
type repoFlags struct {
	dir, base, head string
	// stderr is asked late, since a command has its streams only once it has a parent.
	stderr func() io.Writer
}

func (f *repoFlags) addRepo(cmd *cobra.Command) {
	f.stderr = cmd.ErrOrStderr
	cmd.Flags().StringVar(&f.dir, "repo", "", "a work tree or a bare repository at `DIR` (default: the current one)")
}

func (f *repoFlags) addChange(cmd *cobra.Command) {
	f.addRepo(cmd)
	cmd.Flags().StringVar(&f.base, "base", "",
		"compare with `REV` (default: the default branch, or the parent of a --head that is on it)")
	cmd.Flags().StringVar(&f.head, "head", "", "the `REV` that holds the change (default: HEAD)")
}

func (f *repoFlags) namesChange() bool { return f.base != "" || f.head != "" }

// open returns the workspace that --repo names, or the current one.
func (f *repoFlags) open(ctx context.Context) (*workspace, error) {
	repo, err := git.Open(ctx, cmp.Or(f.dir, "."))
	if err != nil {
		return nil, err
	}
	return openWorkspace(ctx, repo, f.stderr())
}

// workspace is a repository and its config. A command opens one, and opens its change through it,
// so that no two commands or stages disagree on which commits are compared or which options apply.
type workspace struct {
	repo   *git.Repo
	config config.Config
	// opened holds the changes that close ends.
	opened []*change.Change
}

func openWorkspace(ctx context.Context, repo *git.Repo, notes io.Writer) (*workspace, error) {
	held, err := repo.Hold(ctx)
	if err != nil {
		return nil, err
	}
	w := &workspace{repo: held}
	w.config, err = loadConfig(ctx, held)
	if invalid, ok := errors.AsType[*config.Error](err); ok && config.OnlyDoubts(invalid.Problems) {
		for _, p := range invalid.Problems {
			fmt.Fprintf(notes, "Note: %s:%d: %s\n", p.File(), p.Line, printable(p.Message))
		}
		err = nil
	}
	if err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

// close ends the child processes. They only read, so their errors lose nothing.
func (w *workspace) close() {
	for _, c := range w.opened {
		_ = c.Close()
	}
	_ = w.repo.Close()
}

// openChange opens the change between two of the user's revisions, either of which may be empty, with its scope.
func (w *workspace) openChange(ctx context.Context, base, head string) (*change.Change, error) {
	choice, err := w.repo.ChooseRange(ctx, base, head)
	if err != nil {
		return nil, err
	}
	c, err := w.openTrees(ctx, choice.Range)
	if err != nil {
		return nil, err
	}
	c.BaseReason = choice.Reason
	return c, c.Analyze(ctx)
}

// baseFields are what a command's JSON says of its base. They are left out where it has none.
type baseFields struct {
	Base       string `json:"base,omitempty"`
	BaseReason string `json:"base_reason,omitempty"`
}

func baseOf(c *change.Change) baseFields { return baseFields{c.Range.Base, c.BaseReason} }

// baseLine is the same as a line of text, or nothing.
func (b baseFields) baseLine() string {
	if b.Base == "" {
		return ""
	}
	return fmt.Sprintf("Compared with %.10s, %s.\n", b.Base, printable(b.BaseReason))
}

// openCommit opens one revision, with no base and no scope. An empty head is HEAD.
func (w *workspace) openCommit(ctx context.Context, head string) (*change.Change, error) {
	id, err := w.repo.Resolve(ctx, cmp.Or(head, "HEAD"))
	if err != nil {
		return nil, err
	}
	return w.openTrees(ctx, git.Range{Head: id})
}

func (w *workspace) openTrees(ctx context.Context, commits git.Range) (*change.Change, error) {
	c, err := change.OpenTrees(ctx, w.repo, commits, w.config.ChangeOptions())
	if err != nil {
		return nil, err
	}
	w.opened = append(w.opened, c)
	return c, nil
}

// gateLevel is the level that the bot would hold a change to. base is the user's revision:
// where it names no branch, the change is taken to be for the default branch.
func (w *workspace) gateLevel(ctx context.Context, base string, c *change.Change) (config.Level, error) {
	if !w.config.DependsOnBranch() {
		return w.config.LevelForChange("", c.Scope), nil
	}
	defaultBranch, _ := w.repo.DefaultBranch(ctx)
	for _, rev := range []string{base, defaultBranch} {
		if rev == "" {
			continue
		}
		branch, err := w.repo.BranchName(ctx, rev)
		if err != nil {
			return "", err
		}
		if branch != "" {
			return w.config.LevelForChange(branch, c.Scope), nil
		}
	}
	return w.config.LevelForChange("", c.Scope), nil
}
