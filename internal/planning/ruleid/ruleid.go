// Package ruleid declares the ids of the self-check rules that other packages treat specially.
package ruleid

const (
	// UnreadablePlan is the one rule that config cannot relax.
	UnreadablePlan = "unreadable-plan"
	// Citation finds a plan whose sources are gone.
	Citation = "citation"
	// StalePlan finds a plan that is about another change. It is the one rule that needs the scope.
	StalePlan = "stale-plan"
	// StaleResult finds a recorded result that is about other code.
	StaleResult = "stale-result"
)
