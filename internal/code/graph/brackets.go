package graph

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// maxScan bounds a search backwards, so that a huge literal does not take quadratic time.
const maxScan = 4000

func endsWith(code syntax.Tokens, text string) bool {
	return len(code) > 0 && code[len(code)-1].Text == text
}

// angles is how much deeper a token leads into angle brackets.
func angles(token syntax.Token) int {
	if token.Kind != syntax.Punct || strings.Trim(token.Text, "<>") != "" {
		return 0
	}
	return strings.Count(token.Text, "<") - strings.Count(token.Text, ">")
}

// opener returns the index of the innermost bracket that is open at the end of code, or -1.
func opener(code syntax.Tokens) int {
	depth := 0
	for i := len(code) - 1; i >= max(0, len(code)-maxScan); i-- {
		depth += code[i].Nesting()
		if depth > 0 {
			return i
		}
	}
	return -1
}

// closer returns the index of the bracket that closes the one with which code starts, or else the last index.
func closer(code syntax.Tokens) int {
	depth := 0
	for i, token := range code {
		depth += token.Nesting() + angles(token)
		if depth <= 0 {
			return i
		}
	}
	return len(code) - 1
}

// split cuts a list at its own commas.
func split(list syntax.Tokens) []syntax.Tokens {
	var parts []syntax.Tokens
	depth, inAngles, from := 0, 0, 0
	for i, token := range list {
		depth += token.Nesting()
		// An angle bracket hugs the name before it, where a comparison does not.
		if step := angles(token); step < 0 || i > 0 && list[i-1].End() == int(token.Offset) {
			inAngles = max(inAngles+step, 0)
		}
		if token.Text == "," && depth == 0 && inAngles == 0 {
			parts, from = append(parts, list[from:i]), i+1
		}
	}
	if from < len(list) {
		parts = append(parts, list[from:])
	}
	return parts
}

// cutTypeArguments splits f<T> and f::<T> into f and T.
func cutTypeArguments(code syntax.Tokens) (name, arguments syntax.Tokens) {
	const longest = 40
	depth := 0
	for i, token := range slices.Backward(code) {
		depth += angles(token)
		if depth >= 0 && angles(token) > 0 && i < len(code)-1 {
			name = code[:i]
			if endsWith(name, "::") {
				name = name[:i-1]
			}
			return name, code[i+1 : len(code)-1]
		}
		if depth >= 0 || len(code)-i > longest {
			break
		}
	}
	return code, nil
}

// pathStart returns the index at which the qualified name that ends code begins.
func pathStart(code syntax.Tokens) int {
	start := len(code) - 1
	for start >= 2 && code[start-1].Selects() && code[start-2].Kind == syntax.Ident {
		start -= 2
	}
	return start
}

func isAssignment(operator string) bool {
	switch operator {
	case "=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "&^=", "<<=", ">>=", "++", "--":
		return true
	}
	return false
}
