package model

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

func TestSecretInTheChangeReachesNoStep(t *testing.T) {
	skipIfShort(t)
	secret := "AKIA" + strings.Repeat("A1B2", 4)
	in := lazySync(t, gittest.Files{"wal/remote.go": "package wal\n\nconst bucketID = \"" + secret + "\"\n"})
	in.Description = "Tested with " + secret
	_, server := draft(t, in, llmtest.Warn)
	for _, call := range server.Received() {
		wantIn(t, call.Prompt, `bucketID = "[masked]"`, "Tested with [masked]")
		if strings.Contains(call.Prompt, secret) {
			t.Errorf("%s holds the secret", call.Step)
		}
	}
}

func TestFailingScenarioIsCoveredByNoTest(t *testing.T) {
	skipIfShort(t)
	in := lazySync(t, nil)
	for outcome, want := range map[string]string{passes: "TestAppend", fails: ""} {
		o, _ := draft(t, in, filled(llmtest.Values{"on_change": outcome, "verdict": stands, "covered_by": "TestAppend"}))
		if got := o.Scenarios[0].CoveredBy; got != want {
			t.Errorf("%s: covered by %q, want %q", outcome, got, want)
		}
	}
}

func TestModelsWordsAreNotTakenForIDs(t *testing.T) {
	for text, want := range map[string]string{
		"Upload to S3, then stop S1–S2.":  "Upload to “S3”, then stop “S1–S2”.",
		"Stop `S2`, and call `S2.Stop`.":  "Stop “`S2`”, and call `S2.Stop`.",
		"An S3 bucket logs “H1 is down”.": "An S3 bucket logs “H1 is down”.",
	} {
		if got := quoteIDs(text); got != want || quoteIDs(got) != want {
			t.Errorf("got %s and then %s, want %s", got, quoteIDs(got), want)
		}
	}
}
