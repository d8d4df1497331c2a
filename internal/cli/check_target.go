package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/planning/history"
	"github.com/testplan/testplan/plan"
)

// checkTarget is the repository and the change that plans are checked against.
type checkTarget struct {
	// workspace is nil where a plan lies in no repository.
	workspace *workspace
	// change is nil where the repository has no commit, and has no base where there is nothing to compare with.
	change *change.Change
	choice git.Choice
	// noBase says why the change has no base.
	noBase  error
	history *history.History
	// compared is set once a plan is compared with the change, and cutShort once one needs history that is not here.
	compared, cutShort bool
	// err fails every plan that is checked against this target.
	err error
}

// targetFor returns the target of the plans in a folder. The folders of one repository share theirs.
func (r *checkRun) targetFor(ctx context.Context, dir string) *checkTarget {
	if r.byFolder[dir] == nil {
		r.byFolder[dir] = r.findTarget(ctx, dir)
	}
	return r.byFolder[dir]
}

func (r *checkRun) findTarget(ctx context.Context, dir string) *checkTarget {
	repo, err := git.Open(ctx, dir)
	switch {
	case err != nil && r.flags.dir != "":
		return &checkTarget{err: err}
	case err != nil && r.flags.namesChange():
		return &checkTarget{err: fmt.Errorf("--base and --head need a repository; name it with --repo: %w", err)}
	case err != nil:
		return &checkTarget{}
	}
	if r.byRepository[repo.Dir()] == nil {
		t := &checkTarget{}
		t.err = t.open(ctx, repo, r.flags)
		r.byRepository[repo.Dir()] = t
	}
	return r.byRepository[repo.Dir()]
}

// explain says which base was taken, and what could not be checked.
func (r *checkRun) explain() {
	for _, dir := range slices.Sorted(maps.Keys(r.byRepository)) {
		t := r.byRepository[dir]
		if t.compared || t.isProposed() {
			r.result.baseFields = baseOf(t.change)
		}
		if note := t.note(); note != "" {
			fmt.Fprintln(r.notes, printable(note))
		}
	}
}

func (r *checkRun) close() {
	for _, t := range r.byRepository {
		if t.workspace != nil {
			t.workspace.close()
		}
	}
}

// open leaves the scope for later, since a folder of merged plans needs none.
func (t *checkTarget) open(ctx context.Context, repo *git.Repo, flags repoFlags) (err error) {
	t.workspace, err = openWorkspace(ctx, repo, flags.stderr())
	if err != nil {
		return err
	}
	t.choice, t.noBase = t.workspace.repo.ChooseRange(ctx, flags.base, flags.head)
	switch {
	case t.noBase == nil:
		t.change, err = t.workspace.openTrees(ctx, t.choice.Range)
	case flags.namesChange():
		return t.noBase
	default:
		// A first commit or a shallow clone has no change, but still has files to cite.
		t.change, err = t.workspace.openCommit(ctx, "")
	}
	if errors.Is(err, git.ErrUnknownRevision) {
		return nil
	}
	if err == nil {
		t.change.BaseReason, t.history = t.choice.Reason, history.New(t.workspace.repo, t.change.Range.Head)
	}
	return err
}

// pathOf returns a file's path from the repository's root, or nothing where it lies in none.
func (t *checkTarget) pathOf(file string) string {
	if t.workspace == nil {
		return ""
	}
	return pathInRepository(t.workspace.repo, file)
}

// against fills in what to check a plan against. paired is set where the user named both the plan and the change.
func (t *checkTarget) against(ctx context.Context, request *checks.Request, paired bool) error {
	switch path := t.pathOf(request.Path); {
	case t.err != nil || t.workspace == nil:
	case t.change == nil:
		request.Levels, request.Catalog = t.workspace.config.Rules, t.workspace.config.Catalog
	case !paired && t.mergedTree().Has(path) && !t.isRedrafted(ctx, path, request.Parsed):
		request.Change = t.asHistory(ctx, path)
	case t.change.Base == nil:
		request.Change = t.change
	default:
		t.analyze(ctx)
		request.Change, t.compared = t.change, true
		if t.choice.Landed && t.change.Head.Has(path) {
			// The last commit may be only the end of the plan's change.
			landed := *t.change
			landed.HeldThen = t.asHistory(ctx, path).HeldThen
			request.Change = &landed
		}
	}
	return t.err
}

func (t *checkTarget) analyze(ctx context.Context) {
	if t.change.Scope == nil && t.err == nil {
		t.err = t.change.Analyze(ctx)
	}
}

// isRedrafted reports whether a merged plan's file has been drafted again, for this change.
func (t *checkTarget) isRedrafted(ctx context.Context, path string, p *plan.Plan) bool {
	if t.change.Base == nil || p == nil || p.Origin.Fingerprint == "" || t.isAsMerged(path) {
		return false
	}
	t.analyze(ctx)
	return t.err == nil && t.change.HasFingerprint(p.Origin.Fingerprint)
}

// note says what could not be checked for lack of a branch or of history, or nothing.
func (t *checkTarget) note() string {
	switch {
	case t.err != nil || t.change == nil:
	case t.cutShort:
		return "This clone is shallow, so citations that are no longer true could not be checked as of their plans' " +
			"own changes. Run `git fetch --unshallow` to check them."
	case t.noBase != nil && !t.choice.Landed:
		return "No plan was compared with a change: " + t.noBase.Error() + "."
	}
	return ""
}
