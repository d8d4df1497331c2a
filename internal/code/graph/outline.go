package graph

import (
	"cmp"
	"context"
	"slices"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// outline is the declarations of one file. It is empty for a file that cannot be read.
type outline struct {
	file   *syntax.File
	path   string
	named  map[string][]Decl
	isTest bool
}

// outline returns a file's declarations, and parses them if nothing has.
func (g *Graph) outline(ctx context.Context, path string) *outline {
	return g.outlines.Get(path, func() *outline { return g.parse(ctx, path, syntax.Wanted{Declarations: true}) })
}

// excerpt has at least the functions that mention some names. The first one of a file also serves as its outline.
func (g *Graph) excerpt(ctx context.Context, path string, names []string) *outline {
	var parsed *outline
	g.outlines.Get(path, func() *outline {
		parsed = g.parse(ctx, path, syntax.Wanted{Words: names, Declarations: true})
		return parsed
	})
	if parsed == nil {
		parsed = g.parse(ctx, path, syntax.Wanted{Words: names})
	}
	return parsed
}

func (g *Graph) parse(ctx context.Context, path string, wanted syntax.Wanted) *outline {
	file, err := g.tree.Excerpt(ctx, path, wanted)
	if err != nil {
		file = &syntax.File{Language: language.Of(path)}
	}
	o := &outline{
		file: file, path: path, named: make(map[string][]Decl, len(file.Symbols)),
		isTest: g.tree.Role(path) == source.RoleTest,
	}
	for _, symbol := range file.Symbols {
		o.add(symbol.Name, symbol)
		// C code may call the type of `typedef struct tag {…} name` by its tag.
		isTypedef := symbol.Kind == syntax.Type && len(symbol.Tokens) > 3 && symbol.Tokens[0].Text == "typedef"
		if isTypedef && symbol.Tokens[3].Text == "{" && symbol.Tokens[2].Text != symbol.Name {
			o.add(symbol.Tokens[2].Text, symbol)
		}
	}
	if family := file.Language.Family(); family == syntax.Python || family == syntax.JavaScript {
		o.addAssignedFields()
	}
	return o
}

func (o *outline) add(name string, symbol *syntax.Symbol) {
	o.named[name] = append(o.named[name], Decl{symbol, o.path, o.file})
}

// members returns the symbols of a name that belong to owner. An empty owner gives those at the top of the file.
func (o *outline) members(owner, name string) []Decl {
	return filter(o.named[name], func(d Decl) bool { return d.Owner == owner })
}

// assignedField is the modifier of a field that has no declaration but an assignment.
const assignedField = "assigned"

// addAssignedFields declares the fields that methods make by assigning to them, and those that a TypeScript
// constructor makes of its parameters. Such a field's Body holds the assignments.
func (o *outline) addAssignedFields() {
	for _, method := range o.file.Symbols {
		constructs := method.Name == "constructor"
		if method.Receiver == "" || o.file.Language == syntax.TypeScript && !constructs {
			continue
		}
		for _, param := range method.Params {
			if constructs && len(param.Type) > 0 && isProperty(method.Tokens, param) {
				o.field(method, param.Name).Type = param.Type
			}
		}
		for step := range syntax.Walk(method.Body) {
			if step.Name != "=" || len(step.Target) != 3 || step.Target[0].Text != method.Receiver {
				continue
			}
			field := o.field(method, step.Target[2].Text)
			field.Body = append(field.Body, step)
			if rest := step.Tokens[3:]; len(rest) > 1 && rest[0].Text == ":" {
				field.Type = rest[1:]
			}
		}
	}
}

// field returns a field that a method assigns to. It is a throwaway where the class declares the name itself.
func (o *outline) field(method *syntax.Symbol, name string) *syntax.Symbol {
	field := &syntax.Symbol{
		Name: name, Owner: method.Owner, Kind: syntax.Field, Lines: method.Lines, Public: true,
		Modifiers: []string{assignedField},
	}
	switch known := o.members(method.Owner, name); {
	case len(known) == 0:
		o.add(name, field)
	case isAssigned(known[0]):
		return known[0].Symbol
	}
	return field
}

func isAssigned(d Decl) bool { return slices.Contains(d.Modifiers, assignedField) }

// isProperty reports whether a modifier such as private stands before a parameter.
func isProperty(constructor syntax.Tokens, param syntax.Param) bool {
	before := constructor.Between(0, int(param.Type[0].Offset))
	for i, token := range slices.Backward(before) {
		if token.Text == param.Name {
			return i > 0 && before[i-1].Kind == syntax.Keyword
		}
	}
	return false
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// preferring moves the items that are liked to the front, and keeps their order otherwise.
func preferring[T any](items []T, liked func(T) bool) []T {
	var front, back []T
	for _, item := range items {
		if liked(item) {
			front = append(front, item)
		} else {
			back = append(back, item)
		}
	}
	return append(front, back...)
}

// narrow keeps the items that fit, or all of them where none does.
func narrow[T any](items []T, fits func(T) bool) []T {
	if kept := filter(items, fits); len(kept) > 0 {
		return kept
	}
	return items
}

const defaultMaxFiles = 40

func atMost(paths []string, most int) []string {
	return paths[:min(len(paths), cmp.Or(most, defaultMaxFiles))]
}
