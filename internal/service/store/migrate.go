package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/riverqueue/river/rivermigrate"
)

// The nth file makes format n. A released one is never edited, and an upgrade of River that
// brings migrations of its own needs a new file too, so that older versions refuse the result.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

// ErrNewerFormat reports a database that a later version of testplan has migrated.
var ErrNewerFormat = errors.New("the database was written by a newer version of testplan")

// migrationLock is an advisory lock key that no installation's id can equal.
const migrationLock = -1

func migrations() []string {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql") // The pattern is valid.
	return names
}

// format returns the database's format, which is 0 before the first migration.
func (d *database) format(ctx context.Context) (int, error) {
	query := `SELECT count(*) > 0 FROM sqlite_master WHERE name = 'testplan'`
	if d.isPostgres() {
		query = `SELECT to_regclass('testplan') IS NOT NULL`
	}
	var exists bool
	if err := d.db.QueryRowContext(ctx, query).Scan(&exists); err != nil || !exists {
		return 0, err
	}
	var format int
	if err := d.db.QueryRowContext(ctx, `SELECT version FROM testplan`).Scan(&format); err != nil {
		return 0, err
	}
	if known := len(migrations()); format > known {
		return 0, fmt.Errorf("%w: it has format %d and this version knows %d; upgrade, or restore a backup",
			ErrNewerFormat, format, known)
	}
	return format, nil
}

// migrate brings the database to the present format and returns the time of its creation.
func (d *database) migrate(ctx context.Context, now int64) (createdAt int64, err error) {
	if d.isPostgres() {
		// River migrates in several transactions, so the lock lives in one of its own.
		guard, err := d.db.BeginTx(ctx, nil)
		if err != nil {
			return 0, err
		}
		defer guard.Rollback() //nolint:errcheck // It wrote nothing, and a lost connection unlocks too.
		if _, err := guard.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, migrationLock); err != nil {
			return 0, err
		}
	}
	format, err := d.format(ctx)
	if err != nil {
		return 0, err
	}
	migrator, err := rivermigrate.New(d.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return 0, err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return 0, fmt.Errorf("migrating the queue: %w", err)
	}
	for ; format < len(migrations()); format++ {
		if err := d.migrateFrom(ctx, format, now); err != nil {
			return 0, fmt.Errorf("migrating to format %d: %w", format+1, err)
		}
	}
	err = d.db.QueryRowContext(ctx, `SELECT created_at FROM testplan`).Scan(&createdAt)
	return createdAt, err
}

func (d *database) migrateFrom(ctx context.Context, format int, now int64) error {
	script, err := migrationFiles.ReadFile(migrations()[format])
	if err != nil {
		return err
	}
	tx, err := d.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit it has nothing to undo.
	if _, err := tx.ExecContext(ctx, string(script)); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx,
		`UPDATE testplan SET version = $1, created_at = coalesce(created_at, $2)`, format+1, now); err != nil {
		return err
	}
	return tx.Commit()
}
