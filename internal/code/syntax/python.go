package syntax

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax/cst"
)

func (r treeReader) pythonStatements(block cst.Node, at place) {
	for _, n := range block.Parts() {
		switch n.Type() {
		case "function_definition", "class_definition":
			r.pythonDefinition(n, n, at)
		case "decorated_definition":
			r.pythonDefinition(n, n.Field("definition"), at)
		case "import_statement", "import_from_statement":
			for _, imported := range PythonImports(n) {
				r.addImport(imported, n)
			}
		case "if_statement", "try_statement", "with_statement", "elif_clause", "else_clause", "except_clause",
			"finally_clause", "block", "ERROR":
			// A module defines things conditionally, by version or by what it can import.
			r.pythonStatements(n, at)
		default:
			if target := n.First().Field("left"); n.First().Type() == "assignment" && target.Type() == "identifier" {
				r.pythonVariable(target, n.First(), at)
			} else {
				r.file.TopLevel = r.collect(r.file.TopLevel, n)
			}
		}
	}
}

// PythonImports gives one import a name. Path is the module, followed after `from` by a dot and the name there.
func PythonImports(statement cst.Node) []Import {
	prefix := statement.Field("module_name").Text()
	if prefix != "" && !strings.HasSuffix(prefix, ".") {
		prefix += "."
	}
	var imports []Import
	for _, part := range statement.Parts() {
		switch {
		case part.Type() == "aliased_import":
			name, alias := part.Field("name"), part.Field("alias")
			imports = append(imports, Import{Path: prefix + name.Text(), Name: alias.Text()})
		case part.Role() == "name" || part.Type() == "wildcard_import":
			name, _, _ := strings.Cut(part.Text(), ".")
			imports = append(imports, Import{Path: prefix + part.Text(), Name: name})
		}
	}
	return imports
}

func pythonPublic(name string) bool {
	return !strings.HasPrefix(name, "_") || strings.HasSuffix(name, "__")
}

func (r treeReader) pythonDefinition(whole, n cst.Node, at place) {
	kind, body := Function, n.Field("body")
	if n.Type() == "class_definition" {
		kind = Type
	}
	symbol := r.add(kind, n.Field("name"), whole.Start(), whole, at)
	symbol.Public, symbol.Modifiers = pythonPublic(symbol.Name), r.modifiers(n, n.Field("name"))
	docstring := body.First().First()
	if body.First().Type() == "expression_statement" && docstring.Type() == "string" {
		symbol.Doc = strings.TrimSpace(unquote(docstring.Text()))
	}
	for _, decorator := range whole.Parts() {
		if decorator.Type() == "decorator" {
			symbol.Attributes = append(symbol.Attributes, r.tokens(decorator).String())
			symbol.Abstract = symbol.Abstract || strings.HasSuffix(decorator.Text(), "abstractmethod")
		}
	}
	if kind == Type {
		symbol.Supers = r.typeNames(n.Field("superclasses"))
		r.pythonStatements(body, place{owner: symbol.Name})
		return
	}
	symbol.Type, symbol.Body = r.tokens(n.Field("return_type")), r.body(body)
	r.pythonParams(symbol, n.Field("parameters"))
}

func (r treeReader) pythonParams(symbol *Symbol, list cst.Node) {
	for i, param := range list.Parts() {
		tokens := r.tokens(param)
		first := slices.IndexFunc(tokens, func(token Token) bool { return token.Kind == Ident })
		switch {
		case first < 0:
		case i == 0 && symbol.Owner != "" && !slices.Contains(symbol.Attributes, "@staticmethod"):
			symbol.Receiver = tokens[first].Text
		default:
			declared, value := r.tokens(param.Field("type")), r.tokens(param.Field("value"))
			symbol.Params = append(symbol.Params, Param{tokens[first].Text, declared, value})
		}
	}
}

func (r treeReader) pythonVariable(name, assignment cst.Node, at place) {
	kind := Variable
	if name.Text() == strings.ToUpper(name.Text()) {
		kind = Constant
	} else if at.owner != "" {
		kind = Field
	}
	symbol := r.add(kind, name, assignment.Start(), assignment, at)
	symbol.Public = pythonPublic(symbol.Name)
	r.setValue(symbol, assignment.Field("type"), assignment.Field("right"))
}
