package prove

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/proof"
)

// doubt is a reason to try again after a test that ran well. Each gets one further round only, since
// a model that is asked until its test fails will find a way.
type doubt string

const (
	doubtMissed      doubt = "missed"
	doubtPreexisting doubt = "preexisting"
	doubtNoFix       doubt = "no-fix"
	doubtReview      doubt = "review"
)

// NotConfirmed starts the message of a warning whose test passes.
const NotConfirmed = "This test did not confirm the warning, which does not show that the warning is false."

const writeByHand = "Write the test by hand from the scenario, and give it to `testplan run`."

// afterRun decides what follows the first runs of a test.
func (s *State) afterRun(head *source.Tree) {
	a := s.Attempt
	if unready := firstUnready(a.Test, a.Control); unready != nil {
		s.Result = a.result(proof.NotRun, "The test could not be set up: "+clip(unready.Message)+
			"\nInstall what is missing or give a set-up command, and try again.")
		s.finish()
		return
	}
	outcome, message := Decide(head, a.Test, a.Control)
	a.Outcome, a.Message = outcome, clip(message)
	if a.Outcome.IsCatch() {
		s.Step = StepTryFix
		if len(a.Fix) == 0 {
			s.toReview()
		}
		return
	}
	s.keep(a.result(a.Outcome, a.Message))
	switch {
	case a.Outcome == proof.NotRun:
		s.again("The test shows nothing yet. " + a.unshown(message))
	case a.Outcome == proof.Flaky:
		s.again("The test's result differs between runs. Force the order of events, so that nothing is left to luck.")
	case a.Outcome == proof.Preexisting && a.Expected != expectFailOnBoth && s.doubts(doubtPreexisting):
		s.again("The test fails on the base too, which you did not expect. If that is the test's fault, mend it. " +
			"If the fault really is older than the change, give up and say so.")
	case a.Outcome != proof.Preexisting && a.Expected != expectPass && s.doubts(doubtMissed):
		s.again("The test passes on the change, where you expected it to fail. If it missed the trigger, mend it. " +
			"If the code is right, give up and say what prevents the failure.")
	default:
		s.finish()
	}
}

// afterFix decides what follows the runs under the fix.
func (s *State) afterFix(test, control proof.Runs) {
	a := s.Attempt
	switch {
	case !test.All(proof.Passed):
		a.FixNote = "Under the fix the test " + test.Summary() + ": " + clip(test.Telling().Message)
	case !control.All(proof.Passed):
		a.FixNote = "Under the fix the control " + control.Summary() + ": " + clip(control.Telling().Message)
	default:
		a.FixWorks = true
	}
	s.toReview()
}

// toReview first asks again for a fix where the base cannot run the test, since nothing else then
// shows that the test can pass.
func (s *State) toReview() {
	a := s.Attempt
	s.Step = StepReview
	if a.Outcome == proof.NewCode && !a.FixWorks && s.doubts(doubtNoFix) {
		s.keep(a.result(proof.NotRun, "The test fails on the change, but the base cannot run it and it was not "+
			"seen to pass under any fix."))
		s.again("The test fails on the change, and the base cannot run it, so nothing shows that it can pass. " +
			"Make it run on the base, or give a fix under which it passes. If neither can be done, send it as it is.")
	}
}

// afterReview ends with the catch, or withholds it.
func (s *State) afterReview(r *reviewReply) {
	a := s.Attempt
	if r.Verdict == verdictSound {
		s.Result = a.result(a.Outcome, a.Message)
		s.Result.Shows = r.Reason
		if a.FixWorks && r.FixKeepsPurpose {
			s.Result.Fix = a.Fix
		}
		s.finish()
		return
	}
	withheld := a.result(proof.NotRun, "The test fails on the change, but a review found that it does not show "+
		"the warning's harm: "+r.Reason+" "+NotConfirmed)
	withheld.Withheld = true
	s.keep(withheld)
	// No rewriting makes a fault of what the change is for.
	if r.Verdict == verdictIntended || !s.doubts(doubtReview) {
		s.finish()
		return
	}
	s.again("A reviewer found that the test fails for the wrong reason (" + r.Verdict + "): " + r.Reason +
		" Mend it, or give up if the harm cannot be shown.")
}

// giveUp ends with the writer's reason. After a test that ran to a result, the reason explains that result.
func (s *State) giveUp(reason, atFault string) {
	if cmp.Or(s.Result.Outcome, proof.NotRun) == proof.NotRun {
		next := writeByHand
		if language.Of(atFault) == language.Rust {
			next = "A new file cannot reach every private item of a crate. If the test needs one, write it in " +
				"that module's `#[cfg(test)]` block, and give the file to `testplan run --test`."
		}
		s.Abandon("The model gave up: " + reason + " " + next)
		return
	}
	s.Result.Message = strings.TrimSpace(s.Result.Message + "\nThe model's view: " + reason)
	s.finish()
}

// keep takes a round's result, unless it shows nothing and an earlier one showed something.
func (s *State) keep(result Result) {
	showsNothing := func(r Result) bool { return cmp.Or(r.Outcome, proof.NotRun) == proof.NotRun && !r.Withheld }
	if result.Outcome == proof.Passes && s.Subject.Warning != "" {
		result.Message = NotConfirmed
	}
	if !showsNothing(result) || showsNothing(s.Result) {
		s.Result = result
	}
}

// doubts reports whether a doubt gets a further round, and notes that it has had it.
func (s *State) doubts(d doubt) bool {
	if s.Rounds >= MaxRounds || slices.Contains(s.Doubts, d) {
		return false
	}
	s.Doubts = append(s.Doubts, d)
	return true
}

// again sends the test back to its writer, if a round is left.
func (s *State) again(problem string) {
	s.Step, s.Attempt.Problem = StepWrite, problem
	if s.Rounds >= MaxRounds {
		s.Abandon("The model used all its rounds without a test that shows anything. " + writeByHand)
	}
}

func firstUnready(results ...proof.Result) *proof.Run {
	for _, result := range results {
		for _, run := range slices.Concat(result.Head, result.Base) {
			if run.Status == proof.Unready {
				return &run
			}
		}
	}
	return nil
}
