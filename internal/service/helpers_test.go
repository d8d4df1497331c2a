package service_test

import (
	"io"
	"net/http"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/service"
	"github.com/testplan/testplan/internal/service/settings"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/harness/rig"
)

type world struct {
	*harness.Harness
	t *testing.T
}

// start skips a short run, as a test takes about a second of CPU time.
func start(t *testing.T, options harness.Options) *world {
	if testing.Short() {
		t.Skip("runs the whole service")
	}
	return startEvenIfShort(t, options)
}

func startEvenIfShort(t *testing.T, options harness.Options) *world {
	t.Parallel()
	return &world{harness.New(t, options), t}
}

func with(change func(*settings.Settings)) func(*service.Options) {
	return func(options *service.Options) { change(&options.Settings) }
}

func risky(n int) hub.PullOptions { return hub.PullOptions{Files: harness.Risky(n)} }

func harmless(n int) hub.PullOptions { return hub.PullOptions{Files: harness.Harmless(n)} }

// neighbour is another installation's repository, with the same name and code.
func (w *world) neighbour() (*hub.Installation, *hub.Repo) {
	installation := w.GitHub.Install("globex")
	defer w.Settle()
	return installation, installation.CreateRepo("store", harness.Base())
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) metrics() string {
	resp, err := http.Get(w.Rig.URL + "/metrics")
	w.check(err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	w.check(err)
	return string(text)
}

func (w *world) metric(series string) float64 {
	w.t.Helper()
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(series) + ` (\S+)$`).FindStringSubmatch(w.metrics())
	if match == nil {
		w.t.Fatalf("there is no series %s", series)
	}
	value, err := strconv.ParseFloat(match[1], 64)
	w.check(err)
	return value
}

// addReplica starts another service on the same database. It takes the deliveries from then on.
func addReplica(t testing.TB, first *rig.Rig) {
	replica := rig.New(first.GitHub, t.TempDir())
	dir := replica.Options.Settings.DataDir
	replica.Options = first.Options
	replica.Options.Settings.DataDir = dir
	t.Cleanup(func() { _ = replica.Close() })
	if err := replica.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
}

// clock is the service's time, which a test can move ahead of the system's.
type clock struct{ ahead atomic.Int64 }

func (c *clock) now() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }

func (c *clock) advance(by time.Duration) { c.ahead.Add(int64(by)) }
