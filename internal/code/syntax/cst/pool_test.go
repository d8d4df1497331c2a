//go:build cgo && unix

package cst

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// failingOnce makes the pool's first child a shell script, and the rest real.
func failingOnce(script string) func() (*exec.Cmd, error) {
	failed := false
	return func() (*exec.Cmd, error) {
		if failed {
			return ownCommand()
		}
		failed = true
		return exec.Command("/bin/sh", "-c", script), nil
	}
}

func TestABadChildCostsOnlyItsFile(t *testing.T) {
	for name, test := range map[string]struct {
		script string
		want   error
	}{
		"crash":   {"kill -SEGV $$", ErrCrashed},
		"hang":    {"while read -r line; do :; done", ErrTimedOut},
		"garbage": {`read -r line; printf '\001\000\000\000xxxxxxxxxxxxxxxx'`, errBadReply},
	} {
		t.Run(name, func(t *testing.T) {
			pool := &Pool{command: failingOnce(test.script)}
			defer pool.Close()
			if errors.Is(test.want, ErrTimedOut) {
				pool.deadline = func(int) time.Duration { return time.Millisecond }
			}
			if _, err := pool.Parse(t.Context(), Python, "x = 1\n"); !errors.Is(err, test.want) {
				t.Fatalf("got %v, want %v", err, test.want)
			}
			pool.deadline = nil
			if root, err := pool.Parse(t.Context(), Python, "x = 1\n"); err != nil || root.Type() != "module" {
				t.Errorf("the next file: %q, %v", root.Type(), err)
			}
		})
	}
}

func TestTheChildGetsNoSecrets(t *testing.T) {
	t.Setenv("TESTPLAN_PRIVATE_KEY", "secret")
	worker, err := startChild(ownCommand)
	if err != nil {
		t.Fatal(err)
	}
	defer worker.end()
	if environment := strings.Join(worker.cmd.Environ(), " "); strings.Contains(environment, "secret") {
		t.Errorf("the child's environment is %s", environment)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	var pool Pool
	defer pool.Close()
	source := "x = " + strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000)
	if _, err := pool.Parse(t.Context(), JavaScript, source); !errors.Is(err, ErrTooComplex) {
		t.Errorf("got %v", err)
	}
}

func TestCancellingEndsAParse(t *testing.T) {
	pool := &Pool{command: failingOnce("while read -r line; do :; done")}
	defer pool.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := pool.Parse(ctx, Rust, "fn f() {}"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
