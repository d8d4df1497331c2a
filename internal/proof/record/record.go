// Package record turns the results of tests into what a plan keeps of them.
package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/plan"
)

// Seen is the change on which tests were run.
type Seen struct {
	git.Range
	Fingerprint string
}

// Result returns a test's result as a plan has it. testFile is the text that was run.
func (s Seen) Result(result proof.Result, outcome proof.Outcome, message, testFile string) plan.Result {
	ran := func(runs proof.Runs) int { return runs.Count(proof.Passed) + runs.Count(proof.Failed) }
	return plan.Result{
		Test:    plan.Test{Path: result.Test.Path, Name: result.Test.Name},
		Outcome: string(outcome), Message: secret.Mask(message), Command: result.Command,
		Head: fmt.Sprintf("%.7s", s.Head), HeadFailures: result.Head.Count(proof.Failed), HeadRuns: ran(result.Head),
		Base: fmt.Sprintf("%.7s", s.Base), BaseFailures: result.Base.Count(proof.Failed), BaseRuns: ran(result.Base),
		Fingerprint: s.Fingerprint, TestHash: plan.HashTest([]byte(testFile)),
	}
}

// Of returns what to record in a plan, given new results by scenario: those results, the states of the warnings that
// they bear on, and what §7c and §7d say of all that the plan will then have.
func Of(p *plan.Plan, results map[string][]plan.Result) plan.Record {
	var all []scenario
	for _, s := range p.ScenariosAndArms() {
		fresh, isFresh := results[s.ID]
		switch {
		case isFresh:
			all = append(all, scenario{id: s.ID, results: fresh, before: s.Results, fresh: true})
		case len(s.Results) > 0 || len(s.Arms) == 0 && s.Declined == "":
			all = append(all, scenario{id: s.ID, results: s.Results})
		}
	}
	record := plan.Record{Results: results, Residual: residual(all), Confidence: confidence(all)}
	for _, warning := range p.StartHere.Warnings {
		if state := stateOf(warning, p.StartHere.Warnings, all); state != warning.State {
			record.Warnings = append(record.Warnings, plan.Warning{ID: warning.ID, State: state})
		}
	}
	return record
}

type scenario struct {
	id string
	// before holds the results that fresh ones replace.
	results, before []plan.Result
	fresh           bool
}

func (s scenario) has(outcomes ...proof.Outcome) bool {
	return slices.ContainsFunc(s.results, func(r plan.Result) bool {
		return slices.Contains(outcomes, proof.Outcome(r.Outcome))
	})
}

func (s scenario) caught() bool { return s.has(proof.Reproduced, proof.NewCode) }
func (s scenario) passed() bool { return slices.ContainsFunc(s.results, passes) }
func (s scenario) unsure() bool { return s.has(proof.Preexisting, proof.Flaky) }

func passes(r plan.Result) bool {
	return r.Outcome == string(proof.Passes) || r.Outcome == string(proof.Fixed)
}

// showsFix does not count a test that was edited until it passed on the very code on which it had failed.
func (s scenario) showsFix() bool {
	return slices.ContainsFunc(s.results, func(now plan.Result) bool {
		isSameCode := func(then plan.Result) bool { return then.Fingerprint == now.Fingerprint }
		isSameCatch := func(then plan.Result) bool {
			return proof.Outcome(then.Outcome).IsCatch() && then.TestHash == now.TestHash
		}
		isNews := !slices.ContainsFunc(s.before, isSameCode) || slices.ContainsFunc(s.before, isSameCatch)
		return isNews && passes(now)
	})
}

// discounted reports a test that ran on the change to no outcome, as when its control fails or the base skips it.
func (s scenario) discounted() bool {
	return slices.ContainsFunc(s.results, func(r plan.Result) bool {
		return r.Outcome == string(proof.NotRun) && r.HeadRuns > 0
	})
}

func (s scenario) shows(warning plan.Warning) bool {
	parent, _, _ := strings.Cut(s.id, "/")
	return slices.Contains(warning.Scenarios, s.id) || slices.Contains(warning.Scenarios, parent)
}

