package demo

import (
	"bytes"
	"encoding/json"
	"io"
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

func TestTheExampleGoesFromRedToGreen(t *testing.T) {
	skipIfShort(t)
	out, err := demo(t, nil)
	if err != nil {
		t.Fatal(err)
	}
	red, green, _ := strings.Cut(strings.Join(strings.Fields(out), " "), "The author pushes a fix")
	wantText(t, red, exampleTitle, "✗ The testplan check", "fails 3 of 3 here, passes 3 of 3 on the base", "▸ The test of W1")
	wantText(t, green, "✓ The testplan check", "No open warning", "recorded from a strong model")
	saved := regexp.MustCompile(`(?m)^ +(/.*\.md)$`).FindAllStringSubmatch(out, -1)
	if len(saved) != 2 || strings.Contains(out, "\x1b") {
		t.Fatalf("no paths to the plan and the comment, or colours in a pipe:\n%q", out)
	}
	for i, want := range []string{"# Test Plan:", "func Test"} {
		text, err := os.ReadFile(saved[i][1])
		if err != nil {
			t.Fatal(err)
		}
		wantText(t, string(text), want)
	}
	if left, _ := os.ReadDir(os.TempDir()); len(left) != 1 {
		t.Errorf("more than one folder is left behind: %v", left)
	}
}

func TestAForkIsProvedTooAndGetsItsPlanOnTheSideBranch(t *testing.T) {
	skipIfShort(t)
	result, err := Run(t.Context(), contract.Start(t), t.TempDir(), Options{Fork: true, Progress: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	if result.Commits != 0 || result.Check.Conclusion != "success" {
		t.Errorf("%d commits, and the check is %+v", result.Commits, result.Check)
	}
	if all := result.Results; len(all) < 2 || all[0].Outcome != "reproduced" || all[len(all)-1].Outcome != "passes" {
		t.Errorf("the results are %+v", all)
	}
	var told strings.Builder
	result.Tell(&told, nil, false)
	wantText(t, told.String(), "from a fork", "to testplan-plans: Add", "git checkout FETCH_HEAD -- "+result.PlanPath)
	wantText(t, result.Plan, "# Test Plan:")
	wantText(t, result.Comment, "Fixed")
}

func TestAReplayIsProvedAndFixed(t *testing.T) {
	skipIfShort(t)
	clone, model := gittest.New(t), llmtest.New(t)
	model.Respond(harness.Prove)
	files := harness.Base()
	files[".github/testplan.yml"] = "gate: warnings" + harness.ScriptedTests
	base := clone.Commit("Start", files)
	risky := clone.Commit("Sync less often", harness.Risky(1))
	clone.Commit("Sync again", harness.Mended(1))
	out, err := demo(t, model.Env(), "--repo", clone.Dir, "--base", base, "--head", risky, "--fix", "HEAD", "--prove")
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, out, ": reproduced", "Sync again", ": passes", "No open warning")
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
		"--prove needs a model":   {"--repo", clone.Dir, "--prove"},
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

func TestTheExamplesOwnTestsPassThroughout(t *testing.T) {
	skipIfShort(t)
	checkout := gittest.New(t)
	for _, folder := range []string{"store", "pull", "fix"} {
		checkout.Write(exampleFiles(folder))
		cmd := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "test", "-v", "-vet=off", ".")
		cmd.Dir, cmd.Env = checkout.Dir, append(os.Environ(), "GOWORK=off", "GOPROXY=off")
		out, _ := cmd.CombinedOutput()
		wantText(t, string(out), "--- PASS: TestAppendSurvivesRestartAndRetry")
	}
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
