package ledger

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/change"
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

// harmTo returns what the head does to a test that is written in the base, or nothing.
func harmTo(ctx context.Context, s *Scenario, head *source.Tree, weakened []weakenedTest) (string, error) {
	isInFile := func(w weakenedTest) bool { return w.path == s.Test.Path }
	harm := ""
	for _, w := range weakened {
		// A test that seems to be missing may have moved to another file before this change.
		if s.isNamed(w.name) && (s.State == Missing || s.State == Written && isInFile(w)) {
			harm, s.Test.Path = w.harm, w.path
			break
		}
	}
	if harm == "" && s.State == Written && slices.ContainsFunc(weakened, isInFile) {
		// The plan may give only the file, or the file may have no parser.
		now, err := s.testIn(ctx, head)
		if err != nil {
			return "", err
		}
		harm = harms[now.State]
	}
	if harm != harms[gate.Absent] {
		return harm, nil
	}
	moved, err := s.movedIn(ctx, head)
	if moved != "" {
		return "", err
	}
	return harm, err
}
