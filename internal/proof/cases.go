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

// Beyond returns the result of a whole file without the cases that ended on the change as they did in one of the
// others. It returns false where that leaves nothing.
func (r Result) Beyond(others []Result) (Result, bool) {
	shown := map[string]Status{}
	for _, other := range others {
		for _, c := range other.Head.Telling().Cases {
			shown[c.Name] = c.Status
		}
	}
	repeated := map[string]bool{}
	for _, c := range r.Head.Telling().Cases {
		repeated[c.Name] = shown[c.Name] == c.Status
	}
	hadCases := len(r.Head.Telling().Cases) > 0
	r.Head, r.Base = r.Head.without(repeated), r.Base.without(repeated)
	rest := r.Head.Telling()
	return r, !hadCases || len(rest.Cases) > 0 || rest.Status != Passed
}

// without returns the runs as they would have gone with some cases left out.
func (r Runs) without(names map[string]bool) Runs {
	hasFailed := func(c Case) bool { return c.Status == Failed }
	runs := slices.Clone(r)
	for i, run := range runs {
		rest := slices.DeleteFunc(slices.Clone(run.Cases), func(c Case) bool { return names[c.Name] })
		runs[i].Cases = rest
		if at := slices.IndexFunc(rest, hasFailed); at >= 0 {
			runs[i].Message = cmp.Or(rest[at].Message, run.Message)
		} else if slices.ContainsFunc(run.Cases, hasFailed) {
			runs[i] = Run{Status: Passed, Cases: rest}
		}
	}
	return runs
}
