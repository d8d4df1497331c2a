package syntax

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/syntax/cst"
)

func (r treeReader) javaMembers(list cst.Node, at place) {
	for _, n := range list.Parts() {
		switch n.Type() {
		case "package_declaration":
			r.file.Package = last(n.Parts()).Text()
		case "import_declaration":
			r.addImport(JavaImport(n), n)
		case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration",
			"annotation_type_declaration":
			r.javaType(n, at)
		case "method_declaration", "constructor_declaration", "compact_constructor_declaration",
			"annotation_type_element_declaration":
			r.javaMethod(n, at)
		case "field_declaration", "constant_declaration":
			r.javaFields(n, at)
		case "enum_constant":
			symbol := r.javaSymbol(Constant, n.Field("name"), n, at)
			symbol.Public, symbol.Value, symbol.Body = true, r.tokens(n.Field("arguments")), r.nodes(n.Parts()...)
		case "enum_body_declarations", "ERROR":
			r.javaMembers(n, at)
		default:
			r.file.TopLevel = r.collect(r.file.TopLevel, n)
		}
	}
}

// JavaImport reads an import declaration.
func JavaImport(declaration cst.Node) Import {
	path := declaration.First().Text()
	if declaration.Child("asterisk").Exists() {
		return Import{Path: path, Name: "*"}
	}
	return Import{Path: path, Name: path[strings.LastIndexByte(path, '.')+1:]}
}

func (r treeReader) javaSymbol(kind SymbolKind, name, n cst.Node, at place) *Symbol {
	symbol := r.add(kind, name, n.Start(), n, at)
	symbol.Modifiers = r.modifiers(n, name)
	symbol.Public = slices.Contains(symbol.Modifiers, "public") || slices.Contains(symbol.Modifiers, "protected") ||
		at.public && !slices.Contains(symbol.Modifiers, "private")
	for _, annotation := range n.Child("modifiers").Parts() {
		symbol.Attributes = append(symbol.Attributes, r.tokens(annotation).String())
	}
	symbol.Test = kind == Function && language.Java.Facts().Tests.Attribute.MatchesAny(symbol.Attributes)
	return symbol
}

func (r treeReader) javaType(n cst.Node, at place) {
	symbol := r.javaSymbol(Type, n.Field("name"), n, at)
	symbol.Abstract = n.Type() == "interface_declaration"
	symbol.Supers = r.typeNames(n.Field("superclass"), n.Field("interfaces"), n.Child("extends_interfaces"))
	for _, component := range n.Field("parameters").Parts() {
		field := r.javaSymbol(Field, component.Field("name"), component, place{owner: symbol.Name, public: true})
		field.Type = r.tokens(component.Field("type"))
	}
	r.javaMembers(n.Field("body"), place{owner: symbol.Name, public: symbol.Abstract})
}

func (r treeReader) javaMethod(n cst.Node, at place) {
	symbol := r.javaSymbol(Function, n.Field("name"), n, at)
	symbol.Receiver, symbol.Type = "this", r.tokens(n.Field("type"))
	symbol.Abstract, symbol.Body = !n.Field("body").Exists(), r.body(n.Field("body"))
	for _, param := range n.Field("parameters").Parts() {
		name, declared := param.Field("name"), param.Field("type")
		if param.Type() == "spread_parameter" {
			name, declared = param.Child("variable_declarator"), param.First()
		}
		symbol.Params = append(symbol.Params, Param{Name: name.Text(), Type: r.tokens(declared)})
	}
}

func (r treeReader) javaFields(n cst.Node, at place) {
	for _, declarator := range n.Parts() {
		if declarator.Role() != "declarator" {
			continue
		}
		symbol := r.javaSymbol(Field, declarator.Field("name"), n, at)
		r.setValue(symbol, n.Field("type"), declarator.Field("value"))
		isStaticFinal := slices.Contains(symbol.Modifiers, "static") && slices.Contains(symbol.Modifiers, "final")
		if isStaticFinal || n.Type() == "constant_declaration" {
			symbol.Kind = Constant
		}
	}
}
