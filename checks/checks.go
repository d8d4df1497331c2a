// Package checks is the self-check of a test plan. It is deterministic: the same plan and commits
// give the same findings anywhere.
package checks

import (
	"context"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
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
	// Dir is a repository, and Base and Head the merge base and head of the change in it.
	Dir, Base, Head string
	Scope           *diffscope.Scope
	// Levels maps a rule's id to "error", "warning" or "off".
	Levels  map[string]string
	Catalog *catalog.Catalog
}

// Rule describes one check.
type Rule struct {
	ID       string
	Severity Severity
	// Summary is one sentence on when the rule fires, Doc the details and Fix the edit that clears it.
	Summary, Doc, Fix string
}

// Rules lists every rule, in the order of the plan's sections.
func Rules() []Rule {
	return []Rule{
		{ID: "missing-section", Severity: Error},
		{ID: "architecture-length", Severity: Warning},
		{ID: "unknown-reference", Severity: Error},
		{ID: "claim-category", Severity: Error},
		{ID: "citation", Severity: Error},
		{ID: "hypothesis-without-claim", Severity: Error},
		{ID: "hypothesis-without-scenario", Severity: Error},
		{ID: "pitfall-walk", Severity: Error},
		{ID: "category-coverage", Severity: Error},
		{ID: "technique-reference", Severity: Error},
		{ID: "technique-count", Severity: Warning},
		{ID: "scenario-fields", Severity: Error},
		{ID: "skeleton-header", Severity: Error},
		{ID: "budget-order", Severity: Warning},
		{ID: "model-block", Severity: Error},
		{ID: "surface-block", Severity: Error},
		{ID: "adequacy", Severity: Error},
		{ID: "aspect-table", Severity: Error},
		{ID: "coverage-matrix", Severity: Error},
		{ID: "split-arms", Severity: Error},
		{ID: "negative-controls", Severity: Error},
		{ID: "fairness-formula", Severity: Error},
		{ID: "vague-oracle", Severity: Error},
		{ID: "undisclosed-surface", Severity: Error},
		{ID: "release-budget", Severity: Error},
		{ID: "name-promises-surfaces", Severity: Error},
		{ID: "stale-plan", Severity: Error},
	}
}

// Run checks a plan.
func Run(ctx context.Context, request Request) ([]Finding, error) { return nil, nil }
