package service_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/plan"
)

// The files in testdata/format1 were written by the first version. Every later one must open
// them, so they are never made anew: a new format gets a folder of its own.

// The database was left with a note on acme/store#1, and a request for help that was
// acknowledged and not yet answered.
func TestADataFolderOfFormat1Opens(t *testing.T) {
	w := start(t, harness.Options{Model: true, Stopped: true})
	packed, err := os.Open("testdata/format1/testplan.db.gz")
	w.check(err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	w.check(err)
	database, err := io.ReadAll(unpacked)
	w.check(err)
	w.check(os.WriteFile(filepath.Join(w.Rig.Options.Settings.DataDir, "testplan.db"), database, 0o600))

	pr := w.Begin(w.Repo, risky(2))
	w.Start()
	pr.WantCheck("success", "Plan ready")
	// The comment itself was on another stand-in, so the reaction is as far as the answer gets.
	if reactions := w.GitHub.Calls(hub.OpReact); len(reactions) != 1 {
		t.Errorf("the request for help got %d reactions", len(reactions))
	}
	if asked := w.Model.Received("investigate"); len(asked) != 1 || !strings.Contains(asked[0].Prompt, "battery-backed") {
		t.Errorf("the note is not in one prompt, of %d", len(asked))
	}
}

// The plan is the rules' draft for harness.Risky(1), in which a person has edited one workload.
func TestAPlanOfFormat1IsCheckedAndRedrafted(t *testing.T) {
	w := start(t, harness.Options{})
	text, err := os.ReadFile("testdata/format1/plan.md")
	w.check(err)
	old, err := plan.Parse(text)
	w.check(err)
	if old.Origin.Fingerprint == "" || len(old.Scenarios) == 0 {
		t.Fatalf("it reads as %+v", old)
	}
	files := harness.Risky(2)
	files[plan.Dir+"/format-one-1.md"] = string(text)
	pr := w.Open(hub.PullOptions{Files: files})
	pr.WantCheck("success", "Plan ready")
	pr.WantCommits(1)
	if now := pr.Plan().Text; !strings.Contains(now, "the cluster from the March incident") || strings.Contains(now, old.Origin.Fingerprint) {
		t.Errorf("the new plan lacks the edit, or is for the old code:\n%s", now)
	}
}
