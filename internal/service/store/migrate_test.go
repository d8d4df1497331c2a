package store

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/testplan/testplan/internal/testkit/storetest"
)

func idle(at Location) Options { return Options{Location: at, Workers: 1, Share: 1, Poll: time.Second} }

func TestReplicasMayMigrateTogether(t *testing.T) {
	t.Parallel()
	at := Location{URL: storetest.Postgres(t)}
	var replicas errgroup.Group
	for range 5 {
		replicas.Go(func() error {
			s, err := Open(t.Context(), idle(at))
			if err != nil {
				return err
			}
			return errors.Join(s.Receive(t.Context(), about(1, 1)), s.Close())
		})
	}
	if err := replicas.Wait(); err != nil {
		t.Fatal(err)
	}
	if got, err := Probe(t.Context(), at); got != "Postgres, format 2" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestANewerStoreIsRefused(t *testing.T) {
	withStore(t, func(f *fixture) {
		_, err := f.db.ExecContext(f.Context(), `UPDATE testplan SET version = version + 1`)
		f.check(errors.Join(err, f.Stop(f.Context()), f.Close()))
		_, openErr := Open(f.Context(), idle(f.at))
		_, probeErr := Probe(f.Context(), f.at)
		if !errors.Is(openErr, ErrNewerFormat) || !errors.Is(probeErr, ErrNewerFormat) {
			f.Errorf("got %v and %v", openErr, probeErr)
		}
	})
}

func TestSQLiteTakesOneProcess(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a lock to time out")
	}
	t.Parallel()
	f := newFixture(t, Location{Dir: t.TempDir()})
	if _, err := Open(t.Context(), idle(f.at)); err == nil || !strings.Contains(err.Error(), "need Postgres") {
		t.Errorf("got %v", err)
	}
}

func TestABackupTakenWhileRunningOpens(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Location{Dir: filepath.Join(t.TempDir(), "odd name?#%")})
	f.fill(1)
	restored := Location{Dir: t.TempDir()}
	target := filepath.Join(restored.Dir, sqliteFile)
	f.check(Backup(t.Context(), f.at.Dir, target))
	if err := Backup(t.Context(), f.at.Dir, target); !errors.Is(err, os.ErrExist) {
		t.Errorf("over a file that exists, got %v", err)
	}
	g := newFixture(t, restored)
	g.advance(0)
	equal(g, string(g.next().Record), "record")
}

func TestAFullDatabaseAcknowledgesNothingAndRecovers(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Location{Dir: t.TempDir()})
	limit := func(pages string) {
		_, err := f.db.ExecContext(t.Context(), `PRAGMA max_page_count = `+pages)
		f.check(err)
	}
	limit("1") // SQLite raises this to the present size.
	large := commanded(about(1, 1), 1, "/testplan note "+strings.Repeat("x", 60_000))
	if err := f.Receive(t.Context(), large); err == nil || !strings.Contains(err.Error(), "full") {
		t.Fatalf("got %v", err)
	}
	limit("100000")
	// The delivery that failed must not count as seen.
	equal(f, len(f.begin(large).commands()), 1)
}
