package harmless

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/syntax/cst"
	"github.com/testplan/testplan/internal/code/words"
)

// noteTree records what a node declares. A kind of declaration that is not known here keeps its
// name in the form, so renaming it needs a plan.
func (s *scopes) noteTree(language syntax.Language, n cst.Node) {
	switch {
	case strings.HasPrefix(n.Type(), "shorthand_") && n.Leaf(), n.Parent().Type() == "shorthand_field_initializer":
		s.pinned[n.Start()] = true
	case n.Type() != "identifier":
		if n.Leaf() && strings.Contains(n.Type(), "identifier") {
			// The key of an object is data, even where a private function has the same name.
			s.foreign[n.Start()], s.pinned[n.Start()] = true, n.Parent().Parent().Is("object", "object_pattern")
		}
	case language == syntax.Python:
		s.notePython(n)
	case language == syntax.Java:
		s.noteJava(n)
	case language == syntax.Rust:
		s.noteRust(n)
	default:
		s.noteScript(n)
	}
}

func (s *scopes) declareNode(name, scope cst.Node, from int) {
	s.declare(name.Text(), name.Start(), scope.Start(), from, scope.End())
}

// hidesLocals reports whether a function has none of the words by which code reaches variables by name.
func (s *scopes) hidesLocals(function cst.Node, words ...string) bool {
	open, known := s.open[function.Start()]
	if !known {
		code := function.Text()
		open = slices.ContainsFunc(words, func(word string) bool { return syntax.IndexWord(code, word) >= 0 })
		open = open || strings.Contains(code, ".query(") && strings.Contains(code, "@") // as pandas does
		s.open[function.Start()] = open
	}
	return function.Exists() && !open
}

// outermost climbs from a name through the patterns that hold it.
func outermost(n cst.Node, patterns ...string) cst.Node {
	for n.Parent().Is(patterns...) {
		n = n.Parent()
	}
	return n
}

func (s *scopes) notePython(name cst.Node) {
	target := outermost(name, "pattern_list", "tuple_pattern", "list_pattern",
		"list_splat_pattern", "dictionary_splat_pattern", "typed_parameter")
	parent, function := target.Parent(), name.Ancestor("function_definition", "lambda", "class_definition")
	switch {
	case parent.Type() == "keyword_argument" && target.Role() == "name":
		s.foreign[name.Start()], s.pinned[name.Start()] = true, true
	case function.Type() == "class_definition" || name.Ancestor("parameters", "lambda_parameters").Exists():
		s.pinned[name.Start()] = true // callers pass parameters by name
	case !s.hidesLocals(function, "global", "nonlocal", "locals", "vars", "eval", "exec", "f_locals"):
	case parent.Type() == "for_in_clause" && target.Role() == "left":
		if syntax.IndexWord(parent.Field("right").Text(), name.Text()) < 0 {
			s.declareNode(name, parent.Parent(), parent.Parent().Start())
		}
	case parent.Is("assignment", "for_statement") && target.Role() == "left", parent.Type() == "as_pattern_target":
		if syntax.IndexWord(function.Field("parameters").Text(), name.Text()) < 0 {
			s.declareNode(name, function, function.Field("body").Start())
		}
	}
}

func (s *scopes) noteJava(name cst.Node) {
	parent := name.Parent()
	switch owner := parent.Parent(); {
	case parent.Type() == "inferred_parameters":
		s.declareNode(name, owner, name.End())
	case name.Role() == "parameters":
		s.declareNode(name, parent, name.End())
	case name.Role() != "name" && name.Role() != "key":
	case owner.Type() == "local_variable_declaration":
		s.declareNode(name, owner.Parent(), name.End())
	case owner.Type() == "field_declaration" &&
		owner.Ancestor("block", "method_declaration", "lambda_expression").Exists():
		// A field of a local class hides the variables around it.
		s.declareNode(name, owner.Parent(), owner.Parent().Start())
		s.pinned[name.Start()] = true
	case parent.Type() == "catch_formal_parameter":
		s.declareNode(name, owner, name.End())
	case parent.Type() == "enhanced_for_statement":
		s.declareNode(name, parent, parent.Field("body").Start())
	case parent.Type() == "formal_parameter" && owner.Parent().Is("method_declaration", "lambda_expression") &&
		!isAnnotated(owner.Parent()):
		s.declareNode(name, owner.Parent(), name.End())
	default:
		s.foreign[name.Start()] = true
	}
}

// isAnnotated reports whether a framework may read the names of a method's parameters.
func isAnnotated(method cst.Node) bool {
	// An annotation may stand on the method that this one overrides, or on the class for all of its methods.
	header := method.Child("modifiers").Text() + method.Field("parameters").Text()
	if method.Type() == "method_declaration" && !strings.Contains(header, "private") {
		header += method.Parent().Parent().Child("modifiers").Text()
	}
	return strings.Contains(header, "@")
}

