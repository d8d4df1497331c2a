package syntax

import (
	"slices"

	"github.com/testplan/testplan/internal/code/syntax/cst"
)

// Local is a name that a function declares: a parameter, a variable or a nested function.
type Local struct {
	Name Token
	// From and To are the offsets between which the name means this local.
	From, To int
	// Type is the declared type and Value the initial value. Both are empty where the code does not say.
	Type, Value Tokens
	// Result says which of Value's several results the local takes.
	Result int
	// Element is set for a loop's variable, which takes each element of Value.
	Element bool
}

// IsLocal reports whether a name without a qualifier means a local where it stands.
func (f *File) IsLocal(name Token) bool {
	return slices.ContainsFunc(f.LocalsNear(name), func(l Local) bool {
		return int(name.Offset) < l.To && l.Name.Offset <= name.Offset
	})
}

// LocalsNear lists the locals that are spelt as a name is, in source order. Of very many it lists the nearest,
// so that a look-up costs no more in a long function. The caller must not change the list.
func (f *File) LocalsNear(name Token) []Local {
	const eachWay = 64
	byOffset := func(l Local, offset int32) int { return int(l.Name.Offset - offset) }
	f.indexLocals.Do(func() {
		f.localsByName = map[string][]Local{}
		for _, l := range f.Locals {
			f.localsByName[l.Name.Text] = append(f.localsByName[l.Name.Text], l)
		}
		for _, locals := range f.localsByName {
			slices.SortStableFunc(locals, func(a, b Local) int { return byOffset(a, b.Name.Offset) })
		}
	})
	locals := f.localsByName[name.Text]
	at, _ := slices.BinarySearchFunc(locals, name.Offset, byOffset)
	return locals[max(0, at-eachWay):min(len(locals), at+eachWay)]
}

// findLocals records the locals at and under n. The scope is the block that holds n, and is absent outside functions.
func (r treeReader) findLocals(n, scope cst.Node) {
	if n.Leaf() {
		return
	}
	switch n.Type() {
	case "function_definition", "function_item", "function_declaration", "method_definition", "method_declaration":
		if scope.Exists() {
			r.bind(CName(n.Field("name", "declarator")), cst.Node{}, cst.Node{}, scope, false)
		}
		scope = n
	case "constructor_declaration", "function_expression", "generator_function", "generator_function_declaration",
		"lambda", "lambda_expression", "arrow_function", "closure_expression":
		scope = n
	case "block", "for_statement", "if_statement", "while_statement":
		// A Python variable outlives the block that sets it.
		if scope.Exists() && r.file.Language != Python {
			scope = n
		}
	case "statement_block", "compound_statement", "for_expression", "for_in_statement", "enhanced_for_statement",
		"for_range_loop", "if_expression", "while_expression", "match_arm", "catch_clause",
		"try_with_resources_statement":
		if scope.Exists() {
			scope = n
		}
	}
	if scope.Exists() {
		r.declare(n, scope)
	}
	for child := range n.Children() {
		r.findLocals(child, scope)
	}
}

// declare records the locals that n itself declares.
func (r treeReader) declare(n, scope cst.Node) {
	var none cst.Node
	switch n.Type() {
	case "let_declaration", "let_condition", "assignment", "named_expression", "resource":
		r.bind(n.Field("pattern", "left", "name"), n.Field("type"), n.Field("value", "right"), scope, false)
	case "variable_declarator":
		declared := n.Field("type")
		if !declared.Exists() {
			declared = n.Parent().Field("type")
		}
		r.bind(n.Field("name"), declared, n.Field("value"), scope, false)
	case "declaration", "parameter_declaration", "optional_parameter_declaration":
		for child := range n.Children() {
			if child.Role() == "declarator" {
				r.bind(CName(child), n.Field("type"), child.Field("value"), scope, false)
			}
		}
	case "parameter", "formal_parameter", "required_parameter", "optional_parameter", "typed_default_parameter",
		"default_parameter", "assignment_pattern":
		r.bind(n.Field("pattern", "name", "left"), n.Field("type"), none, scope, false)
	case "typed_parameter":
		r.bind(n.First(), n.Field("type"), none, scope, false)
	case "catch_formal_parameter":
		r.bind(n.Field("name"), n.Child("catch_type"), none, scope, false)
	case "instanceof_expression":
		r.bind(n.Field("name"), n.Field("right"), none, scope, false)
	case "parameters", "formal_parameters", "closure_parameters", "lambda_parameters", "inferred_parameters":
		for _, part := range n.Parts() {
			if !part.Field("type").Exists() {
				r.bind(part, none, none, scope, false)
			}
		}
	case "arrow_function", "lambda_expression", "catch_clause":
		if only := n.Field("parameter", "parameters"); only.Leaf() {
			r.bind(only, none, none, scope, false)
		}
	case "for_expression", "for_statement", "for_in_statement", "enhanced_for_statement", "for_range_loop":
		name := CName(n.Field("pattern", "left", "name", "declarator"))
		r.bind(name, n.Field("type"), n.Field("value", "right"), scope, true)
	case "for_in_clause":
		// A comprehension uses its variable before it declares it.
		first := len(r.file.Locals)
		r.bind(n.Field("left"), none, n.Field("right"), n.Parent(), true)
		for i := range r.file.Locals[first:] {
			r.file.Locals[first+i].From = n.Parent().Start()
		}
	case "match_arm":
		r.bind(n.Field("pattern").First(), none, n.Parent().Parent().Field("value"), scope, false)
	case "as_pattern":
		r.bind(n.Field("alias").First(), none, n.First(), scope, false)
	}
}

// bind records the names of a pattern. Only a name that takes the whole value gets a type.
func (r treeReader) bind(pattern, declared, value, scope cst.Node, element bool) {
	if !pattern.Exists() || pattern.Is("attribute", "subscript") {
		return
	}
	tokens := r.tokens(pattern)
	local := Local{From: max(pattern.End(), value.End()), To: scope.End()}
	if takesWholeValue(tokens) {
		local.Type, local.Value, local.Element = r.typeTokens(declared), r.tokens(value), element
	}
	for i, token := range tokens {
		// In a pattern, a capital or a path marks a type or a variant.
		isVariant := len(tokens) > 1 && (token.Text[0]-'A' < 26 || i+1 < len(tokens) && tokens[i+1].Text == "::")
		if token.Kind == Ident && !isVariant {
			local.Name = token
			r.file.Locals = append(r.file.Locals, local)
		}
	}
}

// takesWholeValue accepts one name, which Rust may wrap as in Some(ref x).
func takesWholeValue(pattern Tokens) bool {
	if len(pattern) > 3 && (pattern[0].Text == "Some" || pattern[0].Text == "Ok") {
		pattern = pattern[2 : len(pattern)-1]
	}
	isName := func(t Token) bool { return t.Text != "&" && t.Text != "mut" && t.Text != "ref" }
	first := slices.IndexFunc(pattern, isName)
	return first >= 0 && first == len(pattern)-1
}
