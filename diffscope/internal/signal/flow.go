package signal

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var (
	fatalCalls = words.Of("panic panicf fatal fatalf abort exit unreachable systemexit")
	assertions = words.Of("assert* checkstate checkargument invariant")
	questions  = words.Of("is has can should get num len size count need needs with to as")
	errorNames = words.Of("err errs error errors exception errno rc ret")
)

// exitOf returns the statement by which a block leaves its function or loop, or nil.
func exitOf(block []*syntax.Node) *syntax.Node {
	if len(block) == 0 {
		return nil
	}
	last := block[len(block)-1]
	switch {
	case last.Kind == syntax.Return && last.Tokens.Has("return"), last.Kind == syntax.Jump,
		last.Kind == syntax.Throw && last.Name != "?", isFatal(last):
		return last
	}
	return nil
}

func isFatal(step *syntax.Node) bool { return step.Kind == syntax.Call && fatalCalls.Is(step.Name) }

func isAssertion(step *syntax.Node) bool {
	return step.Kind == syntax.Call && assertions.In(step.Name) && !strings.HasPrefix(step.Name, "debug") &&
		!strings.HasPrefix(step.Name, "static")
}

// onlyReads reports whether a call is named like one that only reads.
func onlyReads(call *syntax.Node) bool { return questions.Starts(call.Name) }

// acts reports whether a call is made for its effect: it stands alone, or only its error is kept.
func acts(call *syntax.Node) bool {
	if call.Kind != syntax.Call || call.Name == "" || onlyReads(call) || isAssertion(call) || isFatal(call) {
		return false
	}
	statement := call
	for isInner(statement) && (statement.Parent.Kind == syntax.Await || statement.Parent.Name == "?") {
		statement = statement.Parent
	}
	return !isInner(statement) || statement.Parent.Kind == syntax.Assign && len(statement.Parent.Target) == 1 &&
		errorNames.Is(statement.Parent.Target[0].Text) && !errorNames.In(codediff.CallName(call))
}

// isInner reports whether a step is part of its parent's expression, and not of its body.
func isInner(step *syntax.Node) bool {
	return step.Parent != nil && slices.Contains(step.Parent.Inner, step)
}

// conditionOf returns the nearest if that decides whether a step runs, or nil.
func conditionOf(step *syntax.Node) *syntax.Node {
	for ; step.Parent != nil; step = step.Parent {
		if step.Parent.Kind == syntax.If && !isInner(step) {
			return step.Parent
		}
	}
	return nil
}

// depth counts the ifs that decide whether a step runs.
func depth(step *syntax.Node) int {
	count := 0
	for branch := conditionOf(step); branch != nil; branch = conditionOf(branch) {
		count++
	}
	return count
}

func precedes(a, b *syntax.Node) bool {
	return a.Line < b.Line || a.Line == b.Line && a.Tokens[0].Offset < b.Tokens[0].Offset
}

func within(step, outer *syntax.Node) bool {
	for ; step != nil; step = step.Parent {
		if step == outer {
			return true
		}
	}
	return false
}

// sequential reports whether one run can pass both steps: neither holds the other, and they are not in rival branches.
func sequential(a, b *syntax.Node) bool {
	if within(a, b) || within(b, a) || a.Enclosing(syntax.Closure) != b.Enclosing(syntax.Closure) {
		return false
	}
	if precedes(b, a) {
		a, b = b, a
	}
	for ; a.Parent != nil && !within(b, a.Parent); a = a.Parent {
		if slices.Contains(a.Parent.Body, a) && exitOf(a.Parent.Body) != nil {
			return false
		}
	}
	fork := a.Parent
	if fork == nil || isInner(a) {
		return true
	}
	inElse := slices.ContainsFunc(fork.Else, func(n *syntax.Node) bool { return within(b, n) })
	return fork.Kind != syntax.Switch && (fork.Kind != syntax.If || slices.Contains(fork.Else, a) == inElse)
}

// findCall returns the first call of a family among steps and all that they hold.
func findCall(steps []*syntax.Node, family func(*syntax.Node) bool) *syntax.Node {
	for step := range syntax.Walk(steps) {
		if step.Kind == syntax.Call && family(step) {
			return step
		}
	}
	return nil
}