// speakingFor leaves out a model's tests where they may be for another warning of the scenario. A model writes for one
// warning alone, and that one has been marked as reproduced if the test ever caught anything.
func (s scenario) speakingFor(warning plan.Warning, warnings []plan.Warning) scenario {
	isRival := func(other plan.Warning) bool { return other.ID != warning.ID && s.shows(other) }
	wasCaught := warning.State == plan.Reproduced || warning.State == plan.Fixed
	if !wasCaught && slices.ContainsFunc(warnings, isRival) {
		s.results = slices.DeleteFunc(slices.Clone(s.results), func(r plan.Result) bool { return r.Control != "" })
	}
	return s
}

func stateOf(warning plan.Warning, warnings []plan.Warning, all []scenario) plan.WarningState {
	var shownBy []scenario
	for _, s := range all {
		if s.shows(warning) {
			shownBy = append(shownBy, s.speakingFor(warning, warnings))
		}
	}
	some := func(is func(scenario) bool) bool { return slices.ContainsFunc(shownBy, is) }
	switch {
	case warning.State == plan.Dismissed || !some(func(s scenario) bool { return s.fresh }):
		return warning.State
	case some(scenario.caught):
		return plan.Reproduced
	case warning.State == plan.Reproduced && some(scenario.showsFix) && !some(scenario.unsure):
		return plan.Fixed
	case warning.State == plan.NotTried && (some(scenario.passed) || some(scenario.unsure)):
		return plan.NotConfirmed
	}
	return warning.State
}

// sentence names the scenarios that meet a condition, and is empty where none does.
func sentence(format string, all []scenario, is func(scenario) bool) string {
	var ids []string
	for _, s := range all {
		if is(s) {
			ids = append(ids, markdown.Text(s.id))
		}
	}
	if len(ids) == 0 {
		return ""
	}
	return fmt.Sprintf(format, strings.Join(ids, ", ")) + " "
}

func residual(all []scenario) string {
	ran := func(s scenario) bool { return s.caught() || s.passed() || s.unsure() }
	inVain := func(s scenario) bool { return !ran(s) && s.discounted() }
	untried := func(s scenario) bool { return !ran(s) && !s.discounted() }
	return strings.TrimSpace(
		sentence("The tests of %s ran on the change and were tried on its base.", all, ran) +
			sentence("No test of %s has given a result that counts, so that risk stands.", all, inVain) +
			sentence("No test of %s has run, so that risk stands.", all, untried))
}

func confidence(all []scenario) string {
	with := func(outcome proof.Outcome) func(scenario) bool {
		return func(s scenario) bool { return s.has(outcome) }
	}
	unrun := func(s scenario) bool { return s.has(proof.NotRun) && !s.discounted() }
	return strings.TrimSpace(
		sentence("A test of %s fails on the change and passes on its base.", all, with(proof.Reproduced)) +
			sentence("A test of %s fails on code that the base lacks.", all, with(proof.NewCode)) +
			sentence("A test of %s fails on both commits.", all, with(proof.Preexisting)) +
			sentence("A test of %s passes on the change and fails on its base.", all, with(proof.Fixed)) +
			sentence("A test of %s passes, which does not rule the failure out.", all, with(proof.Passes)) +
			sentence("A test of %s is flaky.", all, with(proof.Flaky)) +
			sentence("A test of %s ran, and its result does not count.", all, scenario.discounted) +
			sentence("A test of %s could not be run.", all, unrun))
}

// Update returns a scenario's results after a run, and how many of the new ones it leaves out. A test that could not
// run takes nothing away from a result that is still current. merged says that the plan is of an earlier change than
// the one that ran, which can show that a fault is gone, and nothing else about that change.
func Update(old, fresh []plan.Result, merged bool) (results []plan.Result, leftOut int) {
	if merged {
		results = slices.Clone(old)
	}
	for _, result := range fresh {
		isSame := func(other plan.Result) bool { return other.Test == result.Test }
		var before plan.Result
		if at := slices.IndexFunc(old, isSame); at >= 0 {
			before = old[at]
		}
		isCurrent := before.TestHash == result.TestHash && !before.Stale(result.Fingerprint, nil)
		losesResult := result.Outcome == string(proof.NotRun) && before.Outcome != result.Outcome && isCurrent
		switch {
		case merged && (!passes(result) || passes(before)):
			leftOut++
		case losesResult:
			results, leftOut = append(results, before), leftOut+1
		case merged:
			results = append(slices.DeleteFunc(results, isSame), result)
		default:
			results = append(results, result)
		}
	}
	return results, leftOut
}
