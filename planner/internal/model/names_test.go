package model

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

func TestNamesAndPathsExistOrAreMarked(t *testing.T) {
	d, _ := start(t, lazySync(t, gittest.Files{"docs/testing-plans/old.md": "Call inventedBefore.\n"}), llmtest.Answer)
	for written, want := range map[string]string{
		"Call `Log.Append()` from `Put`.":      "Call `Log.Append()` from `Put`.",
		"Hold `flushToPlatter` in flush.go.":   "Hold `flushToPlatter` in flush.go.",
		"Assert `got == want` in Node.js.":     "Assert `got == want` in Node.js.",
		"See log.go:6 and `put.go:4`.":         "See wal/log.go:6 and `server/put.go:4`.",
		"See wal/log.go:6@base.":               "See wal/log.go:6@base.",
		"See wal/log.go:600.":                  "See wal/log.go.",
		"See `wal/segment.go:3`.":              "See wal/segment.go (not in the repository).",
		"Use `killLeader`.":                    "Use killLeader (not in the repository).",
		"Use `inventedBefore`.":                "Use inventedBefore (not in the repository).",
		"Set `l.maxBatchSize = 1`.":            "Set l.maxBatchSize = 1 (not in the repository).",
		"Use ghp_" + strings.Repeat("a1B2", 9): "Use [masked]",
	} {
		got := written
		if d.groundNames(t.Context(), []*string{&got}); got != want {
			t.Errorf("%s\n got %s\nwant %s", written, got, want)
		}
	}
}

func TestSecretInTheChangeReachesNoStep(t *testing.T) {
	secret := "AKIA" + strings.Repeat("A1B2", 4)
	in := lazySync(t, gittest.Files{"wal/remote.go": "package wal\n\nconst bucketID = \"" + secret + "\"\n"})
	in.Description = "Tested with " + secret
	_, server := draft(t, in, llmtest.Warn)
	for _, call := range server.Received("investigate", "design", "refute") {
		wantIn(t, call.Prompt, `bucketID = "[masked]"`, "Tested with [masked]")
		if strings.Contains(call.Prompt, secret) {
			t.Errorf("%s holds the secret", call.Step)
		}
	}
}

func TestFailingScenarioIsCoveredByNoTest(t *testing.T) {
	in := lazySync(t, nil)
	for outcome, want := range map[string]string{passes: "TestAppend", fails: ""} {
		o, _ := draft(t, in, filled(llmtest.Values{"on_change": outcome, "verdict": stands, "covered_by": "TestAppend"}))
		if got := o.Scenarios[0].CoveredBy; got != want {
			t.Errorf("%s: covered by %q, want %q", outcome, got, want)
		}
	}
}
