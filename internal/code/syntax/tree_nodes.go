package syntax

import (
	"slices"

	"github.com/testplan/testplan/internal/code/syntax/cst"
)

// The grammars name the same things much alike, so one reader serves them all.

// nodes returns the outermost nodes at or under each root.
func (r treeReader) nodes(roots ...cst.Node) []*Node {
	var nodes []*Node
	for _, root := range roots {
		nodes = r.collect(nodes, root)
	}
	return nodes
}

// body returns the statements of a block, or the single statement that stands in for one.
func (r treeReader) body(n cst.Node) []*Node {
	if n.Type() == "else_clause" {
		n = n.First()
	}
	if isBlock(n) {
		return r.nodes(n.Parts()...)
	}
	return r.nodes(n)
}

func isBlock(n cst.Node) bool {
	return n.Is("block", "statement_block", "compound_statement", "constructor_body",
		"switch_block", "switch_body", "match_block")
}

func (r treeReader) collect(nodes []*Node, n cst.Node) []*Node {
	if !n.Named() || n.Leaf() || n.Is("string", "template_string") {
		return nodes
	}
	node := r.control(n)
	if node == nil {
		node = r.action(n)
	}
	if node == nil {
		for child := range n.Children() {
			nodes = r.collect(nodes, child)
		}
		return nodes
	}
	node.Tokens = r.tokens(n)
	if len(node.Tokens) == 0 {
		return nodes
	}
	node.Lines = node.Tokens.Lines()
	return append(nodes, node.adopt())
}

// bare returns the tokens of a condition without the parentheses that the language demands.
func (r treeReader) bare(n cst.Node) Tokens {
	switch n.Type() {
	case "condition_clause":
		n = n.Field("value")
	case "parenthesized_expression", "expression_statement":
		n = n.First()
	case "empty_statement":
		return nil
	}
	return r.tokens(n)
}

func (r treeReader) control(n cst.Node) *Node {
	switch n.Type() {
	case "if_statement", "if_expression":
		return r.branch(n)
	case "for_statement", "for_expression", "for_in_statement", "enhanced_for_statement", "for_range_loop",
		"while_statement", "while_expression", "do_statement", "loop_expression":
		body := n.Field("body")
		return &Node{
			Kind: Loop, Value: r.bare(n.Field("condition", "right", "value")),
			Target: r.tokens(n.Field("left", "pattern", "name", "declarator")),
			Inner:  r.nodes(without(n.Parts(), body)...), Body: r.body(body),
		}
	case "switch_statement", "switch_expression", "match_expression", "match_statement":
		subject := n.Field("condition", "value", "subject")
		cases := r.body(n.Field("body"))
		return &Node{Kind: Switch, Name: r.firstWord(n), Value: r.bare(subject), Inner: r.nodes(subject), Body: cases}
	case "case_statement", "switch_case", "switch_default", "switch_block_statement_group", "switch_rule",
		"match_arm", "case_clause":
		return r.arm(n)
	case "try_statement", "try_with_resources_statement":
		resources, body := n.Field("resources"), n.Field("body")
		clauses := r.nodes(without(n.Parts(), resources, body)...)
		return &Node{
			Kind: Try, Value: r.tokens(resources), Inner: r.nodes(resources), Body: r.body(body), Else: clauses,
		}
	case "catch_clause", "except_clause", "except_group_clause":
		node := &Node{Kind: Catch, Body: r.body(last(n.Parts()))}
		if !isBlock(n.First()) {
			node.Value = r.tokens(n.First())
		}
		return node
	case "finally_clause":
		return &Node{Kind: Defer, Body: r.body(n.First())}
	case "synchronized_statement", "with_statement":
		held, body := n.First(), r.body(n.Field("body"))
		return &Node{Kind: With, Name: r.firstWord(n), Value: r.bare(held), Inner: r.nodes(held), Body: body}
	case "closure_expression", "lambda", "lambda_expression", "arrow_function", "function_expression",
		"function_declaration", "generator_function", "function_definition",
		"function_item", "method_definition", "method_declaration":
		return &Node{Kind: Closure, Body: r.body(n.Field("body"))}
	case "async_block":
		return &Node{Kind: Closure, Body: r.body(n.First())}
	case "block", "statement_block", "compound_statement":
		return &Node{Kind: Block, Body: r.body(n)}
	}
	return nil
}

// firstWord is the keyword that opens a statement.
func (r treeReader) firstWord(n cst.Node) string {
	for child := range n.Children() {
		if !child.Named() && child.Type() != "async" {
			return child.Type()
		}
	}
	return ""
}

func (r treeReader) branch(n cst.Node) *Node {
	condition := n.Field("condition")
	node := &Node{Kind: If, Value: r.bare(condition), Inner: r.nodes(condition), Body: r.body(n.Field("consequence"))}
	// Python lists its elif and else clauses side by side, where the others nest them.
	for _, clause := range slices.Backward(n.Parts()) {
		switch {
		case clause.Type() == "elif_clause":
			elif := r.branch(clause)
			elif.Else, elif.Tokens = node.Else, r.file.Tokens.Between(clause.Start(), n.End())
			elif.Lines = elif.Tokens.Lines()
			node.Else = []*Node{elif.adopt()}
		case clause.Role() == "alternative":
			node.Else = r.body(clause)
		}
	}
	return node
}

