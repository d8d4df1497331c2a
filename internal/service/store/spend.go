package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/testplan/testplan/internal/llm"
)

const dayMillis = int64(24 * time.Hour / time.Millisecond)

// Caps limit the model tokens that one pull request's passes may reserve.
type Caps struct {
	// PullRequest is for the pull request's whole life. The rest are for one UTC day.
	PullRequest     int
	RepositoryDay   int
	InstallationDay int
	// Outsider marks an author without write access. OutsiderDay caps all such spend in the installation.
	Outsider    bool
	OutsiderDay int
}

// Meter returns the durable meter of the lease's pull request.
func (l *Lease) Meter(caps Caps) llm.Meter { return meter{lease: l, caps: caps} }

type meter struct {
	lease *Lease
	caps  Caps
}

func (m meter) Reserve(ctx context.Context, tokens int) (llm.Settle, error) {
	l := m.lease
	var day int64
	err := l.fenced(ctx, func(tx *transaction) error {
		day = tx.now / dayMillis
		if err := m.admit(ctx, tx, day, tokens); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `
			INSERT INTO spend (installation, repository, number, day, outsider, tokens) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (installation, repository, number, day, outsider) DO UPDATE SET tokens = spend.tokens + $6`,
			l.Installation, l.Repository, l.Number, day, m.caps.Outsider, tokens)
		return err
	})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, used llm.Usage) error {
		_, err := l.store.db.ExecContext(ctx, `UPDATE spend SET tokens = tokens + $6
			WHERE installation = $1 AND repository = $2 AND number = $3 AND day = $4 AND outsider = $5`,
			l.Installation, l.Repository, l.Number, day, m.caps.Outsider, used.Tokens()-tokens)
		return err
	}, nil
}

func (m meter) admit(ctx context.Context, tx *transaction, day int64, tokens int) error {
	var pull, repository, installation, outsiders int
	err := tx.QueryRowContext(ctx, `
		SELECT coalesce(sum(tokens) FILTER (WHERE repository = $2 AND number = $3), 0),
		       coalesce(sum(tokens) FILTER (WHERE day = $4 AND repository = $2), 0),
		       coalesce(sum(tokens) FILTER (WHERE day = $4), 0),
		       coalesce(sum(tokens) FILTER (WHERE day = $4 AND outsider), 0)
		FROM spend WHERE installation = $1 AND (day = $4 OR (repository = $2 AND number = $3))`,
		m.lease.Installation, m.lease.Repository, m.lease.Number, day).
		Scan(&pull, &repository, &installation, &outsiders)
	if err != nil {
		return err
	}
	reached := func(limit int, scope string) error {
		return fmt.Errorf("%w: %d tokens %s", llm.ErrBudget, limit, scope)
	}
	switch caps := m.caps; {
	case pull+tokens > caps.PullRequest:
		return reached(caps.PullRequest, "for this pull request")
	case installation+tokens > caps.InstallationDay:
		return reached(caps.InstallationDay, "a day for this installation")
	case repository+tokens > caps.RepositoryDay:
		return reached(caps.RepositoryDay, "a day for this repository")
	case caps.Outsider && outsiders+tokens > caps.OutsiderDay:
		return reached(caps.OutsiderDay, "a day for authors without write access")
	}
	return nil
}

// Replies returns the cache of model replies for the lease's repository.
func (l *Lease) Replies() llm.Cache { return replies{l} }

type replies struct{ lease *Lease }

func (r replies) Get(ctx context.Context, key string) ([]byte, bool, error) {
	var reply []byte
	err := r.lease.store.db.QueryRowContext(ctx,
		`SELECT reply FROM replies WHERE installation = $1 AND repository = $2 AND key = $3`,
		r.lease.Installation, r.lease.Repository, key).Scan(&reply)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, false, nil
	}
	return reply, err == nil, err
}

// Put is fenced so that a late reply cannot outlive its installation.
func (r replies) Put(ctx context.Context, key string, reply []byte) error {
	return r.lease.fenced(ctx, func(tx *transaction) error {
		_, err := tx.ExecContext(ctx, `
			INSERT INTO replies (installation, repository, key, stored_at, reply) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (installation, repository, key) DO UPDATE SET stored_at = $4, reply = $5`,
			r.lease.Installation, r.lease.Repository, key, tx.now, reply)
		return err
	})
}
