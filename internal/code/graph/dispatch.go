package graph

import (
	"context"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// maxImplementationFiles bounds the files that are parsed to find the implementations of one method.
const maxImplementationFiles = 8

// dispatchedOn returns the type whose subtypes may answer a call, if the call can go to any but the declared method.
func (r *resolver) dispatchedOn(named meaning) (Decl, bool) {
	if len(named.decls) == 0 || named.decls[0].Kind != syntax.Method {
		return Decl{}, false
	}
	method := named.decls[0]
	switch method.family() {
	case syntax.Go, syntax.Rust:
		if named.receiver.Symbol != nil && named.receiver.Abstract {
			return named.receiver, true
		}
		if !method.Abstract {
			return Decl{}, false
		}
		return r.owner(method), true
	}
	return named.receiver, named.receiver.Symbol != nil && r.canOverride(method)
}

func (r *resolver) canOverride(method Decl) bool {
	has := func(d Decl, modifier string) bool { return slices.Contains(d.Modifiers, modifier) }
	if method.family() == syntax.C {
		// Only the prototype in the class says so.
		return slices.ContainsFunc(r.outline(r.ctx, r.owner(method).Path).members(method.Owner, method.Name),
			func(d Decl) bool { return has(d, "virtual") || d.Tokens.Has("override") })
	}
	return !has(method, "static") && !has(method, "private") && !has(method, "final") && !isConstructor(method)
}

// implementations finds the methods that a call of method on a value of type through may run, nearest first.
// Production code never runs those of the tests.
func (r *resolver) implementations(method, through Decl) []Decl {
	var paths []string
	for _, declarer := range r.declarers(method.family(), method.Name, r.outline(r.ctx, through.Path).isTest) {
		paths = append(paths, declarer.Path)
	}
	paths = slices.Compact(paths)
	source.SortByNearness(paths, []string{through.Path})
	namesIt := func(path string) bool { return r.mentions(path, through.Name) }
	if method.Abstract && method.family() != syntax.Rust {
		paths = preferring(paths, namesIt)
	} else {
		paths = filter(paths, namesIt)
	}
	var found []Decl
	for _, path := range atMost(paths, maxImplementationFiles) {
		for _, other := range r.outline(r.ctx, path).named[method.Name] {
			if (r.inTests || !other.Test) && r.implements(other, method, through) {
				found = append(found, other)
			}
		}
	}
	return found
}

// implements reports whether a call of method on a value of type through may run other.
func (r *resolver) implements(other, method, through Decl) bool {
	if other.Kind != syntax.Method || other.Abstract || other.ID() == method.ID() {
		return false
	}
	switch other.family() {
	case syntax.Go:
		return sameSignature(other, method) && r.satisfies(r.owner(other), through, maxInheritance)
	case syntax.Rust:
		return len(other.Supers) > 0 && other.Supers[0] == method.Owner &&
			sameType(r.traitOf(other), r.owner(method))
	case syntax.Java, syntax.C:
		if !slices.EqualFunc(other.Params, method.Params, sameParameter) {
			return false
		}
	}
	owner := r.owner(other)
	return owner.ID() != through.ID() && r.extends(owner, through, maxInheritance)
}

// traitOf returns the trait that a Rust method implements, or else the method's own type.
func (r *resolver) traitOf(method Decl) Decl {
	if trait := r.typeNamed(method, method.Supers[:1]); trait.known() {
		return trait.Decl
	}
	return r.owner(method)
}

// sameParameter tells overloads apart. A short name is a type parameter, which may stand for anything.
func sameParameter(a, b syntax.Param) bool {
	x, y := typeName(a.Type), typeName(b.Type)
	return x == y || len(x) <= 2 || len(y) <= 2
}

// typeName spells a type without its package and its type arguments.
func typeName(code syntax.Tokens) string {
	var name strings.Builder
	for i, token := range code {
		isQualifier := token.Selects() || i+1 < len(code) && code[i+1].Selects()
		if token.Text == "<" || token.Text == "(" {
			break
		}
		if !isQualifier && !typePrefixes.Holds(token.Text) {
			name.WriteString(token.Text)
		}
	}
	return strings.ReplaceAll(name.String(), "interface{}", "any")
}

func sameSignature(a, b Decl) bool {
	same := func(x, y syntax.Tokens) bool {
		return (len(x) == 0) == (len(y) == 0) && sameParameter(syntax.Param{Type: x}, syntax.Param{Type: y})
	}
	return slices.EqualFunc(a.Params, b.Params, sameParameter) &&
		same(nthResult(a, 0), nthResult(b, 0)) && same(nthResult(a, 1), nthResult(b, 1))
}

// maxInheritance bounds a walk up the supertypes, which broken code may make a cycle.
const maxInheritance = 6

func (r *resolver) extends(t, base Decl, levels int) bool {
	return t.ID() == base.ID() || levels > 0 &&
		slices.ContainsFunc(r.supersOf(t), func(super Decl) bool { return r.extends(super, base, levels-1) })
}

// satisfies reports whether a Go type has the methods of an interface. An embedded interface from outside the
// repository is taken on trust.
func (r *resolver) satisfies(t, contract Decl, levels int) bool {
	for _, symbol := range contract.File.Symbols {
		if symbol.Owner != contract.Name || !symbol.Abstract {
			continue
		}
		found := r.member(t, symbol.Name, true)
		required := Decl{symbol, contract.Path, contract.File}
		if len(found) == 0 || !found[0].Callable() || !sameSignature(found[0], required) {
			return false
		}
	}
	return levels > 0 &&
		!slices.ContainsFunc(r.supersOf(contract), func(super Decl) bool { return !r.satisfies(t, super, levels-1) })
}

// Siblings links a method to the other implementations of the interface, trait or base class that it implements.
// Go declares no such tie, so its methods have none.
func (g *Graph) Siblings(ctx context.Context, method Decl) []Link {
	if method.Kind != syntax.Method || method.family() == syntax.Go {
		return nil
	}
	r := g.resolver(ctx, method.Path)
	supers := r.supersOf(r.owner(method))
	if method.family() == syntax.Rust {
		if len(method.Supers) == 0 {
			return nil
		}
		supers = []Decl{r.traitOf(method)}
	}
	var links []Link
	for _, super := range supers {
		for _, declared := range r.member(super, method.Name, true) {
			if !r.implements(method, declared, super) || isConstructor(declared) {
				continue
			}
			for _, other := range r.implementations(declared, super) {
				if other.ID() != method.ID() {
					links = append(links, Link{From: method, To: other, Line: method.Line, Through: super.Name})
				}
			}
		}
	}
	return links
}