func (r treeReader) arm(n cst.Node) *Node {
	node := &Node{Kind: Case}
	for _, part := range n.Parts() {
		switch {
		case part.Type() == "switch_label":
			node.Value = r.tokens(part.First())
		case part.Is("match_pattern", "case_pattern") || part.Role() == "value" && n.Type() != "match_arm":
			node.Value, node.Inner = r.tokens(part), r.nodes(part)
		default:
			node.Body = append(node.Body, r.body(part)...)
		}
	}
	if node.Value.Key() == "_" {
		node.Value = nil
	}
	return node
}

func (r treeReader) action(n cst.Node) *Node {
	switch n.Type() {
	case "call_expression", "call", "method_invocation", "explicit_constructor_invocation", "new_expression",
		"object_creation_expression":
		return r.call(n)
	case "macro_invocation":
		return r.macro(n)
	case "assignment_expression", "assignment", "augmented_assignment", "augmented_assignment_expression",
		"compound_assignment_expr":
		node := r.assign("=", n.Field("left"), n.Field("right"))
		if operator := n.Field("operator"); operator.Exists() {
			node.Name = operator.Type()
		}
		return node
	case "update_expression":
		return r.assign(r.firstWord(n), n.First(), cst.Node{})
	case "let_declaration":
		return r.let(n)
	case "variable_declarator", "named_expression", "init_declarator":
		return r.assign(":=", CName(n.Field("name", "declarator")), n.Field("value"))
	case "function_declarator":
		// In a body, `Guard held(mutex);` makes an object, though it reads as a prototype.
		return r.assign(":=", n.Field("declarator"), n.Field("parameters"))
	case "pair", "keyword_argument", "field_initializer", "initializer_pair":
		name := r.tokens(n.Field("key", "name", "field", "designator"))
		value := r.tokens(n.Field("value"))
		node := &Node{Kind: Init, Name: name.LastName(), Value: value, Inner: r.nodes(n.Parts()...)}
		if len(name) == 1 && name[0].Kind == String {
			node.Name = unquote(name[0].Text)
		}
		return node
	}
	return r.exit(n)
}

func (r treeReader) exit(n cst.Node) *Node {
	var node Node
	switch n.Type() {
	case "break_statement", "continue_statement", "goto_statement", "break_expression", "continue_expression":
		return &Node{Kind: Jump, Name: r.firstWord(n), Inner: r.nodes(n.First())}
	case "return_statement", "return_expression", "co_return_statement":
		return r.result(n.First())
	case "throw_statement", "raise_statement", "try_expression":
		node = Node{Kind: Throw, Name: r.firstWord(n)}
	case "await_expression", "await", "co_await_expression":
		node = Node{Kind: Await}
	default:
		return nil
	}
	node.Value, node.Inner = r.tokens(n.First()), r.nodes(n.First())
	return &node
}

func (r treeReader) result(value cst.Node) *Node {
	node := &Node{Kind: Return, Value: r.tokens(value), Inner: r.nodes(value)}
	if value.Type() == "expression_list" {
		node.Args = r.each(value)
	} else if value.Exists() {
		node.Args = []Tokens{node.Value}
	}
	return node
}

func (r treeReader) assign(operator string, target, value cst.Node) *Node {
	inner := r.nodes(target, value)
	return &Node{Kind: Assign, Name: operator, Target: r.tokens(target), Value: r.tokens(value), Inner: inner}
}

// let gives `let … else` a guard, which is what it is.
func (r treeReader) let(n cst.Node) *Node {
	node := r.assign(":=", n.Field("pattern"), n.Field("value"))
	otherwise := n.Field("alternative")
	if !otherwise.Exists() {
		return node
	}
	condition := r.file.Tokens.Between(n.Start(), n.Field("value").End())
	return &Node{Kind: If, Value: condition, Inner: node.Inner, Body: r.body(otherwise)}
}

func (r treeReader) each(list cst.Node) []Tokens {
	var runs []Tokens
	for _, part := range list.Parts() {
		runs = append(runs, r.tokens(part))
	}
	return runs
}

func (r treeReader) call(n cst.Node) *Node {
	node := &Node{Kind: Call, Args: r.each(n.Field("arguments")), Inner: r.nodes(n.Parts()...)}
	node.Name, node.Target = r.callee(n.Field("function", "name", "constructor", "type"))
	if n.Type() == "method_invocation" {
		node.Target = r.tokens(n.Field("object"))
	}
	return node
}

func (r treeReader) callee(n cst.Node) (name string, receiver Tokens) {
	switch n.Type() {
	case "generic_function", "template_function", "template_method", "template_type", "generic_type",
		"non_null_expression":
		return r.callee(n.First())
	case "field_expression", "member_expression", "attribute", "scoped_identifier", "scoped_type_identifier",
		"qualified_identifier":
		member := last(n.Parts())
		for member.Type() == "qualified_identifier" {
			member = last(member.Parts())
		}
		name, _ = r.callee(member)
		receiver = r.file.Tokens.Between(n.Start(), member.Start())
		return name, receiver[:max(len(receiver)-1, 0)]
	}
	if tokens := r.tokens(n); len(tokens) == 1 {
		return tokens[0].Text, nil
	}
	return "", nil
}

func last(nodes []cst.Node) cst.Node {
	if len(nodes) == 0 {
		return cst.Node{}
	}
	return nodes[len(nodes)-1]
}

func without(nodes []cst.Node, unwanted ...cst.Node) []cst.Node {
	return slices.DeleteFunc(nodes, func(n cst.Node) bool { return slices.Contains(unwanted, n) })
}
