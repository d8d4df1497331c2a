//go:build linux

package process

import (
	"bytes"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/testplan/testplan/internal/config"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness/rig"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/internal/testkit/storetest"
)

// replica has a model of its own, which shows what it is working on.
type replica struct {
	*server
	model *llmtest.Server
}

type cluster struct {
	*world
	running []replica
}

// newCluster starts three replicas together on an empty database.
func newCluster(t *testing.T) *cluster {
	c, database := &cluster{world: newWorld(t)}, storetest.Postgres(t)
	for range 3 {
		s := c.newServer("TESTPLAN_DATABASE_URL="+database, "TESTPLAN_LEASE=4s", "TESTPLAN_WORKERS=1")
		c.running = append(c.running, replica{s, s.withModel()})
		s.launch()
	}
	for _, r := range c.running {
		r.takeDeliveries()
	}
	c.settle()
	return c
}

func (c *cluster) settle() {
	c.Helper()
	c.running[0].settle()
}

// stopMidJob opens a pull request, and signals the replica that works on it once a request is held.
func (c *cluster) stopMidJob(held <-chan struct{}, signal syscall.Signal) (*hub.Pull, replica) {
	var before []int
	for _, r := range c.running {
		before = append(before, r.model.Calls())
	}
	pr, _ := c.open()
	c.await("the request is made", held)
	for i, r := range c.running {
		if r.model.Calls() > before[i] {
			r.signal(signal)
			c.running = slices.Delete(c.running, i, i+1)
			c.running[0].takeDeliveries()
			return pr, r
		}
	}
	c.Fatal("no replica has drafted")
	return nil, replica{}
}

func TestReplicasShareTheWork(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	// With one worker each, three requests at once are three replicas at work.
	var holds []hub.Held
	for range c.running {
		holds = append(holds, c.github.Hold(hub.OpGetPull))
		c.open()
		c.await("another replica takes a pull request", holds[len(holds)-1].Arrived)
	}
	for _, held := range holds {
		held.Release()
	}
	c.settle()
	for _, pr := range c.repo.Pulls() {
		c.wantPlanned(pr)
	}
	for i, r := range c.running {
		if r.metric(`testplan_passes_total{kind="pull_request"`) < 1 {
			t.Errorf("replica %d made no pass", i)
		}
	}
}

func TestOneReplicaKilledAndOnePaused(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	commit := c.github.HoldReply(hub.OpCommit)
	orphan, _ := c.stopMidJob(commit.Arrived, syscall.SIGKILL)
	commit.Release()
	c.settle()
	c.wantPlanned(orphan)

	comment := c.github.Hold(hub.OpCreateComment)
	pr, paused := c.stopMidJob(comment.Arrived, syscall.SIGSTOP)
	c.settle()
	c.wantPlanned(pr)

	comment.Release()
	c.eventually("the late comment lands", func() bool { return len(rig.Summaries(pr)) == 2 })
	paused.signal(syscall.SIGCONT)
	c.eventually("the duplicate is removed", func() bool { return len(rig.Summaries(pr)) == 1 })
	c.settle()
	c.wantPlanned(pr)
}

func TestALatePassIsCorrected(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	arrived, release := make(chan struct{}), make(chan struct{})
	var caught atomic.Bool
	c.github.Intercept(hub.OpCreateCheckRun, hub.Always, func(call hub.Call, serve func() hub.Reply) hub.Reply {
		if bytes.Contains(call.Body, []byte(`"success"`)) && !caught.Swap(true) {
			close(arrived)
			select {
			case <-release:
			case <-t.Context().Done():
			}
		}
		return serve()
	})
	pr, paused := c.stopMidJob(arrived, syscall.SIGSTOP)

	c.repo.Push(hub.DefaultBranch, hub.Commit{Files: hub.Files{config.Path: "gate: reviewed\n"}})
	c.settle()
	needsApproval := func() bool { return strings.Contains(pr.Check().Title, "needs approval") }
	if !needsApproval() {
		t.Fatalf("the check is %q", pr.Check().Title)
	}
	// Only the paused replica may ask for the correction.
	c.github.OnDelivery(hub.Every(hub.Drop))
	close(release)
	c.eventually("the late pass lands", func() bool { return pr.Check().Passes() })
	paused.signal(syscall.SIGCONT)
	c.eventually("the check is corrected", needsApproval)
}

func TestTwoReplicasWorkThroughPgBouncerInTransactionMode(t *testing.T) {
	w, database := newWorld(t), storetest.PgBouncer(t)
	var replicas []*server
	for range 2 {
		s := w.newServer("TESTPLAN_DATABASE_URL=" + database)
		s.withModel()
		s.launch()
		replicas = append(replicas, s)
	}
	for _, s := range replicas {
		s.takeDeliveries()
		pr, _ := w.open()
		s.settle()
		w.wantPlanned(pr)
	}
	for _, s := range replicas {
		if log := s.log(); strings.Contains(log, "SQLSTATE") || strings.Contains(log, "ERROR") {
			t.Errorf("the log has a fault:\n%s", log)
		}
	}
}
