package demo

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/fakegithub/contract"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/internal/testkit/testenv"
)

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short runs the service and the go command as little as it can")
	}
}

// demo runs the command as a user with no model does, unless env names one.
func demo(t *testing.T, env map[string]string, args ...string) (string, error) {
	t.Helper()
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("TESTPLAN_MODEL", "")
	for name, value := range env {
		t.Setenv(name, value)
	}
	var stdout bytes.Buffer
	cmd := newCommand()
	cmd.SetArgs(append([]string{}, args...))
	cmd.SetOut(&stdout)
	cmd.SetErr(io.Discard)
	err := cmd.ExecuteContext(t.Context())
	return stdout.String(), err
}

// lastStateOf decodes by the promised names, and not by Result's own.
func lastStateOf(t *testing.T, env map[string]string, args ...string) (conclusion, planPath, plan string, commits int) {
	t.Helper()
	out, err := demo(t, env, append(args, "--json")...)
	if err != nil {
		t.Fatal(err)
	}
	var got struct {
		Check    map[string]string `json:"check"`
		HeadSHA  string            `json:"head_sha"`
		PlanPath string            `json:"plan_path"`
		Plan     string            `json:"plan"`
		Commits  int               `json:"commits"`
	}
	if err := json.Unmarshal([]byte(out), &got); err != nil {
		t.Fatalf("%v in:\n%s", err, out)
	}
	if got.Check["name"] != "testplan" || got.Check["title"] == "" || got.Check["head_sha"] != got.HeadSHA || len(got.HeadSHA) != 40 {
		t.Errorf("the check %v is not testplan's on the head %q", got.Check, got.HeadSHA)
	}
	return got.Check["conclusion"], got.PlanPath, got.Plan, got.Commits
}

func wantText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func TestExampleIsToldAndItsPlanCanBeRead(t *testing.T) {
	out, err := demo(t, nil)
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, out, exampleTitle, "committed a plan to that branch", "✓ success: Plan ready", "1. S1 ", "replica.go:")
	savedAt := regexp.MustCompile(`(?m)^ +(/.*\.md)$`).FindStringSubmatch(out)
	if savedAt == nil || strings.Contains(out, "\x1b") {
		t.Fatalf("no path to the plan, or colours in a pipe:\n%q", out)
	}
	plan, err := os.ReadFile(savedAt[1])
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, string(plan), "# Test Plan:", "`Append`", "README.md:")
	if left, _ := os.ReadDir(os.TempDir()); len(left) != 1 {
		t.Errorf("more than the plan is left behind: %v", left)
	}
}

