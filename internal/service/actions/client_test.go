package actions

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/deploy"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/service/names"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/fakegithub/contract"
	"github.com/testplan/testplan/internal/testkit/testenv"
)

type files map[string]string

func (f files) Has(path string) bool { return f[path] != "" }

func (f files) Read(path string) (string, error) {
	if !f.Has(path) {
		return "", fs.ErrNotExist
	}
	return f[path], nil
}

// fixture is a fork's pull request that breaks Sum, in a repository with the shipped workflow.
type fixture struct {
	*testing.T
	gh           *hub.Server
	installation *hub.Installation
	remote       *hub.Repo
	change       Change
	client       *Client
	elapsed      time.Duration
	// saved is the run as a store would have it. Each step starts from it, as after a crash.
	saved []byte
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	testenv.Program(t, "bash")
	f := &fixture{T: t, gh: contract.Start(t)}
	f.installation = f.gh.Install("acme")
	f.installation.EnableActions()
	base := files{
		"go.mod": "module sum\n\ngo 1.22\n", "sum.go": "package sum\n\nfunc Sum(a, b int) int { return a + b }\n",
		names.ProveWorkflow: deploy.ProveWorkflow,
	}
	head := maps.Clone(base)
	head["sum.go"] = strings.Replace(base["sum.go"], "+", "-", 1)
	f.remote = f.installation.CreateRepo("sum", hub.Files(base))
	pull := f.remote.Open(hub.PullOptions{Fork: true, Files: hub.Files(head)})
	f.change = Change{pull.Number, Commit{pull.Head(), head}, Commit{f.remote.Branches()[hub.DefaultBranch], base}}

	app, err := github.New(github.Options{URL: f.gh.URL, AppID: f.gh.App().ID, PrivateKey: f.gh.App().PrivateKey})
	f.check(err)
	repo, err := app.OpenRepo(t.Context(), f.installation.ID, f.remote.ID)
	f.check(err)
	f.client = &Client{
		Repo: repo, Observe: func(Event) {}, Now: func() time.Time { return time.Now().Add(f.elapsed) },
		Count: func(context.Context, string) error { return nil },
	}
	f.prepareScript(`grep -q + sum.go`, proof.Request{Times: 1})
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) prepare(request proof.Request, with proof.Settings) {
	run, err := Prepare(f.change, request, with)
	f.check(err)
	f.saved, err = json.Marshal(run)
	f.check(err)
}

// prepareScript asks for one test, which passes if a shell command succeeds.
func (f *fixture) prepareScript(command string, request proof.Request) {
	script := `if ` + command + `; then why=; else why='<failure message="no"/>'; fi
		echo "<testsuite><testcase name='it'>$why</testcase></testsuite>" >"$TESTPLAN_REPORT"`
	request.Tests = []proof.Test{{Path: "sum.go", Name: "it"}}
	f.prepare(request, proof.Settings{Commands: []proof.Command{{Test: script}}})
}

func (f *fixture) stored() (run *Run) {
	f.check(json.Unmarshal(f.saved, &run))
	return run
}

func (f *fixture) advance() ([]proof.Result, error) {
	run := f.stored()
	return f.client.Advance(f.Context(), run, func(context.Context) (err error) {
		f.saved, err = json.Marshal(run)
		return err
	})
}

func (f *fixture) wantPending() {
	f.Helper()
	if results, err := f.advance(); results != nil || err != nil {
		f.Fatalf("got %+v, %v", results, err)
	}
}

func (f *fixture) finish() ([]proof.Result, error) {
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if results, err := f.advance(); results != nil || err != nil {
			return results, err
		}
	}
	return nil, errors.New("the run did not end")
}

func (f *fixture) wantOutcome(want proof.Outcome, runs int) proof.Result {
	f.Helper()
	results, err := f.finish()
	if err != nil {
		f.Fatalf("%v\n%+v", err, f.remote.WorkflowRuns())
	}
	if got, _ := proof.Decide(results[0]); got != want || len(f.remote.WorkflowRuns()) != runs {
		f.Fatalf("after %d runs the outcome is %s: %+v", len(f.remote.WorkflowRuns()), got, results)
	}
	return results[0]
}

func (f *fixture) wantNoResult(reason string) {
	f.Helper()
	if results, err := f.finish(); !isNoResult(err) || !strings.Contains(err.Error(), reason) {
		f.Fatalf("got %+v, %v; want no result, as %q", results, err, reason)
	}
}

func (f *fixture) setFate(fate hub.RunFate) {
	f.gh.OnRun(func(hub.WorkflowRun) hub.RunFate { return fate })
}

