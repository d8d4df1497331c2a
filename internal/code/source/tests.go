package source

import (
	"context"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/syntax"
)

// Test is one test case. Its Name is that of its function, or its title where a framework gives titles.
type Test struct {
	*syntax.Symbol
	Path string
	// Skipped is set for a test that is turned off on every run.
	Skipped bool
	// Checks is set where the test, or a helper that it calls, can fail on a wrong result.
	Checks bool
}

// Tests returns the test cases of a file, in source order. Its errors are those of Parse.
func (t *Tree) Tests(ctx context.Context, path string) ([]Test, error) {
	file, err := t.Parse(ctx, path)
	if err != nil {
		return nil, err
	}
	checks, groups := newCheckFinder(t, path, file), skippedGroups(file)
	chosen := callsOf(file, file.Language.Facts().Tests.Only)
	var tests []Test
	for _, symbol := range Cases(file, t.Role(path)) {
		passedOver := len(chosen) > 0 && !slices.ContainsFunc(chosen, symbol.Overlaps) || lacksAttribute(file, symbol)
		skipped := passedOver || skipsItself(file.Language, symbol) || slices.ContainsFunc(groups, symbol.Overlaps)
		tests = append(tests, Test{Symbol: symbol, Path: path, Skipped: skipped, Checks: checks.find(ctx, symbol)})
	}
	return tests, ctx.Err()
}

// MayHoldTests reports whether a file is test code, or source in a language that keeps tests in the file they test.
func MayHoldTests(path string, role Role) bool {
	return role == RoleTest || role == RoleSource && language.Of(path).Facts().Tests.Inline
}

// Cases returns the test cases of a file that has the given role.
func Cases(file *syntax.File, role Role) []*syntax.Symbol {
	cases := symbolsWhere(file, func(s *syntax.Symbol) bool { return IsCase(file.Language, s, role) })
	if len(cases) == 0 && role == RoleTest && file.Language.Facts().Tests.Programs {
		return symbolsWhere(file, func(s *syntax.Symbol) bool { return s.Name == "main" && s.Kind == syntax.Function })
	}
	return cases
}

// Helpers returns the functions and types of a file that are test code, and no test cases.
func Helpers(file *syntax.File, role Role) []*syntax.Symbol {
	return symbolsWhere(file, func(s *syntax.Symbol) bool {
		isTestCode := role == RoleTest || s.Test
		return isTestCode && (s.Callable() || s.Kind == syntax.Type) && !IsCase(file.Language, s, role)
	})
}

func symbolsWhere(file *syntax.File, keep func(*syntax.Symbol) bool) []*syntax.Symbol {
	var kept []*syntax.Symbol
	for _, symbol := range file.Symbols {
		if keep(symbol) {
			kept = append(kept, symbol)
		}
	}
	return kept
}

// IsCase tells a test case from a helper, in a file of the given language and role.
func IsCase(lang language.Language, symbol *syntax.Symbol, role Role) bool {
	tests := &lang.Facts().Tests
	switch {
	case !symbol.Callable() || symbol.Abstract || role != RoleTest && !tests.Inline:
		return false
	case symbol.Name == symbol.Owner && !symbol.Test:
		return false // It is a constructor.
	case tests.NotCase.Matches(symbol.Name) || tests.NotCase.MatchesAny(symbol.Attributes):
		return false
	case tests.Attribute.MatchesAny(symbol.Attributes) || symbol.Test && tests.Opener.Matches(symbol.Tokens[0].Text):
		return true
	}
	// The parser sets Test on a function that takes what the framework passes.
	hasSignature := symbol.Test || symbol.Kind == syntax.Method && len(symbol.Params) == 0
	return tests.Name.Matches(symbol.Name) && (hasSignature || !tests.NameNeedsSignature)
}

// lacksAttribute reports a function that is only named like a test, under a framework that goes by attributes.
func lacksAttribute(file *syntax.File, test *syntax.Symbol) bool {
	tests := &file.Language.Facts().Tests
	needsOne := func(imported syntax.Import) bool { return tests.NeedsAttribute.Matches(imported.Path) }
	return slices.ContainsFunc(file.Imports, needsOne) && !tests.Attribute.MatchesAny(test.Attributes)
}

// skipsItself looks at a test's declaration and at its outermost statements. A skip within a branch or a
// closure depends on something, so it does not count.
func skipsItself(lang language.Language, test *syntax.Symbol) bool {
	places := append([]string{spell(declarationOf(test))}, test.Attributes...)
	for _, statement := range certain(test.Body) {
		if isSimple(statement) {
			places = append(places, spell(statement.Tokens))
		}
	}
	return lang.Facts().Tests.Skip.MatchesAny(places)
}

// declarationOf returns the tokens of a function up to its first statement or brace.
func declarationOf(function *syntax.Symbol) syntax.Tokens {
	end := slices.IndexFunc(function.Tokens, func(token syntax.Token) bool {
		return token.Text == "{" || len(function.Body) > 0 && token.Offset >= function.Body[0].Tokens[0].Offset
	})
	if end < 0 {
		return function.Tokens
	}
	return function.Tokens[:end]
}

// isSimple reports whether a statement holds no block of other statements.
func isSimple(statement *syntax.Node) bool {
	for node := range syntax.Walk([]*syntax.Node{statement}) {
		if len(node.Body)+len(node.Else) > 0 {
			return false
		}
	}
	return true
}

// skippedGroups returns the lines of the groups of tests that are turned off, which may be the whole file.
func skippedGroups(file *syntax.File) []syntax.Lines {
	tests := &file.Language.Facts().Tests
	if tests.NeverBuilt.Matches(file.Source) {
		return []syntax.Lines{file.Tokens.Lines()}
	}
	groups := callsOf(file, tests.SkipGroup)
	for _, statement := range file.TopLevel {
		if isSimple(statement) && tests.SkipFile.Matches(spell(statement.Tokens)) {
			groups = append(groups, file.Tokens.Lines())
		}
	}
	for _, symbol := range file.Symbols {
		switch {
		case symbol.Kind == syntax.Type && tests.Skip.MatchesAny(symbol.Attributes):
			groups = append(groups, symbol.Lines)
		case symbol.Value != nil && symbol.Owner == "" && tests.SkipFile.Matches(spell(symbol.Tokens)):
			groups = append(groups, file.Tokens.Lines())
		}
	}
	return groups
}

// callsOf returns the lines of each call whose callee and opening bracket match.
func callsOf(file *syntax.File, callee language.Pattern) []syntax.Lines {
	const calleeTokens = 3 // as in describe.skip
	if callee.IsZero() {
		return nil
	}
	var calls []syntax.Lines
	for i, token := range file.Tokens {
		if token.Text == "(" && callee.Matches(spell(file.Tokens[max(0, i-calleeTokens):i+1])) {
			calls = append(calls, file.Tokens[i:i+file.Tokens[i:].Bracketed()].Lines())
		}
	}
	return calls
}

// spell writes code with a space after each token, and with its strings emptied so that no pattern finds their words.
func spell(code syntax.Tokens) string {
	var text strings.Builder
	for _, token := range code {
		if token.Kind == syntax.String {
			token.Text = `""`
		}
		text.WriteString(token.Text)
		text.WriteByte(' ')
	}
	return text.String()
}
