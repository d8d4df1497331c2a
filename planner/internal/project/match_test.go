package project

import (
	"testing"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/planner/internal/inventory"
)

// candidate is a test of the running system, some calls away from the function loadIndex in store.
type candidate struct {
	name   string
	calls  int
	oracle inventory.Oracle
	faults inventory.Faults
}

func (c candidate) aimAt(id string) int {
	pitfall, _ := catalog.Default().Pitfall(id)
	at := target{guide: guideTo(pitfall), name: words.Of("load index"), home: words.Of("store")}
	test := &inventory.Test{Title: words.TextOf(c.name), RunsSystem: true, Oracle: c.oracle, Faults: c.faults}
	return at.aimOf(test, c.calls)
}

func TestTheTestThatIsNearestToARiskComesFirst(t *testing.T) {
	for _, tc := range []struct {
		pitfall         string
		nearer, further candidate
	}{
		{"crash-recovery", candidate{name: "TestPut", calls: 1}, candidate{name: "TestPut", calls: 4}},
		{"crash-recovery", candidate{name: "TestRestart", calls: 3}, candidate{name: "TestPut", calls: 3}},
		{"crash-recovery", candidate{name: "TestLoadIndex"}, candidate{name: "TestStore"}},
		{"crash-recovery", candidate{name: "TestStore", faults: inventory.Crash}, candidate{name: "TestStore"}},
		{"lost-ack", candidate{name: "TestSoak", oracle: inventory.History}, candidate{name: "TestPut", calls: 1}},
		{
			"linearizability-timing", candidate{"TestSoak", 0, inventory.History, inventory.Partition},
			candidate{"TestStore", 1, inventory.Values, inventory.Partition},
		},
	} {
		nearer, further := tc.nearer.aimAt(tc.pitfall), tc.further.aimAt(tc.pitfall)
		if further <= 0 || nearer <= further {
			t.Errorf("%+v: the aims are %d and %d", tc, nearer, further)
		}
	}
}

func TestATestThatNothingTiesToTheCodeIsLeftOut(t *testing.T) {
	for pitfall, test := range map[string]candidate{
		"crash-recovery": {name: "TestRestart", faults: inventory.Crash},
		"id-collision":   {name: "TestSoak", oracle: inventory.History},
	} {
		if aim := test.aimAt(pitfall); aim != 0 {
			t.Errorf("%s has the aim %d at %s", test.name, aim, pitfall)
		}
	}
}
