package proof

import (
	"slices"
	"time"
)

// Status is how one run of a test ended.
type Status string

// The statuses. Only the first two say anything about the code.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
	// Unbuilt means that the test did not compile, or could not be loaded.
	Unbuilt Status = "unbuilt"
	// Missing means that the tool ran, and reported no such test.
	Missing Status = "missing"
	// Unready means that a toolchain is missing, or that fetching or set-up failed.
	Unready Status = "unready"
)

// Failure is the way in which a test failed.
type Failure string

// The kinds of failure.
const (
	// Assertion is a check that the test makes.
	Assertion Failure = "assertion"
	// Crash is a panic, an exception that is no assertion, or the death of the process.
	Crash Failure = "crash"
	Hang  Failure = "hang"
	Race  Failure = "race"
)

// Run is one run of one test on one side. Its texts are bounded, and were written by untrusted code.
type Run struct {
	Status  Status  `json:"status"`
	Failure Failure `json:"failure,omitempty"`
	// Message is the failure's message from the tool's structured report, without the source lines that logs quote.
	// For a test that did not run it is the reason, such as the compiler's errors.
	Message string `json:"message,omitempty"`
	// Trace holds the stacks of the failure, where the tool gives them.
	Trace string `json:"trace,omitempty"`
	// Output is what the test and its tool printed.
	Output string `json:"output,omitempty"`
	// Took leaves out the build.
	Took time.Duration `json:"took,omitempty"`

	// Cases holds the subtests, parameters or tests that the run was made of.
	Cases []Case `json:"-"`
	// Lacks holds the names that the test's own lines did not find, where it failed in no other way.
	Lacks []string `json:"-"`
}

// Case is how one part of a test ended.
type Case struct {
	Name    string
	Status  Status
	Message string
}

// Ran reports whether the test came to a pass or a failure.
func (r Run) Ran() bool { return r.Status == Passed || r.Status == Failed }

// Runs holds the runs of one test on one side. They end at the first in which the test did not run.
type Runs []Run

// Count says how many runs have a status.
func (r Runs) Count(status Status) int {
	count := 0
	for _, run := range r {
		if run.Status == status {
			count++
		}
	}
	return count
}

// All reports whether there are runs, and all have a status.
func (r Runs) All(status Status) bool { return len(r) > 0 && r.Count(status) == len(r) }

// Telling returns the run that says most: the first that did not pass, or else the first.
func (r Runs) Telling() Run {
	if len(r) == 0 {
		return Run{}
	}
	return r[max(0, slices.IndexFunc(r, func(run Run) bool { return run.Status != Passed }))]
}

// Result is all that was seen of one test.
type Result struct {
	Test Test `json:"test"`
	// Command runs the test from the root of a checkout.
	Command string `json:"command,omitempty"`
	// A side that was not asked for has no runs. Neither has the base, where the test did not run on the change.
	Head Runs `json:"head,omitempty"`
	Base Runs `json:"base,omitempty"`
}

// On returns the runs of a side, for reading or adding to.
func (r *Result) On(side Side) *Runs {
	if side == Base {
		return &r.Base
	}
	return &r.Head
}
