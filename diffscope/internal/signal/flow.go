package signal

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var (
	fatalCalls = words.Of("panic panicf fatal fatalf abort exit unreachable serverpanic systemexit")
	assertions = words.Of("assert* checkstate checkargument invariant")
	questions  = words.Of("is has can should get num len size count need needs with to as")
	errorNames = words.Of("err errs error errors exception errno rc ret")
)

// exits returns the statement by which a block leaves its function or loop, or nil.
func exits(block []*syntax.Node) *syntax.Node {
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

// asks reports whether a call is named like one that only reads.
func asks(call *syntax.Node) bool { return questions.Starts(call.Name) }

// acts reports whether a call is made for its effect: it stands alone, or only its error is kept.
func acts(call *syntax.Node) bool {
	if call.Kind != syntax.Call || call.Name == "" || asks(call) || isAssertion(call) || isFatal(call) {
		return false
	}
	statement := call
	for statement.Parent != nil && isInner(statement) && (statement.Parent.Kind == syntax.Await || statement.Parent.Name == "?") {
		statement = statement.Parent
	}
	return !isInner(statement) || statement.Parent.Kind == syntax.Assign && len(statement.Parent.Target) == 1 &&
		errorNames.Is(statement.Parent.Target[0].Text) && !errorNames.In(codediff.CallName(call))
}

// isInner reports whether a step is part of its parent's expression, and not of its body.
func isInner(step *syntax.Node) bool {
	return step.Parent != nil && slices.Contains(step.Parent.Inner, step)
}

// checksError reports whether a condition does no more than ask if a call has failed.
func checksError(condition syntax.Tokens) bool {
	if len(condition) == 3 && condition[1].Text == "!=" {
		return errorNames.Ends(condition[0].Text) || strings.HasSuffix(condition[0].Text, "err")
	}
	return len(condition) == 1 && errorNames.Is(condition[0].Text) || condition.Has("is_err") ||
		len(condition) > 1 && condition[0].Text == "let" && condition[1].Text == "Err"
}

// checksPresence reports whether a condition only asks if one value is there.
func checksPresence(condition syntax.Tokens) bool {
	return len(terms(condition, "&&")) == 1 && len(terms(condition, "||")) == 1 &&
		(slices.ContainsFunc(condition, isNothing) || len(condition) == 2 && condition[0].Text == "!" && condition[1].Text == "ok")
}

func isNothing(token syntax.Token) bool {
	return slices.Contains([]string{"nil", "null", "NULL", "nullptr", "None", "undefined"}, token.Text)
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
		if slices.Contains(a.Parent.Body, a) && exits(a.Parent.Body) != nil {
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

// terms splits a condition at && or at ||, outside brackets.
func terms(condition syntax.Tokens, operator string) []syntax.Tokens {
	word := map[string]string{"&&": "and", "||": "or"}[operator]
	condition = unwrap(condition)
	var all []syntax.Tokens
	nesting, start := 0, 0
	for i, token := range condition {
		switch token.Text {
		case "(", "[", "{":
			nesting++
		case ")", "]", "}":
			nesting--
		case operator, word:
			if nesting == 0 {
				all, start = append(all, unwrap(condition[start:i])), i+1
			}
		}
	}
	return append(all, unwrap(condition[start:]))
}

func unwrap(tokens syntax.Tokens) syntax.Tokens {
	for len(tokens) > 2 && tokens.Bracketed() == len(tokens) {
		tokens = tokens[1 : len(tokens)-1]
	}
	return tokens
}

// extraTerm returns a term that more has and fewer lacks, provided that more has all the terms of fewer.
func extraTerm(more, fewer syntax.Tokens, operator string) syntax.Tokens {
	rest := terms(more, operator)
	for _, term := range terms(fewer, operator) {
		at := slices.IndexFunc(rest, term.Equal)
		if at < 0 {
			return nil
		}
		rest = slices.Delete(rest, at, at+1)
	}
	if len(rest) == 0 {
		return nil
	}
	return rest[0]
}

func sameNames(a, b syntax.Tokens) bool { return slices.Equal(namesOf(a), namesOf(b)) }

func namesOf(tokens syntax.Tokens) []string {
	var names []string
	for _, token := range tokens {
		if token.Kind == syntax.Ident && !isNothing(token) {
			names = append(names, token.Text)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// soleDifference returns the one token in which two runs of equal length differ.
func soleDifference(before, after syntax.Tokens) (at int, ok bool) {
	if len(before) != len(after) {
		return 0, false
	}
	differences := 0
	for i := range before {
		if before[i].Text != after[i].Text {
			at = i
			differences++
		}
	}
	return at, differences == 1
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
