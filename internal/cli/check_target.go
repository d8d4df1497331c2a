package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/planning/ruleid"
)

// checkTarget is the repository and the change that plans are checked against.
type checkTarget struct {
	// workspace is nil where a plan lies in no repository.
	workspace *workspace
	// change is nil where the repository has no commit, and has no base where there is nothing to compare with.
	change *change.Change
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

func (r *checkRun) close() {
	for _, t := range r.byRepository {
		if t.workspace != nil {
			t.workspace.close()
		}
	}
}

// open leaves the scope for later, since a folder of merged plans needs none.
func (t *checkTarget) open(ctx context.Context, repo *git.Repo, flags repoFlags) (err error) {
	t.workspace, err = openWorkspace(ctx, repo)
	if err != nil {
		return err
	}
	commits, err := t.workspace.repo.ResolveRange(ctx, flags.base, flags.head)
	if err == nil {
		t.change, err = t.workspace.openTrees(ctx, commits)
		return err
	}
	if flags.namesChange() {
		return err
	}
	// A first commit or a shallow clone has no change, but still has files to cite.
	t.change, err = t.workspace.openCommit(ctx, "")
	if errors.Is(err, git.ErrUnknownRevision) {
		return nil
	}
	return err
}

// request says what to check a plan against. paired is set where the user named both the plan and the change.
func (t *checkTarget) request(ctx context.Context, file string, text []byte, paired bool) (checks.Request, error) {
	request := checks.Request{Path: filepath.ToSlash(file), Markdown: text}
	switch {
	case t.err != nil || t.workspace == nil:
	case t.change == nil:
		request.Levels, request.Catalog = t.workspace.config.Rules, t.workspace.config.Catalog
	case t.change.Base == nil || !paired && t.mergedBefore(file, text):
		// A plan that was merged earlier is about another change.
		request.Change = t.change.HeadOnly()
	default:
		if t.change.Scope == nil && t.change.RuleLevels[ruleid.StalePlan] != "off" {
			t.err = t.change.Analyze(ctx)
		}
		request.Change = t.change
	}
	return request, t.err
}

// mergedBefore reports whether the merge base has the plan as it is on disk.
func (t *checkTarget) mergedBefore(file string, text []byte) bool {
	absolute, err := filepath.Abs(file)
	if err != nil {
		return false
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return false
	}
	merged, err := t.change.Base.Read(pathInWorkTree(t.change.Repo, resolved))
	return err == nil && bytes.Equal(withoutCR([]byte(merged)), withoutCR(text))
}
