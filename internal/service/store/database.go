package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	_ "modernc.org/sqlite" // Registers the driver.
)

const (
	sqliteFile          = "testplan.db"
	postgresConnections = 10
	connectTimeout      = 5 * time.Second
	// lockWait lets a process that is just ending let go of the SQLite file.
	lockWait = 2 * time.Second
)

// Location says where the database is: at a Postgres URL, or else in SQLite in the folder Dir.
type Location struct{ URL, Dir string }

// database holds all that differs between SQLite and Postgres.
type database struct {
	db     *sql.DB
	driver riverdriver.Driver[*sql.Tx]
	// listener is nil on SQLite, and fileLock on Postgres.
	listener *pgxpool.Pool
	fileLock *flock.Flock
}

func (d *database) isPostgres() bool { return d.listener != nil }

func openDatabase(ctx context.Context, at Location) (*database, error) {
	if at.URL != "" {
		return openPostgres(ctx, at.URL)
	}
	lock, err := lockSQLite(ctx, at.Dir)
	if err != nil {
		return nil, err
	}
	const parameters = "_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=secure_delete(ON)&_txlock=immediate"
	d, err := openSQLite(at.Dir, parameters)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	d.fileLock = lock
	return d, nil
}

// lockSQLite makes this process the database's only user, and the file private to its owner.
func lockSQLite(ctx context.Context, dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(dir, "testplan.lock"))
	if _, err := lock.TryLockContext(ctx, lockWait/20); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%s is in use by another testplan process; several replicas need Postgres", dir)
	} else if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, sqliteFile), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, file.Close()
}

func openSQLite(dir, parameters string) (*database, error) {
	path, err := filepath.Abs(filepath.Join(dir, sqliteFile))
	if err != nil {
		return nil, err
	}
	query := "_pragma=busy_timeout(4000)&" + parameters
	source := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: query}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	// SQLite has one writer. With one connection the others queue for it instead of failing.
	db.SetMaxOpenConns(1)
	return &database{db: db, driver: riversqlite.New(db)}, nil
}

func openPostgres(ctx context.Context, address string) (*database, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(address, "default_query_exec_mode=") {
		// A pooler in transaction mode loses named statements, which pgx would otherwise prepare.
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeExec
	}
	listener, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	db := stdlib.OpenDB(*config.ConnConfig)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	return &database{db: db, driver: riverdatabasesql.NewWithPgxListener(db, listener), listener: listener}, nil
}

// Close closes the database.
func (d *database) Close() error {
	err := d.db.Close()
	if d.isPostgres() {
		d.listener.Close()
	}
	if d.fileLock != nil {
		err = errors.Join(err, d.fileLock.Close())
	}
	return err
}

// lock excludes other writers to an installation until tx ends. SQLite has no others.
// The timeout frees the lock of a replica that freezes while it holds it.
func (d *database) lock(ctx context.Context, tx *sql.Tx, installation int64) error {
	if !d.isPostgres() {
		return nil
	}
	_, err := tx.ExecContext(ctx,
		`SELECT set_config('idle_in_transaction_session_timeout', '5s', true), pg_advisory_xact_lock($1)`, installation)
	return err
}

// Probe describes a database without changing it, and fails where Open would refuse its format.
// It is safe beside a running service.
func Probe(ctx context.Context, at Location) (string, error) {
	d, name, err := openReadOnly(ctx, at)
	if errors.Is(err, fs.ErrNotExist) && at.URL == "" {
		return name + ", not created yet", nil
	}
	if err != nil {
		return "", err
	}
	defer d.Close()
	format, err := d.format(ctx)
	if err != nil {
		return "", err
	}
	if format == 0 {
		return name + ", empty", nil
	}
	return fmt.Sprintf("%s, format %d", name, format), nil
}

func openReadOnly(ctx context.Context, at Location) (d *database, name string, err error) {
	if at.URL != "" {
		d, err = openPostgres(ctx, at.URL)
		return d, "Postgres", err
	}
	path := filepath.Join(at.Dir, sqliteFile)
	_, err = os.Stat(path)
	if err == nil {
		d, err = openSQLite(at.Dir, "mode=ro")
	}
	return d, "SQLite at " + path, err
}

// ErrNoDatabase reports a folder with nothing to back up.
var ErrNoDatabase = errors.New("there is no database")

// Backup writes a consistent copy of the SQLite database in dir to a new file.
// It is safe beside a running service.
func Backup(ctx context.Context, dir, target string) error {
	d, _, err := openReadOnly(ctx, Location{Dir: dir})
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w in %s", ErrNoDatabase, dir)
	}
	if err != nil {
		return err
	}
	defer d.Close()
	file, err := os.OpenFile(target, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	// SQLite would read a relative name that starts with "file:" as a URI.
	target, err = filepath.Abs(target)
	if err != nil {
		return err
	}
	if _, err := d.db.ExecContext(ctx, `VACUUM INTO $1`, target); err != nil {
		return errors.Join(err, os.Remove(target))
	}
	return file.Sync()
}
