package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// ErrLeaseLost reports that a subject has passed to another worker, or been deleted.
var ErrLeaseLost = errors.New("the lease was lost")

// Lease is one worker's right to make a pass on a subject, and what the pass starts from.
type Lease struct {
	Subject
	// Repo is zero for the sweeps of the App and of an installation.
	Repo Repository
	// Ref is a merge group's branch.
	Ref string
	// Delivery is the last one that asked for the pass, if any did.
	Delivery string
	// WantedAt is when the oldest request that the pass answers was made.
	WantedAt time.Time
	// Failures counts the passes that have failed in a row.
	Failures int
	// Inherited marks a pull request that was opened before its repository was served,
	// and has had no push since.
	Inherited bool
	// Record is what the last pass saved.
	Record []byte
	// Head is the commit that the record speaks of, as last given to Save.
	Head string

	store      *Store
	job        int64
	generation int64
	claimedAt  int64
	aside      bool
	freeWorker func()
}

// isLeased matches a subject's row while the job $5 holds it.
const isLeased = isSubject + ` AND job = $5`

// claim returns nil if the job no longer speaks for its subject.
func (s *Store) claim(ctx context.Context, subject Subject, job int64) (*Lease, error) {
	lease := &Lease{Subject: subject, store: s, job: job}
	err := s.locked(ctx, subject.Installation, func(tx *transaction) error {
		var wantedAt, openedAt int64
		var pushed bool
		err := tx.QueryRowContext(ctx, `
			SELECT wanted, wanted_at, delivery, failures, ref, opened_at, pushed, record, head
			FROM subjects WHERE `+isLeased+` AND NOT running`, subject.with(job)...).
			Scan(&lease.generation, &wantedAt, &lease.Delivery, &lease.Failures,
				&lease.Ref, &openedAt, &pushed, &lease.Record, &lease.Head)
		if err == nil && subject.Repository != 0 {
			lease.Repo, err = tx.repository(ctx, subject.Repository)
		}
		if err != nil {
			return err
		}
		lease.WantedAt, lease.claimedAt = time.UnixMilli(wantedAt), tx.now
		lease.Inherited = lease.Repo.inherits(openedAt, pushed)
		_, err = tx.ExecContext(ctx,
			`UPDATE subjects SET running = TRUE, expires_at = $5 WHERE `+isSubject, subject.with(tx.expiry())...)
		return err
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return lease, nil
}

// Renew extends the lease.
func (l *Lease) Renew(ctx context.Context) error {
	expiry := l.store.now() + l.store.options.Lease.Milliseconds()
	held, err := exec(ctx, l.store.db, `UPDATE subjects SET expires_at = $6 WHERE `+isLeased, l.with(l.job, expiry)...)
	if err == nil && !held {
		return l.lost(ctx)
	}
	return err
}

// Held is called before and after each write to GitHub, which cannot refuse a late one itself.
// If the lease is lost, it asks for a pass that repairs whatever this one has written.
func (l *Lease) Held(ctx context.Context) error {
	var expiry int64
	err := l.store.db.QueryRowContext(ctx, `SELECT expires_at FROM subjects WHERE `+isLeased, l.with(l.job)...).
		Scan(&expiry)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return l.lost(ctx)
	case err == nil && expiry-l.store.now() < l.store.options.Lease.Milliseconds()/2:
		return l.Renew(ctx)
	}
	return err
}

// NewRequests counts the passes that have been asked for, on any replica, since this one began.
func (l *Lease) NewRequests(ctx context.Context) (int64, error) {
	var wanted int64
	err := l.store.db.QueryRowContext(ctx, `SELECT wanted FROM subjects WHERE `+isLeased, l.with(l.job)...).
		Scan(&wanted)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, l.lost(ctx)
	}
	return wanted - l.generation, err
}

