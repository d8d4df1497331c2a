package store

import (
	"context"
	"time"
)

// closedRetention is how long a closed pull request keeps its record, in case it is reopened.
const closedRetention = 90 * 24 * time.Hour

// Prune deletes the deliveries, cached replies and merge groups that are older than retention,
// and what is left of pull requests that were closed long ago.
func (s *Store) Prune(ctx context.Context, retention time.Duration) error {
	const (
		isIdle    = `wanted <= done AND finished_at < $2`
		hasNoPull = `NOT EXISTS (SELECT 1 FROM subjects s
			WHERE s.installation = t.installation AND s.repository = t.repository AND s.number = t.number)`
	)
	recent, closed := s.now()-retention.Milliseconds(), s.now()-closedRetention.Milliseconds()
	steps := []struct {
		statement string
		before    int64
	}{
		{`DELETE FROM deliveries WHERE installation = $1 AND received_at < $2`, recent},
		{`DELETE FROM replies WHERE installation = $1 AND stored_at < $2`, recent},
		{`DELETE FROM subjects WHERE installation = $1 AND merge_group <> '' AND ` + isIdle, recent},
		{`DELETE FROM lineage WHERE installation = $1 AND (repository, number) IN (
			SELECT repository, number FROM subjects WHERE installation = $1 AND head = '' AND ` + isIdle + `)`, recent},
		{`DELETE FROM subjects WHERE installation = $1 AND number > 0 AND head = '' AND ` + isIdle, closed},
		{`DELETE FROM commands AS t WHERE installation = $1 AND written_at < $2 AND ` + hasNoPull, closed},
		{`DELETE FROM spend AS t WHERE installation = $1 AND day < $2 AND ` + hasNoPull, closed / dayMillis},
		{`DELETE FROM runs AS t WHERE installation = $1 AND day < $2 AND ` + hasNoPull, closed / dayMillis},
	}
	installations, err := s.Installations(ctx)
	if err != nil {
		return err
	}
	for _, installation := range installations {
		err := s.locked(ctx, installation, func(tx *transaction) error {
			for _, step := range steps {
				if _, err := tx.ExecContext(ctx, step.statement, installation, step.before); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
