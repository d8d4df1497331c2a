package proof

import (
	"cmp"
	"slices"
)

// Sharpen keeps a base that does not pass from hiding what the change did to a person's test. A model's test is
// judged whole, since it is offered as one that passes on the base. isAdded knows the names that the change adds.
func (r Result) Sharpen(isAdded func(name string) bool) Result {
	if r.Head.All(Failed) && !r.Base.All(Passed) {
		for _, c := range r.Head[0].Cases {
			if head, base := r.Head.ofCase(c.Name), r.Base.ofCase(c.Name); head.All(Failed) && base.All(Passed) {
				head[0].Message += "\nThis result is of " + c.Name + " alone. Other cases do not pass on the base."
				r.Head, r.Base = head, base
				return r
			}
		}
	}
	// A script finds out as it runs what a compiler would have refused to build.
	lacked := r.Base.Telling().Lacks
	isOld := func(name string) bool { return !isAdded(name) || slices.Contains(r.Head.Telling().Lacks, name) }
	if r.Base.All(Failed) && len(lacked) > 0 && !slices.ContainsFunc(lacked, isOld) {
		r.Base = Runs{{Status: Unbuilt, Message: r.Base[0].Message}}
	}
	return r
}

// ofCase returns the runs as they went for one case.
func (r Runs) ofCase(name string) Runs {
	runs := slices.Clone(r)
	for i, run := range runs {
		runs[i].Status = Missing
		if at := slices.IndexFunc(run.Cases, func(c Case) bool { return c.Name == name }); at >= 0 {
			runs[i].Status, runs[i].Message = run.Cases[at].Status, cmp.Or(run.Cases[at].Message, run.Message)
		}
	}
	return runs
}

// Repeats reports whether each case of a result ended on the change as it did in one of the others.
func (r Result) Repeats(others []Result) bool {
	type ending struct {
		name   string
		status Status
	}
	known := map[ending]bool{}
	for _, other := range others {
		for _, c := range other.Head.Telling().Cases {
			known[ending{c.Name, c.Status}] = true
		}
	}
	own := r.Head.Telling()
	isNew := func(c Case) bool { return !known[ending{c.Name, c.Status}] }
	hasFailed := func(c Case) bool { return c.Status == Failed }
	isExplained := own.Status == Passed || slices.ContainsFunc(own.Cases, hasFailed)
	return len(own.Cases) > 0 && isExplained && !slices.ContainsFunc(own.Cases, isNew)
}
