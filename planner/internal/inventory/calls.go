package inventory

import (
	"iter"

	"github.com/testplan/testplan/internal/code/graph"
)

// link turns each function's links in the code graph into pointers, in both directions.
// A link to code that is out of scope is dropped.
func link(functions []*Function) {
	byID := make(map[graph.ID]*Function, len(functions))
	for _, f := range functions {
		byID[f.id] = f
	}
	for _, caller := range functions {
		for _, id := range caller.links {
			callee := byID[id]
			if callee == nil || callee == caller || callee.isTestCode && !caller.isTestCode {
				continue
			}
			caller.callees = append(caller.callees, callee)
			callee.callers = append(callee.callers, caller)
		}
	}
}

// Reaching returns the tests that get to a function, each with the number of calls on the way.
func Reaching(target *Function) map[*Test]int {
	const mostCalls = 12
	tests := map[*Test]int{}
	for f, calls := range within(target, mostCalls, func(f *Function) []*Function { return f.callers }) {
		if f.test != nil {
			tests[f.test] = calls
		}
	}
	return tests
}

// within yields each function that is at most a number of steps from start, nearest first, with its distance.
func within(start *Function, steps int, next func(*Function) []*Function) iter.Seq2[*Function, int] {
	return func(yield func(*Function, int) bool) {
		distance := map[*Function]int{start: 0}
		for queue := []*Function{start}; len(queue) > 0; queue = queue[1:] {
			f := queue[0]
			if !yield(f, distance[f]) {
				return
			}
			if distance[f] == steps {
				continue
			}
			for _, other := range next(f) {
				if _, seen := distance[other]; !seen {
					distance[other] = distance[f] + 1
					queue = append(queue, other)
				}
			}
		}
	}
}
