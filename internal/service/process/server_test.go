//go:build linux

// Package process runs the real testplan binary against the GitHub stand-in, and kills,
// starves and floods it.
package process

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/harness/rig"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

// patience is how long anything may take on a loaded machine before it counts as stuck.
var patience = 3 * time.Minute

var buildDir string

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(buildDir, "testplan")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, "../../../cmd/testplan").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return path, nil
})

func TestMain(m *testing.M) {
	var err error
	buildDir, err = os.MkdirTemp("", "testplan-process")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

// world is a stand-in with one repository.
type world struct {
	testing.TB
	github *hub.Server
	repo   *hub.Repo
}

func newWorld(t testing.TB) *world {
	w := emptyWorld(t)
	w.repo = w.github.Install("acme").CreateRepo("store", harness.Base())
	w.flush()
	return w
}

func emptyWorld(t testing.TB) *world {
	if testing.Short() {
		t.Skip("builds the binary and runs it as a server")
	}
	github, err := hub.Start(hub.Options{Dir: t.TempDir(), NoRateLimits: true, Fatal: func(err error) { t.Fatal(err) }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(github.Close)
	return &world{TB: t, github: github}
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) eventually(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("waited in vain until %s", what)
		}
	}
}

func (w *world) await(what string, signal <-chan struct{}) {
	w.Helper()
	w.eventually(what, func() bool { return isClosed(signal) })
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// flush waits until every webhook has been attempted, and returns the number of attempts.
func (w *world) flush() int {
	attempts, err := w.github.Flush(w.Context())
	w.check(err)
	return attempts
}

// open opens a pull request that needs a plan, and returns the answer to its delivery.
func (w *world) open() (pr *hub.Pull, status int) {
	pr = w.repo.Open(hub.PullOptions{Files: harness.Risky(len(w.repo.Pulls()))})
	w.flush()
	for _, attempt := range w.github.Attempts() {
		if attempt.Action == "opened" {
			status = attempt.Status
		}
	}
	return pr, status
}

// wantPlanned holds a pull request to one plan commit, one comment, and a passing check.
func (w *world) wantPlanned(pr *hub.Pull) {
	w.Helper()
	run, commits, comments := pr.Check(), len(pr.BotCommits()), len(rig.Summaries(pr))
	if !run.Passes() || !strings.HasPrefix(run.Title, "Plan ready") || commits != 1 || comments != 1 {
		w.Fatalf("#%d has the check %q (%s), %d commits and %d comments", pr.Number, run.Title, run.Status, commits, comments)
	}
	for _, run := range w.repo.CheckRuns("") {
		if !run.Completed() && strings.HasPrefix(run.ExternalID, fmt.Sprintf("pr-%d:", pr.Number)) {
			w.Fatalf("#%d has a run that is still %s", pr.Number, run.Status)
		}
	}
}

// server is a configuration of testplan serve, and its present process.
type server struct {
	*world
	// env is the process's whole environment. Of two values, the later counts.
	env []string
	// wrapper is a command that runs the binary, given as its last arguments.
	wrapper []string
	dataDir string
	// failing counts the passes that the test keeps from ever ending.
	failing int

	cmd     *exec.Cmd
	exited  chan struct{}
	logPath string
	url     string
}

func (w *world) newServer(env ...string) *server {
	app := w.github.App()
	s := &server{world: w, dataDir: w.TempDir(), logPath: filepath.Join(w.TempDir(), "log")}
	s.env = append([]string{
		"PATH=" + os.Getenv("PATH"), "TESTPLAN_GITHUB_URL=" + w.github.URL, "TESTPLAN_LISTEN=127.0.0.1:0", "TESTPLAN_DATA_DIR=" + s.dataDir,
		fmt.Sprint("TESTPLAN_APP_ID=", app.ID), "TESTPLAN_PRIVATE_KEY=" + app.PEM(), "TESTPLAN_WEBHOOK_SECRET=" + app.WebhookSecret,
	}, env...)
	w.Cleanup(func() {
		if s.cmd != nil {
			s.kill()
		}
		if log := s.log(); w.Failed() {
			w.Logf("the end of a server's log:\n%s", log[max(0, len(log)-3000):])
		}
	})
	return s
}

func (s *server) withModel() *llmtest.Server {
	model := llmtest.New(s)
	for name, value := range model.Env() {
		s.env = append(s.env, name+"="+value)
	}
	return model
}

func (s *server) command(args ...string) *exec.Cmd {
	binary, err := build()
	s.check(err)
	args = slices.Concat(s.wrapper, []string{binary}, args)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = s.env
	return cmd
}

func (s *server) launch() {
	log, err := os.Create(s.logPath)
	s.check(err)
	defer log.Close()
	cmd, exited := s.command("serve"), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	s.check(cmd.Start())
	s.cmd, s.exited = cmd, exited
	go func() { _ = cmd.Wait(); close(exited) }()
}

var listening = regexp.MustCompile(`"msg":"listening","address":"([^"]+)"`)

// takeDeliveries waits until the process listens, and points the App's webhook at it.
func (s *server) takeDeliveries() {
	s.Helper()
	s.eventually("the server listens", func() bool { return listening.MatchString(s.log()) || isClosed(s.exited) })
	if isClosed(s.exited) {
		s.Fatal("the server has exited")
	}
	s.url = "http://" + listening.FindStringSubmatch(s.log())[1]
	s.github.SetWebhookURL(s.url + "/webhook")
}

func (s *server) start() *server {
	s.Helper()
	s.launch()
	s.takeDeliveries()
	return s
}

func (s *server) signal(signal syscall.Signal) { s.check(s.cmd.Process.Signal(signal)) }

func (s *server) kill() {
	_ = s.cmd.Process.Kill() // It may have exited.
	<-s.exited
}

func (s *server) exitCode() int {
	s.Helper()
	s.await("the server exits", s.exited)
	return s.cmd.ProcessState.ExitCode()
}

func (s *server) log() string {
	text, _ := os.ReadFile(s.logPath)
	return string(text)
}

func (s *server) get(path string) (status int, body string) {
	s.Helper()
	resp, err := http.Get(s.url + path)
	s.check(err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	s.check(err)
	return resp.StatusCode, string(text)
}

func (s *server) status(path string) int {
	status, _ := s.get(path)
	return status
}

// metric adds up the series that start with prefix, or returns -1 where there are none.
func (s *server) metric(prefix string) (sum float64) {
	_, text := s.get("/metrics")
	series := regexp.MustCompile(`(?m)^`+regexp.QuoteMeta(prefix)+`.* (\S+)$`).FindAllStringSubmatch(text, -1)
	if len(series) == 0 {
		return -1
	}
	for _, match := range series {
		value, err := strconv.ParseFloat(match[1], 64)
		s.check(err)
		sum += value
	}
	return sum
}

// isIdle reports whether no webhook is due and no replica has work.
func (s *server) isIdle() bool {
	before := s.flush()
	return s.metric("testplan_queue_length") == float64(s.failing) && s.flush() == before
}

func (s *server) settle() {
	s.Helper()
	s.eventually("the queue is empty", s.isIdle)
}
