package diffscope

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/testplan/testplan/diffscope/internal/diff"
	"github.com/testplan/testplan/internal/source"
	"github.com/testplan/testplan/internal/syntax"
)

type limits struct{}

func defaultLimits() limits { return limits{} }

// changedFile is all that is known of one changed path.
type changedFile struct {
	diff.Change
	role source.Role
	// oldText and newText are empty for a side that is absent, binary or unread.
	oldText, newText string
	// before and after are nil for a side that is absent or was not parsed.
	before, after *syntax.File
	patch         diff.Patch
	// harmless says why the change needs no plan.
	harmless string
}

func (a *analysis) examine(ctx context.Context) {
	source.InParallel(len(a.files), func(i int) {
		f := a.files[i]
		f.role = a.head.Role(f.Path())
		if f.Old.ID != "" {
			f.oldText, _ = a.head.ReadEntry(f.Old)
			f.before, _ = a.head.Parser().Parse(ctx, f.Old.Path, f.oldText)
		}
		if f.New.ID != "" {
			f.newText, _ = a.head.ReadEntry(f.New)
			f.after, _ = a.head.Parser().Parse(ctx, f.New.Path, f.newText)
		}
		f.patch, _ = a.patches.Of(ctx, f.Change, f.oldText, f.newText)
		if !f.role.Ships() {
			f.harmless = string(f.role)
		}
	})
}

func (a *analysis) conclude(scope *Scope) {
	scope.Verdict, scope.Reason, scope.Advice = VerdictSkip, "No production code changes.", "The existing tests are enough."
	hash := sha256.New()
	for _, f := range a.files {
		scope.Files = append(scope.Files, File{
			Path: f.Path(), Status: string(f.Status), Kind: string(f.role), Language: string(syntax.LanguageOf(f.Path())),
			Harmless: f.harmless, Added: len(f.patch.Added), Removed: len(f.patch.Removed), Patch: f.patch.Text,
		})
		if f.harmless == "" {
			scope.Verdict, scope.Reason, scope.Advice = VerdictPlan, "Production code changes.", ""
			fmt.Fprintln(hash, f.Path())
			for _, line := range append(f.patch.Removed, f.patch.Added...) {
				fmt.Fprintln(hash, line.Text)
			}
		}
	}
	scope.Fingerprint = fmt.Sprintf("%.8x", hash.Sum(nil))
}
