// Package storetest makes databases for tests.
package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/testplan/testplan/internal/testkit/testenv"
)

// Postgres returns the URL of a new, empty database that is dropped when the test ends.
// It skips a short run, which has SQLite alone.
func Postgres(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("creates a Postgres database")
	}
	address, err := url.Parse(testenv.PostgresURL(t))
	if err != nil {
		t.Fatal(err)
	}
	name := "testplan_" + strings.ToLower(rand.Text())
	administer(t, "CREATE DATABASE "+name)
	t.Cleanup(func() { administer(t, "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}

// SetDown makes a database from Postgres drop its connections and refuse new ones, or ends that.
func SetDown(t testing.TB, database string, down bool) {
	t.Helper()
	address, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	name := strings.TrimPrefix(address.Path, "/")
	if !down {
		administer(t, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS true")
		return
	}
	administer(t, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS false")
	administer(t, "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '"+name+"'")
}

func administer(t testing.TB, statement string) {
	t.Helper()
	// The test's own context has ended by the time that clean-up runs.
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, testenv.PostgresURL(t))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}
