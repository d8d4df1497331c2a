package pick

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// This file reads Python and Java, where a class may inherit its tests.

var (
	// emptyBase matches a class that is known to hand down no tests.
	emptyBase  = regexp.MustCompile(`^(object|(IsolatedAsyncio)?TestCase)$`)
	pytestName = regexp.MustCompile(`^(test_|Test|\*$)`)
	// pythonRenamer matches a decorator that puts others in a test's place.
	pythonRenamer = regexp.MustCompile(`^@[\w.]*(parameterized|ddt)`)
	// inertDecorator matches what is often put on a class, and adds no test to it.
	inertDecorator = regexp.MustCompile(`^@([\w.]+\.)?(patch|mark|skip|skipIf|skipUnless)\b`)
	// javaRunner matches an annotation by which a class gets tests other than its marked methods.
	javaRunner = regexp.MustCompile(`^@([\w.]+\.)?(RunWith|Test|Suite|ParameterizedClass)\b`)
)

func mayAddTests(decorator string) bool { return !inertDecorator.MatchString(decorator) }

func (r *reading) python() {
	if r.role != source.RoleTest || len(r.cases) == 0 && !language.IsTestFile(r.path) {
		return
	}
	for _, test := range r.cases {
		class := r.classOf(test)
		isRenamed := slices.ContainsFunc(test.Attributes, pythonRenamer.MatchString) ||
			class != nil && slices.ContainsFunc(class.Attributes, pythonRenamer.MatchString)
		if isRenamed || class != nil && !r.isCollected(class) {
			r.unnamed(test.Tokens)
		} else {
			r.named(test, test.Owner, test.Name)
		}
	}
	for _, symbol := range r.others() {
		switch {
		case symbol.Kind == syntax.Type:
			mayRun := strings.HasPrefix(symbol.Name, "Test") || r.isUnittest(symbol) || r.extendsTests(symbol)
			if mayRun && (inherits(symbol) || slices.ContainsFunc(symbol.Attributes, mayAddTests)) {
				r.unnamedClass(symbol)
			}
		case pytestName.MatchString(symbol.Name) && len(symbol.Value) > 0 && symbol.Value[0].Kind == syntax.Ident:
			r.unnamed(symbol.Tokens)
		}
	}
	for _, imported := range r.Imports {
		if pytestName.MatchString(imported.Name) && !emptyBase.MatchString(imported.Name) && !r.uses(imported.Name) {
			r.unnamed(syntax.Tokens{{Text: imported.Path}})
		}
	}
	// A loop or a plain call may add to the module, as with globals() and setattr.
	for _, statement := range r.TopLevel {
		if statement.Kind == syntax.Loop || statement.Tokens[1:].Bracketed() > 0 {
			r.unnamed(statement.Tokens)
		}
	}
}

// uses reports whether a declaration mentions an imported name. A test is imported only to be collected.
func (r *reading) uses(name string) bool {
	return name != "*" && slices.ContainsFunc(r.Symbols, func(s *syntax.Symbol) bool { return s.Tokens.Has(name) })
}

// isCollected takes a class that is named for tests, and has a parent from elsewhere, for a TestCase.
func (r *reading) isCollected(class *syntax.Symbol) bool {
	isImported := func(name string) bool {
		return name != "object" && name != "ABC" && r.classBefore(class, name) == nil
	}
	return strings.HasPrefix(class.Name, "Test") || r.isUnittest(class) ||
		strings.Contains(class.Name, "Test") && slices.ContainsFunc(class.Supers, isImported)
}

// isUnittest reports whether a class seems to descend from TestCase, so that it is collected whatever its name.
func (r *reading) isUnittest(class *syntax.Symbol) bool {
	return slices.ContainsFunc(class.Supers, func(name string) bool {
		if super := r.classBefore(class, name); super != nil {
			return r.isUnittest(super)
		}
		return strings.Contains(name, "Test")
	})
}

// extendsTests reports whether a class has tests of its own, or a parent in the file that has.
func (r *reading) extendsTests(class *syntax.Symbol) bool {
	return slices.ContainsFunc(r.cases, func(test *syntax.Symbol) bool {
		return test.Owner == class.Name || slices.Contains(class.Supers, test.Owner)
	})
}

func (r *reading) java() {
	if r.role != source.RoleTest || len(r.cases) == 0 && !language.IsTestFile(r.path) {
		return
	}
	for _, test := range r.cases {
		if class := r.classOf(test); class != nil && isAbstract(class) {
			r.unnamed(test.Tokens)
		} else {
			r.named(test, test.Owner, test.Name)
		}
	}
	isHook := func(attribute string) bool {
		return attribute == "@Override" || r.Language.Facts().Tests.NotCase.Matches(attribute)
	}
	for _, symbol := range r.others() {
		switch {
		case slices.Contains(symbol.Modifiers, "private"):
		case symbol.Kind == syntax.Type:
			mayRun := symbol.Owner == "" || len(symbol.Attributes) > 0 || r.extendsTests(symbol)
			if mayRun && inherits(symbol) || slices.ContainsFunc(symbol.Attributes, javaRunner.MatchString) {
				r.unnamedClass(symbol)
			}
		case symbol.Callable() && len(symbol.Attributes) > 0 && !slices.Contains(symbol.Modifiers, "static"):
			if !slices.ContainsFunc(symbol.Attributes, isHook) { // Any annotation may be composed from @Test.
				r.unnamed(symbol.Tokens)
			}
		}
	}
}

func isAbstract(class *syntax.Symbol) bool {
	return class.Abstract || slices.Contains(class.Modifiers, "abstract")
}

func inherits(class *syntax.Symbol) bool {
	return slices.ContainsFunc(class.Supers, func(name string) bool { return !emptyBase.MatchString(name) })
}

func (r *reading) classOf(member *syntax.Symbol) *syntax.Symbol {
	return r.classBefore(member, member.Owner)
}

// classBefore returns the last class of a name that starts before a symbol, or nil.
func (r *reading) classBefore(symbol *syntax.Symbol, name string) *syntax.Symbol {
	for _, class := range slices.Backward(r.Symbols[:slices.Index(r.Symbols, symbol)]) {
		if class.Kind == syntax.Type && class.Name == name {
			return class
		}
	}
	return nil
}

// unnamedClass takes a class without its own tests, since an edit to one of those leaves the others as they were.
func (r *reading) unnamedClass(class *syntax.Symbol) {
	r.unnamed(slices.DeleteFunc(slices.Clone(class.Tokens), func(token syntax.Token) bool {
		return slices.ContainsFunc(r.cases, func(test *syntax.Symbol) bool { return holds(test.Tokens, token) })
	}))
}

func holds(code syntax.Tokens, token syntax.Token) bool {
	return code[0].Offset <= token.Offset && token.Offset <= code[len(code)-1].Offset
}