var (
	macroCall = regexp.MustCompile(`(\w+)!\s*[(\[{]`)
	// plainMacros take their arguments as values.
	plainMacros = words.Of(`
		format format_args print println eprint eprintln write writeln vec matches panic unreachable todo unimplemented
		assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne
		trace debug info warn error anyhow bail`)
)

// maySpell reports whether a macro, or one among its arguments, may turn a name into text or into a field.
func (s *scopes) maySpell(invocation cst.Node) bool {
	spells, known := s.open[invocation.Start()]
	if !known {
		isOther := func(call []string) bool { return !plainMacros.Holds(call[1]) }
		spells = slices.ContainsFunc(macroCall.FindAllStringSubmatch(invocation.Text(), -1), isOther)
		s.open[invocation.Start()] = spells
	}
	return spells
}

func (s *scopes) noteRust(name cst.Node) {
	if name.Role() == "type" || name.Role() == "macro" ||
		name.Parent().Is("scoped_identifier", "scoped_type_identifier") {
		s.foreign[name.Start()] = true
		return
	}
	if name.Parent().Type() == "token_tree" {
		// In braces, or before a colon or an equals sign, it may be the name of a field.
		group := name.Parent().Text()
		rest := strings.TrimSpace(group[name.End()-name.Parent().Start():])
		s.pinned[name.Start()] = group[0] == '{' || strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "= ") ||
			name.Ancestor("macro_invocation").Exists() && s.maySpell(name.Ancestor("macro_invocation"))
		return
	}
	pattern := outermost(name, "tuple_pattern", "tuple_struct_pattern", "mut_pattern",
		"ref_pattern", "reference_pattern", "slice_pattern")
	if first := name.Text()[0]; first >= 'A' && first <= 'Z' {
		return // a constant or a variant
	}
	// Every declaration is a new variable, so its own offset names its scope.
	declare := func(from, to int) { s.declare(name.Text(), name.Start(), name.Start(), from, to) }
	switch parent := pattern.Parent(); {
	case parent.Type() == "closure_parameters", parent.Type() == "match_pattern" && pattern.Role() != "condition":
		declare(name.End(), parent.Parent().End())
	case pattern.Role() != "pattern":
	case parent.Type() == "let_declaration":
		declare(parent.End(), parent.Parent().End())
	case parent.Type() == "parameter":
		declare(parent.End(), parent.Parent().Parent().End())
		s.pinned[name.Start()] = s.rewritten[parent.Parent().Parent().Start()] ||
			s.rewritten[parent.Parent().Parent().Parent().Parent().Start()]
	case parent.Type() == "for_expression":
		declare(parent.Field("body").Start(), parent.End())
	case parent.Type() == "let_condition":
		declare(parent.End(), parent.Ancestor("if_expression", "while_expression").Field("consequence", "body").End())
	}
}

var scriptFunctions = []string{
	"function_declaration", "function_expression", "arrow_function", "method_definition",
	"generator_function", "generator_function_declaration",
}

func (s *scopes) noteScript(name cst.Node) {
	// An export goes by its name, and the case of a tag tells an element from a component.
	if name.Parent().Is("export_specifier", "jsx_opening_element", "jsx_self_closing_element") {
		s.pinned[name.Start()] = true
	}
	function := name.Ancestor(scriptFunctions...)
	// A function or class takes the name of its variable, and an injector reads those of a constructor's parameters.
	names := name.Parent().Field("value").Is("arrow_function", "function_expression", "class")
	injected := name.Parent().Type() == "formal_parameters" && function.Field("name").Text() == "constructor"
	if !s.hidesLocals(function, "eval") || injected || names && syntax.IndexWord(function.Text(), "name") >= 0 {
		return
	}
	target := outermost(name, "array_pattern", "rest_pattern")
	parent := target.Parent()
	switch declaration := parent.Parent(); {
	case parent.Type() == "formal_parameters", target.Role() == "parameter" && parent.Type() == "arrow_function":
		s.declareNode(name, function, function.Start())
	case parent.Is("required_parameter", "optional_parameter") && target.Role() == "pattern":
		// A parameter with a modifier or a decorator is a field too.
		if target.Start() == parent.Start() && declaration.Parent().Start() == function.Start() {
			s.declareNode(name, function, function.Start())
		}
	case parent.Type() == "catch_clause",
		parent.Type() == "for_in_statement" && target.Role() == "left" && parent.Field("kind").Is("let", "const"):
		s.declareNode(name, parent, parent.Start())
	case parent.Type() != "variable_declarator" || target.Role() != "name":
	case declaration.Type() == "variable_declaration":
		s.declareNode(name, function, function.Start())
	case declaration.Parent().Is("statement_block", "for_statement"):
		s.declareNode(name, declaration.Parent(), declaration.Parent().Start())
	}
}
