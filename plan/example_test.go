package plan_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/testplan/testplan/plan"
)

func ExampleParse() {
	p, err := plan.Parse([]byte(`# Test Plan: batch-syncs

## Start here

> [!WARNING]
> **W1** A power loss drops acknowledged records (wal/log.go:12). Shown by S1.

## 7. Scenarios

### Scenario S1: acked_records_survive_power_loss

- **Expected:** fail on this change, pass on its base. The sync is gone.
- **Covered by:** TestPowerLoss in wal/log_test.go
`))
	if err != nil {
		log.Fatal(err)
	}
	for _, warning := range p.StartHere.Warnings {
		s := p.Scenario(warning.Scenarios[0])
		fmt.Println(warning.ID, "is at", warning.At[0].Location())
		fmt.Println(s.Test.Name, "in", s.Test.Path, "should", s.Prediction.Change)
	}
	// Output:
	// W1 is at wal/log.go:12
	// TestPowerLoss in wal/log_test.go should fail
}

func ExampleMerge() {
	draft := &plan.Plan{
		Slug: "batch-syncs",
		// With an Origin, the file records what was generated, so that edits can be told from it.
		Origin: plan.Origin{Drafter: "rules"},
		Scenarios: []plan.Scenario{
			{ID: "S1", Name: "power_loss", Workload: "four writers"},
			{ID: "S2", Name: "slow_disk", Workload: "one writer"},
		},
	}
	edited := bytes.Replace(plan.Render(draft), []byte("four writers"), []byte("forty writers"), 1)

	draft.Scenarios[0].Workload, draft.Scenarios[1].Workload = "five writers", "two writers"
	merged, collisions, err := plan.Merge(edited, draft)
	if err != nil {
		log.Fatal(err)
	}
	p, err := plan.Parse(merged)
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range p.Scenarios {
		fmt.Println(s.ID, s.Workload)
	}
	fmt.Println("both changed", collisions[0].Block)
	// Output:
	// S1 forty writers
	// S2 two writers
	// both changed S1
}
