package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/format"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/planning/skeleton"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

const cachedStore = `package kv

type Store struct{ disk, cache map[string]string }

func (s *Store) Put(key, value string) {
	s.disk[key] = value
	delete(s.cache, key)
}

func (s *Store) Get(key string) string {
	if _, ok := s.cache[key]; !ok {
		s.cache[key] = s.disk[key]
	}
	return s.cache[key]
}
`

const overwriteTest = `package kv
import "testing"
func overwrite(t *testing.T, readFirst bool) {
s := &Store{map[string]string{}, map[string]string{}}
s.Put("k", "old")
if readFirst { s.Get("k") }
s.Put("k", "new")
if got := s.Get("k"); got != "new" { t.Fatalf("ORACLE: read %q after writing new", got) }
}
func TestOverwriteAfterRead(t *testing.T) { overwrite(t, true) }
func TestOverwriteUnread(t *testing.T) { overwrite(t, false) }
`

// staleStore is a checkout whose last commit leaves a stale value in a cache, and a model that warns of it.
type staleStore struct {
	*gittest.Repo
	t     *testing.T
	model *llmtest.Server
}

// newStaleStore takes the test that the model writes in each round, given its prompt.
func newStaleStore(t *testing.T, write func(prompt string) string) staleStore {
	s := staleStore{gittest.New(t), t, llmtest.New(t)}
	// A cache of the runner's own would have to build the standard library first.
	buildCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	s.Commit("Start", gittest.Files{
		"go.mod": "module example.com/kv\n\ngo 1.21\n", "store.go": cachedStore,
		".github/testplan.yml": fmt.Sprintf("run:\n  env:\n    GOCACHE: %q\n", bytes.TrimSpace(buildCache)),
	})
	s.Git("checkout", "-q", "-b", "evict-less")
	s.Commit("Evict only keys that are deleted", gittest.Files{
		"store.go": strings.Replace(cachedStore, "delete(s.cache, key)", `if value == "" { delete(s.cache, key) }`, 1),
	})
	s.model.Respond(func(call llmtest.Call) llmtest.Response {
		if !strings.HasPrefix(call.Step, "prove") {
			return llmtest.Warn(call)
		}
		return llmtest.Fill(call, llmtest.Values{
			"path": "overwrite_test.go", "test": "TestOverwriteAfterRead", "control": "TestOverwriteUnread",
			"code": write(call.Prompt), "verdict": "sound", "reason": "A read is stale.", "fix_keeps_purpose": true,
			"fix": []map[string]string{{"path": "store.go", "old": `key) }`, "new": `key) } else { s.cache[key] = value }`}},
		})
	})
	for name, value := range s.model.Env() {
		t.Setenv(name, value)
	}
	t.Setenv("TESTPLAN_CACHE_DIR", t.TempDir())
	return s
}

func (s staleStore) prove(args ...string) (stdout, stderr string, err error) {
	var out, notes bytes.Buffer
	cmd := newRootCommand()
	cmd.SetArgs(append([]string{"prove", "--repo", s.Dir, "--no-sandbox", "--times", "2"}, args...))
	cmd.SetIn(strings.NewReader(""))
	cmd.SetOut(&out)
	cmd.SetErr(&notes)
	err = cmd.ExecuteContext(s.t.Context())
	return out.String(), notes.String(), err
}

func (s staleStore) plan() *plan.Plan {
	files, _ := filepath.Glob(filepath.Join(s.Dir, plan.Dir, "*.md"))
	if len(files) != 1 {
		s.t.Fatalf("got the plans %v", files)
	}
	p, err := readPlan(files[0])
	if err != nil {
		s.t.Fatal(err)
	}
	return p
}