func (f *fixture) pushUnsafeWorkflow() {
	unsafe := strings.Replace(deploy.ProveWorkflow, "contents: read", "contents: write", 1)
	f.remote.Push(hub.DefaultBranch, hub.Commit{Files: hub.Files{names.ProveWorkflow: unsafe}})
}

const sumTest = `package sum

import "testing"

func TestSum(t *testing.T) {
	if got := Sum(2, 1); got != 3 {
		t.Fatalf("the sum is %d", got)
	}
}
`

func TestAGoTestFailsOnTheChangeAndPassesOnItsBase(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a Go test twice")
	}
	f := newFixture(t)
	f.prepare(proof.Request{
		Tests: []proof.Test{{Path: "sum_test.go", Name: "TestSum"}, {Path: "nowhere.zig"}},
		Files: []proof.File{{Path: "sum_test.go", Content: sumTest}},
	}, proof.Settings{})
	result := f.wantOutcome(proof.Reproduced, 1)
	if len(result.Head) != 3 || len(result.Base) != 3 || !strings.Contains(result.Head[0].Message, "the sum is 1") {
		t.Errorf("got %+v", result)
	}
	if run := f.stored(); run.Work != "" || !strings.Contains(run.URL, "/actions/runs/") {
		t.Errorf("the stored run is %+v", run)
	}
}

func TestAFixIsLaidOverTheChangeAloneWhateverItsPath(t *testing.T) {
	f := newFixture(t)
	const path = `-new dir/it's $(false).txt`
	f.prepareScript(`grep -rq --include='it?s $(false).txt' fixed .`,
		proof.Request{Times: 1, Fix: []proof.File{{Path: path, Content: "fixed"}}})
	f.wantOutcome(proof.Fixed, 1)
}

func TestAFixToAFileThatIsTooLargeToSendIsSpliced(t *testing.T) {
	f := newFixture(t)
	var lines []string
	for i := range 4000 {
		lines = append(lines, fmt.Sprintf("%x", sha256.Sum256([]byte{byte(i), byte(i >> 8)})))
	}
	large := files{"large.txt": strings.Join(lines, "\n")}
	f.change.Head = Commit{f.remote.Open(hub.PullOptions{Files: hub.Files(large)}).Head(), large}
	fixed := strings.Replace(large["large.txt"], lines[2000], "two\nlines", 1)
	f.prepareScript(fmt.Sprintf("sha256sum large.txt | grep %x", sha256.Sum256([]byte(fixed))),
		proof.Request{Times: 1, Fix: []proof.File{{Path: "large.txt", Content: fixed}}})
	f.wantOutcome(proof.Fixed, 1)
}

func TestAHangEndsAtTheTimeout(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a timeout")
	}
	f := newFixture(t)
	f.prepareScript(`sleep 600`, proof.Request{Times: 1, Timeout: time.Second, Only: proof.Head})
	results, err := f.finish()
	f.check(err)
	if got := results[0]; got.Head.Telling().Failure != proof.Hang || got.Base != nil {
		t.Errorf("got %+v", got)
	}
}

func TestAFailedSetUpIsNoFailedTest(t *testing.T) {
	f := newFixture(t)
	with := proof.Settings{Setup: []string{"echo no compiler; false"}, Commands: []proof.Command{{Test: "true"}}}
	f.prepare(proof.Request{Tests: []proof.Test{{Path: "sum.go"}}}, with)
	if run := f.wantOutcome(proof.NotRun, 1).Head.Telling(); !strings.Contains(run.Message, "no compiler") {
		t.Errorf("got %+v", run)
	}
}

func TestALostReplyStartsNoSecondRun(t *testing.T) {
	for name, fault := range map[string]hub.Interceptor{
		"cut": hub.LoseReply, "502": hub.FailAfterEffect(http.StatusBadGateway),
		"204": func(_ hub.Call, serve func() hub.Reply) hub.Reply {
			serve()
			return hub.Reply{Status: http.StatusNoContent}
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.gh.Intercept(hub.OpDispatch, 1, fault)
			f.wantPending()
			f.elapsed = 2 * appearWithin
			f.wantOutcome(proof.Reproduced, 1)
		})
	}
}

func TestADispatchThatNeverArrivedIsSentOnceMore(t *testing.T) {
	f := newFixture(t)
	f.gh.Intercept(hub.OpDispatch, hub.Always, hub.Fail(http.StatusBadGateway))
	for _, sends := range []int{1, 2} {
		f.wantPending()
		f.wantPending()
		if got := len(f.gh.Calls(hub.OpDispatch)); got != sends {
			t.Fatalf("%d dispatches, want %d", got, sends)
		}
		f.elapsed += appearWithin
	}
	f.wantNoResult("asked twice")
}

