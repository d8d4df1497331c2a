//go:build linux

package process

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/testplan/testplan/deploy"
	"github.com/testplan/testplan/internal/service/names"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
)

// startWithoutSweeps leaves what the server has stored as its only way to know of a pull request.
func (s *server) startWithoutSweeps() {
	s.github.Intercept(hub.OpListPulls, hub.Always, func(call hub.Call, serve func() hub.Reply) hub.Reply {
		if isSweeps(call) {
			return hub.Fail(http.StatusBadGateway)(call, serve)
		}
		return serve()
	})
	s.failing = 1
	s.start().eventually("the sweep has failed", func() bool { return len(s.github.Calls(hub.OpListPulls)) > 0 })
	s.settle()
}

// isSweeps tells a sweep's listings from a pass's, which asks only for the pull requests into one branch.
func isSweeps(call hub.Call) bool {
	listsAll := call.Op == hub.OpListPulls && !strings.Contains(call.Path, "base=")
	return listsAll || call.Op == hub.OpListInstallations || call.Op == hub.OpListRepositories
}

// trap stops one of the bot's requests, after its effect or so that it has none.
type trap struct {
	call    hub.Call
	arrived chan struct{}
	release func()
}

// setTrap counts every request of a pass after its effect, and a write before it as well.
func (w *world) setTrap(step int32) *trap {
	var steps atomic.Int32
	held, release := context.WithCancel(w.Context())
	t := &trap{arrived: make(chan struct{})}
	remove := w.github.Intercept(hub.AnyOp, hub.Always, func(call hub.Call, serve func() hub.Reply) hub.Reply {
		if isSweeps(call) {
			return serve()
		}
		stop := func() { t.call = call; close(t.arrived); <-held.Done() }
		if call.Method != http.MethodGet && call.Op != hub.OpGit && steps.Add(1) == step {
			stop()
			return hub.Reply{}
		}
		reply := serve()
		if steps.Add(1) == step {
			stop()
		}
		return reply
	})
	t.release = func() { remove(); release() }
	return t
}

func TestKilledAtEachStep(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.newServer()
	s.startWithoutSweeps()
	var slowest time.Duration
	reached := map[hub.Op]bool{}
	for step := int32(1); ; step++ {
		trap := w.setTrap(step)
		pr, status := w.open()
		if status != http.StatusAccepted {
			t.Fatalf("the delivery got %d", status)
		}
		w.eventually("the step is reached", func() bool { return isClosed(trap.arrived) || s.isIdle() })
		if !isClosed(trap.arrived) {
			t.Fatalf("the pass ended at step %d without completing its check", step)
		}
		s.kill()
		trap.release()
		reached[trap.call.Op] = true
		last := pr.Check().Completed() && !slices.ContainsFunc(w.repo.CheckRuns(""), func(run hub.CheckRun) bool { return !run.Completed() })

		restarted := time.Now()
		s.start().settle()
		slowest = max(slowest, time.Since(restarted))
		t.Logf("killed at step %d, %s", step, trap.call.Op)
		w.wantPlanned(pr)
		if last {
			break
		}
	}
	t.Log("slowest recovery:", slowest.Round(time.Millisecond))
	for _, op := range []hub.Op{hub.OpGetPull, hub.OpCreateCheckRun, hub.OpGit, hub.OpCommit, hub.OpCreateComment} {
		if !reached[op] {
			t.Errorf("the server was never killed at %s", op)
		}
	}
}

func TestKilledWhileTheModelDrafts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.newServer()
	drafting, release := s.withModel().Block()
	s.startWithoutSweeps()
	pr, _ := w.open()
	w.await("the model is asked", drafting)
	s.kill()
	release()
	s.start().settle()
	w.wantPlanned(pr)
}

func TestKilledAsARunIsDispatched(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	installation, files := w.github.Install("acme"), harness.Base()
	installation.EnableActions()
	files[names.ProveWorkflow], files[names.ConfigPath] = deploy.ProveWorkflow, "prove: auto"+harness.ScriptedTests
	w.repo = installation.CreateRepo("store", files)
	w.flush()
	s := w.newServer()
	s.withModel().Respond(harness.Prove)
	s.startWithoutSweeps()
	dispatch := w.github.HoldReply(hub.OpDispatch)
	pr, _ := w.open()
	w.await("the run is dispatched", dispatch.Arrived)
	s.kill()
	dispatch.Release()
	s.start().eventually("the warning is proved", func() bool {
		w.flush()
		return strings.Contains(pr.Check().Summary, "fails 3 of 3 here, passes 3 of 3 on the base")
	})
	if runs := w.repo.WorkflowRuns(); len(runs) != 2 || runs[0].Title == runs[1].Title {
		t.Errorf("want one run of the test and one under its fix, and there are %+v", runs)
	}
}

func TestSIGTERMFinishesTheWorkInHand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.newServer(fmt.Sprint("TESTPLAN_DRAIN_TIMEOUT=", patience))
	drafting, release := s.withModel().Block()
	s.start().settle()
	pr, _ := w.open()
	w.await("the model is asked", drafting)
	s.signal(syscall.SIGTERM)
	w.eventually("the server drains", func() bool { return strings.Contains(s.log(), `"draining"`) })
	release()
	if code := s.exitCode(); code != 0 {
		t.Errorf("exit status %d", code)
	}
	w.wantPlanned(pr)
}

func TestWorkThatOutlastsTheDrainIsDoneAfterTheNextStart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.newServer("TESTPLAN_DRAIN_TIMEOUT=1s")
	drafting, release := s.withModel().Block()
	s.startWithoutSweeps()
	pr, _ := w.open()
	w.await("the model is asked", drafting)
	s.signal(syscall.SIGTERM)
	if code := s.exitCode(); code != 0 || pr.Check().Completed() {
		t.Errorf("exit status %d, and the check %q", code, pr.Check().Title)
	}
	release()
	s.start().settle()
	w.wantPlanned(pr)
}
