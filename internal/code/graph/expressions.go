package graph

import (
	"github.com/testplan/testplan/internal/code/syntax"
)

// valueType returns the type of a whole expression.
func (r *resolver) valueType(in Decl, value syntax.Tokens) typ {
	if len(value) == 0 {
		return typ{}
	}
	switch value[0].Text {
	case "<-":
		return r.elementOf(r.typeOf(in, value))
	case "(":
		end := closer(value)
		mayCast := in.family() == syntax.C || in.family() == syntax.Java
		if mayCast && end > 0 && end+1 < len(value) && (value[end+1].Kind != syntax.Punct || value[end+1].Text == "(") {
			return r.declaredType(in, value[1:end])
		}
	}
	return r.typeOf(in, value)
}

// typeOf returns the type of the operand that ends code. For the name of a type or a module, that is the thing itself.
func (r *resolver) typeOf(in Decl, code syntax.Tokens) typ {
	if len(code) == 0 {
		return typ{}
	}
	last := len(code) - 1
	return remember(r, r.types, &code[last], func() typ {
		switch token := code[last]; {
		case token.Text == "?" || token.Text == "!":
			return r.typeOf(in, code[:last])
		case token.Nesting() < 0:
			return r.bracketedType(in, code)
		case angles(token) < 0:
			if name, arguments := cutTypeArguments(code); len(arguments) > 0 {
				return r.typeOf(in, name)
			}
		case token.Kind == syntax.Ident || token.Kind == syntax.Keyword:
			return r.nameType(in, code)
		}
		return typ{}
	})
}

func (r *resolver) nameType(in Decl, code syntax.Tokens) typ {
	last := len(code) - 1
	name, qualified := code[last].Text, last > 0 && code[last-1].Selects()
	switch {
	case qualified && (name == "await" || name == "this"):
		return r.typeOf(in, code[:last-1])
	case qualified || in.Owner == "":
	case name == "Self" || name == in.Receiver && in.family() != syntax.Go:
		return typ{Decl: r.owner(in)}
	case name == "super" && in.family() != syntax.Rust:
		return r.parentOf(in)
	}
	if name == "super" && in.Test && !r.outline(r.ctx, in.Path).isTest && !qualified {
		return typ{module: in.Path} // the parent of a module of tests within a file is that file
	}
	named := r.named(in, code, false)
	switch {
	case named.local != nil:
		return r.localType(in, named.local)
	case len(named.decls) > 0:
		return r.symbolType(named.decls[0])
	}
	return typ{module: named.module}
}

func (r *resolver) parentOf(method Decl) typ {
	if supers := r.supersOf(r.owner(method)); len(supers) > 0 {
		return typ{Decl: supers[0]}
	}
	return typ{}
}

func (r *resolver) localType(in Decl, local *syntax.Local) typ {
	inferred := len(local.Type) == 0 || local.Type.Has("auto") || local.Type.Has("var") || local.Type.Has("_")
	switch {
	case local.Name.Text == in.Receiver && in.Owner != "" && int(local.Name.Line) == int(in.Tokens[0].Line):
		return typ{Decl: r.owner(in)}
	case !inferred:
		return r.declaredType(in, local.Type)
	case local.Element:
		return r.elementOf(r.valueType(in, local.Value))
	case local.Result == 0:
		return r.valueType(in, local.Value)
	case endsWith(local.Value, ")"):
		return r.resultType(in, local.Value, local.Result)
	}
	return typ{}
}

// symbolType returns the type that a symbol's name has in an expression.
func (r *resolver) symbolType(d Decl) typ {
	switch {
	case d.Kind == syntax.Type:
		return typ{Decl: d}
	case d.Callable() && !isGetter(d):
		return typ{}
	case len(d.Type) > 0:
		return r.declaredType(d, d.Type)
	case isAssigned(d):
		for _, assignment := range d.Body {
			method := Decl{d.File.SymbolAt(assignment.Line), d.Path, d.File}
			if t := r.valueType(method, assignment.Value); t.known() || t.element != nil {
				return t
			}
		}
	case d.Kind == syntax.Constant && d.Owner != "" && d.family() == syntax.Java:
		return typ{Decl: r.owner(d)} // a member of an enum
	}
	return r.valueType(d, d.Value)
}

// isGetter reports whether a method is read like a field.
func isGetter(d Decl) bool {
	header := d.Tokens.Within(syntax.Lines{Line: 1, EndLine: d.Line})
	return d.family() == syntax.Python && (header.Has("property") || header.Has("cached_property")) ||
		d.family() == syntax.JavaScript && d.Name != "get" && header.Has("get")
}

