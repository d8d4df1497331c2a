package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Installation is an entry in GitHub's list of the App's installations.
type Installation struct {
	ID        int64
	CreatedAt time.Time
	// Suspended installations keep their data and get no passes.
	Suspended bool
}

// Installations returns the ids of the installations that have data here.
func (s *Store) Installations(ctx context.Context) ([]int64, error) {
	return collect(ctx, s.db, single[int64], `SELECT installation FROM installations ORDER BY installation`)
}

// addInstallation assumes that an installation first seen now began now, until GitHub's list
// says otherwise. That errs toward silence on its older pull requests.
func (tx *transaction) addInstallation(ctx context.Context) error {
	_, err := tx.ExecContext(ctx,
		`INSERT INTO installations (installation, served_since, first_seen) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		tx.installation, wholeSecond(tx.now), tx.now)
	return err
}

// SetInstallation records what GitHub says of an installation, and has it swept if it is
// new or no longer suspended.
func (s *Store) SetInstallation(ctx context.Context, installation Installation) error {
	var listed, suspended bool
	err := s.db.QueryRowContext(ctx, `SELECT listed, suspended FROM installations WHERE installation = $1`,
		installation.ID).Scan(&listed, &suspended)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if listed && suspended == installation.Suspended {
		return nil
	}
	return s.write(ctx, installation.ID, func(tx *transaction) error {
		if err := tx.addInstallation(ctx); err != nil {
			return err
		}
		if !listed {
			if err := tx.backdate(ctx, wholeSecond(max(millis(installation.CreatedAt), s.createdAt))); err != nil {
				return err
			}
		}
		if _, err := tx.ExecContext(ctx,
			`UPDATE installations SET listed = TRUE, suspended = $2 WHERE installation = $1`,
			installation.ID, installation.Suspended); err != nil {
			return err
		}
		return tx.wantFullSweep(ctx)
	})
}

// backdate replaces the assumption of addInstallation, here and in the repositories that took
// it over, and has their pull requests looked at again.
func (tx *transaction) backdate(ctx context.Context, since int64) error {
	const assumed = `(SELECT first_seen FROM installations WHERE installation = $1)`
	for _, statement := range []string{
		`UPDATE subjects SET seen_version = '', settled_digest = NULL
			WHERE installation = $1 AND opened_at >= $2 AND NOT pushed`,
		`UPDATE repositories SET served_since = $2, comments_read = 0
			WHERE installation = $1 AND served_since <= ` + assumed,
		`UPDATE installations SET served_since = $2 WHERE installation = $1 AND served_since <= first_seen`,
	} {
		if _, err := tx.ExecContext(ctx, statement, tx.installation, since); err != nil {
			return err
		}
	}
	return nil
}

// DeleteInstallation deletes all of an installation's data, unless it was first seen after
// listedAt, when the list that lacks it was read.
func (s *Store) DeleteInstallation(ctx context.Context, id int64, listedAt time.Time) error {
	return s.locked(ctx, id, func(tx *transaction) error {
		old, err := exec(ctx, tx, `DELETE FROM installations WHERE installation = $1 AND first_seen < $2`,
			id, millis(listedAt))
		if err != nil || !old {
			return err
		}
		return tx.deleteInstallation(ctx)
	})
}

func (tx *transaction) deleteInstallation(ctx context.Context) error {
	tables := []string{
		"installations", "repositories", "subjects", "commands", "deliveries", "spend", "replies", "runs", "lineage",
	}
	for _, table := range tables {
		if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE installation = $1`, tx.installation); err != nil {
			return err
		}
	}
	return nil
}

// WantSweep asks for a sweep, unless some replica has asked within the interval. With no interval,
// the sweep takes in the quiet repositories too.
func (s *Store) WantSweep(ctx context.Context, interval time.Duration) error {
	due, err := exec(ctx, s.db, `UPDATE testplan SET swept_at = $1 WHERE swept_at <= $2`,
		s.now(), s.now()-interval.Milliseconds())
	if err != nil || (!due && interval > 0) {
		return err
	}
	installations, err := s.Installations(ctx)
	for _, id := range installations {
		err = errors.Join(err, s.write(ctx, id, func(tx *transaction) error {
			// A removal may have overtaken the list.
			known, err := collect(ctx, tx, single[int64], `SELECT 1 FROM installations WHERE installation = $1`, id)
			if known == nil {
				return err
			}
			if interval == 0 {
				return tx.wantFullSweep(ctx)
			}
			return tx.want(ctx, Subject{Installation: id}, cause{priority: prompt})
		}))
	}
	return errors.Join(err, s.Wake(ctx, Subject{}))
}
