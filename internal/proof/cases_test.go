package proof

import "testing"

func TestWholeFileLeavesOutWhatNamedTestsShowed(t *testing.T) {
	ran := func(status Status, cases ...Case) Result {
		return Result{Head: Runs{{Status: status, Message: "first", Cases: cases}}}
	}
	good, bad := Case{Name: "a", Status: Passed}, Case{Name: "b", Status: Failed}
	named := []Result{ran(Passed, good), ran(Failed, bad)}
	for why, c := range map[string]struct {
		whole Result
		want  string
	}{
		"the same cases":          {ran(Failed, good, bad), ""},
		"one more passes":         {ran(Failed, good, bad, Case{Name: "c", Status: Passed}), "passed "},
		"one more fails":          {ran(Failed, bad, Case{Name: "c", Status: Failed, Message: "own"}), "failed own"},
		"a case fails in company": {ran(Failed, Case{Name: "a", Status: Failed}, bad), "failed first"},
		"it fails outside a case": {ran(Failed, good), "failed first"},
		"it reports no case":      {ran(Passed), "passed first"},
	} {
		got := ""
		if rest, isNew := c.whole.Beyond(named); isNew {
			got = string(rest.Head[0].Status) + " " + rest.Head[0].Message
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", why, got, c.want)
		}
	}
}
