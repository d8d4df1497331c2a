package codediff

import (
	"fmt"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// Clip puts code on one line of valid text, short enough for a sentence.
func Clip(code string) string {
	const longest = 90
	runes := []rune(strings.Join(strings.Fields(code), " "))
	if len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return string(runes)
}

// Quote sets code in backquotes.
func Quote(code string) string { return "`" + strings.ReplaceAll(Clip(code), "`", "'") + "`" }

// Count spells a number of things: 1 method, 2 methods.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Declares reports whether a function has a local variable of that name.
func Declares(function *syntax.Symbol, name string) bool {
	for step := range syntax.Walk(function.Body) {
		if (step.Kind == syntax.Assign && step.Name == ":=" || step.Kind == syntax.Loop) && step.Target.Has(name) {
			return true
		}
	}
	return false
}
