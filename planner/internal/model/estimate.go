package model

import "github.com/testplan/testplan/internal/llm"

// Estimate is the tokens of a draft whose two steps fill their room with evidence and need no second
// try. diffTokens is the size of the diff that both are shown.
func Estimate(diffTokens int) int {
	// Instructions, schema and the visible reply of one step.
	const eachStep = 4_000
	both := diffTokens + functionTokens + relatedTokens + eachStep
	return min(2*both+toolTokens+lookupTokens, llm.DefaultBudget().Tokens)
}
