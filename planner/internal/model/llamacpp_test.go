package model_test

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/testenv"
	"github.com/testplan/testplan/planner"
)

const store = `package store

// Put returns once the value is on disk.
func (s *Store) Put(key, value string) error {
	s.log.Append(key, value)
	return s.log.Sync()
}
`

// TestLlamaCpp drafts with a real model. One small enough for a test writes a poor plan or none,
// and either way the result must be valid and must say who wrote it.
func TestLlamaCpp(t *testing.T) {
	weights := os.Getenv("TESTPLAN_TEST_GGUF")
	if weights == "" {
		t.Skip("takes minutes; to run it, set TESTPLAN_TEST_GGUF to a model's file, as docs/models.md shows")
	}
	// The context's size is not given: the client has to learn it from the server.
	env := map[string]string{"TESTPLAN_MODEL": "small", "OPENAI_BASE_URL": startLlamaServer(t, weights), "TESTPLAN_MODEL_TIMEOUT": "4m"}
	model, err := llm.FromEnv(func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	if _, err := llm.Probe(t.Context(), model); err != nil {
		t.Fatalf("the server gave no schema-bound reply: %v", err)
	}

	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"README.md": "# Shelf\n\nShelf is a key-value store. An acknowledged write is never lost.\n", "store/store.go": store})
	repo.Commit("Skip the sync", gittest.Files{"store/store.go": strings.Replace(store, "s.log.Sync()", "nil", 1)})
	scope, err := diffscope.Analyze(t.Context(), diffscope.Request{Dir: repo.Dir})
	if err != nil {
		t.Fatal(err)
	}
	result, err := planner.Draft(t.Context(), planner.Request{
		Dir: repo.Dir, Scope: scope, Title: "Skip the sync", Model: model, NoLighter: true,
		Progress: func(step string, _, _ int) { t.Log(step) },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("drafter %s, fallback %v, usage %+v\n%s", result.Drafter, result.Fallback, result.Usage, result.Markdown)

	for _, finding := range result.Findings {
		if finding.Severity == checks.Error {
			t.Errorf("the plan fails its self-check: %+v", finding)
		}
	}
	if len(result.Plan.Scenarios) == 0 || result.Usage.OutputTokens == 0 {
		t.Errorf("got %d scenarios for %+v", len(result.Plan.Scenarios), result.Usage)
	}
	drafter, byline := planner.DrafterModel, "with the model `small`"
	if result.Fallback != nil {
		drafter, byline = planner.DrafterRules, "by rules, because the model could not be used"
	}
	if result.Drafter != drafter || !strings.Contains(result.Plan.Author, byline) {
		t.Errorf("the drafter is %s and the author %q, want %s and %q", result.Drafter, result.Plan.Author, drafter, byline)
	}
}

// startLlamaServer serves a model on loopback until the test ends, and returns the base URL.
func startLlamaServer(t *testing.T, weights string) string {
	program := testenv.Program(t, "llama-server")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	_ = listener.Close()

	// A tiny model repeats itself until its context is full, unless that is penalised.
	server := exec.CommandContext(t.Context(), program, "--model", weights, "--host", host, "--port", port,
		"--threads", "1", "--parallel", "1", "--ctx-size", "4096", "--seed", "1", "--repeat-penalty", "1.2", "--repeat-last-n", "256", "--n-predict", "700")
	var log strings.Builder
	server.Stderr = &log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	t.Cleanup(func() { <-exited })

	url := "http://" + net.JoinHostPort(host, port)
	for poll := time.Tick(200 * time.Millisecond); ; {
		select {
		case <-exited:
			t.Fatalf("llama-server stopped:\n%s", log.String())
		case <-poll:
		}
		if response, err := http.Get(url + "/health"); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			return url + "/v1"
		}
	}
}
