package signal

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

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
	oneTerm := len(terms(condition, "&&")) == 1 && len(terms(condition, "||")) == 1
	notOK := len(condition) == 2 && condition[0].Text == "!" && condition[1].Text == "ok"
	return oneTerm && (notOK || slices.ContainsFunc(condition, isNothing))
}

func isNothing(token syntax.Token) bool {
	return slices.Contains([]string{"nil", "null", "NULL", "nullptr", "None", "undefined"}, token.Text)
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

// negates reports whether one condition is the other with a ! before it, or with != for its ==.
func negates(a, b syntax.Tokens) bool {
	a, b = unwrap(a), unwrap(b)
	if len(a) > len(b) {
		a, b = b, a
	}
	oneTerm := len(terms(b, "&&")) == 1 && len(terms(b, "||")) == 1
	if at, ok := soleDifference(a, b); ok {
		return oneTerm && flipsEquality(a[at].Text, b[at].Text)
	}
	return oneTerm && len(b) > 1 && (b[0].Text == "!" || b[0].Text == "not") && unwrap(b[1:]).Equal(a)
}

func flipsEquality(a, b string) bool {
	a, b = min(a, b), max(a, b)
	return a == "!=" && b == "==" || a == "!==" && b == "==="
}

// extraTerm returns the first of extraTerms, or nil.
func extraTerm(more, fewer syntax.Tokens, operator string) syntax.Tokens {
	if extra := extraTerms(more, fewer, operator); len(extra) > 0 {
		return extra[0]
	}
	return nil
}

// extraTerms returns the terms that more has and fewer lacks, provided that more has all the terms of fewer.
func extraTerms(more, fewer syntax.Tokens, operator string) []syntax.Tokens {
	rest := terms(more, operator)
	for _, term := range terms(fewer, operator) {
		at := slices.IndexFunc(rest, term.Equal)
		if at < 0 {
			return nil
		}
		rest = slices.Delete(rest, at, at+1)
	}
	return rest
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
