package syntax

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax/cst"
)

var rustTestAttribute = regexp.MustCompile(
	`^#!?\[(cfg\((test|all\((\w+(="[^"]*")?,)*test(,.*)?\))\)|(\w+::)*(test|bench|rstest|test_case)(\(.*\))?)\]$`)

// IsRustTestAttribute reports whether an attribute keeps its item out of every build but a test's.
// cfg(not(test)) and cfg(any(test, …)) do not.
func IsRustTestAttribute(attribute string) bool {
	if !strings.Contains(attribute, "est") {
		return attribute == "#[bench]"
	}
	return rustTestAttribute.MatchString(strings.Join(strings.Fields(attribute), ""))
}

func (r treeReader) rustItems(list cst.Node, at place) {
	var attributes []string
	start := 0
	for _, item := range list.Parts() {
		if len(attributes) == 0 {
			start = item.Start()
		}
		switch item.Type() {
		case "inner_attribute_item":
			at.test = at.test || IsRustTestAttribute(item.Text())
		case "attribute_item":
			attributes = append(attributes, r.tokens(item).String())
		default:
			here := at
			here.test = at.test || slices.ContainsFunc(attributes, IsRustTestAttribute)
			here.public = at.public || item.Child("visibility_modifier").Exists()
			if symbol := r.rustItem(item, start, here); symbol != nil {
				symbol.Attributes, symbol.Modifiers = attributes, r.modifiers(item, item.Field("name"))
			}
			attributes = nil
		}
	}
}

func (r treeReader) rustItem(n cst.Node, start int, at place) *Symbol {
	name, body := n.Field("name"), n.Field("body")
	switch n.Type() {
	case "function_item", "function_signature_item":
		return r.rustFunction(r.add(Function, name, start, n, at), n, at)
	case "struct_item", "enum_item", "union_item", "trait_item", "type_item":
		symbol := r.add(Type, name, start, n, at)
		symbol.Abstract = n.Type() == "trait_item"
		symbol.Supers, symbol.Type = r.typeNames(n.Field("bounds")), r.tokens(n.Field("type"))
		public := at.public && n.Is("enum_item", "trait_item")
		r.rustItems(body, place{owner: symbol.Name, test: at.test, public: public})
		return symbol
	case "field_declaration", "enum_variant", "const_item", "static_item", "macro_definition":
		kind := Constant
		if n.Type() == "field_declaration" {
			kind = Field
		} else if n.Type() == "static_item" {
			kind = Variable
		}
		symbol := r.add(kind, name, start, n, at)
		r.setValue(symbol, n.Field("type", "body"), n.Field("value"))
		return symbol
	case "impl_item":
		traits := r.typeNames(n.Field("trait"))
		owner := append(r.typeNames(n.Field("type")), r.tokens(n.Field("type")).String())[0]
		r.rustItems(body, place{owner: owner, supers: traits, public: len(traits) > 0, test: at.test})
	case "mod_item", "foreign_mod_item":
		r.rustItems(body, place{test: at.test})
	case "use_declaration":
		for _, use := range RustUses(n) {
			r.addImport(use, n)
		}
	default:
		if !at.test {
			r.file.TopLevel = r.collect(r.file.TopLevel, n)
		}
	}
	return nil
}

func (r treeReader) rustFunction(symbol *Symbol, n cst.Node, at place) *Symbol {
	symbol.Type, symbol.Supers = r.tokens(n.Field("return_type")), at.supers
	for _, param := range n.Field("parameters").Parts() {
		if pattern := r.tokens(param.Field("pattern")); param.Type() == "self_parameter" || pattern.Has("self") {
			symbol.Receiver = "self"
		} else if param.Type() == "parameter" {
			symbol.Params = append(symbol.Params, Param{Name: pattern.String(), Type: r.tokens(param.Field("type"))})
		}
	}
	statements := n.Field("body").Parts()
	symbol.Abstract = n.Type() == "function_signature_item"
	tail := last(statements)
	isStatement := strings.HasSuffix(tail.Type(), "_statement") || tail.Is("let_declaration", "return_expression")
	if symbol.Type == nil || !tail.Exists() || isStatement {
		symbol.Body = r.nodes(statements...)
		return symbol
	}
	result := r.result(tail)
	result.Tokens, result.Lines = result.Value, result.Value.Lines()
	symbol.Body = append(r.nodes(without(statements, tail)...), result.adopt())
	return symbol
}

// RustUses flattens a use declaration into one import a name.
func RustUses(declaration cst.Node) []Import {
	return flattenUse(nil, "", declaration.Field("argument"))
}

func flattenUse(uses []Import, prefix string, n cst.Node) []Import {
	compact := func(n cst.Node) string { return strings.Join(strings.Fields(n.Text()), "") }
	switch n.Type() {
	case "scoped_use_list":
		return flattenUse(uses, prefix+compact(n.Field("path"))+"::", n.Field("list"))
	case "use_list":
		for _, part := range n.Parts() {
			uses = flattenUse(uses, prefix, part)
		}
		return uses
	case "use_as_clause":
		path := strings.TrimSuffix(prefix+compact(n.Field("path")), "::self")
		if alias := n.Field("alias").Text(); alias != "_" {
			return append(uses, Import{Path: path, Name: alias})
		}
		return append(uses, Import{Path: path})
	}
	path := strings.TrimSuffix(prefix+compact(n), "::self")
	return append(uses, Import{Path: path, Name: path[strings.LastIndexByte(path, ':')+1:]})
}

// macro reads a macro's arguments, which the grammar leaves as bare tokens.
func (r treeReader) macro(n cst.Node) *Node {
	node := &Node{Kind: Call}
	node.Name, node.Target = r.callee(n.Field("macro"))
	if group := r.tokens(n.Child("token_tree")); len(group) >= 2 {
		node.Args, node.Inner = splitArguments(group[1:len(group)-1]), callsAmong(group, 0)
	}
	return node
}

func splitArguments(tokens Tokens) []Tokens {
	var args []Tokens
	depth, from := 0, 0
	for i, token := range tokens {
		switch token.Text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		case ",":
			if depth == 0 {
				args, from = append(args, tokens[from:i]), i+1
			}
		}
	}
	if from < len(tokens) {
		args = append(args, tokens[from:])
	}
	return args
}

// callsAmong finds the calls in bare tokens, so that the body of a select! or a lazy_static! is not a blind spot.
func callsAmong(tokens Tokens, depth int) []*Node {
	const maxDepth = 20
	var calls []*Node
	for i := 0; i+1 < len(tokens) && depth < maxDepth; i++ {
		open := i + 1
		if tokens[open].Text == "!" {
			open++
		}
		length := tokens[open:].Bracketed()
		if tokens[i].Kind != Ident || length == 0 {
			continue
		}
		from := i
		for from >= 2 && (tokens[from-1].Text == "." || tokens[from-1].Text == "::") && tokens[from-2].Kind == Ident {
			from -= 2
		}
		call, inside := newNode(Call, tokens[from:open+length]), tokens[open+1:open+length-1]
		call.Name, call.Target = tokens[i].Text, tokens[from:max(from, i-1)]
		call.Args, call.Inner = splitArguments(inside), callsAmong(inside, depth+1)
		calls, i = append(calls, call.adopt()), open+length-1
	}
	return calls
}
