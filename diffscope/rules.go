package diffscope

import (
	"slices"

	"github.com/testplan/testplan/diffscope/internal/signal"
)

// SignalRule describes one kind of Signal.
type SignalRule struct {
	ID string
	// Why is one sentence on what makes the shape risky.
	Why string
	// Pitfalls holds the pitfalls that the shape points at. A Signal of a general shape, such as
	// a removed guard, names those of the code around it where they are clear.
	Pitfalls []string
}

// SignalRules lists the rules behind Scope.Signals.
func SignalRules() []SignalRule {
	var rules []SignalRule
	for _, rule := range signal.Rules() {
		rules = append(rules, SignalRule{ID: rule.ID, Why: rule.Why, Pitfalls: slices.Clone(rule.Pitfalls)})
	}
	return rules
}
