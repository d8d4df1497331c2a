package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/take"
)

// judgeMerged gives a claim's row from the scenarios that merged plans have for it. That a test exists
// does not show that the claim holds, so there is no gap only where each is recorded as passing.
func (a *Analysis) judgeMerged(scenarios []*ledger.Scenario) (tests, recommended string, g gap) {
	var passing, doubtful, toRun, owed []string
	for _, s := range scenarios {
		of := " of " + markdown.Code(s.Plan.Path)
		switch s.State {
		case ledger.Written:
			test := markdown.Code(cmp.Or(s.Test.Name, s.Test.Path))
			result, passes := a.lastResult(s)
			cited := test + of + " (" + result + ")"
			if passes {
				passing = append(passing, cited)
			} else {
				doubtful, toRun = append(doubtful, cited), append(toRun, test)
			}
		case ledger.Missing, ledger.Removed:
			owed = append(owed, markdown.Code(s.Name)+of)
		case ledger.Declined:
		}
	}
	few := func(list []string) string { return strings.Join(take.First(list, mostCited), "; ") }
	tests = few(slices.Concat(doubtful, passing))
	switch {
	case len(owed) > 0:
		return tests, "write " + few(owed), shallow
	case len(toRun) > 0:
		return tests, "get a recorded pass of " + few(toRun), unknown
	}
	return tests, "none needed", noGap
}

// lastResult spells what a scenario's plan records of its test, and reports whether that is a pass of
// the test as it stands.
func (a *Analysis) lastResult(s *ledger.Scenario) (text string, passes bool) {
	r := s.Result
	switch {
	case r == nil:
		return "no result is recorded", false
	case r.HeadRuns == 0:
		return "last recorded result: did not run", false
	case r.HeadFailures > 0:
		return fmt.Sprintf("last recorded result: failed %d of %d runs", r.HeadFailures, r.HeadRuns), false
	}
	file, _ := a.Head.Read(s.Test.Path) // a file that cannot be read is not compared
	if r.Stale("", []byte(file)) {
		return "last recorded result: passed, before its file changed", false
	}
	return "last recorded result: passed", true
}
