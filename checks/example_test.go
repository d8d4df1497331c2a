package checks_test

import (
	"context"
	"fmt"
	"log"

	"github.com/testplan/testplan/checks"
)

func ExampleRun() {
	findings, err := checks.Run(context.Background(), checks.Request{
		Path: "docs/testing-plans/batch-syncs.md",
		Markdown: []byte(`# Test Plan: batch-syncs

## 7. Scenarios

### Scenario S1: acked_records_survive_power_loss

- **Oracle:** the logs look fine
`),
		// This plan is only a fragment, so the rules that ask for the rest are off.
		Levels: map[string]string{"missing-section": "off", "scenario-fields": "off", "release-budget": "off"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range findings {
		fmt.Printf("%s:%d: %s: %s in %s\n", f.Path, f.Line, f.Severity, f.Rule, f.Subject)
	}
	// Output:
	// docs/testing-plans/batch-syncs.md:7: error: vague-oracle in S1
}
