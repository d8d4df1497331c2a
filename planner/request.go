// Package planner drafts the test plan of a change or a whole project, with a model or by rules.
package planner

import (
	"time"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/plan"
)

// Request says what to plan. A change-scoped plan needs only Dir and Scope.
type Request struct {
	// Mode defaults to plan.ChangeScoped.
	Mode plan.Mode
	// Dir is a work tree or a bare repository. Only its commits are read.
	Dir string
	// Head is the commit to plan. It defaults to the scope's.
	Head  string
	Scope *diffscope.Scope
	// Project takes Scope's place in a project-wide plan, where Head defaults to HEAD.
	Project ProjectScope
	// Change is for this module's own commands. It takes the place of Dir, Head, Scope, ClaimsFile,
	// Catalog and Levels.
	Change *change.Change

	// Name is the repository's, and Title and Description are the change's.
	Name, Title, Description string
	// Number is the pull request's. It ends the slug of a new plan.
	Number int
	// Path is where the plan lives, once that is known. Otherwise Draft chooses it.
	Path string
	// Previous is the plan's present text. Its ids, target files and edits are kept.
	Previous []byte
	// Memo is that of the last result which had one. With it a model reads only what was pushed since,
	// and where the model cannot be used, its part of Previous is brought up to date. It is optional.
	Memo []byte
	// Warnings are the caller's own record of earlier warnings. They count even where Previous lacks them.
	Warnings []plan.Warning
	// Notes are what maintainers want the drafter to know.
	Notes []string
	// ClaimsFile is the path of the claims that the maintainers keep. The file may be absent.
	ClaimsFile string

	// Force drafts a plan even for a change that the scope skips. It implies NoLighter.
	Force bool
	// NoLighter keeps the drafter from answering that lighter testing is enough.
	NoLighter bool
	// Fresh drafts from the whole change, and asks the model again where a reply is cached. With no
	// model, it lets the rules replace what a model wrote.
	Fresh bool

	// Model comes from NewModel or ModelFromEnv, and is nil for the rule drafter.
	// A zero Budget is the default one.
	Model  *Model
	Budget Budget
	// Catalog defaults to the built-in one. Levels are those of checks.Request.
	Catalog *Catalog
	Levels  map[string]string

	// Date defaults to today.
	Date time.Time
	// Progress, if set, is told each step as it starts. total is 0 where it is not known.
	Progress func(step string, done, total int)
}

// Catalog is the pitfalls and techniques from which plans are built. Its Extend method adds a pitfall.
type Catalog = catalog.Catalog

// Pitfall is an entry of a Catalog: one way in which stateful systems fail.
type Pitfall = catalog.Pitfall

// DefaultCatalog returns the built-in catalog. It is shared, and must not be changed.
func DefaultCatalog() *Catalog { return catalog.Default() }

// The drafters that can write a plan.
const (
	DrafterRules = "rules"
	DrafterModel = "model"
)

// Result is a drafted plan. Plan is nil where the scope skips the change, or Lighter is set.
type Result struct {
	Path     string
	Markdown []byte
	Plan     *plan.Plan
	Drafter  string
	// Fallback is why the request's model was not used. It wraps one of the ErrModel errors, or the
	// error that the model's Completer returned. It is also set where a model wrote Previous and there is none.
	Fallback error
	// Unfinished is why a model reviewed only some subsystems of a project. Drafting again goes on.
	Unfinished error
	// Gaps is set where a project-wide plan had a previous one.
	Gaps *GapChanges
	// Kept is set where the model could not be used and the previous plan stands as it was.
	Kept bool
	// Memo is opaque JSON for a later request. It is set where a model drafted.
	Memo []byte
	// Lighter is the drafter's answer that no plan is needed, with the testing that fits instead.
	// BlastRadius goes with it, and says what behaves differently. Both are inline Markdown.
	Lighter, BlastRadius string
	// Warnings holds those of Plan, and those of the request that Plan lacks, each in its present state.
	Warnings []plan.Warning
	// Collisions are the blocks that both a person and this draft changed.
	Collisions []plan.Collision
	// Findings is the self-check of Markdown.
	Findings []checks.Finding
	Usage    Usage
}
