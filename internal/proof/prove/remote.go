package prove

import (
	"context"
	"slices"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/proof"
)

// These serve a caller whose runs happen elsewhere, long after the test was written, and may show nothing.

// SkipFix goes on without the run under the fix, which could not be made. The catch stands or falls without it.
func (s *State) SkipFix(reason string) {
	s.Attempt.FixNote = "The fix was not tried. " + reason
	s.toReview()
}

// Request runs a result's test and its control on a later change, which may hold a copy of it under another name.
func (p *Prover) Request(ctx context.Context, r Result) proof.Request {
	request := p.request(ctx, r)
	request.Fix = makeRoom(r.File, Beside(p.Change.Head, r.File))
	// Of two files at one path, the later is laid.
	request.BaseFiles = slices.Concat(
		makeRoom(r.File, Beside(p.Change.Base, r.File)), request.BaseFiles, makeRoom(r.File, request.BaseFiles))
	return request
}

// RunAgain returns the result of the same test on a later change, given the results of [Prover.Request].
// The fix was for the earlier code, and is dropped. What the test shows on the change stands, whatever the base does.
func (r Result) RunAgain(head *source.Tree, results []proof.Result) Result {
	test, control := results[0], results[1]
	r.Outcome, r.Message = Decide(head, test, control)
	if r.Outcome == proof.NotRun || r.Outcome == proof.Flaky {
		r.Outcome, r.Message = decideOnChange(head, test.Head, control.Head)
	}
	r.Message, r.Runs, r.Fix = clip(r.Message), condensed(test), nil
	return r
}

// CouldNotBeSetUp reports whether the test lacked a toolchain, its dependencies or a set-up command that works.
func (r Result) CouldNotBeSetUp() bool { return firstUnready(r.Runs) != nil }
