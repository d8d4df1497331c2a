// Package ledger adds up the plans of a commit: which promises the system makes, which tests hold
// each one, and what is still open. It needs no model and no database.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/plan"
)

// State says what has become of a scenario's test.
type State string

// A test is written only if it exists, is not skipped and checks something. It is removed if that was once so.
const (
	Written  State = "written"
	Missing  State = "missing"
	Removed  State = "removed"
	Declined State = "declined"
)

// Ledger is what some plans add up to at one commit.
type Ledger struct {
	Plans []Plan
	// Scenarios follow the order of Plans. A scenario that has arms is listed as its arms.
	Scenarios []*Scenario
	// Unreadable lists the files that look like plans and could not be read.
	Unreadable []Unreadable
}

// Plan is a plan and its path.
type Plan struct {
	*plan.Plan
	Path string
}

// Unreadable is a plan that was left out, and why.
type Unreadable struct {
	Path string
	Err  error
}

// Scenario is one scenario or arm of a plan, and its test as the commit has it.
type Scenario struct {
	Plan     Plan
	ID, Name string
	Claims   []plan.Claim
	Test     plan.Test
	State    State
	// Note is the reason for declining, or what is wrong with a test that is there and does not count.
	Note string
	// Result is the last that the plan records. It is nil where nothing was run.
	Result *plan.Result
	// Warnings are those that this scenario would show.
	Warnings []plan.Warning

	// whole is the scenario itself or, for an arm, the one that it belongs to.
	whole *plan.Scenario
}

// Read adds up all the plans of the pair's head. It reads history to tell a removed test from a missing one.
func Read(ctx context.Context, trees *source.Pair) (*Ledger, error) {
	l, err := read(ctx, trees.Repo, trees.Head, planFiles(trees.Head), func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	return l, l.findRemoved(ctx, trees)
}

// LooseWarnings returns the plan's warnings that name none of its scenarios.
func (p Plan) LooseWarnings() []plan.Warning {
	return slices.DeleteFunc(slices.Clone(p.StartHere.Warnings), func(w plan.Warning) bool {
		return slices.ContainsFunc(w.Scenarios, func(id string) bool { return p.Scenario(id) != nil })
	})
}

// LeaveOut drops some plans, and their scenarios.
func (l *Ledger) LeaveOut(unwanted func(Plan) bool) {
	l.Plans = slices.DeleteFunc(l.Plans, unwanted)
	l.Scenarios = slices.DeleteFunc(l.Scenarios, func(s *Scenario) bool { return unwanted(s.Plan) })
}

// planFiles lists the Markdown files in the folder of plans, and in folders under it.
func planFiles(tree *source.Tree) []git.Entry {
	var files []git.Entry
	for _, entry := range tree.Entries() {
		if entry.Mode.Regular() && strings.HasPrefix(entry.Path, plan.Dir+"/") && path.Ext(entry.Path) == ".md" {
			files = append(files, entry)
		}
	}
	return files
}

// read parses the files whose text is wanted, and looks for their tests in tree.
func read(
	ctx context.Context, repo *git.Repo, tree *source.Tree, files []git.Entry, wanted func(text string) bool,
) (*Ledger, error) {
	l := &Ledger{}
	if err := l.parse(ctx, repo, files, wanted); err != nil {
		return nil, err
	}
	return l, l.findTests(ctx, tree)
}

func (l *Ledger) findTests(ctx context.Context, tree *source.Tree) error {
	for _, p := range l.Plans {
		testFiles, err := testFilesAt(ctx, tree, p.Plan)
		if err != nil {
			return err
		}
		for i := range p.Scenarios {
			for _, test := range gate.TestsOf(p.Scenarios[i], testFiles) {
				s := describe(p, &p.Scenarios[i], test)
				if err := s.followSkeleton(ctx, tree); err != nil {
					return err
				}
				l.Scenarios = append(l.Scenarios, s)
			}
		}
	}
	return nil
}

func (l *Ledger) parse(ctx context.Context, repo *git.Repo, files []git.Entry, wanted func(text string) bool) error {
	if len(files) == 0 {
		return nil
	}
	ids, texts, errs := make([]string, len(files)), make([]string, len(files)), make([]error, len(files))
	for i, file := range files {
		ids[i] = file.ID
	}
	err := repo.EachBlob(ctx, ids, plan.MaxSize, func(i int, text string, err error) bool {
		errs[i] = err
		if err == nil && wanted(text) {
			texts[i] = text
		}
		return true
	})
	if err != nil {
		return err
	}
	plans := make([]*plan.Plan, len(files))
	parallel.Each(len(files), func(i int) {
		if texts[i] != "" {
			plans[i], errs[i] = plan.Parse([]byte(texts[i]))
		}
	})
	for i, file := range files {
		switch {
		case errors.Is(errs[i], plan.ErrNotPlan):
			// A README may lie beside the plans.
		case errs[i] != nil:
			l.Unreadable = append(l.Unreadable, Unreadable{file.Path, errs[i]})
		case plans[i] != nil:
			l.Plans = append(l.Plans, Plan{plans[i], file.Path})
		}
	}
	return nil
}

// flaws says why a test that is there does not count.
var flaws = map[gate.TestState]string{
	gate.Unfinished: "it still has a TODO region",
	gate.Skipped:    "it is skipped",
	gate.Unchecked:  "it checks nothing",
}

func describe(p Plan, whole *plan.Scenario, test gate.Test) *Scenario {
	own := cmp.Or(p.Scenario(test.Scenario), whole)
	s := &Scenario{
		Plan: p, ID: own.ID, Name: cmp.Or(own.Name, whole.Name), whole: whole,
		Test: cmp.Or(own.Test, whole.Test), State: Missing, Note: flaws[test.State],
	}
	if test.State != gate.Absent {
		s.Test.Path = test.Target
	}
	declined := cmp.Or(own.Declined, whole.Declined)
	switch {
	case test.State == gate.Written:
		s.State = Written
	case declined != "":
		s.State, s.Note = Declined, declined
	}
	for _, claim := range p.Claims {
		if slices.Contains(own.Falsifies, claim.ID) || slices.Contains(whole.Falsifies, claim.ID) {
			s.Claims = append(s.Claims, claim)
		}
	}
	for _, warning := range p.StartHere.Warnings {
		if slices.Contains(warning.Scenarios, own.ID) || slices.Contains(warning.Scenarios, whole.ID) {
			s.Warnings = append(s.Warnings, warning)
		}
	}
	results := slices.DeleteFunc(slices.Concat(whole.Results, own.Results), func(r plan.Result) bool {
		return !slices.Contains(proof.Outcomes(), proof.Outcome(r.Outcome)) // The self-check reports these.
	})
	// A model may since have tried another test, which does not speak for this one.
	isOther := func(r plan.Result) bool { return r.Test.Path != s.Test.Path || !s.isNamed(r.Test.Name) }
	if ofTest := slices.DeleteFunc(slices.Clone(results), isOther); len(ofTest) > 0 {
		results = ofTest
	}
	if len(results) > 0 {
		s.Result = &results[len(results)-1]
	}
	return s
}
