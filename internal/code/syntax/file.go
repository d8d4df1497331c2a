// Package syntax parses source files of eight languages into one language-neutral form.
//
// Go is parsed in process. The other languages go through tree-sitter, which is C and so
// runs in a child process. Without cgo, Parse reports ErrNoParser for them.
package syntax

import (
	"iter"
	"slices"
	"sync"
)

// File is one parsed source file. It is read-only, and safe to share.
type File struct {
	Language Language
	// Package is the Go or Java package.
	Package string
	Source  string
	// Tokens is the code without comments and white space.
	Tokens   Tokens
	Comments Tokens
	// Symbols is flat and in source order: a type comes before its members.
	Symbols []*Symbol
	Imports []Import
	// Locals holds the names that functions declare, outer ones first.
	Locals []Local
	// TopLevel holds the statements outside any symbol, as in a script.
	TopLevel []*Node
	// Unparsed holds the lines that the parser could not make sense of.
	Unparsed []Lines

	indexLocals  sync.Once
	localsByName map[string][]Local
}

// Lines is a range of lines, counted from 1, with both ends included.
type Lines struct{ Line, EndLine int }

// Contains reports whether the range holds line.
func (l Lines) Contains(line int) bool { return l.Line <= line && line <= l.EndLine }

// Overlaps reports whether the ranges share a line.
func (l Lines) Overlaps(other Lines) bool { return l.Line <= other.EndLine && other.Line <= l.EndLine }

// SymbolKind is what a symbol declares.
type SymbolKind string

// The kinds of symbol. A member of an enum and a C macro are constants.
const (
	Function SymbolKind = "function"
	Method   SymbolKind = "method"
	Type     SymbolKind = "type"
	Field    SymbolKind = "field"
	Constant SymbolKind = "constant"
	Variable SymbolKind = "variable"
)

// Symbol is a declaration outside any function. Closures and local types belong to the function around them.
type Symbol struct {
	// Name has no receiver or class; that is Owner.
	Name, Owner string
	Kind        SymbolKind
	// Lines runs from the line of the name, so it leaves out documentation and attributes.
	Lines
	// Doc is the comment above the symbol, or its docstring, without comment markers.
	Doc    string
	Public bool
	// Test is set for test code: a test function, or anything under #[cfg(test)].
	Test bool
	// Abstract is set for an interface or trait, and for a function declared without a body.
	Abstract bool
	// Tokens is the whole declaration, attributes included.
	Tokens Tokens
	// Attributes holds annotations, decorators, Rust attributes and Go struct tags, as written.
	Attributes []string
	// Modifiers holds keywords such as async, static, synchronized and volatile.
	Modifiers []string
	// Receiver is what a method calls its own object: s, self or this.
	Receiver string
	Params   []Param
	// Type is a function's result, or the declared type of a field, constant or variable.
	Type Tokens
	// Value is the initial value of a field, constant or variable.
	Value Tokens
	// Supers names what a type extends or implements. For a Rust method it names the trait.
	Supers []string
	// Body holds a function's statements, or the calls and closures in Value.
	Body []*Node
}

// Param is a parameter of a function.
type Param struct {
	Name          string
	Type, Default Tokens
}

// Import is one name that a file imports, or one #include.
type Import struct {
	// Path is the module, package or header. Name is what the file calls it: empty for an
	// import made for its effects, * for a wildcard.
	Path, Name string
	// Export is what a JavaScript module calls the name: "default", or * for the module itself.
	Export string
	Line   int
}

// Callable reports whether the symbol is a function or a method.
func (s *Symbol) Callable() bool { return s.Kind == Function || s.Kind == Method }

// FullName is Owner.Name, or Name where there is no owner.
func (s *Symbol) FullName() string { return FullName(s.Owner, s.Name) }

// FullName writes a name after that of the type or class that owns it, where there is one.
func FullName(owner, name string) string {
	if owner == "" {
		return name
	}
	return owner + "." + name
}

// Calls yields every call in the symbol, in source order, those in closures too.
func (s *Symbol) Calls() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for node := range Walk(s.Body) {
			if node.Kind == Call && !yield(node) {
				return
			}
		}
	}
}

// SymbolAt returns the innermost symbol that holds line, or nil.
func (f *File) SymbolAt(line int) *Symbol {
	var innermost *Symbol
	for _, symbol := range f.Symbols {
		if symbol.Contains(line) || symbol.Tokens.Lines().Contains(line) {
			innermost = symbol
		}
	}
	return innermost
}

// HasPrivateOwner reports a member of a type that the file declares as private, which no client can name.
func (f *File) HasPrivateOwner(member *Symbol) bool {
	return f != nil && slices.ContainsFunc(f.Symbols, func(owner *Symbol) bool {
		return owner.Kind == Type && owner.Name == member.Owner && !owner.Public
	})
}