func TestNothingIsDispatchedUnlessItIsSafeAllowedAndSaved(t *testing.T) {
	for reason, spoil := range map[string]func(*fixture){
		"Actions: write": func(f *fixture) { f.installation.Grant("actions", "read") },
		"is disabled":    func(f *fixture) { f.remote.DisableWorkflow(names.ProveWorkflow) },
		"is not safe":    (*fixture).pushUnsafeWorkflow,
		"has no .github": func(f *fixture) {
			f.remote.Push(hub.DefaultBranch, hub.Commit{Delete: []string{names.ProveWorkflow}})
		},
		"a cap": func(f *fixture) {
			f.client.Count = func(context.Context, string) error { return noResult("a cap") }
		},
		"Enterprise Server": func(f *fixture) {
			f.gh.Intercept(hub.OpGetWorkflow, 1, func(_ hub.Call, serve func() hub.Reply) hub.Reply {
				reply := serve()
				reply.Header.Set("X-GitHub-Enterprise-Version", "3.19.0")
				return reply
			})
		},
		"Forbidden": func(f *fixture) { f.gh.Intercept(hub.OpDispatch, 1, hub.Fail(http.StatusForbidden)) },
		"": func(f *fixture) {
			lost := errors.New("the lease was lost")
			_, err := f.client.Advance(f.Context(), f.stored(), func(context.Context) error { return lost })
			if !errors.Is(err, lost) {
				f.Errorf("got %v", err)
			}
		},
	} {
		t.Run(reason, func(t *testing.T) {
			f := newFixture(t)
			spoil(f)
			if reason != "" {
				f.wantNoResult(reason)
			}
			if runs := f.remote.WorkflowRuns(); runs != nil {
				t.Errorf("there are runs: %+v", runs)
			}
		})
	}
}

func TestAWorkflowThatTurnsUnsafeAfterItsCheckIsCancelled(t *testing.T) {
	f := newFixture(t)
	f.setFate(hub.RunFate{Queued: true})
	f.gh.Intercept(hub.OpDispatch, 1, func(_ hub.Call, serve func() hub.Reply) hub.Reply {
		f.pushUnsafeWorkflow()
		return serve()
	})
	f.wantNoResult("is not safe")
	f.wantCancelled()
}

func (f *fixture) wantCancelled() {
	f.Helper()
	if run := f.remote.WorkflowRuns()[0]; run.Conclusion != "cancelled" {
		f.Errorf("the run is %s: %s", run.Status, run.Conclusion)
	}
}

func TestARunThatNeverStartsIsCancelled(t *testing.T) {
	f := newFixture(t)
	f.setFate(hub.RunFate{Queued: true})
	f.wantPending()
	f.wantPending()
	f.elapsed = startWithin
	f.wantNoResult("did not start")
	f.wantCancelled()
}

func TestCancelFindsARunWhoseReplyWasLost(t *testing.T) {
	f := newFixture(t)
	f.setFate(hub.RunFate{Queued: true})
	f.gh.Intercept(hub.OpDispatch, 1, hub.LoseReply)
	f.wantPending()
	for range 2 {
		if gone, err := f.client.Cancel(t.Context(), f.stored()); !gone || err != nil {
			t.Fatalf("got %t, %v", gone, err)
		}
	}
	f.wantCancelled()
}

func TestARunWithNothingToReadHasNoResult(t *testing.T) {
	replace := func(zip []byte) hub.RunFate {
		return hub.RunFate{Tamper: func(string, []byte) []byte { return zip }}
	}
	for reason, fate := range map[string]hub.RunFate{
		"was cancelled":   {Conclusion: "cancelled"},
		"startup_failure": {Conclusion: "startup_failure"},
		"has expired":     {Expired: true},
		"is missing":      replace(nil),
		"is too large":    replace(make([]byte, maxArtifactBytes+1)),
		"not a zip":       replace([]byte("PK")),
	} {
		t.Run(reason, func(t *testing.T) {
			f := newFixture(t)
			f.setFate(fate)
			f.wantNoResult(reason)
		})
	}
}

func TestAFailedDownloadIsTriedAgainAndKeepsItsAddressOutOfTheError(t *testing.T) {
	f := newFixture(t)
	mend := f.gh.Intercept(hub.OpStorage, hub.Always, hub.LoseReply)
	if _, err := f.finish(); err == nil || isNoResult(err) || strings.Contains(err.Error(), "sig=") {
		t.Fatalf("got %v", err)
	}
	mend()
	f.wantOutcome(proof.Reproduced, 1)
}
