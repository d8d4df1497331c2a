package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"testplan": func() { os.Exit(Main()) }})
}

// shortScripts are those that run under -short.
var shortScripts = []string{"testdata/script/default_branch.txtar", "testdata/script/usage.txtar"}

// TestScripts runs the command as a user would. Scripts have these commands of their own:
//
//	status N command…   expects that exit status
//	lighter-model       points testplan at a model that answers "lighter testing" wherever it may
//	max-lines N FILE    expects the file to have from one to N lines
func TestScripts(t *testing.T) {
	scripts, err := filepath.Glob("testdata/script/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	if testing.Short() {
		scripts = shortScripts
	}
	testscript.Run(t, testscript.Params{
		Files:               scripts,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			env.Setenv("GIT_CEILING_DIRECTORIES", env.WorkDir+"/..")
			env.Setenv("XDG_CACHE_HOME", env.WorkDir+"/.cache")
			// Nothing listens on port 1, so a script cannot reach a real service by accident.
			env.Setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
			env.Setenv("TESTPLAN_GITHUB_URL", "http://127.0.0.1:1")
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "cgo" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return syntax.TreeSitter, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":    expectStatus,
			"max-lines": expectMaxLines,
			"lighter-model": func(ts *testscript.TestScript, _ bool, _ []string) {
				model := llmtest.New(t)
				model.Respond(llmtest.Lighter)
				for name, value := range model.Env() {
					ts.Setenv(name, value)
				}
			},
		},
	})
}

func expectMaxLines(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: max-lines N FILE")
	}
	most, err := strconv.Atoi(args[0])
	ts.Check(err)
	text := ts.ReadFile(args[1])
	if lines := strings.Count(text, "\n"); lines == 0 || lines > most {
		ts.Fatalf("%s has %d lines, want 1 to %d:\n%s", args[1], lines, most, text)
	}
}

func expectStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N command [args...]")
	}
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
