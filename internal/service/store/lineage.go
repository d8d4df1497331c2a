package store

import "context"

// FileUnder replaces the first commits that the pull request is filed under.
func (l *Lease) FileUnder(ctx context.Context, commits []string) error {
	return l.fenced(ctx, func(tx *transaction) error {
		if err := l.unfile(ctx, tx); err != nil {
			return err
		}
		for _, commit := range commits {
			if _, err := tx.ExecContext(ctx, `
				INSERT INTO lineage (installation, repository, number, first_commit) VALUES ($1, $2, $3, $4)
				ON CONFLICT DO NOTHING`, l.Installation, l.Repository, l.Number, commit); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l *Lease) unfile(ctx context.Context, tx *transaction) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM lineage WHERE installation = $1 AND repository = $2 AND number = $3`,
		l.Installation, l.Repository, l.Number)
	return err
}

// WakeFiledUnder asks for a pass on the repository's other pull requests that are filed under any
// of the commits, and for a paced one on those that an older format left unfiled.
func (l *Lease) WakeFiledUnder(ctx context.Context, commits []string) error {
	const isFiled = `head <> '' AND number <> $6 AND number IN (
		SELECT number FROM lineage WHERE installation = $1 AND repository = $2 AND first_commit = $7)`
	return l.fenced(ctx, func(tx *transaction) error {
		for _, commit := range commits {
			why := cause{priority: prompt, delivery: l.Delivery}
			if err := tx.wantWhere(ctx, l.Repository, why, isFiled, l.Number, commit); err != nil {
				return err
			}
		}
		if err := tx.wantWhere(ctx, l.Repository, cause{priority: background}, isFiled, l.Number, ""); err != nil {
			return err
		}
		return tx.paceBacklog(ctx)
	})
}
