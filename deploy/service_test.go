package deploy_test

import (
	"os"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/cli/setup"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/testkit/testenv"
)

const chart = "helm/testplan"

func TestHelmChart(t *testing.T) {
	t.Parallel()
	run(t, command(t, "helm", "lint", "--strict", chart))

	plain := run(t, command(t, "helm", "template", "plans", chart))
	expect(t, plain, "path: /readyz", "path: /healthz", "secretRef:", "runAsNonRoot: true", "memory: 2Gi", "storage: 30Gi")

	several := run(t, command(t, "helm", "template", "plans", chart, "--set", "replicas=3,database.existingSecret=db,ingress.host=plans.example.com",
		"--values", write(t, t.TempDir(), "values.yaml", "env: {TESTPLAN_TOKENS_PER_DAY: 20000000}")))
	expect(t, several, "replicas: 3", "name: TESTPLAN_DATABASE_URL", "path: /webhook", `value: "20000000"`)

	refused, err := command(t, "helm", "template", "plans", chart, "--set", "replicas=2").CombinedOutput()
	if err == nil {
		t.Error("the chart runs two replicas on SQLite")
	}
	expect(t, string(refused), "cannot share SQLite")
}

func TestComposeReadsWhatSetupWrites(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("compose")); err != nil {
		t.Fatal(err)
	}
	write(t, dir, "testplan.env", setup.Environment(github.Host{Web: "http://127.0.0.1:1"}, github.Credentials{PrivateKey: "first\nsecond"}))
	for file, want := range map[string]string{"sqlite.yml": "read_only: true", "postgres.yml": "TESTPLAN_DATABASE_URL: postgres://"} {
		compose := command(t, "docker-compose", "--file", file, "config")
		compose.Dir, compose.Env = dir, append(os.Environ(), "POSTGRES_PASSWORD=example")
		expect(t, run(t, compose), want, `TESTPLAN_PRIVATE_KEY: first\nsecond`, "target: /data")
	}
}

func TestSystemdUnit(t *testing.T) {
	t.Parallel()
	installed := strings.ReplaceAll(read(t, "systemd/testplan.service"), "/usr/local/bin/testplan", testenv.Program(t, "testplan"))
	unit := write(t, t.TempDir(), "testplan.service", installed)
	// A misspelt key is only logged, so the output counts as well as the status.
	if out := run(t, command(t, "systemd-analyze", "verify", unit)); strings.Contains(out, "testplan.service") {
		t.Error(out)
	}
	run(t, command(t, "systemd-analyze", "security", "--offline=true", "--threshold=20", unit))
}
