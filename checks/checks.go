// Package checks is the self-check of a test plan. It is deterministic: the same plan and commits
// give the same findings anywhere.
package checks

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/planning/catalog"
	"github.com/testplan/testplan/plan"
)

// Severity says whether a finding blocks.
type Severity string

// An error blocks a merge and a warning does not.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one defect of a plan.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Path     string   `json:"path"`
	Line     int      `json:"line"`
	// Message is plain text: what is wrong, and the edit that clears it.
	Message string `json:"message"`
	// Subject is the id of the claim, hypothesis, scenario or arm at fault, where there is one.
	Subject string `json:"subject,omitempty"`
}

// Request is a plan and what to check it against.
type Request struct {
	Path     string
	Markdown []byte
	// Dir is a repository, and Base and Head the merge base and head of the change in it. Without Dir,
	// citations are not checked. Without Head it is HEAD, and scaffolded tests are read from the work tree.
	Dir, Base, Head string
	// Scope is the change that the plan must be about. It may be nil.
	Scope *diffscope.Scope
	// Levels maps a rule's id to "error", "warning" or "off".
	Levels map[string]string
	// Catalog defaults to the built-in one.
	Catalog *catalog.Catalog

	// Change is for this module's own commands. It takes the place of Dir, Base, Head, Scope, Levels and Catalog.
	Change *change.Change
	// WorkTree is a folder from which tests are read in place of Change's head, so that uncommitted ones count.
	WorkTree string
}

// Rule describes one check.
type Rule struct {
	ID string
	// Severity is the default. A rule that is unsure of a finding gives a warning instead.
	Severity Severity
	// Summary is one sentence on when the rule fires, Doc the details and Fix the edit that clears it.
	Summary, Doc, Fix string

	check func(*pass)
}

// Rules lists every rule, in the order of the plan's sections.
func Rules() []Rule {
	return []Rule{
		unreadablePlan, missingSection, architectureLength, unknownReference, claimCategory, citation,
		hypothesisWithoutClaim, hypothesisWithoutScenario, pitfallWalk, categoryCoverage, coverageMatrix,
		techniqueReference, techniqueCount,
		scenarioFields, vagueOracle, budgetOrder, releaseBudget, skeletonHeader, modelBlock,
		surfaceBlock, negativeControls, fairnessFormula, splitArms, namePromisesSurfaces,
		adequacy, aspectTable, undisclosedSurface,
		stalePlan, staleTest, ignoreComment,
	}
}

// Run checks a plan and returns its findings in the order of their lines. A file that is no plan gets
// one finding. The error is plan.ErrTooLarge, or a failure to read the repository.
func Run(ctx context.Context, request Request) ([]Finding, error) {
	if c := request.Change; c != nil {
		request.Dir, request.Base, request.Head = c.Repo.Dir(), c.Range.Base, c.Range.Head
		request.Scope, request.Levels, request.Catalog = c.Scope, c.RuleLevels, c.Catalog
	}
	parsed, err := plan.Parse(request.Markdown)
	if errors.Is(err, plan.ErrTooLarge) {
		return nil, err
	} else if err != nil {
		return []Finding{unreadable(request.Path, err)}, nil
	}
	p := newPass(parsed, request)
	if request.Dir != "" {
		if p.repo, err = openRepository(ctx, request); err != nil {
			return nil, err
		}
		defer p.repo.close()
	}
	for _, rule := range Rules() {
		p.ruleIDs = append(p.ruleIDs, rule.ID)
	}
	for _, p.rule = range Rules() {
		if p.rule.check != nil && request.Levels[p.rule.ID] != "off" {
			p.rule.check(p)
		}
	}
	if p.repo != nil && p.repo.err != nil {
		return nil, p.repo.err
	}
	slices.SortStableFunc(p.findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return p.findings, nil
}
