package pick

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// The first two match the start of an item, past its attributes, with a space between each token.
var (
	rustModule = regexp.MustCompile(`^(?:pub (?:\( [^)]* \) )?)?mod (\S+) \{`)
	rustMacro  = regexp.MustCompile(`^(?::: )?(?:\w+ :: )*(\w+) ! [(\[{]`)
	// inertAttribute matches what is often put on a helper, and makes no test of it.
	inertAttribute = regexp.MustCompile(`^#\[(cfg|allow|expect|doc|inline|must_use|track_caller|fixture)\b`)
)

// rust reads the items of a module. A test's owner is its path within the file, since modules may share a name.
func (r *reading) rust(items syntax.Tokens, module string, forTests bool) {
	for len(items) > 0 {
		length, isTest := rustItem(items)
		item := items[:length]
		items, isTest = items[length:], isTest || forTests
		bare := withoutAttributes(item)
		start := bare[:slices.IndexFunc(bare, isBrace)+1]
		if inner := rustModule.FindStringSubmatch(start.Key()); inner != nil {
			body := bare[len(start):max(len(start), len(bare)-1)]
			r.rust(body, strings.TrimPrefix(module+"::"+inner[1], "::"), isTest)
			continue
		}
		// A macro that declares a static is one such as thread_local.
		if macro := rustMacro.FindStringSubmatch(bare.Key()); macro != nil {
			if isTest && !bare.Has("static") || marksTest(bare) || r.makesTests(macro[1]) {
				r.unnamed(item)
			}
			continue
		}
		for _, symbol := range r.Symbols {
			if symbol.Callable() && holds(item, symbol.Tokens[len(symbol.Tokens)-1]) {
				r.rustFunction(symbol, module, isTest)
			}
		}
	}
}

func (r *reading) rustFunction(symbol *syntax.Symbol, module string, forTests bool) {
	mayMakeTest := func(attribute string) bool { return !inertAttribute.MatchString(attribute) }
	if slices.Contains(r.cases, symbol) {
		r.named(symbol, module, symbol.Name)
	} else if forTests && symbol.Owner == "" && slices.ContainsFunc(symbol.Attributes, mayMakeTest) {
		r.unnamed(symbol.Tokens)
	}
}

func isBrace(token syntax.Token) bool { return token.Text == "{" }

func withoutAttributes(item syntax.Tokens) syntax.Tokens {
	depth := 0
	for i, token := range item {
		if depth == 0 && token.Text != "#" && token.Text != "[" {
			return item[i:]
		}
		depth += token.Nesting()
	}
	return nil
}

// makesTests reports whether the file defines a macro of that name with a test in it.
func (r *reading) makesTests(macro string) bool {
	return slices.ContainsFunc(r.Symbols, func(s *syntax.Symbol) bool { return s.Name == macro && marksTest(s.Tokens) })
}

func marksTest(code syntax.Tokens) bool { return strings.Contains(code.Key(), "test ]") }
