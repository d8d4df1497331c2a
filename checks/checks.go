// Package checks is the self-check of a test plan. It is deterministic: the same plan and commits
// give the same findings anywhere.
package checks

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/change"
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
	// Parsed, where set, is what plan.Parse made of Markdown, which is then not parsed again.
	Parsed *plan.Plan
	// Dir is a repository, and Base and Head the merge base and head of the change in it. Without Dir,
	// citations are not checked. Without Head it is HEAD, and scaffolded tests are read from the work tree.
	Dir, Base, Head string
	// Scope is the change that the plan must be about. It may be nil.
	Scope *diffscope.Scope
	// ForChange says that the file is meant as the plan of that change, so it may not be project-wide.
	// A plan that was drafted for a change says so by itself.
	ForChange bool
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
		adequacy, genericArgument, aspectTable, undisclosedSurface,
		stalePlan, staleTest, staleResult, declineReason, unreadRecord, ignoreComment,
	}
}

// Run checks a plan and returns its findings in the order of their lines. A file that is no plan gets
// one finding. The error is plan.ErrTooLarge, or a failure to read the repository.
func Run(ctx context.Context, request Request) ([]Finding, error) {
	if request.Parsed == nil {
		parsed, err := plan.Parse(request.Markdown)
		if errors.Is(err, plan.ErrTooLarge) {
			return nil, err
		}
		if err != nil {
			return []Finding{unreadable(request.Path, err)}, nil
		}
		request.Parsed = parsed
	}
	if request.Change == nil && request.Dir != "" {
		return runInDir(ctx, request)
	}
	if request.Change == nil {
		request.Change = &change.Change{Options: request.options(), Scope: request.Scope}
	}
	return runRules(request)
}

// runRules needs the request's Parsed and Change. The latter has no trees where there is no repository.
func runRules(request Request) ([]Finding, error) {
	rules := Rules()
	p := newPass(request, rules)
	for _, rule := range rules {
		if rule.check != nil && p.change.RuleLevels[rule.ID] != "off" {
			p.rule = rule
			rule.check(p)
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	slices.SortStableFunc(p.findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return p.findings, nil
}
