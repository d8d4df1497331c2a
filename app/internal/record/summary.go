package record

import (
	"fmt"

	"github.com/testplan/testplan/internal/proof"
)

// Summary says what the test did, in plain words that follow "its test".
func (t Test) Summary() string {
	onBase := tally(t.Runs.Base) + " on the base"
	if t.Outcome == proof.NewCode || !t.Runs.Base.Telling().Ran() {
		onBase = "and the base cannot run it"
	}
	summary := tally(t.Runs.Head) + " here, " + onBase
	if t.Withheld {
		summary += ", but a review found that it does not show the harm"
	}
	return summary
}

func tally(runs proof.Runs) string {
	if failed := runs.Count(proof.Failed); failed > 0 {
		return fmt.Sprintf("fails %d of %d", failed, len(runs))
	}
	return fmt.Sprintf("passes %d of %d", runs.Count(proof.Passed), len(runs))
}
