package graph

import (
	"context"
	"slices"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// resolver works out what names mean, for one question and on one goroutine.
type resolver struct {
	*Graph
	ctx context.Context
	// The maps remember answers. An answer is empty while it is being worked out, which ends any cycle.
	types   map[*syntax.Token]typ
	globals map[globalKey]meaning
	members map[memberKey][]Decl
	supers  map[ID][]Decl
	depth   int
	// inTests is set where the code in question is a test, which may use what other tests declare.
	inTests bool
}

// resolver returns a resolver for the code of a file.
func (g *Graph) resolver(ctx context.Context, path string) *resolver {
	return &resolver{
		Graph: g, ctx: ctx, inTests: g.tree.Role(path) == source.RoleTest,
		types: map[*syntax.Token]typ{}, globals: map[globalKey]meaning{},
		members: map[memberKey][]Decl{}, supers: map[ID][]Decl{},
	}
}

// maxDepth bounds the chain of look-ups behind one answer, so that no input can exhaust the stack.
const maxDepth = 100

// remember returns the answer for a key, and works it out the first time.
func remember[K comparable, V any](r *resolver, answers map[K]V, key K, work func() V) V {
	answer, known := answers[key]
	if known || r.depth == maxDepth {
		return answer
	}
	answers[key] = answer
	r.depth++
	answer = work()
	r.depth--
	answers[key] = answer
	return answer
}

// meaning is what a name stands for. The zero value is anything unknown or outside the repository.
type meaning struct {
	// decls has several entries for overloads, and for variants of different platforms.
	decls []Decl
	// receiver is the declared type in which a member was looked up, where a subtype may stand in for it.
	receiver Decl
	// module is a Go package's folder, or the file of a module of another language.
	module string
	local  *syntax.Local
}

func (m meaning) found() bool { return len(m.decls) > 0 || m.module != "" }

func (m meaning) isType() bool { return len(m.decls) > 0 && m.decls[0].Kind == syntax.Type }

// use says what the token at an index of a symbol refers to. It is nothing for a name that is being declared.
func (r *resolver) use(in Decl, at int) meaning {
	tokens := in.Tokens
	if tokens[at].Kind != syntax.Ident || declaresItself(in, at) {
		return meaning{}
	}
	if named, isKey := r.key(in, at); isKey {
		return named
	}
	if at+1 == len(tokens) || tokens[at+1].Text != "(" {
		return r.named(in, tokens[:at+1], false)
	}
	return r.called(in, tokens[:at+1], tokens[at+2:at+max(tokens[at+1:].Bracketed(), 2)])
}

// declaresItself reports whether a token is the name in the symbol's own header.
func declaresItself(in Decl, at int) bool {
	isName := func(t syntax.Token) bool { return t.Text == in.Name && int(t.Line) >= in.Line }
	return isName(in.Tokens[at]) && !slices.ContainsFunc(in.Tokens[:at], isName)
}

// key resolves the key of a literal, such as Entry{Term: 1}, and knows a keyword argument for no use of anything.
func (r *resolver) key(in Decl, at int) (named meaning, isKey bool) {
	tokens := in.Tokens
	if at == 0 || at+1 == len(tokens) {
		return meaning{}, false
	}
	before, after := tokens[at-1].Text, tokens[at+1].Text
	if in.family() == syntax.Python {
		return meaning{}, after == "=" && (before == "(" || before == ",")
	}
	if after != ":" || before != "{" && before != "," {
		return meaning{}, false
	}
	open := opener(tokens[:at])
	if open < 1 || tokens[open].Text != "{" {
		return meaning{}, true
	}
	if tokens[open-1].Kind == syntax.Ident {
		if literal := r.named(in, tokens[:open], false); literal.isType() {
			return meaning{decls: r.member(literal.decls[0], tokens[at].Text, false)}, true
		}
	}
	// What is left is the key of an unknown type, unless it ends a list of cases.
	line := tokens[:at].Within(syntax.Lines{Line: int(tokens[at].Line), EndLine: int(tokens[at].Line)})
	return meaning{}, !line.Has("case")
}

// called resolves the name that ends code as a call with the given arguments.
func (r *resolver) called(in Decl, code, arguments syntax.Tokens) meaning {
	named := r.named(in, code, true)
	if named.isType() && in.family() != syntax.Go {
		class := named.decls[0]
		for _, name := range constructorNames(class.Name) {
			if constructors := filter(r.ownMembers(class, name), Decl.Callable); len(constructors) > 0 {
				named = meaning{decls: constructors}
			}
		}
	}
	if len(named.decls) > 1 {
		count := len(split(arguments))
		named.decls = narrow(named.decls, func(d Decl) bool { return len(d.Params) == count })
	}
	return named
}

// named resolves the name that ends code.
func (r *resolver) named(in Decl, code syntax.Tokens, isCall bool) meaning {
	last := len(code) - 1
	name := code[last].Text
	if last == 0 || !code[last-1].Selects() || code[last-1].Text == "->" && in.family() != syntax.C {
		return r.bare(in, code[last], isCall)
	}
	qualifier := code[:last-1]
	of := r.typeOf(in, qualifier)
	switch {
	case of.module != "":
		return r.inModule(in, of.module, name)
	case of.known():
		named := meaning{decls: r.member(of.Decl, name, isCall)}
		// super.f() and Base::f() name one function, whatever overrides it.
		if code[last-1].Text != "::" && qualifier.LastName() != "super" && !endsWith(qualifier, "super") {
			named.receiver = of.Decl
		}
		return named
	case code[last-1].Text == "::" && in.family() == syntax.C:
		return r.inNamespace(in, qualifier.LastName(), name, false)
	}
	return meaning{}
}

// bare resolves a name that has no qualifier: a local, else a member of the class around it, else a global.
func (r *resolver) bare(in Decl, name syntax.Token, isCall bool) meaning {
	// Java keeps methods and variables apart.
	if local := r.local(in, name); local != nil && (!isCall || in.family() != syntax.Java || local.Name == name) {
		return meaning{local: local}
	}
	for _, class := range r.classesAround(in) {
		if decls := r.member(class, name.Text, isCall); len(decls) > 0 && name.Text != class.Name {
			return meaning{decls: decls, receiver: class}
		}
	}
	return r.global(in.Path, name.Text, false)
}

// classesAround lists, innermost first, the classes whose members a symbol may name without a qualifier.
func (r *resolver) classesAround(in Decl) []Decl {
	if in.family() != syntax.Java && in.family() != syntax.C {
		return nil
	}
	const deepest = 4
	var classes []Decl
	for in.Owner != "" && len(classes) < deepest {
		in = r.owner(in)
		classes = append(classes, in)
	}
	return classes
}

// local returns the innermost local that a name can mean.
func (r *resolver) local(in Decl, name syntax.Token) *syntax.Local {
	if len(in.Tokens) == 0 {
		return nil
	}
	locals := in.File.LocalsNear(name)
	var innermost *syntax.Local
	for i := range locals {
		local, offset := &locals[i], int(name.Offset)
		if local.Name.Offset == name.Offset {
			return local
		}
		// Python assigns to one variable again and again, and a declared type stays.
		keeps := in.family() == syntax.Python && innermost != nil && len(innermost.Type) > 0 && innermost.To == local.To
		if local.From <= offset && offset < local.To && (innermost == nil || local.From >= innermost.From) && !keeps {
			innermost = local
		}
	}
	return innermost
}
