package planner_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/planner"
)

func ExampleDraft() {
	ctx, dir := context.Background(), exampleRepository()
	defer os.RemoveAll(dir)

	scope, err := diffscope.Analyze(ctx, diffscope.Request{Dir: dir})
	if err != nil {
		log.Fatal(err)
	}
	result, err := planner.Draft(ctx, planner.Request{Dir: dir, Scope: scope, Title: "Skip the sync", Number: 7})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Path, "by", result.Drafter)
	// Output: docs/testing-plans/skip-sync-7.md by rules
}

// cannedModel has one reply for each step. A real one would send the prompt to a provider.
type cannedModel map[string]string

func (m cannedModel) Complete(_ context.Context, prompt planner.Prompt) (planner.Completion, error) {
	reply, known := m[prompt.Step]
	if !known {
		return planner.Completion{}, fmt.Errorf("%w: nothing to say at %s", planner.ErrModelRefused, prompt.Step)
	}
	return planner.Completion{Text: reply}, nil
}

func ExampleNewModel() {
	ctx, dir := context.Background(), exampleRepository()
	defer os.RemoveAll(dir)

	scope, err := diffscope.Analyze(ctx, diffscope.Request{Dir: dir})
	if err != nil {
		log.Fatal(err)
	}
	model := cannedModel{"investigate": investigation}
	result, err := planner.Draft(ctx, planner.Request{
		Dir: dir, Scope: scope,
		Model:  planner.NewModel("in-house", 32_000, model),
		Budget: planner.Budget{Calls: 4},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Plan.Author)
	fmt.Println(result.Plan.Scenarios[0].Name, "after", result.Usage.Calls, "call")
	// Output:
	// testplan, with the model `in-house`
	// appended_records_survive_power_loss after 1 call
}

// A model that fails is no error. The rules draft in its place, and Fallback says why.
func ExampleResult_fallback() {
	ctx, dir := context.Background(), exampleRepository()
	defer os.RemoveAll(dir)

	scope, err := diffscope.Analyze(ctx, diffscope.Request{Dir: dir})
	if err != nil {
		log.Fatal(err)
	}
	silent := planner.NewModel("silent", 0, cannedModel{})
	result, err := planner.Draft(ctx, planner.Request{Dir: dir, Scope: scope, Model: silent})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Drafter, errors.Is(result.Fallback, planner.ErrModelRefused))
	// Output: rules true
}

const investigation = `{"analysis": "Append returns before the disk has the record.",
	"lighter": "", "topic": "appended records survive", "blast_radius": "Every append.",
	"architecture": [], "aspects": [], "ruled_out": [], "untested": [], "residual": [],
	"fixed": [], "missing": [], "questions": [], "lookups": [],
	"claims": [{"id": "durable", "text": "An appended record survives a power loss", "inferred": true,
		"categories": ["durability"], "source": {"at": "log.go:5@base", "quote": "file.Sync()"}}],
	"scenarios": [{"name": "appended_records_survive_power_loss", "claims": ["durable"],
		"hypothesis": "An appended record is lost", "because": "Nothing syncs the file.",
		"where": [{"at": "log.go:5@base", "quote": "file.Sync()"}],
		"trigger": "The power fails after an append.", "workload": "Append 100 unique records.",
		"faults": "Drop unsynced data, and restart.", "landing": "The file is opened again.",
		"oracle": "The set of records read back equals the set appended.",
		"history": "the records appended", "fault": "power loss", "ambiguous": "", "reduction": "one record",
		"on_change": "pass", "on_base": "pass", "why": "A caller may sync.", "harm": "loss",
		"pitfalls": ["crash-recovery"], "technique": "crash-recovery-and-upgrade", "model": "log",
		"adequacy": "Each record is unique, so one that is lost shows.", "areas": ["durability"],
		"deterministic": true, "needs": [], "start_from": "", "covered_by": "", "boundary": []}]}`

// exampleRepository makes a repository whose last commit stops a log from syncing.
func exampleRepository() string {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	git := func(args ...string) {
		command := exec.Command("git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
		command.Dir, command.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
		if output, err := command.CombinedOutput(); err != nil {
			log.Fatalf("%v: %s", err, output)
		}
	}
	git("init", "--initial-branch=main")
	for _, sync := range []string{"\tfile.Sync()\n", ""} {
		code := "package wal\n\nfunc Append(file *os.File, record []byte) {\n\tfile.Write(record)\n" + sync + "}\n"
		if err := os.WriteFile(filepath.Join(dir, "log.go"), []byte(code), 0o600); err != nil {
			log.Fatal(err)
		}
		git("add", ".")
		git("commit", "--message=Write the log")
	}
	return dir
}
