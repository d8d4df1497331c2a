package local

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/sandbox"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

// likeMake has a build that goes by the times of files, and a test that is a shell script.
var likeMake = proof.Settings{Commands: []proof.Command{{
	Build: `[ -e built ] && [ ! size -nt built ] || { cp -p size built; echo >>"$TESTPLAN_CACHE/builds"; }`,
	Test: `result=; sh "$TESTPLAN_FILE" || result='<failure message="wrong"/>'
echo "<testcase name='size'>$result</testcase>" >"$TESTPLAN_REPORT"`,
}}}

func shellTest(script string) proof.Request {
	const path = "t/test.sh"
	return proof.Request{Tests: []proof.Test{{Path: path}}, Files: []proof.File{{Path: path, Content: script}}}
}

func wantOutcome(t *testing.T, runner *Runner, request proof.Request, want proof.Outcome) string {
	t.Helper()
	result := runOne(t, runner, request)
	got, message := proof.Decide(result)
	if got != want {
		t.Fatalf("got %s, want %s: %s\n%+v", got, want, message, result)
	}
	return message
}

func closeAndFindNoTree(t *testing.T, runner *Runner, cacheDir string) {
	t.Helper()
	if err := runner.Close(); err != nil {
		t.Fatal(err)
	}
	if trees, _ := filepath.Glob(filepath.Join(cacheDir, "*/*/tree")); len(trees) > 0 {
		t.Errorf("left behind: %v", trees)
	}
}

func TestCachesAreUsedAndNeverRunOtherCode(t *testing.T) {
	options := Options{Sandbox: sandboxed(t), CacheDir: t.TempDir(), Settings: likeMake}
	change := regression(t, gittest.Files{"size": "SIZE"})
	plain := shellTest(`[ "$(cat built)" = 1 ]`)
	fixed := plain
	fixed.Fix = []proof.File{{Path: "size", Content: "1"}}
	session := func(request proof.Request, want proof.Outcome, wantBuilds int) {
		t.Helper()
		runner := open(t, change, options)
		wantOutcome(t, runner, request, want)
		builds, _ := os.ReadFile(filepath.Join(runner.sites[proof.Head].cache.Path, "builds"))
		if len(builds) != wantBuilds {
			t.Errorf("the change was built %d times, want %d", len(builds), wantBuilds)
		}
		closeAndFindNoTree(t, runner, options.CacheDir)
	}
	session(plain, proof.Reproduced, 1)
	session(plain, proof.Reproduced, 1)
	session(fixed, proof.Passes, 2)
	session(plain, proof.Reproduced, 3)
	change.Head, change.Base = change.Base, change.Head
	change.Range.Head, change.Range.Base = change.Range.Base, change.Range.Head
	session(plain, proof.Fixed, 4)
}

func TestARequestLeavesNothingForTheNext(t *testing.T) {
	options := Options{Sandbox: sandboxed(t), CacheDir: t.TempDir(), Settings: likeMake}
	runner := open(t, regression(t, gittest.Files{"size": "SIZE"}), options)
	defer runner.Close()
	first := shellTest(`[ ! -e extra ] && [ "$(cat built)" = 2 ]`)
	second := first
	first.Fix = []proof.File{{Path: "extra"}, {Path: "size", Content: "1"}}
	wantOutcome(t, runner, first, proof.Preexisting)
	wantOutcome(t, runner, second, proof.Fixed)

	second.Fix = []proof.File{{Path: "../outside"}}
	if _, err := runner.Run(t.Context(), second); err == nil {
		t.Error("a file outside the tree was accepted")
	}
}

func TestSetupServicesAndEnvironment(t *testing.T) {
	box, change := sandboxed(t), regression(t, gittest.Files{"size": "SIZE"})
	for name, c := range map[string]struct {
		settings proof.Settings
		want     proof.Outcome
		says     string
	}{
		"all there": {proof.Settings{
			Setup: []string{`echo "$WORD" >made`}, Env: map[string]string{"WORD": "it's $HOME"},
			Services: []proof.Service{{Start: "sleep 0.2; touch /tmp/up; sleep 600", Ready: "test -e /tmp/up"}},
		}, proof.Passes, ""},
		"set-up fails": {proof.Settings{Setup: []string{"echo no protoc; exit 3", "true"}}, proof.NotRun, "no protoc"},
		"service dies": {
			proof.Settings{Services: []proof.Service{{Start: "echo port taken; exit 1", Ready: "false"}}},
			proof.NotRun, "port taken",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.settings.Commands = likeMake.Commands
			runner := open(t, change, Options{Sandbox: box, CacheDir: t.TempDir(), Settings: c.settings})
			defer runner.Close()
			message := wantOutcome(t, runner, shellTest(`[ -e /tmp/up ] && grep -qF 's $HOME' made`), c.want)
			if !strings.Contains(message, c.says) {
				t.Errorf("the message lacks %q: %s", c.says, message)
			}
		})
	}
}

