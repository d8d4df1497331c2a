package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/pick"
	"github.com/testplan/testplan/internal/proof/prove"
	"github.com/testplan/testplan/plan"
)

// modelTest is what it takes to judge a test that a model wrote as `testplan prove` did.
type modelTest struct {
	control proof.Test
	race    bool
	// accepted is set where a scenario names the test, as it does once the test has passed its review.
	accepted bool
}

// noteModelTests finds which of a scenario's tests a model wrote, and returns the tests without their controls.
// A file that has lost either of the two names has become a person's.
func (t *testChoice) noteModelTests(ctx context.Context, s *plan.Scenario, tests []proof.Test) []proof.Test {
	for _, recorded := range t.modelResults() {
		name, control := recorded.Test.Name, recorded.Control
		path := presentPath(recorded.Test, s, tests)
		isOfPair := func(test proof.Test) bool {
			return test.Path == path && slices.Contains([]string{"", name, control}, test.Name)
		}
		if !slices.ContainsFunc(tests, isOfPair) {
			continue
		}
		file := t.headFile(path)
		if !strings.Contains(file.Content, name) || !strings.Contains(file.Content, control) {
			continue
		}
		test := pick.Named(ctx, t.change.Head, file, name)
		isNamed := slices.ContainsFunc(s.Tests(), func(named plan.Test) bool { return named.Name == name })
		t.byModel[test] = modelTest{
			control:  pick.Named(ctx, t.change.Head, file, control),
			race:     slices.Contains(strings.Fields(recorded.Command), "-race"),
			accepted: t.byModel[test].accepted || s.CoveredBy != "" && isNamed,
		}
		tests = append(slices.DeleteFunc(tests, isOfPair), test)
	}
	return tests
}

// presentPath returns the file that a test of a scenario's results is in, which may have changed since.
func presentPath(recorded plan.Test, s *plan.Scenario, tests []proof.Test) string {
	isOwn := slices.ContainsFunc(s.Results, func(r plan.Result) bool { return r.Test == recorded })
	stayed := slices.ContainsFunc(tests, func(test proof.Test) bool { return test.Path == recorded.Path })
	i := slices.IndexFunc(tests, func(test proof.Test) bool { return test.Name == "" || test.Name == recorded.Name })
	if !isOwn || stayed || i < 0 {
		return recorded.Path
	}
	return tests[i].Path
}

// modelResults takes those of every scenario, since two may share a file.
func (t *testChoice) modelResults() []plan.Result {
	var results []plan.Result
	for _, scenario := range t.plan.ScenariosAndArms() {
		results = append(results, scenario.Results...)
	}
	return slices.DeleteFunc(results, func(result plan.Result) bool { return result.Control == "" })
}

// requests adds the controls, and keeps apart the tests that need the race detector.
func (t *testChoice) requests() []proof.Request {
	var requests []proof.Request
	for _, race := range []bool{false, true} {
		request := t.request
		request.Tests, request.Race = nil, race
		for _, test := range t.request.Tests {
			model, isModels := t.byModel[test]
			switch {
			case race != (model.race || t.request.Race):
			case isModels:
				request.Tests = append(request.Tests, test, model.control)
			default:
				request.Tests = append(request.Tests, test)
			}
		}
		if len(request.Tests) > 0 {
			requests = append(requests, request)
		}
	}
	return requests
}

// decide gives a test its outcome, given the results of all the requests.
func (t *testChoice) decide(test proof.Test, results map[proof.Test]proof.Result) (proof.Outcome, string) {
	model, isModels := t.byModel[test]
	if !isModels {
		return proof.Decide(results[test])
	}
	outcome, message := prove.Decide(t.change.Head, results[test], results[model.control])
	if outcome.IsCatch() && !model.accepted {
		return proof.NotRun, "A model wrote this test, and no review has accepted its failure. " +
			"If you find it sound, name it under the scenario's \"Covered by\".\n" + message
	}
	return outcome, message
}
