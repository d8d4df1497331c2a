package project

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/internal/catalog"
)

// gap is how far existing tests fall short of a hypothesis, least first.
type gap int

const (
	noGap gap = iota
	// unknown is the gap of whatever no model has judged: names and calls cannot show what a test would catch.
	unknown
	weakOracle
	noFault
	shallow
	noTest
)

// gapKinds are the method's words, and "unknown", by gap.
var gapKinds = []string{"none", "unknown", "oracle too weak", "no fault-injection variant", "shallow test", "no test"}

func (g gap) verdict() string {
	switch g {
	case noGap:
		return "covered"
	case unknown:
		return "unknown"
	case noTest:
		return "not covered"
	}
	return "partial"
}

// coverage is the tests that come nearest to closing a hypothesis, and the gap that they leave.
type coverage struct {
	gap   gap
	tests []match
	// chosen is set where a model named the tests. Otherwise they are only the nearest by their calls and names.
	chosen bool
}

const mostCited = 2

// standings say how near a failure is: the code shows it, unseen code may allow it, or it takes a later change.
var standings = []string{"shown", "unseen", "regression"}

// severity weighs a claim by what its failure costs: wrong or lost data most.
func severity(categories []string) int {
	most := 1
	for _, category := range categories {
		switch {
		case category == catalog.Safety || category == catalog.Durability || category == catalog.Boundary:
			most = max(most, 4)
		case catalog.Serious(category):
			most = max(most, 3)
		case category == catalog.Liveness:
			most = max(most, 2)
		}
	}
	return most
}

func (r *risk) severity() int {
	most := 0
	for _, claim := range r.claims {
		most = max(most, severity(claim.Categories))
	}
	return most
}

// urgency is severity times gap, and counts for more where the code may be at fault already.
func (r *risk) urgency() int { return r.severity() * int(r.gap) * (len(standings) - r.remoteness) }

func (a *Analysis) worstFirst() []*risk {
	risks := slices.Clone(a.risks)
	slices.SortStableFunc(risks, func(x, y *risk) int {
		return cmp.Or(y.urgency()-x.urgency(), y.severity()-x.severity())
	})
	return risks
}
