//go:build linux

package process

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/storetest"
	"github.com/testplan/testplan/internal/testkit/testenv"
)

func TestStartUpErrorsNameTheSetting(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	w.check(err)
	defer taken.Close()
	go func() {
		for conn, err := taken.Accept(); err == nil; conn, err = taken.Accept() {
			conn.Close()
		}
	}()
	running := w.newServer().start()
	for _, setting := range []string{
		"TESTPLAN_WEBHOOK_SECRET=",
		"TESTPLAN_PRIVATE_KEY=hunter2",
		"TESTPLAN_LISTEN=" + taken.Addr().String(),
		"TESTPLAN_DATA_DIR=" + running.logPath,
		"TESTPLAN_DATA_DIR=" + running.dataDir,
		"TESTPLAN_DATABASE_URL=postgres://bot:hunter2@" + taken.Addr().String() + "/testplan",
	} {
		s := w.newServer(setting)
		s.launch()
		name, _, _ := strings.Cut(setting, "=")
		if code, said := s.exitCode(), s.log(); code != 2 || !strings.HasPrefix(said, "testplan: "+name) || strings.Contains(said, "hunter2") {
			t.Errorf("with %s, exit status %d and:\n%s", setting, code, said)
		}
	}
}

func TestStartUpAndAcknowledgementNeverWaitForGitHub(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	back := make(chan struct{})
	w.github.Intercept(hub.AnyOp, hub.Always, func(_ hub.Call, serve func() hub.Reply) hub.Reply {
		select {
		case <-back:
		case <-t.Context().Done():
		}
		return serve()
	})
	s := w.newServer().start()
	pr, status := w.open()
	if ready := s.status("/readyz"); status != http.StatusAccepted || ready != http.StatusOK {
		t.Errorf("the delivery got %d and /readyz %d", status, ready)
	}
	close(back)
	s.settle()
	w.wantPlanned(pr)
}

// outlast refuses a delivery during an outage, and makes up for it afterwards with no restart.
func (s *server) outlast(end func()) {
	s.Helper()
	s.eventually("the server is not ready", func() bool { return s.status("/readyz") == http.StatusServiceUnavailable })
	pr, status := s.open()
	if alive := s.status("/healthz"); status != http.StatusServiceUnavailable || alive != http.StatusOK {
		s.Errorf("the delivery got %d and /healthz %d", status, alive)
	}
	end()
	s.eventually("the server is ready", func() bool { return s.status("/readyz") == http.StatusOK })
	s.eventually("a sweep makes up for the delivery", func() bool { return pr.Check().Passes() && s.isIdle() })
	s.wantPlanned(pr)
}

var quickRecovery = []string{"TESTPLAN_SWEEP_INTERVAL=3s", "TESTPLAN_LEASE=4s"}

func TestADatabaseThatIsDown(t *testing.T) {
	t.Parallel()
	w, database := newWorld(t), storetest.Postgres(t)
	s := w.newServer(append(quickRecovery, "TESTPLAN_DATABASE_URL="+database)...).start()
	held := w.github.HoldReply(hub.OpCommit)
	underWay, _ := w.open()
	w.await("the plan is committed", held.Arrived)
	storetest.SetDown(t, database, true)
	held.Release()
	if up := s.metric("testplan_database_up"); up != 0 {
		t.Errorf("testplan_database_up is %v", up)
	}
	s.outlast(func() { storetest.SetDown(t, database, false) })
	w.wantPlanned(underWay)
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.newServer(quickRecovery...)
	// The server gets a small file system of its own, which no other process sees.
	s.wrapper = []string{
		testenv.Program(t, "unshare"), "--map-root-user", "--mount",
		"sh", "-c", `mount -t tmpfs -o size=32m tmpfs "$0" && exec "$@"`, s.dataDir,
	}
	if out, err := exec.Command(s.wrapper[0], append(s.wrapper[1:], "true")...).CombinedOutput(); err != nil {
		testenv.Missing(t, fmt.Sprintf("the right to mount in a user namespace (%s)", out))
	}
	s.start().settle()
	held := w.github.Hold(hub.OpGit)
	underWay, _ := w.open()
	w.await("the fetch begins", held.Arrived)

	ballast, err := os.Create(filepath.Join(fmt.Sprintf("/proc/%d/root", s.cmd.Process.Pid), s.dataDir, "ballast"))
	w.check(err)
	defer ballast.Close()
	fill := func() {
		if _, err := ballast.Write(make([]byte, 32<<20)); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk: %v", err)
		}
	}
	fill()
	held.Release()
	// The failed fetch gives its room back, and the database may take that.
	w.eventually("the pass fails", func() bool { return s.metric(`testplan_passes_total{kind="pull_request"`) > 0 })
	fill()
	if underWay.Check().Passes() {
		t.Error("the check passes, though nothing could be fetched")
	}
	s.outlast(func() { w.check(ballast.Truncate(0)) })
	w.wantPlanned(underWay)
}

func TestABackupRestoresWhatGitHubDoesNotKnow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.newServer()
	s.startWithoutSweeps()
	held := w.github.Hold(hub.OpGetPull)
	pr, _ := w.open()
	w.await("the pass begins", held.Arrived)

	restored := w.newServer()
	target := filepath.Join(restored.dataDir, "testplan.db")
	if out, err := s.command("backup", target).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for complaint, from := range map[string]*server{
		"exists": s, "TESTPLAN_DATA_DIR": w.newServer(), "pg_dump": w.newServer("TESTPLAN_DATABASE_URL=postgres://unused"),
	} {
		if out, err := from.command("backup", target).CombinedOutput(); err == nil || !strings.Contains(string(out), complaint) {
			t.Errorf("want a refusal with %q, got %v: %s", complaint, err, out)
		}
	}
	s.kill()
	held.Release()
	restored.failing = s.failing
	restored.start().settle()
	w.wantPlanned(pr)
}
