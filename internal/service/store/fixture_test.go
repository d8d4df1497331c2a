package store

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/testkit/storetest"
	"github.com/testplan/testplan/webhook"
)

const (
	leaseTime = 20 * time.Second
	patience  = time.Minute
)

var epoch = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

// fixture is a store with a clock that only the test moves, and whose passes the test makes.
type fixture struct {
	*testing.T
	*Store
	at      Location
	elapsed atomic.Int64
	started chan *pass
}

// pass is a lease that occupies its worker until it is ended.
type pass struct {
	*Lease
	f   *fixture
	end func()
	// panics makes the pass panic when it is ended.
	panics bool
}

// onBoth runs a test on SQLite and on Postgres, with and without a pooler.
func onBoth(t *testing.T, test func(*testing.T, Location)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { t.Parallel(); test(t, Location{Dir: t.TempDir()}) })
	t.Run("Postgres", func(t *testing.T) { t.Parallel(); test(t, Location{URL: storetest.Postgres(t)}) })
	t.Run("PgBouncer", func(t *testing.T) { t.Parallel(); test(t, Location{URL: storetest.PgBouncer(t)}) })
}

// withStore gives a test a store with three workers, of which one installation may have two.
func withStore(t *testing.T, test func(*fixture)) {
	onBoth(t, func(t *testing.T, at Location) { test(newFixture(t, at)) })
}

func newFixture(t *testing.T, at Location) *fixture {
	f := &fixture{T: t, at: at, started: make(chan *pass, 100)}
	f.open()
	return f
}

func (f *fixture) open() {
	store, err := Open(f.Context(), Options{
		Location: f.at, Workers: 3, Share: 2, Lease: leaseTime, Poll: 20 * time.Millisecond, Now: f.time,
		Work: func(ctx context.Context, lease *Lease) {
			ended := make(chan struct{})
			p := &pass{Lease: lease, f: f, end: sync.OnceFunc(func() { close(ended) })}
			f.started <- p
			select {
			case <-ended:
				if p.panics {
					panic("a fault in the pass")
				}
			case <-ctx.Done():
			}
		},
	})
	f.check(err)
	f.check(store.Start(f.Context()))
	f.Cleanup(func() { _ = store.Stop(context.Background()); store.Close() })
	f.Store = store
}

// restart leaves the leases as they are, like a crash.
func (f *fixture) restart() {
	f.check(f.Stop(f.Context()))
	f.check(f.Close())
	f.open()
	f.advance(0)
}

func (f *fixture) time() time.Time { return epoch.Add(time.Duration(f.elapsed.Load())) }

func (f *fixture) advance(by time.Duration) {
	f.elapsed.Add(int64(by))
	f.check(f.Dispatch(f.Context()))
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func equal[T any](f *fixture, got, want T) {
	f.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.Fatalf("-want +got:\n%s", diff)
	}
}

// about is a delivery about a pull request of repository 1.
func about(installation int64, number int) webhook.Delivery {
	return webhook.Delivery{
		ID: rand.Text(), Kind: webhook.PullRequest, Installation: installation,
		Owner: "acme", RepositoryID: 1, Repository: "store", Number: number, Base: "main", Pushed: true,
	}
}

func (f *fixture) deliver(deliveries ...webhook.Delivery) {
	f.Helper()
	for _, d := range deliveries {
		f.check(f.Receive(f.Context(), d))
	}
}

func (f *fixture) next() *pass {
	f.Helper()
	select {
	case p := <-f.started:
		return p
	case <-time.After(patience):
		f.Fatal("no pass began")
		return nil
	}
}

func (f *fixture) begin(d webhook.Delivery) *pass {
	f.Helper()
	f.deliver(d)
	return f.next()
}

func (p *pass) finish(result Result) {
	p.f.Helper()
	p.f.check(p.Finish(p.f.Context(), result))
	p.end()
}

// count counts rows.
func (f *fixture) count(from string) (n int) {
	f.Helper()
	f.check(f.db.QueryRowContext(f.Context(), `SELECT count(*) FROM `+from).Scan(&n))
	return n
}

// admitted counts the passes that are queued or running.
func (f *fixture) admitted() int { return f.count(`subjects WHERE job <> 0`) }

// drain makes every pass that is due, and counts them by subject.
func (f *fixture) drain(each func(*pass)) map[Subject]int {
	f.Helper()
	made := map[Subject]int{}
	for f.admitted() > 0 {
		p := f.next()
		made[p.Subject]++
		if each != nil {
			each(p)
		}
		p.finish(Result{})
	}
	return made
}

func pull(number int) Subject { return Subject{Installation: 1, Repository: 1, Number: number} }
