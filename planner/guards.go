package planner

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/planner/internal/outline"
)

// guards are the scenarios of merged plans about the changed code whose tests are written and still there.
func (d *changeDraft) guards() []*ledger.Scenario {
	const most = 8
	var guards []*ledger.Scenario
	for _, s := range d.merged {
		text, _ := d.Head.Read(s.Test.Path) // a file that cannot be read guards nothing
		isListed := func(other *ledger.Scenario) bool { return other.Test == s.Test }
		if s.State == ledger.Written && words.Mentions(text, s.Test.Name) && !slices.ContainsFunc(guards, isListed) {
			guards = append(guards, s)
		}
	}
	return take.First(guards, most)
}

// guardNote opens §7 with the tests to run before any is written.
func (d *changeDraft) guardNote() string {
	var lines []string
	for _, s := range d.guards() {
		line := "- " + markdown.Code(s.Test.Name) + " in " + markdown.Code(s.Test.Path)
		for _, c := range take.First(s.Claims, 1) {
			line += ": " + markdown.Text(markdown.Plain(c.Text))
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		return ""
	}
	return "Run these existing tests first. Merged plans about this code rely on them.\n\n" + strings.Join(lines, "\n")
}

// coveringTests are those that a scenario may be covered by: the change's own, and the guards.
func (d *changeDraft) coveringTests() []diffscope.Test {
	tests := slices.DeleteFunc(slices.Clone(d.Scope.Tests), func(test diffscope.Test) bool { return !test.InChange })
	for _, s := range d.guards() {
		tests = append(tests, diffscope.Test{Name: s.Test.Name, Path: s.Test.Path})
	}
	return tests
}

// coverByGuards gives each scenario of the rules the guard of its claim, if there is one, in place of
// a new test. Rules cannot tell what that test would miss.
func (d *changeDraft) coverByGuards(o *outline.Outline) {
	for _, guard := range d.guards() {
		for i, s := range o.Scenarios {
			if s.CoveredBy == "" && (s.Name == guard.Name || testsClaimOf(guard, o, s)) {
				o.Scenarios[i].CoveredBy = guard.Test.Name
			}
		}
	}
}

func testsClaimOf(guard *ledger.Scenario, o *outline.Outline, s outline.Scenario) bool {
	var keys []string
	for _, h := range o.Hypotheses {
		if slices.Contains(s.Hypotheses, h.Key) {
			keys = append(keys, h.Claims...)
		}
	}
	for _, guarded := range guard.Claims {
		isSame := func(c outline.Claim) bool {
			return slices.Contains(keys, c.Key) && markdown.SameWords(c.Text, guarded.Text)
		}
		if slices.ContainsFunc(o.Claims, isSame) {
			return true
		}
	}
	return false
}