// lost asks for a repairing pass, unless the subject is deleted, and returns ErrLeaseLost.
func (l *Lease) lost(ctx context.Context) error {
	return errors.Join(ErrLeaseLost, l.store.write(ctx, l.Installation, func(tx *transaction) error {
		_, err := tx.ExecContext(ctx, `UPDATE subjects SET `+bump("$5", "$6", "$7")+` WHERE `+isSubject,
			l.with(tx.now, int(prompt), "")...)
		return err
	}))
}

// fenced is Store.write for as long as the lease is held.
func (l *Lease) fenced(ctx context.Context, change func(*transaction) error) error {
	err := l.store.write(ctx, l.Installation, func(tx *transaction) error {
		var held bool
		err := tx.QueryRowContext(ctx, `SELECT count(*) > 0 FROM subjects WHERE `+isLeased, l.with(l.job)...).
			Scan(&held)
		if err != nil {
			return err
		}
		if !held {
			return ErrLeaseLost
		}
		return change(tx)
	})
	if errors.Is(err, ErrLeaseLost) {
		return l.lost(ctx)
	}
	return err
}

// Result is how a pass ended. The zero value is success.
type Result struct {
	// Unfinished asks for another pass after Wait, or sooner if something else asks for one.
	Unfinished bool
	Wait       time.Duration
	// Interrupted says that the pass was cut short, and leaves the count of failures as it is.
	Interrupted bool
	// AwaitsTurn makes the next pass wait for a turn at the model, unless something else asks for one.
	AwaitsTurn bool
	// Failed counts the pass as a failure.
	Failed bool
	// Pause holds back all of the installation's work, as a rate limit requires.
	Pause time.Duration
	// Revisit asks the next sweep for a pass.
	Revisit bool
	// Digest and Config are what a finished pass saw of its pull request and of the repository's
	// config. A sweep that sees the same asks for no other pass.
	Digest, Config string
	// OnSideBranch says that the pass stays settled only while that branch exists.
	OnSideBranch bool
}

// sideMark ends the stored digest of a pass that left its plan on the side branch.
const sideMark = " on the side branch"

func (r Result) settledDigest() string {
	if r.OnSideBranch {
		return r.Digest + sideMark
	}
	return r.Digest
}

// Finish gives the lease back.
func (l *Lease) Finish(ctx context.Context, result Result) error {
	return l.fenced(ctx, func(tx *transaction) error {
		if result.Pause > 0 {
			if _, err := tx.ExecContext(ctx,
				`UPDATE installations SET paused_until = $2 WHERE installation = $1 AND paused_until < $2`,
				l.Installation, tx.now+result.Pause.Milliseconds()); err != nil {
				return err
			}
		}
		if result.Unfinished {
			return l.postpone(ctx, tx, result)
		}
		// A request that came during the pass goes behind those that were already waiting.
		_, err := tx.ExecContext(ctx, `
			UPDATE subjects SET job = 0, running = FALSE, aside = FALSE, failures = 0,
				done = $5, wanted_at = $6, due_at = $7, finished_at = $7, revisit = $8,
				settled_digest = nullif($9, ''), settled_config = CASE WHEN $9 <> '' THEN $10 END
			WHERE `+isSubject,
			l.with(l.generation, l.claimedAt, tx.now, result.Revisit, result.settledDigest(), result.Config)...)
		return err
	})
}

func (l *Lease) postpone(ctx context.Context, tx *transaction, result Result) error {
	failures := l.Failures
	if result.Failed {
		failures++
	} else if !result.Interrupted {
		failures = 0
	}
	_, err := tx.ExecContext(ctx, `
		UPDATE subjects SET job = 0, running = FALSE, failures = $5, aside = $9 AND wanted = $7,
			due_at = $6 + CASE WHEN wanted > $7 THEN 0 ELSE CAST($8 AS BIGINT) END
		WHERE `+isSubject,
		l.with(failures, tx.now, l.generation, result.Wait.Milliseconds(), result.AwaitsTurn)...)
	return err
}
