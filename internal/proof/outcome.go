package proof

import (
	"fmt"
	"strings"
)

// Outcome is what a test's results on both sides show.
type Outcome string

// The outcomes.
const (
	// Reproduced fails every time on the change, and passes every time on the base.
	Reproduced Outcome = "reproduced"
	// NewCode fails every time on the change, and the base cannot build or load it.
	NewCode Outcome = "new-code"
	// Preexisting fails on both sides.
	Preexisting Outcome = "preexisting"
	// Fixed passes on the change, and fails on the base.
	Fixed Outcome = "fixed"
	// Passes passes on the change, and the base passes it too or cannot build it.
	Passes Outcome = "passes"
	// Flaky differs between the runs of one side.
	Flaky Outcome = "flaky"
	// NotRun shows nothing about the code.
	NotRun Outcome = "not-run"
)

// Outcomes lists every outcome.
func Outcomes() []Outcome {
	return []Outcome{Reproduced, NewCode, Preexisting, Fixed, Passes, Flaky, NotRun}
}

// IsCatch reports whether the outcome lays a failure at the change's door.
func (o Outcome) IsCatch() bool { return o == Reproduced || o == NewCode }

// Decide gives a result its outcome, with the failure's message, the counts or the reason that goes with it.
// Any failure counts.
func Decide(result Result) (Outcome, string) {
	head, base := result.Head, result.Base
	onHead, onBase := head.Telling().Message, base.Telling().Message
	switch {
	case differ(head) || differ(base):
		counts := "On the change it " + head.Summary() + ", and on the base it " + base.Summary() + "."
		return Flaky, strings.TrimSpace(counts + "\n" + append(head[:len(head):len(head)], base...).Telling().Message)
	case !head.Telling().Ran():
		return NotRun, whyNot("the change", head)
	case !base.Telling().Ran() && !base.All(Unbuilt):
		return NotRun, "On the change it " + head.Summary() + ". " + whyNot("the base", base)
	case head.All(Failed) && base.All(Passed):
		return Reproduced, onHead
	case head.All(Failed) && base.All(Unbuilt):
		return NewCode, onHead
	case head.All(Failed):
		return Preexisting, "On the change: " + onHead + "\nOn the base: " + onBase
	case base.All(Failed):
		return Fixed, onBase
	case base.All(Unbuilt):
		return Passes, "The base cannot build or load it: " + onBase
	}
	return Passes, ""
}

// DecideOnChange is [Decide] without a base, for a test that has been a catch before.
func DecideOnChange(head Runs) (Outcome, string) {
	switch message := head.Telling().Message; {
	case differ(head):
		return Flaky, strings.TrimSpace("On the change it " + head.Summary() + ".\n" + message)
	case !head.Telling().Ran():
		return NotRun, whyNot("the change", head)
	case head.All(Failed):
		return Reproduced, message
	}
	return Passes, ""
}

func differ(runs Runs) bool { return len(runs) > 0 && !runs.All(runs[0].Status) }

func whyNot(side string, runs Runs) string {
	sentence := "On " + side + " it " + runs.Summary()
	if reason := runs.Telling().Message; reason != "" {
		return sentence + ": " + reason
	}
	return sentence + "."
}

// Tally counts the failures or, where there are none, the passes, after the verb for them: "fails 2 of 3".
func (r Runs) Tally(failed, passed string) string {
	if r.Count(Failed) > 0 {
		return fmt.Sprintf("%s %d of %d", failed, r.Count(Failed), len(r))
	}
	return fmt.Sprintf("%s %d of %d", passed, r.Count(Passed), len(r))
}

// Summary says what a test did, in words that follow "it".
func (r Runs) Summary() string {
	switch {
	case len(r) == 0:
		return "was not tried"
	case r.Count(Failed)+r.Count(Passed) > 0:
		return r.Tally("failed", "passed")
	case r[0].Status == Skipped:
		return "was skipped"
	case r[0].Status == Unbuilt:
		return "did not build"
	case r[0].Status == Missing:
		return "was not found"
	}
	return "could not be set up"
}
