// Package store is the service's durable state, on SQLite or Postgres: what is due a pass,
// who holds it, and what the bot remembers. Every row belongs to one installation.
//
// A subject's row is the truth about its work. A River job only carries the subject to a worker,
// and is made when the row is due and its installation has a free turn. So retries, waits and
// crashes are all changes to the row, and a lost or doubled job does no harm.
package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
)

// Options configure a Store.
type Options struct {
	Location
	// Work makes a pass. It holds the lease until it calls Finish or lets it expire.
	Work func(context.Context, *Lease)
	// Workers is how many passes this process makes at once.
	Workers int
	// Share is how many passes one installation may have queued or running, across all replicas.
	Share int
	Lease time.Duration
	// BacklogPace is the time between an installation's passes that nobody is waiting for.
	BacklogPace time.Duration
	// SweepInterval is the time between the sweeps of a repository that is in use.
	SweepInterval time.Duration
	// Poll is how often the queue is read when no notification arrives.
	Poll time.Duration
	// Drain is how long Stop lets running passes go on before it cancels them.
	Drain time.Duration
	Log   *slog.Logger
	// Now is the clock; nil means the system's.
	Now func() time.Time
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	*database
	options Options
	passes  *passes
	intake  intake
	// workersTurn lets one transaction besides the intake's wait for SQLite's connection, so
	// that an acknowledgement does not queue behind every worker.
	workersTurn chan struct{}
	queue       *river.Client[*sql.Tx]
	// createdAt is when the database was first migrated.
	createdAt int64
}

// Open opens the database and brings it to the present format. It starts no work.
func Open(ctx context.Context, options Options) (*Store, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	db, err := openDatabase(ctx, options.Location)
	if err != nil {
		return nil, err
	}
	s := &Store{database: db, options: options, passes: newPasses(options.Workers)}
	s.intake.turn, s.workersTurn = make(chan struct{}, 1), make(chan struct{}, 1)
	s.createdAt, err = db.migrate(ctx, s.now())
	if err == nil {
		s.queue, err = s.newQueue()
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// Ping shows that the database takes writes, which a full disk or a read-only standby does not.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, `UPDATE testplan SET pinged_at = $1`, s.now())
	return err
}

func (s *Store) now() int64 { return s.options.Now().UnixMilli() }

// transaction is a write to one installation's rows, at one instant.
type transaction struct {
	querier
	// sqlTx is what querier runs in.
	sqlTx        *sql.Tx
	store        *Store
	installation int64
	now          int64
}

// write runs change in a transaction that excludes every other write to the installation,
// and then queues whatever that made ready to run.
func (s *Store) write(ctx context.Context, installation int64, change func(*transaction) error) error {
	return s.locked(ctx, installation, func(tx *transaction) error {
		if err := change(tx); err != nil {
			return err
		}
		return tx.admit(ctx)
	})
}

// locked is write for a change that makes nothing ready to run.
func (s *Store) locked(ctx context.Context, installation int64, change func(*transaction) error) error {
	if !s.isPostgres() {
		select {
		case s.workersTurn <- struct{}{}:
			defer func() { <-s.workersTurn }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return s.transact(ctx, installation, change)
}

func (s *Store) transact(ctx context.Context, installation int64, change func(*transaction) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit it has nothing to undo.
	if err := s.lock(ctx, tx, installation); err != nil {
		return err
	}
	work := &transaction{querier: tx, sqlTx: tx, store: s, installation: installation, now: s.now()}
	if err := change(work); err != nil {
		return err
	}
	return tx.Commit()
}

// querier is a database or a transaction.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// exec runs a statement and reports whether it touched a row.
func exec(ctx context.Context, q querier, statement string, args ...any) (bool, error) {
	result, err := q.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, err
	}
	count, err := result.RowsAffected()
	return count > 0, err
}

// collect reads every row of a query. columns says where in a T each column goes.
func collect[T any](ctx context.Context, q querier, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// single is the columns of a query that has one.
func single[T any](value *T) []any { return []any{value} }

// millis is 0 for a time that is not known.
func millis(t time.Time) int64 { return max(t.UnixMilli(), 0) }

// wholeSecond rounds down to the precision of GitHub's times, for comparison with them.
func wholeSecond(ms int64) int64 { return ms - ms%1000 }
