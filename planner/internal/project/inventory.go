package project

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/inventory"
)

// Up to listedSingly tests get a row each. More are summarised by subsystem and kind, and from
// summarisedWhole on by subsystem alone.
const (
	listedSingly    = 30
	summarisedWhole = 1000
	wholeSystem     = "whole system"
)

func (a *Analysis) inventoryRows() []plan.InventoryRow {
	groups := map[string][]*inventory.Test{}
	for i, test := range a.Inventory.Tests {
		key := subsystemName(test)
		switch special := test.Kind == inventory.Fuzz || test.Kind == inventory.Simulation; {
		case len(a.Inventory.Tests) <= listedSingly:
			key += fmt.Sprintf("\x00%03d", i)
		case test.Oracle == inventory.History && test.RunsSystem:
			key += "\x00checker"
		case special || len(a.Inventory.Tests) < summarisedWhole || test.Subsystem == nil:
			key += "\x00" + string(test.Kind)
		}
		groups[key] = append(groups[key], test)
	}
	var rows []plan.InventoryRow
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		rows = append(rows, a.groupRow(groups[key]))
	}
	if points := a.Inventory.Failpoints; len(points) > 0 {
		example := nameAt(points[0].Name, plan.Citation{Path: points[0].Path, Line: points[0].Line})
		rows = append(rows, plan.InventoryRow{
			Tests:     english.Plural(len(points), "failpoint", "") + ", such as " + example,
			Subsystem: wholeSystem, Invariant: "None by themselves",
			Catches: "A crash, error or pause at a chosen line, where a test sets one",
		})
	}
	return append(rows, a.automationRows()...)
}

func subsystemName(test *inventory.Test) string {
	if test.Subsystem == nil {
		return wholeSystem
	}
	return test.Subsystem.Name
}

func (a *Analysis) groupRow(tests []*inventory.Test) plan.InventoryRow {
	weight := func(t *inventory.Test) int { return 4*int(t.Oracle) + bits.OnesCount(uint(t.Faults)) }
	example := slices.MaxFunc(tests, func(x, y *inventory.Test) int { return weight(x) - weight(y) })
	cited := nameAt(example.Name, example.Place())
	kinds, faults := map[string]int{}, map[string]int{}
	for _, test := range tests {
		kinds[string(test.Kind)]++
		for _, name := range test.Faults.Names() {
			faults[name]++
		}
	}
	row := plan.InventoryRow{
		Subsystem: markdown.Text(subsystemName(example)), Invariant: a.pinnedBy(tests),
		Catches: "Wrong results with no fault injected",
	}
	if len(tests) == 1 {
		row.Tests = cited + ", " + string(example.Kind)
	} else {
		row.Tests = fmt.Sprintf("%d tests: %s. Such as %s", len(tests), tally(kinds, len(kinds), len(kinds) > 1), cited)
	}
	if len(faults) > 0 {
		row.Catches = "Failures under " + tally(faults, 6, len(tests) > 1)
	}
	if example.Oracle == inventory.History && example.RunsSystem {
		row.Catches += ", by a history checker"
	}
	return row
}

// pinnedBy gives the promises that many of the tests are named for. Their bodies speak of too much to tell.
func (a *Analysis) pinnedBy(tests []*inventory.Test) string {
	counts := map[string]int{}
	for _, test := range tests {
		if pitfall, ok := a.topicOf(test.Title+test.Checks, ""); ok {
			counts[pitfall.Promise]++
		}
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return 3*n < len(tests) })
	if len(counts) == 0 {
		return "Unknown"
	}
	return "Going by names: " + lowerFirst(commonest(counts)[0])
}

func (a *Analysis) topicOf(title, body words.Text) (best catalog.Pitfall, ok bool) {
	most := 2 // a name's word, or three of the body's
	for _, pitfall := range a.Catalog.Pitfalls {
		topic := pitfall.Guide.Topic
		if score := 3*title.Count(topic) + body.Count(topic); score > most {
			best, most, ok = pitfall, score, true
		}
	}
	return best, ok
}

func (a *Analysis) automationRows() []plan.InventoryRow {
	const mostEachKind = 5
	items := slices.Clone(a.Inventory.Automation)
	slices.SortStableFunc(items, func(x, y inventory.Automation) int {
		return cmp.Or(cmp.Compare(x.Kind, y.Kind), len(y.Runs)-len(x.Runs))
	})
	var rows []plan.InventoryRow
	listed := map[string]int{}
	for _, item := range items {
		listed[item.Kind]++
		if listed[item.Kind] > mostEachKind {
			continue
		}
		row := plan.InventoryRow{
			Tests:     markdown.Code(item.Path+":1") + ", " + item.Kind,
			Subsystem: wholeSystem, Invariant: "That the suites pass",
		}
		row.Catches = "Runs " + strings.Join(item.Runs, ", ")
		if item.Kind == "runbook" || item.Kind == "formal model" {
			pitfall, _ := a.topicOf(words.TextOf(item.Path), item.Body)
			row.Invariant = cmp.Or(pitfall.Promise, "None that was recognised")
			row.Catches = "Nothing in the code by itself"
		}
		if item.Faults != 0 {
			row.Catches += "; speaks of " + strings.Join(item.Faults.Names(), ", ")
		}
		rows = append(rows, row)
	}
	return rows
}

func commonest(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(x, y string) int {
		return cmp.Or(counts[y]-counts[x], cmp.Compare(x, y))
	})
}

func tally(counts map[string]int, most int, numbered bool) string {
	names := take.First(commonest(counts), most)
	for i, name := range names {
		if numbered {
			names[i] = fmt.Sprintf("%s (%d)", name, counts[name])
		}
	}
	return strings.Join(names, ", ")
}
