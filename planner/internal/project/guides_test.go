package project

import (
	"cmp"
	"testing"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/planner/internal/inventory"
)

func TestATeamsPitfallIsFoundByItsAliases(t *testing.T) {
	own := catalog.Pitfall{ID: "tombstone-revival", Aliases: []string{"purge tombstones"}, Failure: "f", Oracle: "o"}
	extended, err := catalog.Default().Extend(own)
	if err != nil {
		t.Fatal(err)
	}
	own, _ = extended.Pitfall(own.ID)
	g := guideTo(own)
	for name, fits := range map[string]bool{"purgeTombstonesLocked": true, "purgeCache": false} {
		if got := g.fit(&inventory.Function{Title: words.TextOf(name), Line: 1, EndLine: 20}) > 0; got != fits {
			t.Errorf("%s fits: %v", name, got)
		}
	}
}

func TestNoScenarioOfAProjectSpeaksOfAChange(t *testing.T) {
	for _, pitfall := range catalog.Default().Pitfalls {
		text := fill(pitfall.Workload+" "+pitfall.Faults+" "+cmp.Or(pitfall.ProjectOracle, pitfall.Oracle), "f")
		if words.Phrases("base, this change, the change means, the change documents").In(text) {
			t.Errorf("%s: %s", pitfall.ID, text)
		}
	}
}
