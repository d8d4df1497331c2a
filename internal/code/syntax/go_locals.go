package syntax

import (
	"go/ast"
	"go/token"
)

// localFinder walks a Go declaration and records its locals.
type localFinder struct {
	goReader
	// scope is the innermost block. It is nil outside functions.
	scope ast.Node
}

// Visit implements ast.Visitor.
func (f *localFinder) Visit(node ast.Node) ast.Visitor {
	switch n := node.(type) {
	case nil, *ast.Ident, *ast.BasicLit:
		return nil
	case *ast.FuncDecl, *ast.FuncLit, *ast.BlockStmt, *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt,
		*ast.CaseClause, *ast.CommClause:
		return &localFinder{f.goReader, n}
	case *ast.StructType, *ast.InterfaceType:
		return &localFinder{f.goReader, n} // the names of their members hide nothing outside them
	case *ast.RangeStmt:
		inner := &localFinder{f.goReader, n}
		if n.Tok == token.DEFINE {
			inner.add(n.Key, n.X, Local{})
			inner.add(n.Value, n.X, Local{Value: f.tokens(n.X), Element: true})
		}
		return inner
	case *ast.TypeSwitchStmt:
		f.typeSwitch(n)
		return &localFinder{f.goReader, n}
	}
	if f.scope != nil {
		f.declare(node)
	}
	return f
}

func (f *localFinder) declare(node ast.Node) {
	switch n := node.(type) {
	case *ast.Field:
		for _, name := range n.Names {
			f.add(name, n, Local{Type: f.tokens(n.Type)})
		}
	case *ast.TypeSpec:
		f.add(n.Name, n.Name, Local{})
	case *ast.ValueSpec:
		for i, name := range n.Names {
			local := f.assigned(i, n.Values)
			local.Type = f.tokens(n.Type)
			f.add(name, n, local)
		}
	case *ast.AssignStmt:
		for i, name := range n.Lhs {
			if n.Tok == token.DEFINE {
				f.add(name, n, f.assigned(i, n.Rhs))
			}
		}
	}
}

func (f *localFinder) assigned(i int, values []ast.Expr) Local {
	switch {
	case len(values) == 1:
		return Local{Value: f.tokens(values[0]), Result: i}
	case i < len(values):
		return Local{Value: f.tokens(values[i])}
	}
	return Local{}
}

// typeSwitch gives the switch's variable the type of each clause that names one.
func (f *localFinder) typeSwitch(n *ast.TypeSwitchStmt) {
	assign, ok := n.Assign.(*ast.AssignStmt)
	if !ok {
		return
	}
	for _, statement := range n.Body.List {
		if clause, ok := statement.(*ast.CaseClause); ok && len(clause.List) == 1 {
			inner := localFinder{f.goReader, clause}
			inner.add(assign.Lhs[0], clause.List[0], Local{Type: f.tokens(clause.List[0])})
		}
	}
}

// add records a local that is visible from the end of after.
func (f *localFinder) add(name ast.Expr, after ast.Node, local Local) {
	if tokens := f.tokens(name); len(tokens) == 1 {
		local.Name, local.From, local.To = tokens[0], int(after.End())-f.base, int(f.scope.End())-f.base
		f.file.Locals = append(f.file.Locals, local)
	}
}
