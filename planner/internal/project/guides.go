package project

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/catalog"
	"github.com/testplan/testplan/planner/internal/inventory"
)

// guide is a pitfall's guide from the catalog, in the inventory's terms.
type guide struct {
	catalog.Guide
	// phrases holds the Names of more than one word, which mean something even within a body.
	phrases words.List
	faults  inventory.Faults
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
	isOneWord := func(name string) bool { return !strings.Contains(name, " ") }
	g := guide{Guide: pitfall.Guide, phrases: words.New(slices.DeleteFunc(pitfall.Guide.Names.Entries(), isOneWord)...)}
	for _, kind := range g.Faults {
		g.faults |= faultsByKind[kind]
	}
	return g
}

// needsFault is false for a pitfall that shows with no fault at all.
func (g guide) needsFault() bool { return g.faults != 0 }
