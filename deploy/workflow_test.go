package deploy_test

import (
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/testplan/testplan/internal/testkit/gittest"
)

const workflow = "actions/testplan.yml"

func TestWorkflowLints(t *testing.T) {
	t.Parallel()
	run(t, command(t, "actionlint", workflow))
	// actionlint is older than cache-mode.
	run(t, command(t, "actionlint", "-ignore", `unexpected key "cache-mode"`, "actions/testplan-prove.yml"))
}

const ledger = `package ledger

import "os"

// Append makes an entry durable before it returns.
func Append(log *os.File, entry []byte) error {
	if _, err := log.Write(entry); err != nil {
		return err
	}
	return log.Sync()
}
`

func TestWorkflowSteps(t *testing.T) {
	for name, c := range map[string]struct {
		change        gittest.Files
		summary, logs string
		fails         bool
	}{
		"risky change": {change: gittest.Files{"ledger.go": strings.Replace(ledger, "log.Sync()", "nil", 1)}, summary: "# Test Plan:"},
		"docs only":    {change: gittest.Files{"README.md": "# Ledger\n"}, summary: "No test plan is needed."},
		"broken plan": {
			change: gittest.Files{"docs/testing-plans/a b.md": "# Test Plan: unfinished\n\n## 1. Scope\n\nAppend.\n"},
			logs:   "::error file=docs/testing-plans/a b.md", fails: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			base := repo.Commit("Add the ledger", gittest.Files{"ledger.go": ledger})
			repo.Git("update-ref", "refs/remotes/origin/trunk", base)
			repo.Git("checkout", "--detach")
			repo.Commit("Change it", c.change)

			summary, logs, err := runSteps(t, repo.Dir, "BASE="+base, "DEFAULT_BRANCH=trunk", "GITHUB_BASE_REF=trunk")
			if (err != nil) != c.fails {
				t.Errorf("the job ended with %v:\n%s", err, logs)
			}
			expect(t, summary, c.summary)
			expect(t, logs, c.logs)
		})
	}
}

// runSteps runs the job's scripts that work on the change, as a runner would.
func runSteps(t *testing.T, checkout string, env ...string) (summary, logs string, err error) {
	var parsed struct {
		Jobs map[string]struct {
			Steps []struct {
				Run string
				Dir string `yaml:"working-directory"`
			}
		}
	}
	if err := yaml.Unmarshal([]byte(read(t, workflow)), &parsed); err != nil {
		t.Fatal(err)
	}
	temp := t.TempDir()
	summaryFile, envFile := write(t, temp, "summary", ""), write(t, temp, "env", "")
	env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+temp, "RUNNER_TEMP="+temp, "GITHUB_STEP_SUMMARY="+summaryFile, "GITHUB_ENV="+envFile)
	for _, step := range parsed.Jobs["plan"].Steps {
		if step.Dir != "change" || err != nil {
			continue
		}
		env = append(env, strings.Fields(read(t, envFile))...)
		script := command(t, "bash", "-e", "-c", step.Run)
		script.Dir, script.Env = checkout, env
		var out []byte
		out, err = script.CombinedOutput()
		logs += string(out)
	}
	return read(t, summaryFile), logs, err
}
