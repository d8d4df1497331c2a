package store

import (
	"context"
	"fmt"
)

// RunCaps limit the runs of Actions that the bot starts.
type RunCaps struct {
	// PullRequest is for a pull request's whole life, and InstallationDay for one UTC day.
	PullRequest, InstallationDay int
}

// CapError reports the cap that another run would exceed.
type CapError struct {
	Limit int
	Scope string
}

func (e *CapError) Error() string { return fmt.Sprintf("%d runs %s", e.Limit, e.Scope) }

// CountRun counts a run against the caps, or returns a *CapError. A nonce is counted once, and the
// empty one never, so that it only asks.
func (l *Lease) CountRun(ctx context.Context, nonce string, caps RunCaps) error {
	return l.fenced(ctx, func(tx *transaction) error {
		var counted, pull, installation int
		day := tx.now / dayMillis
		err := tx.QueryRowContext(ctx, `
			SELECT count(*) FILTER (WHERE nonce = $5),
			       count(*) FILTER (WHERE repository = $2 AND number = $3),
			       count(*) FILTER (WHERE day = $4)
			FROM runs WHERE installation = $1 AND (day = $4 OR (repository = $2 AND number = $3))`,
			l.Installation, l.Repository, l.Number, day, nonce).Scan(&counted, &pull, &installation)
		switch {
		case err != nil || counted > 0:
			return err
		case pull >= caps.PullRequest:
			return &CapError{caps.PullRequest, "for this pull request"}
		case installation >= caps.InstallationDay:
			return &CapError{caps.InstallationDay, "a day for this installation"}
		case nonce == "":
			return nil
		}
		_, err = tx.ExecContext(ctx,
			`INSERT INTO runs (installation, repository, number, nonce, day) VALUES ($1, $2, $3, $4, $5)`,
			l.Installation, l.Repository, l.Number, nonce, day)
		return err
	})
}
