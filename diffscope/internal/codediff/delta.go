package codediff

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/internal/code/syntax"
)

// Delta is a step that was added (no Old), removed (no New), reworded or moved.
type Delta struct {
	Old, New *syntax.Node
	// Moved is set where Old and New say the same, in another order among their neighbours.
	Moved bool
	// Elsewhere is the function that a removed step went to, or that an added one came from.
	Elsewhere *Edit
	// Forced is set on a step that had to follow the new signature of a function that it calls.
	Forced bool
}

// Step is the step as it is now, or as it last was.
func (d Delta) Step() *syntax.Node { return cmp.Or(d.New, d.Old) }

// Added reports whether the step is new to its function.
func (d Delta) Added() bool { return d.Old == nil }

// Removed reports whether the step has left its function.
func (d Delta) Removed() bool { return d.New == nil }

// Reworded reports whether the step stays and says something else.
func (d Delta) Reworded() bool { return d.Old != nil && d.New != nil && !d.Moved }

const (
	// maxTable bounds the work of aligning one function. Past it, steps are matched by text alone.
	maxTable        = 1 << 20
	maxRewordPairs  = 1 << 14
	rewordThreshold = 0.5
)

func (e *Edit) compareSteps() {
	if e.Before != nil {
		e.Old = steps(e.Before.Body)
	}
	if e.After != nil {
		e.New = steps(e.After.Body)
	}
	e.twins = make(map[*syntax.Node]*syntax.Node, len(e.Old)+len(e.New))
	oldKeys, newKeys := keys(e.Old), keys(e.New)
	aligned := align(oldKeys, newKeys, func(i, j int) { e.pair(e.Old[i], e.New[j]) })

	unmatched := map[string][]*syntax.Node{}
	for i, step := range e.Old {
		if e.twins[step] == nil {
			unmatched[oldKeys[i]] = append(unmatched[oldKeys[i]], step)
		}
	}
	for j, step := range e.New {
		if same := unmatched[newKeys[j]]; e.twins[step] == nil && len(same) > 0 {
			e.pair(same[0], step)
			unmatched[newKeys[j]] = same[1:]
			if aligned {
				e.Deltas = append(e.Deltas, Delta{Old: same[0], New: step, Moved: true})
			}
		}
	}
	e.pairReworded()
	for _, step := range e.unpaired(e.New) {
		e.Deltas = append(e.Deltas, Delta{New: step})
	}
	for _, step := range e.unpaired(e.Old) {
		e.Deltas = append(e.Deltas, Delta{Old: step})
	}
	slices.SortStableFunc(e.Deltas, func(a, b Delta) int { return cmp.Compare(a.Step().Line, b.Step().Line) })
}

func (e *Edit) pair(before, after *syntax.Node) { e.twins[before], e.twins[after] = after, before }

func (e *Edit) unpaired(all []*syntax.Node) []*syntax.Node {
	return slices.DeleteFunc(slices.Clone(all), func(step *syntax.Node) bool { return e.twins[step] != nil })
}

func keys(all []*syntax.Node) []string {
	keys := make([]string, len(all))
	for i, step := range all {
		keys[i] = key(step)
	}
	return keys
}

// align reports the pairs of a longest common subsequence. It is false where it gave up on the middle.
func align(a, b []string, pair func(i, j int)) bool {
	from, n, m := 0, len(a), len(b)
	for ; from < n && from < m && a[from] == b[from]; from++ {
		pair(from, from)
	}
	for ; from < n && from < m && a[n-1] == b[m-1]; n, m = n-1, m-1 {
		pair(n-1, m-1)
	}
	a, b = a[from:n], b[from:m]
	if len(a)*len(b) > maxTable {
		return false
	}
	width := len(b) + 1
	longest := make([]uint16, (len(a)+1)*width)
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			if at := i*width + j; a[i] == b[j] {
				longest[at] = longest[at+width+1] + 1
			} else {
				longest[at] = max(longest[at+width], longest[at+1])
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch at := i*width + j; {
		case a[i] == b[j]:
			pair(from+i, from+j)
			i, j = i+1, j+1
		case longest[at+width] >= longest[at+1]:
			i++
		default:
			j++
		}
	}
	return true
}

// pairReworded pairs the remaining steps that are most alike.
func (e *Edit) pairReworded() {
	type candidate struct {
		Delta
		score float64
	}
	removed, added := e.unpaired(e.Old), e.unpaired(e.New)
	if len(removed)*len(added) > maxRewordPairs {
		return
	}
	var candidates []candidate
	for _, before := range removed {
		for _, after := range added {
			if score := e.resemblance(before, after); score >= rewordThreshold {
				candidates = append(candidates, candidate{Delta{Old: before, New: after}, score})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for _, c := range candidates {
		if e.twins[c.Old] == nil && e.twins[c.New] == nil {
			e.pair(c.Old, c.New)
			e.Deltas = append(e.Deltas, c.Delta)
		}
	}
}

func (e *Edit) resemblance(before, after *syntax.Node) float64 {
	if before.Kind != after.Kind {
		return 0
	}
	same := false
	switch before.Kind {
	case syntax.Call, syntax.Init:
		same = before.Name == after.Name
		if !same {
			return 0
		}
	case syntax.Assign:
		same = before.Target.Equal(after.Target)
		if !same && !before.Value.Equal(after.Value) {
			return 0
		}
	case syntax.Return:
		bothOutermost := before.Parent == nil && after.Parent == nil
		same = bothOutermost || before.Parent != nil && e.twins[before.Parent] == after.Parent
	default:
		same = len(before.Body) > 0 && len(after.Body) > 0 && e.twins[before.Body[0]] == after.Body[0]
	}
	score := likeness(Head(before), Head(after))
	if same {
		score += rewordThreshold
	}
	return score
}

// markRelocated links the steps that left one function and arrived in another.
func markRelocated(edits []*Edit) {
	const minTokens = 3 // shorter steps recur by chance
	left, arrived := map[string]*Edit{}, map[string]*Edit{}
	for _, edit := range edits {
		for _, delta := range edit.Deltas {
			switch {
			case len(Head(delta.Step())) < minTokens:
			case delta.Removed():
				left[key(delta.Old)] = edit
			case delta.Added():
				arrived[key(delta.New)] = edit
			}
		}
	}
	for _, edit := range edits {
		for i, delta := range edit.Deltas {
			if delta.Removed() {
				edit.Deltas[i].Elsewhere = arrived[key(delta.Old)]
			} else if delta.Added() {
				edit.Deltas[i].Elsewhere = left[key(delta.New)]
			}
		}
	}
}

// markForced finds the call sites that had to change because their callee's signature did.
func markForced(edits []*Edit) {
	newSignature := map[string]bool{}
	for _, edit := range edits {
		if !edit.Modified() || !edit.After.Callable() {
			continue
		}
		if !SameParams(edit.Before, edit.After) || edit.Before.Name != edit.After.Name {
			newSignature[edit.After.Name] = true
		}
	}
	for _, edit := range edits {
		for i, delta := range edit.Deltas {
			if !delta.Reworded() || len(delta.New.Body) > 0 {
				continue
			}
			for step := range syntax.Walk([]*syntax.Node{delta.New}) {
				if step.Kind == syntax.Call && newSignature[step.Name] {
					edit.Deltas[i].Forced = true
				}
			}
		}
	}
}
