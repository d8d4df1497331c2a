package source

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// These match a condition, as spell writes it, that has the same value on every run.
var (
	neverHolds = regexp.MustCompile(
		`^(\( )?([^|]* (&&|and) )?(false|False|0|! true|not True) ((&&|and) [^|]*|\) )?$`)
	alwaysHolds    = regexp.MustCompile(`^(\( )?(true|True|1) (\) )?$`)
	hasAlternative = regexp.MustCompile(`\bor\b`)
)

func isNever(condition syntax.Tokens) bool {
	text := spell(condition)
	return neverHolds.MatchString(text) && !hasAlternative.MatchString(text)
}

func isAlways(condition syntax.Tokens) bool { return alwaysHolds.MatchString(spell(condition)) }

// LiveCode returns a function's tokens without those that no run reaches: what follows a return, and the
// branches that a constant condition rules out.
func LiveCode(function *syntax.Symbol) syntax.Tokens {
	dead := append(leftOutByPreprocessor(function.Tokens), span{returnIn(function.Body), math.MaxInt})
	for node := range syntax.Walk(function.Body) {
		if len(node.Tokens) > 0 {
			dead = append(dead, deadIn(node)...)
		}
	}
	dead = slices.DeleteFunc(dead, func(s span) bool { return s.start >= s.end })
	if len(dead) == 0 {
		return function.Tokens
	}
	return slices.DeleteFunc(slices.Clone(function.Tokens), func(token syntax.Token) bool {
		return slices.ContainsFunc(dead, func(s span) bool { return s.start < token.End() && token.End() <= s.end })
	})
}

// span is a range of offsets. Dead code is found as spans, because a statement such as "assert x" has no node.
type span struct{ start, end int }

func endOf(code syntax.Tokens) int { return code[len(code)-1].End() }

func deadIn(node *syntax.Node) []span {
	isBranch := node.Kind == syntax.If
	testsFirst := isBranch || node.Kind == syntax.Loop && node.Tokens[0].Text != "do"
	switch {
	case testsFirst && isNever(node.Value):
		return []span{{endOf(node.Value), endOfBody(node)}}
	case isBranch && isAlways(node.Value):
		return []span{{endOfBody(node), endOf(node.Tokens)}}
	case isBranch || node.Kind == syntax.Closure:
		return []span{{returnIn(node.Body), endOfBody(node)}}
	}
	return nil
}

// endOfBody is where a node's else starts, or else where the node ends.
func endOfBody(node *syntax.Node) int {
	rest := node.Tokens
	if len(node.Body) > 0 {
		rest = rest.Between(endOf(node.Body[len(node.Body)-1].Tokens), endOf(rest))
	}
	for _, token := range rest {
		if token.Text == "else" || token.Text == "elif" {
			return int(token.Offset)
		}
	}
	return endOf(node.Tokens)
}

// returnIn is the end of the first statement at which a block is sure to return, or else an offset past all code.
func returnIn(block []*syntax.Node) int {
	for _, statement := range certain(block) {
		if statement.Kind == syntax.Return {
			return endOf(statement.Tokens)
		}
	}
	return math.MaxInt
}

// leftOutByPreprocessor finds what follows each "#if 0", up to the next directive that could end it.
func leftOutByPreprocessor(code syntax.Tokens) []span {
	var dead []span
	opened := -1
	for i, token := range code {
		if !strings.HasPrefix(token.Text, "#") {
			continue
		}
		switch directive := strings.Join(strings.Fields(code.Within(code[i:i+1].Lines()).String()), ""); {
		case directive == "#if0":
			opened = token.End()
		case opened >= 0 && strings.HasPrefix(directive, "#e"):
			dead, opened = append(dead, span{opened, token.End()}), -1
		}
	}
	return dead
}

// certain returns a block's statements, with the body of each "if true" in its place.
func certain(block []*syntax.Node) []*syntax.Node {
	var all []*syntax.Node
	for _, statement := range block {
		if statement.Kind == syntax.If && isAlways(statement.Value) {
			all = append(all, certain(statement.Body)...)
		} else {
			all = append(all, statement)
		}
	}
	return all
}
