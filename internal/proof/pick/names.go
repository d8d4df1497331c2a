package pick

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/proof"
)

// declaration is code that declares tests, or may. Where only the tool can tell what they are called, its test has no
// name, and so stands for the whole file. A doubt costs one more run, and a test that is missed hides a fault.
type declaration struct {
	test   proof.Test
	tokens syntax.Tokens
	// key is the same for code that is only moved or reformatted.
	key string
}

// reading collects the declarations of one file.
type reading struct {
	*syntax.File
	path  string
	role  source.Role
	cases []*syntax.Symbol
	found []declaration
}

func declarations(path string, file *syntax.File, role source.Role) []declaration {
	r := &reading{File: file, path: path, role: role, cases: casesOf(file, role)}
	switch file.Language.Family() {
	case language.JavaScript:
		r.script()
	case language.Python:
		r.python()
	case language.Java:
		r.java()
	case language.Rust:
		r.rust(file.Tokens, "", role == source.RoleTest)
	default:
		instances := instantiations(file.Tokens)
		for _, test := range r.cases {
			r.named(test, test.Owner, test.Name)
			r.found[len(r.found)-1].key += instances[test.Owner]
		}
		return r.found // C's macros often leave lines unparsed.
	}
	if role == source.RoleTest && (len(r.found) > 0 || language.IsTestFile(path)) {
		for _, lines := range file.Unparsed {
			r.unnamed(file.Tokens.Within(lines))
		}
	}
	return r.found
}

// instantiations returns, by suite, the macros that give GoogleTest's tests their values or types.
func instantiations(code syntax.Tokens) map[string]string {
	bySuite := map[string]string{}
	for i, token := range code {
		if strings.HasPrefix(token.Text, "INSTANTIATE_") || token.Text == "TYPED_TEST_SUITE" {
			args := code[i+1:][:code[i+1:].Bracketed()]
			for name := range args[:min(len(args), 4)].Identifiers() { // The suite is its first or second argument.
				bySuite[name] += args.Key()
			}
		}
	}
	return bySuite
}

func (r *reading) named(symbol *syntax.Symbol, owner, name string) {
	test := proof.Test{Path: r.path, Name: name, Owner: owner}
	r.found = append(r.found, declaration{test, symbol.Tokens, identity(r.File, symbol)})
}

func (r *reading) unnamed(code syntax.Tokens) {
	r.found = append(r.found, declaration{proof.Test{Path: r.path}, code, code.Key()})
}

// others returns the symbols that are no test cases.
func (r *reading) others() []*syntax.Symbol {
	isCase := func(symbol *syntax.Symbol) bool { return slices.Contains(r.cases, symbol) }
	return slices.DeleteFunc(slices.Clone(r.Symbols), isCase)
}

// testsOf lists each test once, and the whole file last. The named ones still run alone, for results of their own.
func testsOf(found []declaration) []proof.Test {
	var tests, whole []proof.Test
	for _, d := range found {
		if d.test.Name == "" {
			whole = []proof.Test{d.test}
		} else if !slices.Contains(tests, d.test) {
			tests = append(tests, d.test)
		}
	}
	return append(tests, whole...)
}