func TestOnlySetupHasTheNetworkUnlessTheConfigSaysSo(t *testing.T) {
	box, change := sandboxed(t, "bash"), regression(t, gittest.Files{"size": "SIZE"})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	connect := "bash -c ': </dev/tcp/" + strings.Replace(listener.Addr().String(), ":", "/", 1) + "'"
	for network, want := range map[bool]proof.Outcome{false: proof.Preexisting, true: proof.Passes} {
		settings := proof.Settings{Setup: []string{connect}, Network: network, Commands: likeMake.Commands}
		runner := open(t, change, Options{Sandbox: box, CacheDir: t.TempDir(), Settings: settings})
		defer runner.Close()
		wantOutcome(t, runner, shellTest(connect), want)
	}
}

func TestCancellingLeavesNoProcessOrTree(t *testing.T) {
	change := regression(t, gittest.Files{"size": "SIZE"})
	for _, box := range []*sandbox.Sandbox{sandboxed(t, "setsid", "flock"), sandbox.Unconfined()} {
		options := Options{Sandbox: box, CacheDir: t.TempDir(), Settings: likeMake}
		runner := open(t, change, options)
		cache := runner.sites[proof.Head].cache.Path
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go func() {
			for ctx.Err() == nil {
				time.Sleep(10 * time.Millisecond)
				if _, err := os.Stat(filepath.Join(cache, "held")); err == nil {
					cancel()
				}
			}
		}()
		// The stray holds a lock for as long as it lives.
		stray := `cd "$TESTPLAN_CACHE"; setsid flock lock sh -c 'touch held; sleep 600' & sleep 600`
		if _, err := runner.Run(ctx, shellTest(stray)); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		closeAndFindNoTree(t, runner, options.CacheDir)
		if err := exec.Command("flock", "--wait", "20", filepath.Join(cache, "lock"), "true").Run(); err != nil {
			t.Errorf("confined %t: the stray lives: %v", box.Confined(), err)
		}
	}
}

func TestTheNextRunRemovesWhatAKilledOneLeftInEitherMode(t *testing.T) {
	change := regression(t, gittest.Files{"size": "SIZE"})
	boxes := []*sandbox.Sandbox{sandboxed(t), sandbox.Unconfined()}
	for i, box := range boxes {
		cacheDir := t.TempDir()
		killed := open(t, change, Options{Sandbox: box, CacheDir: cacheDir, Settings: likeMake})
		wantOutcome(t, killed, shellTest("true"), proof.Passes)
		if err := killed.lock.Unlock(); err != nil {
			t.Fatal(err)
		}
		next := open(t, change, Options{Sandbox: boxes[1-i], CacheDir: cacheDir})
		if next.sites[proof.Head].cache == killed.sites[proof.Head].cache {
			t.Error("the two modes share a cache")
		}
		closeAndFindNoTree(t, next, cacheDir)
		temps, _ := filepath.Glob(filepath.Join(cacheDir, "*/*/tmp"))
		if folders, _ := os.ReadDir(cacheDir); len(folders) != 1 || len(temps) > 0 {
			t.Errorf("the repository has the folders %v, with %v left", folders, temps)
		}
	}
}

func TestRaceDetector(t *testing.T) {
	options := Options{Sandbox: sandboxed(t, "go", "cc"), CacheDir: t.TempDir()}
	runner := open(t, regression(t, gittest.Files{"go.mod": "module m // SIZE\n"}), options)
	defer runner.Close()
	run := runOne(t, runner, proof.Request{
		Tests: []proof.Test{{Path: "a_test.go", Name: "TestA"}}, Race: true, Only: proof.Head,
		Files: []proof.File{{Path: "a_test.go", Content: `package m
import ("runtime"; "testing")
func TestA(*testing.T) { n, done := 0, make(chan int); go func() { n++; give(); done <- 0 }(); take(); n++; <-done }
// The accesses take turns, unseen by the detector, which can miss two that are simultaneous.
var given bool
//go:norace
func give() { given = true }
//go:norace
func take() { for !given { runtime.Gosched() } }`}},
	}).Head[0]
	if run.Failure != proof.Race || !strings.Contains(run.Trace, " a_test.go:3") {
		t.Errorf("got %+v", run)
	}
	if strings.Count(run.Message, " at a_test.go:3") != 2 {
		t.Errorf("the message lacks the two accesses: %s", run.Message)
	}
}

