package harmless

import (
	"go/ast"
	"go/token"
	"slices"
)

func offsetOf(pos token.Pos) int { return int(pos) - 1 }

func (b *builder) reduceGo(tree *ast.File) {
	for _, imported := range b.file.Imports {
		b.imports = append(b.imports, binding{Import: imported})
		if imported.Path == "C" {
			b.preambleEnd = imported.Line
		}
	}
	for node := range ast.Preorder(tree) {
		if spec, ok := node.(*ast.TypeSpec); ok && b.scopes.isIndexed(spec.Type) {
			b.scopes.indexed[spec.Name.Name] = true
		}
	}
	// A line break can end a statement, so the ends are part of the form.
	ends, skips := map[int]bool{}, map[int]int{}
	ast.PreorderStack(tree, nil, func(node ast.Node, stack []ast.Node) bool {
		start, end := offsetOf(node.Pos()), offsetOf(node.End())
		switch node := node.(type) {
		case *ast.GenDecl:
			if node.Tok == token.IMPORT && b.preambleEnd == 0 {
				skips[start] = end
				return false
			}
		case *ast.CaseClause, *ast.CommClause:
		case ast.Stmt, ast.Spec:
			ends[end] = true
		case *ast.Field:
			ends[end] = isMember(stack)
		}
		b.scopes.noteGo(node, stack)
		return true
	})
	tokens, resume := b.file.Tokens, 0
	for i, t := range tokens {
		start := int(t.Offset)
		resume = max(resume, skips[start])
		if call, ok := b.logs[start]; ok && start >= resume {
			b.emitLog(call)
			resume = call.end() - 1 // its last token may end a statement
		}
		if start < resume || isTrailingComma(tokens, i, ")]}") || t.Text == ";" && i > 0 && ends[tokens[i-1].End()] {
			continue
		}
		b.emit(t)
		if ends[t.End()] {
			b.mark(markEnd, t)
		}
	}
}

// isMember tells a field of a struct or interface from a parameter.
func isMember(stack []ast.Node) bool {
	switch stack[len(stack)-2].(type) {
	case *ast.StructType, *ast.InterfaceType:
		return true
	}
	return false
}

func (s *scopes) noteGo(node ast.Node, stack []ast.Node) {
	declare := func(name ast.Expr, scope ast.Node, from token.Pos) {
		if name, ok := name.(*ast.Ident); ok && name.Name != "_" {
			s.declare(name.Name, offsetOf(name.Pos()), offsetOf(scope.Pos()), offsetOf(from), offsetOf(scope.End()))
		}
	}
	switch node := node.(type) {
	case *ast.Field:
		for _, name := range node.Names {
			if isMember(stack) {
				s.foreign[offsetOf(name.Pos())] = true
			} else if function, body := signatureOwner(stack); function != nil {
				declare(name, function, body)
			}
		}
	case *ast.AssignStmt:
		for _, name := range node.Lhs {
			if node.Tok == token.DEFINE {
				declare(name, goScope(stack), node.End())
			}
		}
	case *ast.RangeStmt:
		if node.Tok == token.DEFINE {
			declare(node.Key, node, node.Body.Pos())
			declare(node.Value, node, node.Body.Pos())
		}
	case *ast.ValueSpec:
		for _, name := range node.Names {
			if scope := goScope(stack); scope != nil {
				declare(name, scope, node.End())
			}
		}
	case *ast.CompositeLit:
		for _, element := range node.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok && !s.isIndexed(node.Type) {
				if _, named := pair.Key.(*ast.Ident); named {
					s.foreign[offsetOf(pair.Pos())] = true
				}
			}
		}
	}
}

func (s *scopes) isIndexed(kind ast.Expr) bool {
	switch kind := kind.(type) {
	case *ast.MapType, *ast.ArrayType:
		return true
	case *ast.Ident:
		return s.indexed[kind.Name]
	}
	return false
}

// signatureOwner returns the function that a parameter belongs to, and where its name starts to count.
func signatureOwner(stack []ast.Node) (ast.Node, token.Pos) {
	owners := stack[:len(stack)-1]
	signature, inSignature := owners[len(owners)-1].(*ast.FuncType)
	if inSignature {
		owners = owners[:len(owners)-1]
	}
	switch function := owners[len(owners)-1].(type) {
	case *ast.FuncDecl:
		return function, function.Type.End()
	case *ast.FuncLit:
		return function, function.Type.End()
	}
	if inSignature {
		return signature, signature.End()
	}
	return nil, token.NoPos
}

// goScope returns the innermost block, or nil outside any function. A function's body shares its parameters' block.
func goScope(stack []ast.Node) ast.Node {
	for i, node := range slices.Backward(stack) {
		switch node.(type) {
		case *ast.BlockStmt:
			switch stack[i-1].(type) {
			case *ast.FuncDecl, *ast.FuncLit:
				return stack[i-1]
			}
			return node
		case *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.CaseClause, *ast.CommClause:
			return node
		}
	}
	return nil
}
