//go:build linux

package process

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	_ "modernc.org/sqlite" // To count what the server stored.

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
)

const (
	installations = 20
	// senders each send their next delivery as soon as the last is answered.
	senders = 20
)

// BenchmarkBurst sends the real binary, with its default settings, a burst about 200 pull requests.
func BenchmarkBurst(b *testing.B) {
	for _, deliveries := range []int{2_000, 20_000} {
		b.Run(fmt.Sprint(deliveries), func(b *testing.B) { burst(b, deliveries, 200) })
	}
}

// BenchmarkWideBurst has ten times the pull requests too.
func BenchmarkWideBurst(b *testing.B) { burst(b, 20_000, 2_000) }

func burst(b *testing.B, deliveries, pulls int) {
	patience = time.Hour
	w := emptyWorld(b)
	var repos []*hub.Repo
	for i := range installations {
		repos = append(repos, w.github.Install(fmt.Sprint("owner", i)).CreateRepo("store", harness.Base()))
	}
	w.flush()
	s := w.newServer().start()
	s.settle()

	w.github.OnDelivery(hub.Every(hub.Delay))
	var opened []*hub.Pull
	for i := range pulls {
		files := harness.Harmless(i)
		if i/installations%2 == 0 {
			files = harness.Risky(i)
		}
		opened = append(opened, repos[i%installations].Open(hub.PullOptions{Files: files}))
	}
	events := slices.DeleteFunc(w.github.TakeDelayed(), func(d hub.Delivery) bool { return d.Event != "pull_request" })
	w.github.OnDelivery(nil)

	start := time.Now()
	took := s.flood(events, deliveries)
	sent := time.Since(start)
	s.settleQuietly()
	done := time.Since(start)
	for _, pr := range opened {
		if !pr.Check().Passes() || len(pr.BotCommits()) > 1 {
			b.Errorf("#%d has the check %q and %d commits", pr.Number, pr.Check().Title, len(pr.BotCommits()))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(took[len(took)/2]), "p50-ms")
	b.ReportMetric(milliseconds(took[len(took)*99/100]), "p99-ms")
	b.ReportMetric(float64(deliveries)/sent.Seconds(), "deliveries/s")
	b.ReportMetric(done.Seconds(), "s-to-all-checks")
	b.ReportMetric(s.peakMegabytes(), "peak-MB")
	s.kill()
	if stored := s.countStored(); stored != deliveries {
		b.Errorf("%d of %d deliveries are stored", stored, deliveries)
	}
}

const burstPrefix = "burst-"

// flood repeats events, each time as a new delivery, and returns the times to answer, sorted.
func (s *server) flood(events []hub.Delivery, count int) []time.Duration {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: senders}}
	defer client.CloseIdleConnections()
	took, app := make([]time.Duration, count), s.github.App()
	var group errgroup.Group
	group.SetLimit(senders)
	for i := range count {
		group.Go(func() error {
			delivery := events[i%len(events)]
			delivery.GUID = burstPrefix + rand.Text()
			req, err := delivery.Request(s.Context(), app)
			if err != nil {
				return err
			}
			start := time.Now()
			resp, err := client.Do(req)
			if err != nil {
				return err
			}
			defer resp.Body.Close()
			_, err = io.Copy(io.Discard, resp.Body)
			took[i] = time.Since(start)
			if resp.StatusCode != http.StatusAccepted {
				return fmt.Errorf("a delivery got %s", resp.Status)
			}
			return err
		})
	}
	s.check(group.Wait())
	slices.Sort(took)
	return took
}

// settleQuietly keeps its own scrapes out of the figures.
func (s *server) settleQuietly() {
	s.eventually("the queue is empty", func() bool { time.Sleep(500 * time.Millisecond); return s.isIdle() })
}

func (s *server) countStored() (count int) {
	db, err := sql.Open("sqlite", filepath.Join(s.dataDir, "testplan.db"))
	s.check(err)
	defer db.Close()
	s.check(db.QueryRow(`SELECT count(*) FROM deliveries WHERE id LIKE $1`, burstPrefix+"%").Scan(&count))
	return count
}

// peakMegabytes is the most that the server's own process has had resident. Git's are left out.
func (s *server) peakMegabytes() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	s.check(err)
	kilobytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	s.check(err)
	return float64(kilobytes) * 1024 / 1e6
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// BenchmarkSkippedChange times a docs-only pull request from its opening to its check, on a warm cache.
func BenchmarkSkippedChange(b *testing.B) {
	w := newWorld(b)
	s := w.newServer().start()
	w.open()
	var took []time.Duration
	for i := range 20 {
		s.settle()
		start := time.Now()
		pr := w.repo.Open(hub.PullOptions{Files: harness.Harmless(i)})
		w.eventually("the check passes", func() bool { return pr.Check().Passes() })
		took = append(took, time.Since(start))
	}
	slices.Sort(took)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(took[len(took)/2]), "p50-ms")
	b.ReportMetric(milliseconds(took[len(took)-1]), "max-ms")
}

// BenchmarkBacklog starts on 1,000 open pull requests that are older than the database, unpaced.
func BenchmarkBacklog(b *testing.B) {
	const pulls = 1000
	patience = time.Hour
	w := newWorld(b)
	w.github.Advance(-time.Hour)
	for i := range pulls {
		w.repo.Open(hub.PullOptions{Files: harness.Risky(i)}).Comment(hub.Maintainer, "/testplan")
	}
	w.github.Advance(time.Hour)
	w.flush()
	s := w.newServer("TESTPLAN_BACKLOG_PACE=0s")
	model := s.withModel()
	start := time.Now()
	s.start().settleQuietly()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(time.Since(start).Seconds(), "s-to-all-checks")
	b.ReportMetric(s.peakMegabytes(), "peak-MB")
	calls := slices.DeleteFunc(w.github.Calls(), func(c hub.Call) bool { return c.Op == hub.OpGit || c.Status == http.StatusNotModified })
	b.ReportMetric(float64(len(calls))/pulls, "charged-calls/pull")
	b.ReportMetric(float64(len(w.github.Calls(hub.OpCreateCheckRun, hub.OpUpdateCheckRun)))/pulls, "writes/pull")
	if noise := len(w.github.Calls(hub.OpCommit, hub.OpCreateRef, hub.OpCreateComment, hub.OpReact)) + model.Calls(); noise > 0 {
		b.Errorf("%d commits, comments, reactions and model calls", noise)
	}
	for _, pr := range w.repo.Pulls() {
		if run := pr.Check(); !run.Completed() || !strings.Contains(run.Summary, "/testplan") {
			b.Fatalf("#%d has the check %q (%s)", pr.Number, run.Title, run.Status)
		}
	}
}
