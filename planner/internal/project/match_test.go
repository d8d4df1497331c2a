package project

import (
	"testing"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/planner/internal/inventory"
)

func TestADistantTestMustSayMoreToCover(t *testing.T) {
	const unrelated = gap(-1)
	home := &inventory.Subsystem{Name: "store"}
	for _, tc := range []struct {
		pitfall, name string
		calls         int
		oracle        inventory.Oracle
		served        bool
		want          gap
	}{
		{"crash-recovery", "TestRestart", 1, inventory.Values, true, noGap},
		{"crash-recovery", "TestRestart", 1, inventory.NoError, true, weakOracle},
		{"crash-recovery", "TestPut", 1, inventory.Values, true, shallow},
		{"crash-recovery", "TestStoreRestart", 9, inventory.Values, true, shallow},
		{"crash-recovery", "TestStoreRestart", 0, inventory.Values, true, shallow},
		{"crash-recovery", "TestStoreIndexAfterRestart", 0, inventory.Values, true, shallow},
		{"crash-recovery", "TestLoadIndexAfterRestart", 0, inventory.Values, true, noGap},
		{"crash-recovery", "TestRestart", 0, inventory.Values, true, unrelated},
		// A history checker sees any lost write of the servers, or of code that it calls.
		{"lost-ack", "TestSoak", 0, inventory.History, true, noGap},
		{"lost-ack", "TestSoak", 7, inventory.History, false, noGap},
		{"lost-ack", "TestSoak", 0, inventory.History, false, unrelated},
		{"id-collision", "TestSoak", 0, inventory.History, true, unrelated},
	} {
		pitfall, _ := catalog.Default().Pitfall(tc.pitfall)
		at := target{
			guide: guideTo(pitfall), site: &inventory.Function{Subsystem: home},
			name: words.Of("load index"), home: words.Of("store"), served: tc.served, exposed: true,
		}
		test := &inventory.Test{Title: words.TextOf(tc.name), RunsSystem: true, Faults: inventory.Crash, Oracle: tc.oracle}
		got := unrelated
		if m, ok := at.match(test, tc.calls, pitfall); ok {
			got = m.gap
		}
		if got != tc.want {
			t.Errorf("%+v: got gap %d", tc, got)
		}
	}
}
