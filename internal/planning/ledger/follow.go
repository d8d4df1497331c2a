package ledger

import (
	"context"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
)

// Follow finds one test of a plan in the pair's head as Read does, and reports whether it is written there.
// isTarget tells a test that a skeleton only proposed from one that is named exactly, as under Covered by.
func Follow(
	ctx context.Context, trees *source.Pair, planPath string, test plan.Test, isTarget bool,
) (plan.Test, bool, error) {
	alone := plan.Scenario{ID: "S1", Test: test}
	switch {
	case isTarget:
		alone.TargetFiles = []string{test.Path}
	case test.Name != "" && test.Path != "":
		alone.CoveredBy = markdown.Code(test.Name) + " (" + markdown.Code(test.Path) + ")"
	default:
		alone.CoveredBy = markdown.Code(test.Name + test.Path)
	}
	l := &Ledger{Plans: []Plan{{&plan.Plan{Scenarios: []plan.Scenario{alone}}, planPath}}}
	if err := l.findTests(ctx, trees.Head); err != nil {
		return test, false, err
	}
	err := l.findRemoved(ctx, trees)
	return l.Scenarios[0].Test, l.Scenarios[0].State == Written, err
}

// isNamed reports whether the scenario's test has that name. A plan may put the test's class before it.
func (s *Scenario) isNamed(test string) bool {
	before, found := strings.CutSuffix(s.Test.Name, test)
	return test != "" && found && (before == "" || strings.ContainsAny(before[len(before)-1:], ".:#"))
}

func (s *Scenario) isTest(test source.Test) bool { return s.isNamed(test.Name) }

// followSkeleton finds the test of a target file that holds only others. Unless it has moved out, its author chose
// another name. That is known where the file has one test, or still says that it comes from this plan.
func (s *Scenario) followSkeleton(ctx context.Context, tree *source.Tree) error {
	if s.State != Written || s.Test.Name == "" || s.whole.CoveredBy != "" {
		return nil
	}
	tests, _ := tree.Tests(ctx, s.Test.Path) // a file with no parser keeps the plan's name
	if len(tests) == 0 || slices.ContainsFunc(tests, s.isTest) {
		return nil
	}
	moved, err := s.movedIn(ctx, tree)
	text, _ := tree.Read(s.Test.Path)
	isOwnFile := len(tests) == 1 || strings.Contains(text, s.Plan.Path)
	if moved != "" {
		s.Test.Path = moved
	} else if i := slices.IndexFunc(tests, isWritten); i >= 0 && isOwnFile {
		s.Test.Name = tests[i].Name
	}
	return err
}

// movedIn returns the file in which a test of this one's name is written, or nothing.
func (s *Scenario) movedIn(ctx context.Context, tree *source.Tree) (string, error) {
	if s.Test.Name == "" {
		return "", nil
	}
	test, err := judge(ctx, tree, plan.Scenario{ID: s.ID, CoveredBy: markdown.Code(s.Test.Name)}, s.ID)
	if test.State != gate.Written {
		return "", err
	}
	return test.Target, err
}

// renamedIn returns the new name of the test that an earlier commit has in a file, or nothing.
func (s *Scenario) renamedIn(ctx context.Context, earlier, head *source.Tree, file string) string {
	before, _ := earlier.Tests(ctx, file) // A file that is gone, or has no parser, shows no new name.
	after, _ := head.Tests(ctx, file)
	i := slices.IndexFunc(before, s.isTest)
	if i < 0 || slices.ContainsFunc(after, s.isTest) {
		return ""
	}
	if now := successorOf(before[i], before, after); now != nil {
		return now.Name
	}
	return ""
}
