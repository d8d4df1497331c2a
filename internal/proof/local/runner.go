// Package local runs tests on this machine, in throwaway trees of a change and its base.
package local

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/digest"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/sandbox"
	"github.com/testplan/testplan/internal/proof/tool"
)

// Options says how a Runner works.
type Options struct {
	Settings proof.Settings
	Sandbox  *sandbox.Sandbox
	// CacheDir holds the builds of all repositories. See UserCacheDir.
	CacheDir string
	// Progress, where set, is told of each step as it begins.
	Progress func(step string)
}

// UserCacheDir is the usual value of Options.CacheDir.
func UserCacheDir() (string, error) {
	const builds = "builds-v1"
	if dir := os.Getenv("TESTPLAN_CACHE_DIR"); dir != "" {
		return filepath.Abs(filepath.Join(dir, builds))
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; set TESTPLAN_CACHE_DIR to a folder for the builds", err)
	}
	return filepath.Join(dir, "testplan", builds), nil
}

// Runner is a proof.Runner. It keeps its trees from one request to the next, until Close.
// Requests take turns.
type Runner struct {
	mu    sync.Mutex
	lock  *flock.Flock
	sites map[proof.Side]*site
}

// Open takes the repository's cache, and waits for it where another run has it.
func Open(ctx context.Context, change *source.Pair, options Options) (*Runner, error) {
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	repoDir, err := filepath.Abs(change.Repo.Dir())
	if err != nil {
		return nil, err
	}
	id := sha256.Sum256([]byte(repoDir))
	name := filepath.Base(strings.TrimSuffix(repoDir, string(filepath.Separator)+".git"))
	dir := filepath.Join(options.CacheDir, fmt.Sprintf("%.40s-%.6x", name, id))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	r := &Runner{lock: flock.New(filepath.Join(dir, "lock"))}
	locked, err := r.lock.TryLock()
	if err == nil && !locked {
		options.Progress("waiting for another run in this repository")
		_, err = r.lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	if err != nil {
		return nil, err
	}
	sweep(dir, options.Progress)
	r.sites = map[proof.Side]*site{
		proof.Head: newSite(dir, proof.Head, commit{change.Repo, change.Range.Head, change.Head}, options),
		proof.Base: newSite(dir, proof.Base, commit{change.Repo, change.Range.Base, change.Base}, options),
	}
	return r, nil
}

// sweep removes what a killed run left, on whichever side and in whichever mode. The caller holds the lock.
func sweep(repoDir string, say func(string)) {
	for _, side := range []proof.Side{proof.Head, proof.Base} {
		for _, confined := range []bool{true, false} {
			if err := sweepSite(siteDir(repoDir, side, confined)); err != nil {
				say("removing what an earlier run left: " + err.Error())
			}
		}
	}
}

// Borrow has the base take paths as the change's commit has them, or lack them where that does. It is for what a
// request cannot lay, such as a link, and must come before the first Run.
func (r *Runner) Borrow(paths []string) {
	borrowed := map[string]bool{}
	for _, path := range paths {
		borrowed[path] = true
	}
	head, base := r.sites[proof.Head].tree, r.sites[proof.Base].tree
	base.entries = slices.DeleteFunc(slices.Clone(base.entries), func(e git.Entry) bool { return borrowed[e.Path] })
	taken := slices.DeleteFunc(slices.Clone(head.entries), func(e git.Entry) bool { return !borrowed[e.Path] })
	base.entries, base.variant = append(base.entries, taken...), digest.Of(fmt.Sprint(paths, taken))
}

// Run implements proof.Runner.
func (r *Runner) Run(ctx context.Context, request proof.Request) ([]proof.Result, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	request = request.WithDefaults()
	for _, file := range slices.Concat(request.Files, request.Fix, request.BaseFiles) {
		if !proof.IsTreePath(file.Path) {
			return nil, fmt.Errorf("%q is not a path inside the repository", file.Path)
		}
	}
	results := make([]proof.Result, len(request.Tests))
	for i, test := range request.Tests {
		results[i].Test = test
		for _, side := range request.Sides() {
			if err := r.sites[side].run(ctx, request, &results[i]); err != nil {
				return nil, err
			}
			if !results[i].On(side).Telling().Ran() {
				break
			}
		}
		// A base that lacks a dependency which the change has must not make the test look like new code.
		badFetch := r.sites[proof.Base].badFetch
		if results[i].Base.All(proof.Unbuilt) && badFetch != nil && r.sites[proof.Head].badFetch == nil {
			results[i].Base = proof.Runs{*badFetch}
		}
	}
	return results, nil
}

// Recipe returns what Run would do for a test on the first side of the request.
func Recipe(change *source.Pair, test proof.Test, request proof.Request, with proof.Settings) (tool.Recipe, error) {
	if request.Only == proof.Base {
		return tool.For(change.Base, proof.Base, test, request, with)
	}
	return tool.For(change.Head, proof.Head, test, request, with)
}

// DependencyDirs lists the folders that hold the source of the change's dependencies, as far as they are fetched.
// Untrusted code can write to them, so read them through an os.Root.
func (r *Runner) DependencyDirs() []string {
	head := r.sites[proof.Head]
	var dirs []string
	for _, place := range [][2]string{
		{head.goCache.Path, "mod"},
		{head.cache.Path, "home/.cargo/registry/src/*"},
		{head.cache.Path, "home/.cargo/git/checkouts"},
		{head.cache.Path, "venv/lib/*/site-packages"},
		{head.tree.dir, "node_modules"},
	} {
		root, err := filepath.EvalSymlinks(place[0])
		if err != nil {
			continue
		}
		matches, _ := fs.Glob(os.DirFS(root), place[1]) // the patterns are well formed
		for _, match := range matches {
			dir := filepath.Join(root, match)
			if resolved, _ := filepath.EvalSymlinks(dir); resolved == dir {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// Close removes the trees, and keeps the builds.
func (r *Runner) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var errs [2]error
	var group sync.WaitGroup
	for i, side := range []proof.Side{proof.Head, proof.Base} {
		group.Go(func() { errs[i] = r.sites[side].close() })
	}
	group.Wait()
	return errors.Join(errs[0], errs[1], r.lock.Unlock())
}
