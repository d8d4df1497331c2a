package project

import (
	"slices"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
)

// GapChanges compares two drafts of a plan. A gap opens where a hypothesis is new or its verdict
// worse, and closes where its verdict is better. One that a draft drops has not been closed by any test.
// Each entry starts with the hypothesis's id.
func GapChanges(before, after *plan.Plan) (opened, closed []string) {
	was, is := verdictsOf(before), verdictsOf(after)
	rank := func(verdict string) int {
		return max(0, slices.Index([]string{noGap.verdict(), shallow.verdict(), noTest.verdict()}, verdict))
	}
	line := func(h plan.Hypothesis, change string) string {
		return h.ID + " (" + change + "): " + markdown.Plain(h.Title)
	}
	for _, h := range after.Hypotheses {
		switch old, now := was[h.ID], is[h.ID]; {
		case old == "" && rank(now) > 0:
			opened = append(opened, line(h, "new, "+now))
		case rank(now) > rank(old):
			opened = append(opened, line(h, "was "+old+", now "+now))
		case rank(now) < rank(old) && now != "":
			closed = append(closed, line(h, "was "+old+", now "+now))
		}
	}
	return opened, closed
}

func verdictsOf(p *plan.Plan) map[string]string {
	verdicts := map[string]string{}
	for _, row := range p.Coverage {
		for _, id := range row.Hypotheses {
			verdicts[id] = markdown.Plain(row.Verdict)
		}
	}
	return verdicts
}
