package project

import (
	"strings"

	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/catalog"
	"github.com/testplan/testplan/planner/internal/inventory"
)

// guide is a pitfall's guide from the catalog, in the inventory's terms.
type guide struct {
	names, signs, topic string
	// faults are those that can bring the pitfall about. One is enough.
	faults inventory.Faults
	// history is set where only a checker of concurrent histories can see it.
	history bool
}

// faultsByKind has an entry for each of catalog.FaultKinds.
var faultsByKind = map[string]inventory.Faults{
	"crash": inventory.Crash, "restart": inventory.Restart, "partition": inventory.Partition,
	"bad-messages": inventory.BadMessages, "leader-change": inventory.LeaderChange,
	"member-change": inventory.MemberChange, "io-error": inventory.IOError, "corruption": inventory.Corruption,
	"clock-change": inventory.ClockChange, "failpoint": inventory.Failpoint, "mixed-versions": inventory.MixedVersions,
	"compaction": inventory.Compaction, "cancellation": inventory.Cancellation, "concurrency": inventory.Concurrency,
	"hostile-input": inventory.HostileInput,
}

func guideTo(pitfall catalog.Pitfall) guide {
	spell := func(list words.List) string { return strings.Join(list.Entries(), ", ") }
	from := pitfall.Guide
	g := guide{names: spell(from.Names), signs: spell(from.Signs), topic: spell(from.Topic), history: from.NeedsHistory}
	for _, kind := range from.Faults {
		g.faults |= faultsByKind[kind]
	}
	return g
}

// needsFault is false for a pitfall that shows with no fault at all.
func (g guide) needsFault() bool { return g.faults != 0 }
