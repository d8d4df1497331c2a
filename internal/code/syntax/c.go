package syntax

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax/cst"
)

// This file reads C and C++.

func (r treeReader) cFile(root cst.Node, _ place) { r.cDeclarations(root, place{public: true}) }

func (r treeReader) cDeclarations(list cst.Node, at place) {
	for _, n := range list.Parts() {
		switch n.Type() {
		case "access_specifier":
			at.public = n.Text() != "private"
		case "preproc_include":
			r.addImport(Import{Path: unquote(n.Field("path").Text())}, n)
		case "preproc_def", "preproc_function_def":
			symbol := r.add(Constant, n.Field("name"), n.Start(), n, place{public: true})
			symbol.Value = r.tokens(n.Field("value"))
			symbol.Body = callsAmong(symbol.Value, 0)
		case "enumerator":
			r.setValue(r.add(Constant, n.Field("name"), n.Start(), n, at), cst.Node{}, n.Field("value"))
		case "function_definition":
			r.cDefinition(n, at)
		case "declaration", "field_declaration", "type_definition":
			r.cDeclarators(n, at)
		case "struct_specifier", "class_specifier", "union_specifier", "enum_specifier":
			r.cType(n, n.Field("name"), n, at)
		case "alias_declaration":
			r.add(Type, n.Field("name"), n.Start(), n, at).Type = r.tokens(n.Field("type"))
		case "namespace_definition", "linkage_specification", "declaration_list", "template_declaration", "ERROR",
			"preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "preproc_elifdef", "labeled_statement":
			r.cDeclarations(n, at)
		default:
			r.file.TopLevel = r.collect(r.file.TopLevel, n)
		}
	}
}

// CName digs the declared name out of a C or C++ declarator. Any other node is returned as it is.
func CName(n cst.Node) cst.Node {
	for strings.HasSuffix(n.Type(), "_declarator") && n.Type() != "structured_binding_declarator" {
		if inner := n.Field("declarator"); inner.Exists() {
			n = inner
		} else {
			n = last(n.Parts())
		}
	}
	return n
}

// cSignature returns the declarator that makes name a function. A pointer to a function has none.
func cSignature(name cst.Node) cst.Node {
	if name.Parent().Type() == "function_declarator" {
		return name.Parent()
	}
	return cst.Node{}
}

// cSymbol adds a symbol whose name may be qualified, as in Log::append.
func (r treeReader) cSymbol(kind SymbolKind, name, n cst.Node, at place) *Symbol {
	declarator := n.Field("declarator")
	qualified := name
	for name.Type() == "qualified_identifier" {
		if scope := r.typeNames(name.Field("scope")); len(scope) > 0 {
			at.owner = scope[0]
		}
		name = name.Field("name")
	}
	if name.Is("template_function", "template_type") {
		name = name.First()
	}
	symbol := r.add(kind, name, n.Start(), n, at)
	symbol.Modifiers = r.modifiers(n, declarator)
	symbol.Public = at.public && (at.owner != "" || !slices.Contains(symbol.Modifiers, "static"))
	if declared := n.Field("type"); declared.Exists() && !declared.Field("body").Exists() {
		symbol.Type = r.file.Tokens.Between(declared.Start(), qualified.Start())
	}
	if symbol.Kind == Method {
		symbol.Receiver = "this"
	}
	for _, param := range cSignature(qualified).Field("parameters").Parts() {
		symbol.Params = append(symbol.Params, r.cParam(param))
	}
	return symbol
}

func (r treeReader) cParam(n cst.Node) Param {
	name := CName(n.Field("declarator"))
	if name.Type() != "identifier" {
		return Param{Type: r.tokens(n)}
	}
	return Param{name.Text(), r.file.Tokens.Between(n.Start(), name.Start()), r.tokens(n.Field("default_value"))}
}

func (r treeReader) cDefinition(n cst.Node, at place) {
	name, body := CName(n.Field("declarator")), n.Field("body")
	if !name.Ancestor("function_declarator").Exists() && name.Type() != "operator_cast" {
		// A macro before `namespace x {` or `class X {` makes it read as a function.
		r.cDeclarations(body, at)
		return
	}
	symbol := r.cSymbol(Function, name, n, at)
	symbol.Abstract, symbol.Body = !body.Exists(), append(r.nodes(n.Child("field_initializer_list")), r.body(body)...)
	if strings.Contains(symbol.Name, "TEST") && symbol.Type == nil && len(symbol.Params) == 2 {
		symbol.Owner, symbol.Name = symbol.Params[0].Type.String(), symbol.Params[1].Type.String()
		symbol.Test, symbol.Params = true, nil
	}
}

func (r treeReader) cDeclarators(n cst.Node, at place) {
	declared := n.Field("type")
	if n.Type() == "type_definition" && declared.Field("body").Exists() {
		r.cType(declared, CName(n.Field("declarator")), n, at)
		return
	}
	r.cType(declared, declared.Field("name"), declared, at)
	for _, declarator := range n.Parts() {
		if declarator.Role() != "declarator" {
			continue
		}
		name := CName(declarator)
		switch {
		case n.Type() == "type_definition":
			r.cSymbol(Type, name, n, at)
		case cSignature(name).Exists():
			r.cSymbol(Function, name, n, at).Abstract = true
		default:
			r.cVariable(name, declarator, n, at)
		}
	}
}

func (r treeReader) cVariable(name, declarator, n cst.Node, at place) {
	symbol := r.cSymbol(Variable, name, n, at)
	if n.Type() == "field_declaration" {
		symbol.Kind = Field
	} else if slices.Contains(symbol.Modifiers, "const") || slices.Contains(symbol.Modifiers, "constexpr") {
		symbol.Kind = Constant
	}
	value := declarator.Field("value")
	if !value.Exists() {
		value = n.Field("default_value")
	}
	symbol.Value, symbol.Body = r.tokens(value), r.nodes(value)
}

// cType adds a struct, class, union or enum that has a body, and its members.
func (r treeReader) cType(specifier, name, whole cst.Node, at place) {
	body := specifier.Field("body")
	if !body.Exists() {
		return
	}
	if name.Exists() {
		symbol := r.cSymbol(Type, name, whole, at)
		symbol.Supers, at.owner = r.typeNames(specifier.Child("base_class_clause")), symbol.Name
	}
	at.public = specifier.Type() != "class_specifier"
	r.cDeclarations(body, at)
}
