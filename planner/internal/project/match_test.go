package project

import (
	"testing"

	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/catalog"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/survey"
)

func TestADistantTestMustSayMoreToCover(t *testing.T) {
	const unrelated = gap(-1)
	home := &survey.Subsystem{Name: "store"}
	for _, tc := range []struct {
		pitfall, name string
		calls         int
		oracle        survey.Oracle
		served        bool
		want          gap
	}{
		{"crash-recovery", "TestRestart", 1, survey.Values, true, noGap},
		{"crash-recovery", "TestRestart", 1, survey.NoError, true, weakOracle},
		{"crash-recovery", "TestPut", 1, survey.Values, true, shallow},
		{"crash-recovery", "TestStoreRestart", 9, survey.Values, true, shallow},
		{"crash-recovery", "TestStoreRestart", 0, survey.Values, true, shallow},
		{"crash-recovery", "TestStoreIndexAfterRestart", 0, survey.Values, true, shallow},
		{"crash-recovery", "TestLoadIndexAfterRestart", 0, survey.Values, true, noGap},
		{"crash-recovery", "TestRestart", 0, survey.Values, true, unrelated},
		// A history checker sees any lost write of the servers, or of code that it calls.
		{"lost-ack", "TestSoak", 0, survey.History, true, noGap},
		{"lost-ack", "TestSoak", 7, survey.History, false, noGap},
		{"lost-ack", "TestSoak", 0, survey.History, false, unrelated},
		{"id-collision", "TestSoak", 0, survey.History, true, unrelated},
	} {
		pitfall, _ := catalog.Default().Pitfall(tc.pitfall)
		at := target{
			guide: guideTo(pitfall), site: &survey.Function{Subsystem: home},
			name: words.Of("load index"), home: words.Of("store"), served: tc.served, exposed: true,
		}
		test := &survey.Test{Title: evidence.WordingOf(tc.name), RunsSystem: true, Faults: survey.Crash, Oracle: tc.oracle}
		got := unrelated
		if m, ok := at.match(test, tc.calls, pitfall); ok {
			got = m.gap
		}
		if got != tc.want {
			t.Errorf("%+v: got gap %d", tc, got)
		}
	}
}
