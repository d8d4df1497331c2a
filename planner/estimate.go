package planner

import (
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/planner/internal/model"
)

// EstimateTokens guesses what a model would spend on one draft of a change, without asking one.
func EstimateTokens(scope *diffscope.Scope) int {
	diff := 0
	for _, file := range scope.Files {
		if file.Harmless == "" {
			diff += llm.EstimateTokens(file.Patch)
		}
	}
	return model.Estimate(diff)
}
