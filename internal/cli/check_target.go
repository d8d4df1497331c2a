package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/git"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/plan"
)

// checkTarget is the repository, config and change that plans are checked against.
type checkTarget struct {
	flags    repoFlags
	repo     *git.Repo // nil where a plan lies in none, or in one with no commit
	settings config.Config
	change   git.Range // empty where there is none, as in a first commit
	scope    *diffscope.Scope
	err      error
}

func openCheckTarget(ctx context.Context, dir string, flags repoFlags) *checkTarget {
	t := &checkTarget{flags: flags, settings: config.Default()}
	t.flags.dir = dir
	repo, err := git.Open(ctx, dir)
	if err != nil {
		if flags.dir != "" {
			t.err = err
		} else if t.namesChange() {
			t.err = fmt.Errorf("--base and --head need a repository; name it with --repo: %w", err)
		}
		return t
	}
	if t.settings, t.err = loadConfig(ctx, repo); t.err != nil {
		return t
	}
	if t.change, err = repo.ResolveRange(ctx, flags.base, flags.head); err != nil && t.namesChange() {
		t.err = err
	} else if _, err := repo.Resolve(ctx, cmp.Or(flags.head, "HEAD")); err == nil {
		t.repo = repo
	}
	return t
}

func (t *checkTarget) namesChange() bool { return t.flags.base != "" || t.flags.head != "" }

func (t *checkTarget) request(ctx context.Context, file string, text []byte, inFolder bool) (checks.Request, error) {
	request := checks.Request{Path: filepath.ToSlash(file), Markdown: text, Levels: t.settings.Rules, Catalog: t.settings.Catalog}
	if t.err != nil || t.repo == nil {
		return request, t.err
	}
	request.Dir, request.Head = t.flags.dir, t.flags.head
	// A plan that was merged earlier is about another change, unless the user pairs the two by name.
	if t.change.Base == "" || (inFolder || !t.namesChange()) && t.mergedBefore(ctx, file, text) {
		return request, nil
	}
	if t.scope == nil && t.settings.Rules["stale-plan"] != "off" {
		t.scope, t.err = diffscope.Analyze(ctx, diffscope.Request{
			Dir: t.flags.dir, Base: t.flags.base, Head: t.flags.head,
			Ignore: t.settings.Ignore, CriticalDependencies: t.settings.CriticalDependencies,
		})
	}
	request.Base, request.Scope = t.change.Base, t.scope
	return request, t.err
}

// mergedBefore reports whether the merge base has the plan as it is now.
func (t *checkTarget) mergedBefore(ctx context.Context, file string, text []byte) bool {
	absolute, err := filepath.Abs(file)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil || t.repo.WorkTree() == "" {
		return false
	}
	relative, err := filepath.Rel(t.repo.WorkTree(), absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return false
	}
	merged, err := t.repo.ReadFile(ctx, t.change.Base, filepath.ToSlash(relative), plan.MaxSize)
	return err == nil && bytes.Equal(withoutCR(merged), withoutCR(text))
}
