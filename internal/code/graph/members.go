package graph

import (
	"path"
	"slices"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

type memberKey struct {
	owner  ID
	name   string
	isCall bool
}

// owner returns the type that a member belongs to. Where its declaration cannot be found, a bare one stands in,
// so that the type's methods still find each other.
func (r *resolver) owner(member Decl) Decl {
	types := filter(r.outline(r.ctx, member.Path).named[member.Owner], isType)
	types = narrow(types, func(d Decl) bool { return d.Contains(member.Line) })
	if len(types) == 0 {
		types = filter(r.global(member.Path, member.Owner, true).decls, isType)
	}
	if len(types) > 0 {
		return types[0]
	}
	return Decl{&syntax.Symbol{Name: member.Owner, Kind: syntax.Type}, member.Path, member.File}
}

// member looks a name up in a type, and then in what the type embeds, extends or is another name for.
func (r *resolver) member(owner Decl, name string, isCall bool) []Decl {
	return remember(r, r.members, memberKey{owner.ID(), name, isCall}, func() []Decl {
		own := r.ownMembers(owner, name)
		// Java and Rust let a field and a method share a name.
		if family := owner.family(); family == syntax.Java || family == syntax.Rust {
			own = narrow(own, func(d Decl) bool { return d.Callable() == isCall })
			if len(own) > 0 && isCall && own[0].Kind == syntax.Field && family == syntax.Rust {
				own = nil
			}
		}
		// Assigning to a field of the base class makes no new one.
		if len(own) > 0 && !isAssigned(own[0]) {
			return own
		}
		for _, super := range r.supersOf(owner) {
			if inherited := r.member(super, name, isCall); len(inherited) > 0 {
				return inherited
			}
		}
		return own
	})
}

// ownMembers finds the members that a type declares itself. Go, Rust and C++ may define methods in other files.
func (r *resolver) ownMembers(owner Decl, name string) []Decl {
	home := r.outline(r.ctx, owner.Path)
	own := home.members(owner.Name, name)
	if len(own) > 1 && len(filter(home.named[owner.Name], isType)) > 1 {
		own = narrow(own, func(d Decl) bool { return owner.Contains(d.Line) })
	}
	family := owner.family()
	hasPrototype := family == syntax.C && slices.ContainsFunc(own, func(d Decl) bool { return d.Abstract })
	mayBeElsewhere := family == syntax.Go || family == syntax.Rust || family == syntax.C && owner.Line == 0
	if hasPrototype || mayBeElsewhere && len(own) == 0 {
		own = append(own, r.methodsElsewhere(owner, name, false)...)
	}
	if mayBeElsewhere && len(own) == 0 && (home.isTest || r.inTests) {
		own = r.methodsElsewhere(owner, name, true)
	}
	if hasPrototype {
		return definitionsOf(own)
	}
	return own
}

func (r *resolver) methodsElsewhere(owner Decl, name string, tests bool) []Decl {
	var methods []Decl
	previous := owner.Path
	for _, declarer := range r.tree.Declarers(r.ctx, owner.family(), tests, name) {
		switch {
		case declarer.Path == owner.Path || declarer.Path == previous:
			continue
		case owner.family() == syntax.Go && path.Dir(declarer.Path) != path.Dir(owner.Path):
			continue
		case owner.family() == syntax.Rust && !r.mentions(declarer.Path, owner.Name):
			continue
		case owner.family() != syntax.Rust && declarer.Owner != owner.Name:
			continue
		}
		previous = declarer.Path
		for _, method := range r.outline(r.ctx, declarer.Path).members(owner.Name, name) {
			if sameType(r.owner(method), owner) {
				methods = append(methods, method)
			}
		}
	}
	return methods
}

// sameType also accepts the variants of a Go type for different platforms, and a type that is nowhere declared.
func sameType(a, b Decl) bool {
	byName := a.family() == syntax.Go || a.Line == 0 && b.Line == 0
	return a.ID() == b.ID() || byName && a.Name == b.Name && source.Distance(a.Path, b.Path) <= 1
}

// definitionsOf drops each C++ prototype whose definition is at hand.
func definitionsOf(decls []Decl) []Decl {
	return filter(decls, func(prototype Decl) bool {
		return !prototype.Abstract || !slices.ContainsFunc(decls, func(d Decl) bool {
			return !d.Abstract && len(d.Params) == len(prototype.Params)
		})
	})
}

func (g *Graph) mentions(file, word string) bool {
	text, _ := g.tree.Read(file) // a file that cannot be read mentions nothing
	return syntax.IndexWord(text, word) >= 0
}

// supersOf lists the types whose members a type takes on.
func (r *resolver) supersOf(t Decl) []Decl {
	return remember(r, r.supers, t.ID(), func() []Decl {
		var supers []Decl
		add := func(super typ) {
			known := super.known() && slices.ContainsFunc(supers, func(d Decl) bool { return d.ID() == super.ID() })
			if super.known() && super.ID() != t.ID() && !known {
				supers = append(supers, super.Decl)
			}
		}
		add(r.declaredType(t, t.Type))
		for _, name := range t.Supers {
			add(r.declaredType(t, superType(t, name)))
		}
		if t.family() != syntax.Rust {
			return supers
		}
		// Rust names a type's traits, and what it dereferences to, in its impl blocks.
		for _, symbol := range t.File.Symbols {
			member := Decl{symbol, t.Path, t.File}
			switch {
			case symbol.Owner != t.Name:
			case symbol.Name == "Target":
				add(r.declaredType(member, symbol.Type))
			case len(symbol.Supers) > 0:
				add(r.typeNamed(member, symbol.Supers[:1]))
			}
		}
		return supers
	})
}

// superType finds a supertype in a type's declaration, where it stands with its package.
func superType(t Decl, super string) syntax.Tokens {
	for i, token := range t.Tokens {
		if token.Text != super || declaresItself(t, i) {
			continue
		}
		return t.Tokens[pathStart(t.Tokens[:i+1]) : i+1]
	}
	return nil
}
