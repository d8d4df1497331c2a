package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/pick"
	"github.com/testplan/testplan/internal/proof/record"
	"github.com/testplan/testplan/plan"
)

// addPlan takes the written tests of a plan's scenarios. Where the change is checked out, an edit on disk counts.
func (t *testChoice) addPlan(ctx context.Context, file string, checkedOut bool, notes io.Writer) (err error) {
	t.planFile = file
	t.plan, err = readPlan(file)
	if errors.Is(err, plan.ErrNotPlan) {
		return fmt.Errorf("%w; to run the tests in a file, give it with --test", err)
	}
	if err != nil {
		return err
	}
	changed, err := pick.Changed(ctx, t.change.Pair, t.settings)
	if err != nil {
		return err
	}
	for _, scenario := range t.plan.ScenariosAndArms() {
		if t.isDeclined(scenario.ID) {
			continue
		}
		var tests []proof.Test
		for _, named := range scenario.Tests() {
			isExact := named.Name != "" && scenario.CoveredBy != ""
			found, err := t.writtenTests(ctx, named, isExact, changed, checkedOut)
			if err == nil && len(calledAs(named, found)) == 0 {
				found, err = t.followedTests(ctx, named, scenario.CoveredBy == "", found, checkedOut)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", scenario.ID, err)
			}
			if isExact && len(found) == 0 {
				fmt.Fprintln(notes, printable(scenario.ID+" names the test "+named.Name+", which was not found."))
			}
			tests = append(tests, found...)
		}
		tests = t.noteModelTests(ctx, scenario, tests)
		if len(tests) == 0 && len(scenario.Arms) == 0 {
			fmt.Fprintln(notes, printable(scenario.ID), "has no written test.")
		}
		for _, test := range tests {
			if !slices.Contains(t.request.Tests, test) {
				t.request.Tests = append(t.request.Tests, test)
			}
			t.scenarios[test] = slices.Compact(append(t.scenarios[test], scenario.ID))
		}
	}
	return nil
}

func (t *testChoice) isDeclined(id string) bool {
	parent, _, _ := strings.Cut(id, "/")
	return slices.ContainsFunc([]string{id, parent}, func(id string) bool {
		scenario := t.plan.Scenario(id)
		return scenario != nil && scenario.Declined != ""
	})
}

// writtenTests finds the tests that a plan means by a path, a name or both. changed holds the change's own.
// A name that is not exact is only the one that a skeleton proposed.
func (t *testChoice) writtenTests(
	ctx context.Context, named plan.Test, isExact bool, changed []proof.Test, checkedOut bool,
) ([]proof.Test, error) {
	if named.Path == "" {
		return calledAs(named, slices.Concat(changed, t.request.Tests)), nil
	}
	tests, err := t.testsIn(ctx, named.Path, checkedOut)
	// A path alone must not pick the whole file where that only stands in for some of its tests.
	if called := calledAs(named, tests); err != nil || len(called) > 0 && (named.Name != "" || len(tests) == 1) {
		return called, err
	}
	if isExact && !slices.Equal(tests, []proof.Test{{Path: named.Path}}) {
		return nil, nil
	}
	if !t.change.Base.Has(named.Path) { // The file was made for the scenario, whatever its tests are called.
		return tests, nil
	}
	if named.Name != "" {
		return nil, nil
	}
	return slices.DeleteFunc(tests, func(test proof.Test) bool { return !slices.Contains(changed, test) }), nil
}

// followedTests looks for a test where `testplan status` finds it. inPlace holds those that its file offers instead.
func (t *testChoice) followedTests(
	ctx context.Context, named plan.Test, isTarget bool, inPlace []proof.Test, checkedOut bool,
) ([]proof.Test, error) {
	now, isWritten, err := ledger.Follow(ctx, t.change.Pair, t.planPath(), named, isTarget)
	if err != nil || !isWritten {
		return inPlace, err
	}
	stayed := now.Path == named.Path
	// What a target held before there was a plan was not written for that plan.
	if stayed && (len(inPlace) > 0 || isTarget && !t.change.Base.Has(t.planPath())) {
		return inPlace, nil
	}
	tests, err := t.testsIn(ctx, now.Path, checkedOut)
	if stayed && isTarget || now.Name == "" {
		return tests, err
	}
	called, whole := calledAs(now, tests), proof.Test{Path: now.Path}
	if len(called) == 0 && slices.Contains(tests, whole) {
		return []proof.Test{whole}, err
	}
	return called, err
}

// calledAs keeps the tests that have the name which a plan gives, perhaps after their class or module.
func calledAs(named plan.Test, tests []proof.Test) []proof.Test {
	name := "." + strings.ReplaceAll(named.Name, "::", ".")
	return slices.DeleteFunc(slices.Clone(tests), func(test proof.Test) bool {
		return test.Name != named.Name && !strings.HasSuffix(name, "."+test.Name)
	})
}

func (t *testChoice) planPath() string { return pathInWorkTree(t.change.Repo, t.planFile) }

