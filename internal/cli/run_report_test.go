package cli

import (
	"testing"

	"github.com/testplan/testplan/internal/proof"
)

func TestResultsOfOneFileHaveHeadingsOfTheirOwn(t *testing.T) {
	want := map[proof.Test]string{
		{Path: "a.rs", Name: "same", Owner: "one"}: "a.rs same in one",
		{Path: "a.rs", Name: "same", Owner: "two"}: "a.rs same in two",
		{Path: "a.rs", Name: "sole", Owner: "one"}: "a.rs sole",
		{Path: "a.rs"}: "a.rs (its other tests)",
		{Path: "b.rs"}: "b.rs",
	}
	var all []runResult
	for test := range want {
		all = append(all, newRunResult("", proof.Result{Test: test}))
	}
	for test, heading := range want {
		if got := newRunResult("", proof.Result{Test: test}).heading(all); got != heading {
			t.Errorf("got %q, want %q", got, heading)
		}
	}
}
