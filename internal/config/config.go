// Package config reads a repository's .github/testplan.yml.
package config

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/proof"
)

// Config is a repository's settings. Parse fills in every default.
type Config struct {
	Gate      Level
	Overrides []Override
	Commit    Commit
	Prove     Prove
	// DraftForks is whether a pull request from a fork gets a plan before anyone asks.
	DraftForks           bool
	Ignore               []string
	CriticalDependencies []string
	ClaimsFile           string
	// Rules maps a self-check rule to "error", "warning" or "off".
	Rules map[string]string
	// Catalog is the built-in one, with the team's own pitfalls.
	Catalog *catalog.Catalog
	Limits  Limits
	// Run says how the tests are set up and run.
	Run proof.Settings
}

// ChangeOptions is what the stages of analysis and drafting take from the config.
func (c Config) ChangeOptions() change.Options {
	return change.Options{
		Ignore: c.Ignore, CriticalDependencies: c.CriticalDependencies, ClaimsFile: c.ClaimsFile,
		RuleLevels: c.Rules, Catalog: c.Catalog,
	}
}

// Level is what the check asks of a pull request. Each is stricter than those before it.
type Level string

// The levels, from the most lenient.
const (
	Advisory Level = "advisory"
	Plan     Level = "plan"
	Warnings Level = "warnings"
	Reviewed Level = "reviewed"
	Tests    Level = "tests"
)

func levels() []Level { return []Level{Advisory, Plan, Warnings, Reviewed, Tests} }

// AtLeast reports whether l is as strict as other.
func (l Level) AtLeast(other Level) bool {
	return slices.Index(levels(), l) >= slices.Index(levels(), other)
}

// AcceptsLighter reports whether a drafter's answer that lighter testing is enough can stand for a plan.
func (l Level) AcceptsLighter() bool { return !l.AtLeast(Reviewed) }

// Override sets another level for some paths or base branches. An empty list matches all.
type Override struct {
	Gate     Level
	Paths    []string
	Branches []string
}

// Commit says when the bot may commit to a pull request's branch.
type Commit string

// The commit modes.
const (
	CommitAuto      Commit = "auto"
	CommitOnCommand Commit = "on-command"
	CommitNever     Commit = "never"
)

// Prove says when the bot has a warning's test written and run.
type Prove string

// The prove modes. ProveAuto holds only for authors with write access, and not for forks.
const (
	ProveOnCommand Prove = "on-command"
	ProveAuto      Prove = "auto"
)

// Limits lower the caps on model use. Zero leaves a cap as it is.
type Limits struct {
	CallsPerPlan         int
	TokensPerPlan        int
	TokensPerPullRequest int
	TokensPerDay         int
}

// Default returns the settings of a repository with no config.
func Default() Config {
	return Config{
		Gate:       Plan,
		Commit:     CommitAuto,
		Prove:      ProveOnCommand,
		DraftForks: true,
		ClaimsFile: ".github/testplan-claims.md",
		Catalog:    catalog.Default(),
	}
}

// LevelForChange returns the gate of a change that is proposed for a base branch. Harmless files
// do not count, so that a line in a changelog does not pick the level.
func (c Config) LevelForChange(branch string, scope *diffscope.Scope) Level {
	var paths []string
	for _, file := range scope.Files {
		if file.Harmless != "" {
			continue
		}
		paths = append(paths, file.Path)
		if file.OldPath != "" {
			paths = append(paths, file.OldPath)
		}
	}
	return c.LevelFor(branch, paths)
}

// LevelFor returns the gate of a change to paths, proposed for a base branch. Each path takes the
// last override that matches it, and the strictest path decides. With no paths, only overrides
// that name none apply.
func (c Config) LevelFor(branch string, paths []string) Level {
	if len(paths) == 0 {
		return c.lastMatch(branch, func(Override) bool { return false })
	}
	strictest := Advisory
	for _, path := range paths {
		level := c.lastMatch(branch, func(o Override) bool { return matchesPath(o.Paths, path) })
		if level.AtLeast(strictest) {
			strictest = level
		}
	}
	return strictest
}

// DependsOnBranch reports whether a change's base branch can affect its gate.
func (c Config) DependsOnBranch() bool {
	return slices.ContainsFunc(c.Overrides, func(o Override) bool { return len(o.Branches) > 0 })
}

// StrictestLevel returns the strictest gate that any change for a base branch could get. It
// serves where the changed paths cannot be learnt.
func (c Config) StrictestLevel(branch string) Level {
	strictest := c.Gate
	for _, o := range c.Overrides {
		if o.coversBranch(branch) && (len(o.Paths) == 0 || o.Gate.AtLeast(strictest)) {
			strictest = o.Gate
		}
	}
	return strictest
}

func (c Config) lastMatch(branch string, coversPath func(Override) bool) Level {
	for _, o := range slices.Backward(c.Overrides) {
		if o.coversBranch(branch) && (len(o.Paths) == 0 || coversPath(o)) {
			return o.Gate
		}
	}
	return c.Gate
}

func (o Override) coversBranch(branch string) bool {
	return len(o.Branches) == 0 || slices.ContainsFunc(o.Branches, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, branch)
	})
}

func matchesPath(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
	})
}
