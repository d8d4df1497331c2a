package syntax

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax/cst"
)

// This file reads JavaScript and TypeScript.

func (r treeReader) scriptStatements(list cst.Node, at place) {
	for _, n := range list.Parts() {
		r.scriptStatement(n, n.Start(), at)
	}
}

func (r treeReader) scriptStatement(n cst.Node, start int, at place) {
	switch n.Type() {
	case "export_statement", "ambient_declaration":
		at.public = true
		r.scriptStatement(last(n.Parts()), start, at)
	case "import_statement":
		for _, imported := range ScriptImports(n) {
			module, export, _ := strings.Cut(imported.Path, "\x00")
			r.addImport(Import{Path: module, Name: imported.Name, Export: export}, n)
		}
	case "function_declaration", "generator_function_declaration", "function_signature":
		r.scriptFunction(r.add(Function, n.Field("name"), start, n, at), n)
	case "class_declaration", "abstract_class_declaration", "class", "interface_declaration",
		"enum_declaration", "type_alias_declaration":
		r.scriptType(n.Field("name"), n, start, at)
	case "lexical_declaration", "variable_declaration":
		kind := Variable
		if r.firstWord(n) == "const" {
			kind = Constant
		}
		for _, declarator := range n.Parts() {
			r.scriptValue(kind, declarator.Field("name"), declarator, start, at)
			start = declarator.End()
		}
	case "internal_module", "module":
		r.scriptStatements(n.Field("body"), place{})
	case "ERROR":
		r.scriptStatements(n, at)
	case "expression_statement":
		r.scriptExpression(n.First(), start, at)
	default:
		r.file.TopLevel = r.collect(r.file.TopLevel, n)
	}
}

// scriptExpression knows the declarations that are expressions: exports.f = …, and the blocks of a test file.
func (r treeReader) scriptExpression(n cst.Node, start int, at place) {
	target, value, args := n.Field("left"), n.Field("right"), n.Field("arguments").Parts()
	callee, _, _ := strings.Cut(n.Field("function").Text(), ".")
	callee = strings.TrimPrefix(callee, "x") // as in xit, which declares a test that is turned off
	takesFunction := len(args) >= 2 && isScriptFunction(args[1])
	switch {
	case n.Type() == "internal_module":
		r.scriptStatement(n, start, at)
	case target.Type() == "member_expression" && (isScriptFunction(value) || value.Type() == "class"):
		if owner, ok := strings.CutSuffix(target.Field("object").Text(), ".prototype"); ok {
			at.owner = owner
		}
		at.public = true
		r.scriptValue(Variable, target.Field("property"), n, start, at)
	case takesFunction && (callee == "describe" || callee == "suite" || callee == "context"):
		r.file.TopLevel = r.collect(r.file.TopLevel, n.Field("function")) // the table of a describe.each
		if body := args[1].Field("body"); isBlock(body) {
			r.scriptStatements(body, place{test: true})
		} else {
			r.scriptExpression(body, body.Start(), place{test: true})
		}
	case takesFunction && (callee == "it" || callee == "test"):
		symbol := r.add(Function, args[0], start, n, place{test: true})
		symbol.Name, symbol.Body = unquote(symbol.Name), r.body(args[1].Field("body"))
	default:
		r.file.TopLevel = r.collect(r.file.TopLevel, n)
	}
}

// ScriptImports gives one import a name. Path is the module, a NUL, and the name that the module exports.
func ScriptImports(statement cst.Node) []Import {
	module := unquote(statement.Field("source").Text())
	var imports []Import
	for n := range statement.Child("import_clause").Descendants() {
		switch {
		case n.Type() == "import_specifier":
			export, name := n.Field("name"), n.Field("alias", "name")
			imports = append(imports, Import{Path: module + "\x00" + export.Text(), Name: name.Text()})
		case n.Type() == "namespace_import":
			imports = append(imports, Import{Path: module + "\x00*", Name: n.First().Text()})
		case n.Type() == "identifier" && n.Parent().Type() == "import_clause":
			imports = append(imports, Import{Path: module + "\x00default", Name: n.Text()})
		}
	}
	if len(imports) == 0 {
		return []Import{{Path: module}}
	}
	return imports
}

