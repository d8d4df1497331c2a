package syntax

import (
	"go/ast"
	"go/token"
)

func (r goReader) nodes(statements ...ast.Stmt) []*Node {
	var nodes []*Node
	for _, statement := range statements {
		nodes = r.collect(nodes, statement)
	}
	return nodes
}

func (r goReader) inner(expressions ...ast.Expr) []*Node {
	var nodes []*Node
	for _, expression := range expressions {
		nodes = r.collect(nodes, expression)
	}
	return nodes
}

// collect appends the outermost nodes at or under root.
func (r goReader) collect(nodes []*Node, root ast.Node) []*Node {
	if root == nil {
		return nodes
	}
	ast.Inspect(root, func(at ast.Node) bool {
		var node *Node
		switch at := at.(type) {
		case nil, *ast.Ident, *ast.BasicLit:
			return false
		case ast.Stmt:
			node = r.statement(at)
		default:
			node = r.expression(at)
		}
		if node != nil {
			node.Tokens = r.tokens(at)
			node.Lines = node.Tokens.Lines()
			nodes = append(nodes, node.adopt())
		}
		return node == nil
	})
	return nodes
}

func (r goReader) list(expressions []ast.Expr) Tokens {
	if len(expressions) == 0 {
		return nil
	}
	return r.span(expressions[0].Pos(), expressions[len(expressions)-1].End())
}

func (r goReader) each(expressions []ast.Expr) []Tokens {
	var runs []Tokens
	for _, expression := range expressions {
		runs = append(runs, r.tokens(expression))
	}
	return runs
}

func (r goReader) statement(statement ast.Stmt) *Node {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		inner := append(r.inner(s.Lhs...), r.inner(s.Rhs...)...)
		return &Node{Kind: Assign, Name: s.Tok.String(), Target: r.list(s.Lhs), Value: r.list(s.Rhs), Inner: inner}
	case *ast.IncDecStmt:
		return &Node{Kind: Assign, Name: s.Tok.String(), Target: r.tokens(s.X), Inner: r.inner(s.X)}
	case *ast.ReturnStmt:
		return &Node{Kind: Return, Value: r.list(s.Results), Args: r.each(s.Results), Inner: r.inner(s.Results...)}
	case *ast.BranchStmt:
		return &Node{Kind: Jump, Name: s.Tok.String()}
	case *ast.DeferStmt:
		return &Node{Kind: Defer, Body: r.inner(s.Call)}
	case *ast.GoStmt:
		return &Node{Kind: Spawn, Body: r.inner(s.Call)}
	case *ast.SendStmt:
		return &Node{Kind: Send, Target: r.tokens(s.Chan), Value: r.tokens(s.Value), Inner: r.inner(s.Chan, s.Value)}
	case *ast.BlockStmt:
		return &Node{Kind: Block, Body: r.nodes(s.List...)}
	}
	return r.control(statement)
}

func (r goReader) control(statement ast.Stmt) *Node {
	switch s := statement.(type) {
	case *ast.IfStmt:
		inner := r.collect(r.nodes(s.Init), s.Cond)
		node := &Node{Kind: If, Value: r.tokens(s.Cond), Inner: inner, Body: r.nodes(s.Body.List...)}
		if block, ok := s.Else.(*ast.BlockStmt); ok {
			node.Else = r.nodes(block.List...)
		} else {
			node.Else = r.nodes(s.Else)
		}
		return node
	case *ast.ForStmt:
		inner := r.collect(r.collect(r.nodes(s.Init), s.Cond), s.Post)
		return &Node{Kind: Loop, Value: r.tokens(s.Cond), Inner: inner, Body: r.nodes(s.Body.List...)}
	case *ast.RangeStmt:
		node := &Node{Kind: Loop, Value: r.tokens(s.X), Inner: r.inner(s.X), Body: r.nodes(s.Body.List...)}
		if s.Key != nil {
			node.Target = r.span(s.Key.Pos(), s.TokPos)
		}
		return node
	case *ast.SwitchStmt:
		inner := r.collect(r.nodes(s.Init), s.Tag)
		return &Node{Kind: Switch, Name: "switch", Value: r.tokens(s.Tag), Inner: inner, Body: r.nodes(s.Body.List...)}
	case *ast.TypeSwitchStmt:
		inner, cases := r.nodes(s.Init, s.Assign), r.nodes(s.Body.List...)
		return &Node{Kind: Switch, Name: "switch", Value: r.tokens(s.Assign), Inner: inner, Body: cases}
	case *ast.SelectStmt:
		return &Node{Kind: Switch, Name: "select", Body: r.nodes(s.Body.List...)}
	case *ast.CaseClause:
		return &Node{Kind: Case, Value: r.list(s.List), Inner: r.inner(s.List...), Body: r.nodes(s.Body...)}
	case *ast.CommClause:
		return &Node{Kind: Case, Value: r.tokens(s.Comm), Inner: r.nodes(s.Comm), Body: r.nodes(s.Body...)}
	}
	return nil
}

func (r goReader) expression(expression ast.Node) *Node {
	switch e := expression.(type) {
	case *ast.CallExpr:
		node := &Node{Kind: Call, Args: r.each(e.Args), Inner: append(r.inner(e.Fun), r.inner(e.Args...)...)}
		node.Name, node.Target = r.callee(e.Fun)
		return node
	case *ast.FuncLit:
		return &Node{Kind: Closure, Body: r.nodes(e.Body.List...)}
	case *ast.KeyValueExpr:
		key := r.tokens(e.Key).String()
		return &Node{Kind: Init, Name: key, Value: r.tokens(e.Value), Inner: r.inner(e.Key, e.Value)}
	case *ast.ValueSpec:
		names := r.span(e.Pos(), e.Names[len(e.Names)-1].End())
		return &Node{Kind: Assign, Name: ":=", Target: names, Value: r.list(e.Values), Inner: r.inner(e.Values...)}
	case *ast.UnaryExpr:
		if e.Op == token.ARROW {
			return &Node{Kind: Receive, Target: r.tokens(e.X), Inner: r.inner(e.X)}
		}
	}
	return nil
}

func (r goReader) callee(function ast.Expr) (name string, receiver Tokens) {
	switch f := ast.Unparen(function).(type) {
	case *ast.Ident:
		return f.Name, nil
	case *ast.SelectorExpr:
		return f.Sel.Name, r.tokens(f.X)
	case *ast.IndexExpr:
		return r.callee(f.X)
	case *ast.IndexListExpr:
		return r.callee(f.X)
	}
	return "", nil
}
