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

// Locals returns the names of a function's local variables. There are none where the function is nil.
func Locals(function *syntax.Symbol) map[string]bool {
	names := map[string]bool{}
	if function == nil {
		return names
	}
	for step := range syntax.Walk(function.Body) {
		if step.Kind == syntax.Assign && step.Name == ":=" || step.Kind == syntax.Loop {
			for _, token := range step.Target {
				names[token.Text] = true
			}
		}
	}
	return names
}