// bracketedType returns the type of a call, an index, a literal or an expression in parentheses.
func (r *resolver) bracketedType(in Decl, code syntax.Tokens) typ {
	last := len(code) - 1
	open := opener(code[:last])
	if open < 0 {
		return typ{}
	}
	before, inside := code[:open], code[open+1:last]
	follows := open > 0 && code[open-1].Line == code[open].Line && endsOperand(code[open-1])
	switch {
	case code[last].Text == "}":
		return r.literalType(in, before)
	case code[last].Text == "]" && !follows:
		return typ{}
	case code[last].Text == "]" && (inside.Has(":") || inside.Has("..")):
		return r.typeOf(in, before)
	case code[last].Text == "]":
		return r.elementOf(r.typeOf(in, before))
	case endsWith(before, "."):
		return r.declaredType(in, inside) // Go's type assertion
	case follows:
		return r.resultType(in, code, 0)
	}
	return r.valueType(in, inside)
}

func endsOperand(token syntax.Token) bool {
	return token.Kind == syntax.Ident || token.Nesting() < 0 || angles(token) < 0 || token.Text == "?"
}

// literalType returns the type of a literal whose braces follow before.
func (r *resolver) literalType(in Decl, before syntax.Tokens) typ {
	if len(before) == 0 || before[len(before)-1].Kind != syntax.Ident {
		return typ{}
	}
	start := pathStart(before)
	t, prefix := r.declaredType(in, before[start:]), before[:start]
	if endsWith(prefix, "*") {
		prefix = prefix[:start-1]
	}
	if endsWith(prefix, "]") {
		return typ{element: &t}
	}
	return t
}

// resultType returns the type of one result of the call that ends code.
func (r *resolver) resultType(in Decl, code syntax.Tokens, result int) typ {
	open := opener(code[:len(code)-1])
	if open < 1 {
		return typ{}
	}
	callee, typeArguments := cutTypeArguments(code[:open])
	arguments := code[open+1 : len(code)-1]
	if len(callee) == 0 || callee[len(callee)-1].Kind != syntax.Ident {
		return typ{}
	}
	named := r.called(in, callee, arguments)
	if len(named.decls) == 0 {
		if result > 0 || named.local != nil {
			return typ{}
		}
		return r.libraryResult(in, callee, typeArguments, arguments)
	}
	switch d := named.decls[0]; {
	case d.Kind == syntax.Type:
		return typ{Decl: d}
	case !d.Callable():
		return typ{}
	case isConstructor(d):
		return typ{Decl: r.owner(d)}
	default:
		return r.declaredType(d, nthResult(d, result))
	}
}

// nthResult picks one result from a function's declared results.
func nthResult(function Decl, n int) syntax.Tokens {
	results := []syntax.Tokens{function.Type}
	if function.family() == syntax.Go && len(function.Type) > 2 && function.Type[0].Text == "(" {
		results = split(function.Type[1 : len(function.Type)-1])
	}
	isNamed := func(result syntax.Tokens) bool {
		return len(result) > 1 && result[0].Kind == syntax.Ident && result[0].End() < int(result[1].Offset)
	}
	if n >= len(results) {
		return nil
	}
	// In (a, b T) the type of a stands after b.
	for _, result := range results[n:] {
		if function.family() == syntax.Go && isNamed(result) {
			return result[1:]
		}
	}
	return results[n]
}

// libraryResult returns the type of a call to a function that is not in the repository.
func (r *resolver) libraryResult(in Decl, callee, typeArguments, arguments syntax.Tokens) typ {
	last := len(callee) - 1
	name := callee[last].Text
	var qualifier syntax.Tokens
	if last > 0 && callee[last-1].Selects() {
		qualifier = callee[:last-1]
	}
	switch {
	case name == "super" && in.Owner != "":
		return r.parentOf(in)
	case makers.Holds(name) && len(typeArguments) > 0:
		return r.declaredType(in, typeArguments)
	case makers.Holds(name) && in.family() == syntax.Go:
		return r.declaredType(in, arguments)
	case name == "Some" || name == "Ok" || pointers.Holds(qualifier.LastName()):
		return r.valueType(in, arguments)
	}
	switch receiver := r.typeOf(in, qualifier); {
	case keepers.Holds(name):
		return receiver
	case takers.Holds(name) && receiver.element != nil:
		return *receiver.element
	case name == "get" && in.family() == syntax.C:
		return receiver // the get of a smart pointer
	}
	return typ{}
}
