// Package change opens a change once, for every stage to share. The bot and the command line both
// start here, so they cannot disagree on which commits are compared or which options apply.
package change

import (
	"cmp"
	"context"
	"errors"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
)

// Options is what the stages take from a repository's config. The zero value is the defaults.
type Options struct {
	// Ignore holds globs of paths that never need a plan.
	Ignore []string
	// CriticalDependencies holds names, or globs of names, whose bumps always need a plan.
	CriticalDependencies []string
	// ClaimsFile is the path of the claims that the maintainers keep. The file may be absent.
	ClaimsFile string
	// RuleLevels maps a self-check rule's id to "error", "warning" or "off".
	RuleLevels map[string]string
	// Catalog defaults to the built-in one.
	Catalog *catalog.Catalog
	// VerdictOnly leaves related code, history and tests out of the scope, which is quicker.
	VerdictOnly bool
}

// Change is a repository, a range of commits in it, the trees of both ends and what lies between them.
type Change struct {
	*source.Pair
	Options
	// Scope is nil where only a commit was opened.
	Scope *diffscope.Scope
	// BaseReason says how the command line chose the base, as in "the merge base with origin/main".
	BaseReason string
	// HeldThen is set for checking a merged plan. It reports whether a file had a quotation, which may
	// be empty, at the time of that plan's own change. Its error may be ErrShallow.
	HeldThen func(file, quotation string) (bool, error)
}

// ErrShallow reports that the answer may lie in history that the clone lacks.
var ErrShallow = errors.New("this clone is shallow")

// Open reads both commits and works out the scope. The Change works until Close or the end of ctx.
func Open(ctx context.Context, repo *git.Repo, commits git.Range, options Options) (*Change, error) {
	c, err := OpenTrees(ctx, repo, commits, options)
	if err != nil {
		return nil, err
	}
	if err := c.Analyze(ctx); err != nil {
		_ = c.Close() // the analysis's error says more
		return nil, err
	}
	return c, nil
}

// OpenTrees is Open without the scope: for a whole project, whose range has no base, and for
// callers that have the scope already.
func OpenTrees(ctx context.Context, repo *git.Repo, commits git.Range, options Options) (*Change, error) {
	pair, err := source.OpenPair(ctx, repo, commits)
	if err != nil {
		return nil, err
	}
	options.Catalog = cmp.Or(options.Catalog, catalog.Default())
	return &Change{Pair: pair, Options: options}, nil
}

// Analyze works out the scope of a change that OpenTrees opened.
func (c *Change) Analyze(ctx context.Context) (err error) {
	c.Scope, err = diffscope.Analyze(ctx, diffscope.Request{
		Trees: c.Pair, Catalog: c.Catalog,
		Ignore: c.Ignore, CriticalDependencies: c.CriticalDependencies, VerdictOnly: c.VerdictOnly,
	})
	return err
}

// HasFingerprint reports whether a plan that holds this fingerprint was drafted from this change, by any release.
// An approval is bound more strictly, to the present fingerprint alone.
func (c *Change) HasFingerprint(fingerprint string) bool {
	return fingerprint == c.Scope.Fingerprint || fingerprint != "" && fingerprint == c.Scope.FormerFingerprint
}

// HeadOnly returns the head commit alone, with no base and no scope. It shares c's tree, so close only c.
func (c *Change) HeadOnly() *Change {
	pair := &source.Pair{Repo: c.Repo, Range: git.Range{Head: c.Range.Head}, Head: c.Head}
	return &Change{Pair: pair, Options: c.Options}
}
