package ledger

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/markdown"
)

// Loss is a test that guards a claim of a merged plan, and that a change takes away or weakens.
type Loss struct {
	// Claim is the promise, in plain text.
	Claim    string `json:"claim"`
	Plan     string `json:"plan"`
	Scenario string `json:"scenario"`
	// Path and Test are the test's file and name in the base. Test is empty where the plan gives only the file.
	Path string `json:"path"`
	Test string `json:"test"`
	// Harm completes "The test …", as in "is skipped".
	Harm string `json:"harm"`
}

// LostCover lists the claims whose tests a change deletes, skips or guts. It reads the merged plans only
// if the change weakens some test, and it reads them in the base, so deleting a plan hides nothing.
func LostCover(ctx context.Context, c *change.Change) ([]Loss, error) {
	files := planFiles(c.Base)
	if len(files) == 0 {
		return nil, nil
	}
	weakened := weakenedTests(ctx, c)
	if len(weakened) == 0 {
		return nil, ctx.Err()
	}
	l, err := read(ctx, c.Repo, c.Base, files, func(text string) bool {
		return slices.ContainsFunc(weakened, func(w weakenedTest) bool {
			return strings.Contains(text, path.Base(w.path)) || w.name != "" && strings.Contains(text, w.name)
		})
	})
	if err != nil {
		return nil, err
	}
	var losses []Loss
	for _, s := range l.Scenarios {
		harm, err := harmTo(ctx, s, c.Head, weakened)
		if err != nil {
			return nil, err
		}
		if harm == "" {
			continue
		}
		for _, claim := range s.Claims {
			losses = append(losses, Loss{markdown.Plain(claim.Text), s.Plan.Path, s.ID, s.Test.Path, s.Test.Name, harm})
		}
	}
	return losses, nil
}

var harms = map[gate.TestState]string{
	gate.Absent:     "is deleted",
	gate.Unfinished: "is left unfinished",
	gate.Skipped:    "is skipped",
	gate.Unchecked:  "checks nothing any more",
}

// harmTo returns what the head does to a test that is written in the base, or nothing.
func harmTo(ctx context.Context, s *Scenario, head *source.Tree, weakened []weakenedTest) (string, error) {
	inFile := slices.DeleteFunc(slices.Clone(weakened), func(w weakenedTest) bool { return w.path != s.Test.Path })
	if s.State != Written || len(inFile) == 0 {
		return "", nil
	}
	now, err := s.testIn(ctx, head)
	if err != nil {
		return "", err
	}
	if now.State != gate.Written {
		moved, err := s.movedIn(ctx, head)
		if moved != "" {
			return "", err
		}
		return harms[now.State], err
	}
	for _, w := range inFile {
		if w.name == s.Test.Name && w.lostChecks != "" {
			return w.lostChecks, nil
		}
	}
	return "", nil
}

// weakenedTest is a test of the base that may guard less at the head. name is empty where the file has no parser.
type weakenedTest struct {
	path, name string
	// lostChecks is set where the test is still there, with fewer checks.
	lostChecks string
}

func weakenedTests(ctx context.Context, c *change.Change) []weakenedTest {
	var weakened []weakenedTest
	for _, file := range c.Scope.Files {
		old := cmp.Or(file.OldPath, file.Path)
		isTest := c.Base.Role(old) == source.RoleTest
		if !c.Base.Has(old) || !isTest && !language.Of(old).Facts().Tests.Inline {
			continue
		}
		before, err := c.Base.Tests(ctx, old)
		if err != nil && isTest && file.Removed > 0 {
			weakened = append(weakened, weakenedTest{path: old})
		}
		after, _ := c.Head.Tests(ctx, file.Path) // A file that is gone has no tests.
		weakened = append(weakened, compareTests(ctx, c, before, after)...)
	}
	return weakened
}

func compareTests(ctx context.Context, c *change.Change, before, after []source.Test) []weakenedTest {
	var weakened []weakenedTest
	for _, was := range before {
		if was.Skipped || !was.Checks {
			continue
		}
		w := weakenedTest{path: was.Path, name: was.Name}
		i := slices.IndexFunc(after, func(now source.Test) bool { return now.FullName() == was.FullName() })
		if i >= 0 && !after[i].Skipped && after[i].Checks {
			w.lostChecks = lostChecks(ctx, c, was, after[i])
			if w.lostChecks == "" {
				continue
			}
		}
		weakened = append(weakened, w)
	}
	return weakened
}

// lostChecks says how many checks a test has lost. Checks that moved to a helper in its file are not lost.
func lostChecks(ctx context.Context, c *change.Change, was, now source.Test) string {
	had, fileHad := countChecks(ctx, c.Base, was)
	has, fileHas := countChecks(ctx, c.Head, now)
	if has >= had || fileHas >= fileHad {
		return ""
	}
	return fmt.Sprintf("loses %d of its %d checks", had-has, had)
}

func countChecks(ctx context.Context, tree *source.Tree, test source.Test) (inTest, inFile int) {
	file, err := tree.Parse(ctx, test.Path)
	if err != nil {
		return 0, 0
	}
	assertion := file.Language.Facts().Tests.Assertion
	return assertion.Count(test.Tokens.Key()), assertion.Count(file.Tokens.Key())
}
