package source

import (
	"context"
	"errors"

	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/git"
)

// Pair is the two sides of a change. Whatever is read or parsed through it is kept for every later reader.
type Pair struct {
	Repo  *git.Repo
	Range git.Range
	// Base is nil where the range has no base, as for a whole project.
	Base, Head *Tree
}

// OpenPair lists both commits. The trees work until Close or the end of ctx.
func OpenPair(ctx context.Context, repo *git.Repo, commits git.Range) (*Pair, error) {
	pair := &Pair{Repo: repo, Range: commits}
	var group parallel.Group
	group.Go(func() (err error) {
		pair.Head, err = Open(ctx, repo, commits.Head)
		return err
	})
	if commits.Base != "" {
		group.Go(func() (err error) {
			pair.Base, err = Open(ctx, repo, commits.Base)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, pair.Close())
	}
	return pair, nil
}

// Close ends the trees' child processes.
func (p *Pair) Close() error {
	var errs []error
	for _, tree := range []*Tree{p.Base, p.Head} {
		if tree != nil {
			errs = append(errs, tree.Close())
		}
	}
	return errors.Join(errs...)
}
