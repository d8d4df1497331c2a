package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/code/git"
)

// repoFlags name a repository and a change in it.
type repoFlags struct{ dir, base, head string }

func (f *repoFlags) addRepo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "repo", "", "a work tree or a bare repository at `DIR` (default: the current one)")
}

func (f *repoFlags) addChange(cmd *cobra.Command) {
	f.addRepo(cmd)
	cmd.Flags().StringVar(&f.base, "base", "", "compare with `REV` (default: the default branch, or the parent of --head)")
	cmd.Flags().StringVar(&f.head, "head", "", "the `REV` that holds the change (default: HEAD)")
}

func (f *repoFlags) open(ctx context.Context) (*git.Repo, error) {
	return git.Open(ctx, cmp.Or(f.dir, "."))
}
