package graph

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// typ is what is known of a value's type. The zero value is nothing.
type typ struct {
	// Decl is the type's declaration, where the repository has it.
	Decl
	// element is what an array, a map, a lock or another generic type from outside holds.
	element *typ
	// module is set where the expression names a module and no value.
	module string
}

func (t typ) known() bool { return t.Symbol != nil }

// declaredType reads the type with which code starts, as it is written in a symbol.
func (r *resolver) declaredType(in Decl, code syntax.Tokens) typ {
	for len(code) > 0 && isTypePrefix(code[0]) {
		code = code[1:]
	}
	if len(code) == 0 || r.depth == maxDepth {
		return typ{}
	}
	r.depth++
	defer func() { r.depth-- }()
	holding := func(element syntax.Tokens) typ { return typ{element: new(r.declaredType(in, element))} }
	switch first := code[0]; {
	case in.family() == syntax.Go && first.Text == "map" && len(code) > 1:
		return holding(code[closer(code[1:])+2:])
	case in.family() == syntax.Go && first.Text == "[":
		return holding(code[closer(code)+1:])
	case first.Text == "[" || first.Text == "..." || first.Text == "chan" && in.family() == syntax.Go:
		return holding(code[1:])
	case first.Kind == syntax.String:
		return r.typeNamed(in, strings.Split(strings.Trim(first.Text, `"'`), ".")) // Python's forward reference
	}
	names, rest := []string{code[0].Text}, code[1:]
	for len(rest) > 1 && rest[0].Selects() {
		names, rest = append(names, rest[1].Text), rest[2:]
	}
	t := r.typeNamed(in, names)
	if len(rest) > 1 && rest[0].Text == "[" && rest[1].Text == "]" {
		return typ{element: &t}
	}
	if len(rest) < 3 || rest[0].Text != "<" && rest[0].Text != "[" {
		return t
	}
	arguments := split(rest[1:max(closer(rest), 1)])
	name := names[len(names)-1]
	switch {
	case len(arguments) == 0:
		return t
	case pointers.Holds(name) || name == "Optional" && in.family() == syntax.Python || t.known() && r.isPointer(t.Decl):
		return r.declaredType(in, arguments[0])
	case t.known() && len(t.Type) == 0:
		return t
	case len(arguments) > 1 && !strings.Contains(strings.ToLower(name), "map") && !strings.EqualFold(name, "dict"):
		return t
	}
	return holding(arguments[len(arguments)-1])
}

func isTypePrefix(token syntax.Token) bool {
	return token.Text == "*" || token.Text == "&" || token.Text == "<-" || typePrefixes.Holds(token.Text) ||
		token.Kind == syntax.Keyword && token.Text[0] == '\''
}

// isPointer recognises a generic alias of a pointer, such as `using ptr = std::shared_ptr<T>`.
func (r *resolver) isPointer(alias Decl) bool {
	open := slices.IndexFunc(alias.Type, func(t syntax.Token) bool { return t.Text == "<" })
	return open > 0 && pointers.Holds(alias.Type[open-1].Text) && !r.declaredType(alias, alias.Type).known()
}

// typeNamed resolves the qualified name of a type.
func (r *resolver) typeNamed(in Decl, names []string) typ {
	var named meaning
	if names[0] == "Self" && in.Owner != "" {
		named.decls = []Decl{r.owner(in)}
	}
	for _, class := range r.classesAround(in) {
		if !named.found() {
			named.decls = filter(r.ownMembers(class, names[0]), isType)
		}
	}
	if !named.found() {
		named = r.global(in.Path, names[0], true)
	}
	last := len(names) - 1
	switch {
	case named.found():
		named = r.follow(in, named, names[1:])
	case last == 0:
		return r.bound(in, names[0])
	case in.family() == syntax.C:
		named = r.inNamespace(in, names[last-1], names[last], true)
	}
	if types := filter(named.decls, isType); len(types) > 0 {
		return typ{Decl: types[0]}
	}
	return typ{}
}

func isType(d Decl) bool { return d.Kind == syntax.Type }

// follow goes down a path of names from a module or a type.
func (r *resolver) follow(in Decl, from meaning, names []string) meaning {
	for _, name := range names {
		switch {
		case from.module != "":
			from = r.inModule(in, from.module, name)
		case from.isType():
			from = meaning{decls: r.member(from.decls[0], name, false)}
		default:
			return meaning{}
		}
	}
	return from
}

// bound returns what a type parameter must be, as in `S: Storage` and `S extends Storage`.
// It looks in the symbol, and then back to the header of the class or impl block.
func (r *resolver) bound(in Decl, name string) typ {
	const longestParameter = 2
	if len(name) > longestParameter || strings.ToUpper(name) != name || len(in.Tokens) == 0 {
		return typ{}
	}
	code := in.File.Tokens.Between(0, in.Tokens[len(in.Tokens)-1].End())
	for i := len(code) - 3; i >= 0; i-- {
		if code[i].Text == name && (code[i+1].Text == ":" || code[i+1].Text == "extends") && code[i+2].Text != name {
			return r.declaredType(in, code[i+2:])
		}
		startsBlock := code[i].Text == "impl" && code[i+1].Text == "<" || code[i].Text == "struct"
		if startsBlock {
			break
		}
	}
	return typ{}
}

// elementOf returns what a container holds, also behind the name of a type such as `type Peers []Peer`.
func (r *resolver) elementOf(t typ) typ {
	if t.known() && len(t.Type) > 0 {
		if named := r.declaredType(t.Decl, t.Type); named.element != nil {
			t = named
		}
	}
	switch {
	case t.element != nil:
		return *t.element
	case t.known() && t.family() == syntax.C:
		return t // a pointer is an array
	}
	return typ{}
}
