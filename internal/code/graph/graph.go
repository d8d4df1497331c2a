// Package graph is the call graph of a commit: which declaration each call and each name stands for.
package graph

import (
	"context"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// Graph answers questions about one tree, and reads only the files that a question needs.
// It is safe for concurrent use. A file that cannot be read or parsed has no links.
type Graph struct{ tree *source.Tree }

// Of returns the tree's graph.
func Of(tree *source.Tree) *Graph {
	return source.Index(tree, func() *Graph { return &Graph{tree: tree} })
}

// Decl is a symbol and the file that declares it.
type Decl struct {
	*syntax.Symbol
	Path string
	// File may be a part of the file, with true lines.
	File *syntax.File
}

// ID identifies a declaration, however its file was parsed.
type ID struct {
	Path, Name string
	Line       int
}

// ID returns the declaration's identity.
func (d Decl) ID() ID { return ID{d.Path, d.Name, d.Line} }

// Link says that the code of From calls or uses To.
type Link struct {
	From, To Decl
	// Line is that of the first use in From.
	Line int
	// Through names the interface, trait or base class by which the call may arrive at To.
	Through string
}

// Query asks for the users of some declarations.
type Query struct {
	Targets []Decl
	// Tests looks in test code in place of production code.
	Tests bool
	// MaxFiles bounds the files that are parsed for each target, likeliest first. Zero means 40.
	MaxFiles int
}

// Definitions finds the declarations of "Name" or "Owner.Name" among the files that a query allows.
func (g *Graph) Definitions(ctx context.Context, name string, where source.Query) []Decl {
	where.Names = []string{name[strings.LastIndexByte(name, '.')+1:]}
	matches, _ := g.tree.Definitions(ctx, where)
	var found []Decl
	for _, m := range matches {
		if m.Symbol.Name == name || m.Symbol.FullName() == name {
			found = append(found, Decl{m.Symbol, m.Path, m.File})
		}
	}
	return found
}

// Callees lists the functions that a function calls or hands on as a value.
func (g *Graph) Callees(ctx context.Context, from Decl) []Link {
	var links []Link
	for call := range from.Calls() {
		found := g.Definitions(ctx, call.Name, source.Query{Language: syntax.LanguageOf(from.Path)})
		if len(found) == 1 && !slices.ContainsFunc(links, func(l Link) bool { return l.To.ID() == found[0].ID() }) {
			links = append(links, Link{From: from, To: found[0], Line: call.Line})
		}
	}
	return links
}

// Users lists the code that calls or uses the targets.
func (g *Graph) Users(ctx context.Context, query Query) []Link {
	var links []Link
	for _, to := range query.Targets {
		matches, _ := g.tree.Users(ctx, source.Query{
			Names: []string{to.Name}, Near: []string{to.Path}, Tests: query.Tests, MaxFiles: query.MaxFiles,
		})
		for _, m := range matches {
			links = append(links, Link{From: Decl{m.Symbol, m.Path, m.File}, To: to, Line: m.Line})
		}
	}
	return links
}
