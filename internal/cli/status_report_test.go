package cli

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/planning/ledger"
)

func TestTotalsCountAClaimWhoseWrittenTestFailed(t *testing.T) {
	for outcome, failed := range map[string]bool{
		"reproduced": true, "new-code": true, "preexisting": true,
		"fixed": false, "passes": false, "flaky": false, "not-run": false, "": false,
	} {
		written := &scenarioStatus{State: ledger.Written, Outcome: outcome}
		removed := &scenarioStatus{State: ledger.Removed, Outcome: outcome}
		report := statusReport{Plans: 1, Claims: []claimStatus{
			{Text: "Durable.", Guards: 2, Scenarios: []*scenarioStatus{written, written}},
			{Text: "Ordered.", Scenarios: []*scenarioStatus{removed}},
			{Guards: 1, Scenarios: []*scenarioStatus{written}},
		}}
		want := "Of 2 claims from 1 plan, 1 has a written test. None is recorded as failing."
		if failed {
			want = "Of 2 claims from 1 plan, 1 has a written test. For 1 of those, a test failed when last run."
		}
		if got := report.Totals(); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s", outcome, got)
		}
	}
}