func (t *testChoice) testsIn(ctx context.Context, path string, checkedOut bool) ([]proof.Test, error) {
	file, found, err := t.testFile(ctx, path, checkedOut)
	if err != nil || !found {
		return nil, err
	}
	return pick.In(ctx, t.change.Head, file)
}

// testFile returns a file as the change's side will have it, and lays it there if it comes from the work tree.
func (t *testChoice) testFile(ctx context.Context, path string, checkedOut bool) (proof.File, bool, error) {
	if text, laid := t.request.Overlay(proof.Head)[path]; laid || !proof.IsTreePath(path) {
		return proof.File{Path: path, Content: text}, laid, nil
	}
	text, err := t.change.Head.Read(path)
	committed, isCommitted := proof.File{Path: path, Content: text}, err == nil
	// A plan is not trusted to name any other file of the user's.
	isTest := isCommitted || t.change.Head.Role(path) == source.RoleTest
	if isCommitted && !checkedOut || !isTest || t.change.Repo.WorkTree() == "" {
		return committed, isCommitted, nil
	}
	opened, err := os.OpenInRoot(t.change.Repo.WorkTree(), path)
	if err != nil {
		return committed, isCommitted, nil
	}
	defer opened.Close()
	file, err := readTestFile(path, opened)
	if err != nil || file == committed {
		return committed, isCommitted, nil
	}
	return file, true, t.lay(ctx, file)
}

// record writes the results into the plan as it is on disk, which may have been edited while the tests ran.
func (t *testChoice) record(cmd *cobra.Command, results map[proof.Test]proof.Result) error {
	t.change.VerdictOnly = true
	if err := t.change.Analyze(cmd.Context()); err != nil {
		return err
	}
	seen := record.Seen{Range: t.change.Range, Fingerprint: t.change.Scope.Fingerprint}
	byScenario := map[string][]plan.Result{}
	for _, test := range t.request.Tests {
		outcome, message := t.decide(test, results)
		result := seen.Result(results[test], outcome, message, t.headFile(test.Path).Content)
		result.Control = t.byModel[test].control.Name
		for _, id := range t.scenarios[test] {
			byScenario[id] = append(byScenario[id], result)
		}
	}
	current, err := readPlan(t.planFile)
	if err != nil {
		return err
	}
	if err := t.followResults(cmd.Context(), current, byScenario); err != nil {
		return err
	}
	t.keepEarlier(cmd.ErrOrStderr(), current, byScenario)
	if len(byScenario) == 0 {
		return nil
	}
	next, err := current.Record(record.Of(current, byScenario))
	if err != nil {
		return err
	}
	if err := replaceFile(t.planFile, next.Source()); err != nil {
		return err
	}
	ids := strings.Join(slices.Sorted(maps.Keys(byScenario)), ", ")
	fmt.Fprintf(cmd.ErrOrStderr(), "\nRecorded the results of %s in %s.\n", printable(ids), t.planFile)
	return nil
}

// followResults gives an earlier result its test's present file and name, so that a fresh one can take its place.
func (t *testChoice) followResults(ctx context.Context, p *plan.Plan, fresh map[string][]plan.Result) error {
	for _, s := range p.ScenariosAndArms() {
		ran := func(test plan.Test) bool {
			return slices.ContainsFunc(fresh[s.ID], func(r plan.Result) bool { return r.Test == test })
		}
		for i, old := range s.Results {
			if len(fresh[s.ID]) == 0 || ran(old.Test) {
				continue
			}
			now, _, err := ledger.Follow(ctx, t.change.Pair, t.planPath(), old.Test, false)
			if err != nil {
				return err
			}
			if ran(now) {
				s.Results[i].Test = now
			}
		}
	}
	return nil
}

// keepEarlier leaves in place the results that this run cannot speak for, and says so.
func (t *testChoice) keepEarlier(notes io.Writer, p *plan.Plan, byScenario map[string][]plan.Result) {
	merged := t.isMerged(p)
	why := "a test that did not run leaves its last result in place"
	if merged {
		why = "the plan is of an earlier change; to run that one again, give its --base and --head"
	}
	for _, s := range p.ScenariosAndArms() {
		fresh := byScenario[s.ID]
		results, leftOut := record.Update(s.Results, fresh, merged)
		if leftOut > 0 {
			fmt.Fprintf(notes, "\nNot every result of %s is recorded, since %s.\n", printable(s.ID), why)
		}
		byScenario[s.ID] = results
		if leftOut == len(fresh) {
			delete(byScenario, s.ID)
		}
	}
}

// isMerged reports whether the base has the plan, and it was drafted or run for a change that is not this one.
func (t *testChoice) isMerged(p *plan.Plan) bool {
	text, err := t.change.Base.Read(t.planPath())
	hadItsChange := p.Origin.Fingerprint != "" || strings.Contains(text, string(plan.LabelResult))
	isForAnother := p.Mode != plan.ProjectWide && !t.change.HasFingerprint(p.Origin.Fingerprint)
	return err == nil && hadItsChange && isForAnother
}
