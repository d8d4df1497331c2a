package service_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/service"
	"github.com/testplan/testplan/internal/service/names"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/harness/rig"
	"github.com/testplan/testplan/internal/testkit/storetest"
)

// fleet is an installation whose repositories each have an open pull request, and have been quiet for a day.
type fleet struct {
	testing.TB
	gh           *hub.Server
	installation *hub.Installation
	clock        clock
	replicas     []*service.Service
	interval     time.Duration
}

func newFleet(t testing.TB, repositories, replicas int, database string) *fleet {
	f := &fleet{TB: t}
	var err error
	f.gh, err = hub.Start(hub.Options{Dir: t.TempDir(), NoRateLimits: true, Fatal: func(err error) { t.Fatal(err) }})
	f.check(err)
	t.Cleanup(f.gh.Close)
	f.installation = f.gh.Install("acme")
	first := f.installation.CreateRepo("store", harness.Base())
	// The label spares the first pass a fetch, and makes no difference to a sweep.
	first.Open(harmless(1)).Label(hub.Maintainer, names.SkipLabel)
	for n := 1; n < repositories; n++ {
		first.Copy(fmt.Sprint("store-", n))
	}
	unused := rig.New(f.gh, "")
	f.check(unused.Close())
	f.gh.OnDelivery(hub.Every(hub.Drop))
	f.advance(24 * time.Hour)

	options := unused.Options
	f.interval = 5 * time.Minute
	options.Settings.SweepInterval, options.Settings.BacklogPace = f.interval, 0
	options.Settings.DatabaseURL, options.Now = database, f.clock.now
	for range replicas {
		options.Settings.DataDir = t.TempDir()
		replica, err := service.Start(t.Context(), options)
		f.check(err)
		t.Cleanup(func() { _ = replica.Close() })
		f.replicas = append(f.replicas, replica)
	}
	f.check(f.replicas[0].WaitIdle(t.Context()))
	return f
}

func (f *fleet) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fleet) advance(by time.Duration) {
	f.clock.advance(by)
	f.gh.Advance(by)
}

func (f *fleet) nextSweep() {
	f.advance(f.interval)
	f.check(f.replicas[0].SweepOnSchedule(f.Context()))
	f.check(f.replicas[0].WaitIdle(f.Context()))
}

// idleHour starts with new tokens, and counts the requests that GitHub charges the installation for.
func (f *fleet) idleHour() (charged int) {
	f.gh.ExpireTokens()
	before := len(f.gh.Calls())
	for range time.Hour / f.interval {
		f.nextSweep()
	}
	for _, call := range f.gh.Calls()[before:] {
		// The stand-in's tokens end early, and so are rejected once. GitHub's are replaced in time.
		free := call.Status == http.StatusNotModified || call.Status == http.StatusUnauthorized
		if call.Installation != 0 && !free {
			charged++
		}
	}
	return charged
}

func BenchmarkIdleRepositoriesOnThreeReplicas(b *testing.B) {
	f := newFleet(b, 1000, 3, storetest.Postgres(b))
	busiest, limit := 0, f.installation.HourlyLimit()
	for b.Loop() {
		busiest = max(busiest, f.idleHour())
	}
	b.ReportMetric(float64(busiest), "requests/hour")
	if 4*busiest >= limit {
		b.Errorf("an hour cost %d requests of %d", busiest, limit)
	}
}

func TestQuietRepositoriesAreSweptLessOftenUntilTheyStir(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the whole service")
	}
	t.Parallel()
	const repositories = 16
	f := newFleet(t, repositories, 1, "")
	before := len(f.gh.Calls(hub.OpListPulls))
	for range 32 {
		f.nextSweep()
	}
	if swept := len(f.gh.Calls(hub.OpListPulls)) - before; swept < repositories || swept > repositories+1 {
		t.Errorf("%d repositories had %d sweeps in the longest period", repositories, swept)
	}

	repo := f.installation.CreateRepo("late", harness.Base())
	f.advance(24 * time.Hour)
	f.nextSweep()
	pr := repo.Open(harmless(1))
	f.nextSweep()
	if run := repo.Check(pr.Head()); !run.Passes() {
		t.Errorf("a pull request with no delivery has the check %+v", run)
	}
}