func TestForkGetsItsPlanOnTheSideBranch(t *testing.T) {
	skipIfShort(t)
	result, err := Run(t.Context(), contract.Start(t), t.TempDir(), Options{Fork: true, Progress: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	if result.Commits != 0 || result.Check.Conclusion != "success" {
		t.Errorf("%d commits, and the check is %+v", result.Commits, result.Check)
	}
	var told strings.Builder
	result.Tell(&told, "plan.md", false)
	wantText(t, told.String(), "from a fork", "committed a plan to testplan-plans", "git checkout FETCH_HEAD -- "+result.PlanPath)
	wantText(t, result.Plan, "# Test Plan:")
}

func TestModelDraftsWhereOneIsSet(t *testing.T) {
	skipIfShort(t)
	model := llmtest.New(t)
	_, _, plan, commits := lastStateOf(t, model.Env())
	wantText(t, plan, "with the model `stand-in`")
	if commits != 1 || model.Drafts() != 1 {
		t.Errorf("%d commits and %d drafts", commits, model.Drafts())
	}
}

func TestReplay(t *testing.T) {
	skipIfShort(t)
	clone := gittest.New(t)
	base := clone.Commit("Start", harness.Base())
	risky := clone.Commit("Sync less often", harness.Risky(1))
	clone.Commit("Explain", harness.Harmless(1))
	shallow := filepath.Join(t.TempDir(), "shallow.git")
	clone.Git("clone", "-q", "--bare", "--depth=2", "file://"+clone.Dir, shallow)
	before := clone.Git("for-each-ref") + clone.Git("count-objects") + clone.Git("status", "--porcelain")

	conclusion, path, plan, commits := lastStateOf(t, nil, "--repo", clone.Dir, "--base", base, "--head", risky)
	wantText(t, plan, "Sync less often", "`Append`")
	if conclusion != "success" || commits != 1 || !strings.HasSuffix(path, "-1.md") {
		t.Errorf("a risky change: %s, %d commits, a plan at %q", conclusion, commits, path)
	}
	for _, dir := range []string{clone.Dir, shallow} {
		conclusion, path, plan, commits = lastStateOf(t, nil, "--repo", dir)
		if conclusion != "success" || commits != 0 || path+plan != "" {
			t.Errorf("a docs change in %s: %s, %d commits, a plan at %q", dir, conclusion, commits, path)
		}
	}
	if after := clone.Git("for-each-ref") + clone.Git("count-objects") + clone.Git("status", "--porcelain"); after != before {
		t.Errorf("the clone was\n%s\nand is\n%s", before, after)
	}
}

func TestBadInputGetsOneLine(t *testing.T) {
	clone := gittest.New(t)
	clone.Commit("Start", harness.Base())
	for want, args := range map[string][]string{
		"not a git repository":    {"--repo", t.TempDir()},
		`unknown revision "nope"`: {"--repo", clone.Dir, "--head", "nope"},
		"no pull request to open": {"--repo", clone.Dir, "--base", "HEAD", "--head", "HEAD"},
	} {
		out, err := demo(t, nil, args...)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") || out != "" {
			t.Errorf("%q printed %q and gave %v, want %q", args, out, err, want)
		}
	}
}

func TestTextFromARepositoryCannotSteerTheTerminal(t *testing.T) {
	var told strings.Builder
	page{w: &told}.markdown("**S1** [clear](https://example.com) \x1b[2J\\_now")
	if got, want := told.String(), indent+"S1 clear \uFFFD[2J_now\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// lostWrite fails where a write is acknowledged though no disk has ever synced.
const lostWrite = `package tally

import (
	"bytes"
	"errors"
	"testing"
)

type failingDisk struct{ bytes.Buffer }

func (*failingDisk) Sync() error { return errors.New("EIO") }

func TestLostWrite(t *testing.T) {
	var leader Leader
	for range 3 {
		r, _ := Recover(&failingDisk{})
		leader.Replicas = append(leader.Replicas, r)
	}
	if leader.Put("k", "v") == nil {
		t.Fatal("acknowledged with nothing on disk")
	}
}
`

func TestTheBugIsReal(t *testing.T) {
	skipIfShort(t)
	store, changed := exampleFiles()
	store["lost_test.go"] = lostWrite
	checkout := gittest.New(t)
	goTest := func() string {
		checkout.Write(store)
		cmd := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "test", "-v", "-vet=off", ".")
		cmd.Dir, cmd.Env = checkout.Dir, append(os.Environ(), "GOWORK=off", "GOPROXY=off")
		out, _ := cmd.CombinedOutput()
		return string(out)
	}
	wantText(t, goTest(), "--- PASS: TestLostWrite", "--- PASS: TestAppendSurvivesRestartAndRetry")
	maps.Copy(store, changed)
	wantText(t, goTest(), "--- FAIL: TestLostWrite", "--- PASS: TestAppendSurvivesRestartAndRetry")
}

func TestStandInIsNotLinkedIntoTheProduct(t *testing.T) {
	skipIfShort(t)
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "list", "-deps", "../../../cmd/testplan").Output()
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, string(out), "/testplan/app\n")
	if found := regexp.MustCompile(`(?m)^.*/internal/(testkit|cli/demo)\b.*$`).FindAllString(string(out), -1); found != nil {
		t.Errorf("testplan links %q", found)
	}
}
