package proof

import "testing"

func TestWholeFileRepeatsOnlyWhatNamedTestsShowed(t *testing.T) {
	ran := func(status Status, cases ...Case) Result { return Result{Head: Runs{{Status: status, Cases: cases}}} }
	good, bad := Case{Name: "a", Status: Passed}, Case{Name: "b", Status: Failed}
	named := []Result{ran(Passed, good), ran(Failed, bad)}
	for why, c := range map[string]struct {
		whole Result
		want  bool
	}{
		"the same cases":          {ran(Failed, good, bad), true},
		"one more case":           {ran(Failed, good, bad, Case{Name: "c", Status: Passed}), false},
		"a case fails in company": {ran(Failed, Case{Name: "a", Status: Failed}, bad), false},
		"it fails outside a case": {ran(Failed, good), false},
		"it reports no case":      {ran(Passed), false},
	} {
		if got := c.whole.Repeats(named); got != c.want {
			t.Errorf("%s: got %v", why, got)
		}
	}
}
