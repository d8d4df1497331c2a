package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

func TestAnEditedScenarioLeavesNoNewHypothesisOrClaimUntested(t *testing.T) {
	reworded := []string{
		"A failed sync leaves the batch waiting for ever", "Publishers hang once the disk reports EIO",
		"the error path never wakes the waiters", "nobody is told of it",
	}
	edit := []string{"fills a batch", "fills my batch"}
	for _, c := range []struct {
		name          string
		person, draft []string
		// want has the claims and then the hypotheses of some scenarios.
		want map[string][]string
	}{
		{"its hypothesis is reworded", edit, reworded, map[string][]string{"S2": ids("C2 H2 H5")}},
		{
			"it gains a claim", edit,
			[]string{"\n## 1c.", "| C7 | Exports finish | Liveness | | no |\n\n## 1c.", "FAILs:** C2\n", "FAILs:** C2, C7\n"},
			map[string][]string{"S2": ids("C2 C7 H2")},
		},
		{
			"another scenario has the same steps", edit,
			append([]string{"S2: cancelled_sync_still_answers_publishers", "S2: disk_error_ends_waits"}, reworded...),
			map[string][]string{"S2": ids("C2 H2"), "S5": ids("C2 H5")},
		},
		{
			"a link that a person took out stays out", []string{"FAILs:** C1, C3", "FAILs:** C1"}, nil,
			map[string][]string{"S1": ids("C1 H1")},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			draft := drafted(t, c.draft...)
			got, _ := merge(t, plantest.Edit(t, string(plan.Render(drafted(t))), c.person...), draft)
			for id, want := range c.want {
				s := parse(t, got).Scenario(id)
				if s == nil {
					t.Fatalf("the plan has no %s", id)
				}
				same(t, append(s.Falsifies, s.Closes...), want)
			}
			again, _ := merge(t, got, draft)
			same(t, again, got)
		})
	}
}

func TestAListIsRenumberedBeyondItsTenthItem(t *testing.T) {
	withQuestions := func(from int) *plan.Plan {
		p := drafted(t)
		p.OpenQuestions = nil
		for n := from; n < 15; n++ {
			p.OpenQuestions = append(p.OpenQuestions, fmt.Sprintf("What about case %d?", n))
		}
		return p
	}
	got, _ := merge(t, string(plan.Render(withQuestions(2))), withQuestions(0))
	if want := "\n15. What about case 14?"; !strings.Contains(got, want) {
		t.Errorf("want %q in:\n%s", want, got)
	}
}