func TestProveFromDraftToRegressionTest(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds and runs tests")
	}
	s := newStaleStore(t, func(prompt string) string {
		if strings.Contains(prompt, "undefined: Stor") {
			return overwriteTest
		}
		return strings.Replace(overwriteTest, "&Store", "&Stor", 1)
	})
	stdout, stderr, err := s.prove("--yes", "--json")
	var report proveReport
	if !errors.Is(err, errFindings) || json.Unmarshal([]byte(stdout), &report) != nil || len(report.Results) != 1 {
		t.Fatalf("got %v, with:\n%s\n%s", err, stdout, stderr)
	}
	got := report.Results[0]
	if got.Outcome != proof.Reproduced || got.Rounds != 2 || got.Message != `read "old" after writing new` ||
		!strings.Contains(got.Fix, "else { s.cache[key] = value }") || report.Usage.Calls != s.model.Calls() {
		t.Errorf("got %s", stdout)
	}

	written, _ := os.ReadFile(filepath.Join(s.Dir, got.Path))
	if formatted, _ := format.Source([]byte(overwriteTest)); !bytes.Equal(written, formatted) {
		t.Errorf("wrote:\n%s", written)
	}
	if status := s.Git("status", "--short"); status != "?? docs/\n?? overwrite_test.go" {
		t.Errorf("the work tree has:\n%s", status)
	}
	command := exec.CommandContext(t.Context(), "sh", "-c", got.Command)
	command.Dir = s.Dir
	if output, err := command.CombinedOutput(); err == nil || !bytes.Contains(output, []byte(got.Message)) {
		t.Errorf("%s gave %v, with:\n%s", got.Command, err, output)
	}

	p := s.plan()
	scenario := p.Scenario(got.Scenario)
	if p.StartHere.Warnings[0].State != plan.Reproduced || scenario.Test.Name != got.Test || p.Edited() ||
		len(scenario.Results) != 1 || scenario.Results[0].Stale(p.Origin.Fingerprint, written) ||
		strings.Contains(p.Confidence, "Nothing has been run") {
		t.Errorf("the plan is:\n%s", p.Source())
	}

	if _, stderr, err := s.prove(); err != nil || !strings.Contains(stderr, "reproduced already") {
		t.Errorf("a second use gave %v, with:\n%s", err, stderr)
	}
	s.Write(gittest.Files{got.Path: "// mine\n"})
	stdout, _, _ = s.prove("--yes", "--scenario", "W1")
	kept, _ := os.ReadFile(filepath.Join(s.Dir, got.Path))
	if string(kept) != "// mine\n" || !strings.Contains(stdout, "The test is kept at") {
		t.Errorf("a file in the way became %q, with:\n%s", kept, stdout)
	}
	_, patch, _ := strings.Cut(stdout, "$ git apply ")
	patch, _, _ = strings.Cut(patch, "\n")
	s.Git("apply", strings.Trim(patch, "'"))
	if diff := s.Git("diff"); !strings.Contains(diff, "else { s.cache[key] = value }") {
		t.Errorf("the patch made:\n%s", diff)
	}
}

func TestProveClaimsNothingThatDidNotRun(t *testing.T) {
	s := newStaleStore(t, func(string) string { return overwriteTest })
	stdout, _, err := s.prove()
	if !errors.Is(err, errDeclined) || !strings.Contains(stdout, "not-run") {
		t.Errorf("with no yes, got %v and:\n%s", err, stdout)
	}
	if warning := s.plan().StartHere.Warnings[0].Text; !strings.Contains(stdout, "The warning: "+warning) {
		t.Errorf("the warning %q is not in:\n%s", warning, stdout)
	}
	if _, _, err := s.prove("--scenario", "S9"); err == nil || !strings.Contains(err.Error(), "it has W1, S1") {
		t.Errorf("got %v for an unknown scenario", err)
	}
	s.model.Fail(http.StatusServiceUnavailable)
	stdout, _, err = s.prove("--yes", "--fresh")
	if err == nil || errors.Is(err, errFindings) || !strings.Contains(stdout, "the model is unavailable") {
		t.Errorf("in an outage, got %v and:\n%s", err, stdout)
	}
	if p := s.plan(); p.StartHere.Warnings[0].State != plan.NotTried || len(p.Scenarios[0].Results) > 0 {
		t.Errorf("the plan is:\n%s", p.Source())
	}
	t.Setenv("TESTPLAN_MODEL", "")
	if _, _, err := s.prove(); err == nil || !strings.Contains(err.Error(), "TESTPLAN_MODEL") {
		t.Errorf("got %v with no model", err)
	}
}

func TestProveDraftsAgainAfterAnOutage(t *testing.T) {
	s := newStaleStore(t, func(string) string { return overwriteTest })
	s.model.Respond(func(llmtest.Call) llmtest.Response { return llmtest.Response{Status: http.StatusUnauthorized} })
	if _, _, err := s.prove("--scenario", "S1"); err == nil || s.plan().Origin.Drafter != planner.DrafterRules {
		t.Fatalf("got %v, with the plan:\n%s", err, s.plan().Source())
	}
	s.model.Respond(llmtest.Warn)
	if stdout, stderr, _ := s.prove(); len(s.plan().StartHere.Warnings) == 0 || !strings.Contains(stdout, "W1") {
		t.Errorf("no model examined the change:\n%s\n%s", stdout, stderr)
	}
}

func TestProveWritesNoTestThatWouldBreakAnother(t *testing.T) {
	first := proof.File{Path: "a_test.go", Content: overwriteTest}
	job := &proveJob{placed: []proof.File{first}}
	err := job.place(t.TempDir(), skeleton.File{Path: "b_test.go", Content: []byte(overwriteTest)})
	if err == nil || !strings.Contains(err.Error(), "declares overwrite, and so does a_test.go") {
		t.Errorf("got %v", err)
	}
}