func TestWhatTheChangeWritesNeverReachesTheBase(t *testing.T) {
	options := Options{Sandbox: sandboxed(t), CacheDir: t.TempDir(), Settings: likeMake}
	runner := open(t, regression(t, gittest.Files{"size": "SIZE"}), options)
	defer runner.Close()
	wantOutcome(t, runner, shellTest(`for dir in . "$HOME" "$TESTPLAN_CACHE" "$GOCACHE" "$GOMODCACHE"; do
  mkdir -p "$dir" && mkdir "$dir/planted" || exit
done`), proof.Passes)
}

func TestAFailedFetchIsNamedBeforeWhatFollowsFromIt(t *testing.T) {
	box, change := sandboxed(t, "go"), regression(t, gittest.Files{"go.mod": "module m\nnonsense SIZE\n"})
	request := proof.Request{Tests: []proof.Test{{Path: "a_test.go"}}, Files: []proof.File{{Path: "a_test.go"}}}
	for setup, then := range map[string]string{"echo no protoc; false": "no protoc", "true": "go.mod"} {
		settings := proof.Settings{Setup: []string{setup}}
		runner := open(t, change, Options{Sandbox: box, CacheDir: t.TempDir(), Settings: settings})
		defer runner.Close()
		first, second, _ := strings.Cut(wantOutcome(t, runner, request, proof.NotRun), "After that: ")
		if !strings.Contains(first, "unknown directive: nonsense") || !strings.Contains(second, then) {
			t.Errorf("with the set-up %q, got %q and then %q", setup, first, second)
		}
	}
}

func TestNothingRunsInATreeThatLacksAFile(t *testing.T) {
	// In a partial clone git tries to fetch the file, and gives up.
	for _, isPartial := range []string{"false", "true"} {
		change := regression(t, gittest.Files{"size": "SIZE", "testdata/big": "data"})
		id := change.Head.Entries()[1].ID
		_, err := change.Repo.Run(t.Context(), "config", "remote.gone.promisor", isPartial)
		err = errors.Join(err, os.Remove(filepath.Join(change.Repo.WorkTree(), ".git/objects", id[:2], id[2:])))
		if err != nil {
			t.Fatal(err)
		}
		runner := open(t, change, Options{Sandbox: sandbox.Unconfined(), CacheDir: t.TempDir(), Settings: likeMake})
		defer runner.Close()
		request := shellTest("true")
		request.Only = proof.Head
		for range 2 {
			_, err := runner.Run(t.Context(), request)
			if err == nil || !strings.Contains(err.Error(), "lacks the content of testdata/big") {
				t.Errorf("partial %s: got %v", isPartial, err)
			}
		}
	}
}

func TestAnotherToolchainFetchesAgain(t *testing.T) {
	change, cacheDir := regression(t, gittest.Files{"go.mod": "module m // SIZE\n"}), t.TempDir()
	request := proof.Request{Tests: []proof.Test{{Path: "a_test.go"}}, Files: []proof.File{{Path: "a_test.go"}}}
	request.Only = proof.Head
	first, second, path := t.TempDir(), t.TempDir(), os.Getenv("PATH")
	var fetched []bool
	for _, dir := range []string{first, first, second, first} {
		if err := os.WriteFile(filepath.Join(dir, "go"), []byte("#!/bin/sh\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PATH", dir+string(filepath.ListSeparator)+path)
		var steps string
		note := func(step string) { steps += step }
		runner := open(t, change, Options{Sandbox: sandbox.Unconfined(), CacheDir: cacheDir, Progress: note})
		runOne(t, runner, request)
		closeAndFindNoTree(t, runner, cacheDir)
		fetched = append(fetched, strings.Contains(steps, "fetching"))
	}
	if !slices.Equal(fetched, []bool{true, false, true, true}) {
		t.Errorf("the runs fetched: %v", fetched)
	}
}
