// Package graph is the call graph of a commit. It works out which declaration a name stands for from declared types,
// classes, packages and imports, without a compiler. Where the code does not say, there is no link: two things that
// only share a name are never joined.
package graph

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// Graph answers questions about one tree, and reads only the files that a question needs.
// It is safe for concurrent use. A file that cannot be read or parsed has no links.
type Graph struct {
	tree     *source.Tree
	outlines parallel.Memo[string, *outline]
	// goModules and crates map the name by which others import each to its folder.
	goModules, crates func() map[string]string
}

// Of returns the tree's graph.
func Of(tree *source.Tree) *Graph {
	return source.Index(tree, func() *Graph {
		return &Graph{
			tree:      tree,
			goModules: sync.OnceValue(func() map[string]string { return namedFolders(tree, "go.mod", goModuleName) }),
			crates:    sync.OnceValue(func() map[string]string { return namedFolders(tree, "Cargo.toml", crateName) }),
		}
	})
}

// Decl is a symbol and the file that declares it.
type Decl struct {
	*syntax.Symbol
	Path string
	// File has true lines, but some of its functions may have been emptied.
	File *syntax.File
}

// ID identifies a declaration, however its file was parsed.
type ID struct {
	Path, Name string
	Line       int
}

// ID returns the declaration's identity.
func (d Decl) ID() ID { return ID{d.Path, d.Name, d.Line} }

func (d Decl) family() syntax.Language { return d.File.Language.Family() }

// Link says that the code of From calls or uses To.
type Link struct {
	// From has its body. To may lack it: see WithBody.
	From, To Decl
	// Line is that of the first use in From.
	Line int
	// Called is set where From calls a function, and does not only hand it on. Written is set where it assigns to To.
	Called, Written bool
	// Through names the interface, trait or base class by which the call may arrive at To.
	Through string
}

// Resolve links one token of a symbol to what it names, and a call through an interface to the implementations too.
// The symbol may be of another commit; what it names is looked for in this one.
func (g *Graph) Resolve(ctx context.Context, from Decl, token syntax.Token) []Link {
	at := len(from.Tokens.Between(0, int(token.Offset)))
	if at == len(from.Tokens) {
		return nil
	}
	return g.resolver(ctx, from.Path).links(from, at)
}

// Callees lists the functions that a function calls or hands on as a value, once each.
func (g *Graph) Callees(ctx context.Context, from Decl) []Link {
	r := g.resolver(ctx, from.Path)
	var links []Link
	seen := map[ID]bool{from.ID(): true}
	for at := range from.Tokens {
		for _, link := range r.links(from, at) {
			if link.To.Callable() && !seen[link.To.ID()] {
				seen[link.To.ID()] = true
				links = append(links, link)
			}
		}
	}
	return links
}

// links resolves the token at an index of from.
func (r *resolver) links(from Decl, at int) []Link {
	named := r.use(from, at)
	var links []Link
	for _, to := range named.decls {
		links = append(links, linkAt(from, at, to, ""))
	}
	if through, ok := r.dispatchedOn(named); ok {
		for _, to := range r.implementations(named.decls[0], through) {
			links = append(links, linkAt(from, at, to, through.Name))
		}
	}
	return links
}

func linkAt(from Decl, at int, to Decl, through string) Link {
	link := Link{From: from, To: to, Line: int(from.Tokens[at].Line), Through: through}
	after := from.Tokens[at+1:]
	if to.Callable() {
		link.Called = len(after) > 0 && (after[0].Text == "(" || after[0].Text == "<" || after[0].Text == "::")
		return link
	}
	// An assignment to an element counts as one to its container.
	for len(after) > 0 && after[0].Text == "[" {
		after = after[closer(after)+1:]
	}
	link.Written = len(after) > 0 && isAssignment(after[0].Text)
	return link
}

// WithBody returns a declaration with its body.
func (g *Graph) WithBody(ctx context.Context, d Decl) Decl {
	if len(d.Body) > 0 || !d.Callable() || d.Abstract {
		return d
	}
	for _, whole := range g.excerpt(ctx, d.Path, []string{d.Name}).named[d.Name] {
		if whole.Line == d.Line {
			return whole
		}
	}
	return d
}

// Definitions finds the declarations of "Name" or "Owner.Name", with their bodies, among the files that where allows.
func (g *Graph) Definitions(ctx context.Context, name string, where source.Query) []Decl {
	plain := name[strings.LastIndexByte(name, '.')+1:]
	where.Names = []string{plain}
	holders, _ := g.tree.Mentions(ctx, where) // a cancelled look-up finds nothing
	paths := holders[plain]
	source.SortByNearness(paths, where.Near)
	declares := map[string]bool{}
	for _, path := range paths {
		declares[path] = slices.ContainsFunc(g.tree.Declarers(ctx, language.Of(path), where.Tests, plain),
			func(d source.Declarer) bool { return d.Path == path })
	}
	paths = atMost(preferring(paths, func(path string) bool { return declares[path] }), where.MaxFiles)
	found := make([][]Decl, len(paths))
	parallel.Each(len(paths), func(i int) {
		for _, d := range g.excerpt(ctx, paths[i], where.Names).named[plain] {
			if (name == plain || d.FullName() == name) && g.isTest(d) == where.Tests {
				found[i] = append(found[i], d)
			}
		}
	})
	return slices.Concat(found...)
}

func (g *Graph) isTest(d Decl) bool { return d.Test || g.tree.Role(d.Path) == source.RoleTest }