func isScriptFunction(n cst.Node) bool {
	return n.Is("arrow_function", "function_expression", "generator_function")
}

// scriptValue records a variable or field as what it holds, since many functions are written that way.
func (r treeReader) scriptValue(kind SymbolKind, name, n cst.Node, start int, at place) *Symbol {
	value := n.Field("value", "right")
	switch {
	case value.Type() == "class":
		return r.scriptType(name, value, start, at)
	case isScriptFunction(value):
		return r.scriptFunction(r.add(Function, name, start, n, at), value)
	case value.Field("function").Text() == "require":
		r.scriptRequire(unquote(value.Field("arguments").First().Text()), name, n)
	}
	symbol := r.add(kind, name, start, n, at)
	r.setValue(symbol, n.Field("type"), value)
	return symbol
}

// scriptRequire records `const a = require(…)` and `const {a, b: c} = require(…)`.
func (r treeReader) scriptRequire(module string, pattern, n cst.Node) {
	if pattern.Leaf() {
		r.addImport(Import{Path: module, Name: pattern.Text(), Export: "*"}, n)
	}
	for _, part := range pattern.Parts() {
		name, export := part, part
		if part.Type() == "pair_pattern" {
			name, export = part.Field("value"), part.Field("key")
		}
		r.addImport(Import{Path: module, Name: name.Text(), Export: export.Text()}, n)
	}
}

func (r treeReader) scriptFunction(symbol *Symbol, n cst.Node) *Symbol {
	if symbol.Owner != "" {
		symbol.Receiver = "this"
	}
	symbol.Modifiers = r.modifiers(n, n.Field("name", "parameters", "parameter"))
	symbol.Type = r.typeTokens(n.Field("return_type"))
	symbol.Abstract, symbol.Body = !n.Field("body").Exists(), r.body(n.Field("body"))
	params := n.Field("parameters").Parts()
	if only := n.Field("parameter"); only.Exists() {
		params = []cst.Node{only}
	}
	for _, param := range params {
		name := param.Field("pattern", "left")
		if !name.Exists() {
			name = param
		}
		declared, value := r.typeTokens(param.Field("type")), r.tokens(param.Field("value", "right"))
		symbol.Params = append(symbol.Params, Param{r.tokens(name).String(), declared, value})
	}
	return symbol
}

func (r treeReader) scriptType(name, n cst.Node, start int, at place) *Symbol {
	symbol := r.add(Type, name, start, n, at)
	symbol.Abstract, symbol.Type = n.Type() == "interface_declaration", r.tokens(n.Field("value"))
	symbol.Supers = r.typeNames(n.Child("class_heritage"), n.Child("extends_type_clause"))
	symbol.Attributes = r.decorators(append([]cst.Node{n.Parent().First()}, n.Parts()...))
	members, first := n.Field("body").Parts(), 0
	for i, member := range members {
		if member.Type() == "decorator" {
			continue
		}
		added := r.scriptMember(member, members[first].Start(), place{owner: symbol.Name, test: at.test})
		if added != nil {
			added.Attributes = append(r.decorators(members[first:i]), r.decorators(member.Parts())...)
			added.Modifiers = r.modifiers(member, member.Field("name", "property"))
			isPrivate := strings.HasPrefix(added.Name, "#") || slices.Contains(added.Modifiers, "private")
			added.Public = at.public && !isPrivate
		}
		first = i + 1
	}
	return symbol
}

func (r treeReader) decorators(nodes []cst.Node) []string {
	var found []string
	for _, n := range nodes {
		if n.Type() == "decorator" {
			found = append(found, r.tokens(n).String())
		}
	}
	return found
}

func (r treeReader) scriptMember(n cst.Node, start int, at place) *Symbol {
	name := n.Field("name", "property")
	switch n.Type() {
	case "method_definition", "method_signature", "abstract_method_signature":
		return r.scriptFunction(r.add(Function, name, start, n, at), n)
	case "public_field_definition", "field_definition", "property_signature":
		return r.scriptValue(Field, name, n, start, at)
	case "enum_assignment":
		return r.scriptValue(Constant, name, n, start, at)
	case "property_identifier":
		return r.add(Constant, n, start, n, at)
	}
	return nil
}
