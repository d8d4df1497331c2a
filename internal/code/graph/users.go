package graph

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// Query asks for the users of some declarations. Ask for many at once: each file is then parsed once.
type Query struct {
	Targets []Decl
	// Tests looks in test code in place of production code.
	Tests bool
	// MaxFiles bounds the files that are parsed for each target, likeliest first. Zero means 40.
	MaxFiles int
}

// Users lists the code that calls or uses the targets, with one link for each user and target, nearest first.
func (g *Graph) Users(ctx context.Context, query Query) []Link {
	candidates := make([][]string, len(query.Targets))
	parallel.Each(len(candidates), func(i int) { candidates[i] = g.likelyUsers(ctx, query.Targets[i], query) })
	wanted := map[string]map[string][]Decl{}
	var near []string
	for i, target := range query.Targets {
		near = append(near, target.Path)
		name := spokenName(target)
		for _, file := range candidates[i] {
			if wanted[file] == nil {
				wanted[file] = map[string][]Decl{}
			}
			wanted[file][name] = append(wanted[file][name], target)
		}
	}
	paths := slices.Collect(maps.Keys(wanted))
	source.SortByNearness(paths, near)
	// Every file is parsed before any is resolved, so that none is parsed a second time for its outline.
	excerpts := make([]*outline, len(paths))
	parallel.Each(len(paths), func(i int) {
		excerpts[i] = g.excerpt(ctx, paths[i], slices.Collect(maps.Keys(wanted[paths[i]])))
	})
	links := make([][]Link, len(paths))
	parallel.Each(len(paths), func(i int) {
		r := g.resolver(ctx, paths[i])
		for _, symbol := range excerpts[i].file.Symbols {
			if symbol.Kind != syntax.Type && (symbol.Test || excerpts[i].isTest) == query.Tests {
				links[i] = append(links[i], r.usesOf(Decl{symbol, paths[i], excerpts[i].file}, wanted[paths[i]])...)
			}
		}
	})
	return slices.Concat(links...)
}

// isConstructor reports whether a method runs when code calls its class.
func isConstructor(d Decl) bool {
	return d.Kind == syntax.Method && d.family() != syntax.Go && slices.Contains(constructorNames(d.Owner), d.Name)
}

func constructorNames(class string) []string { return []string{class, "__init__", "constructor"} }

// spokenName is the name by which code refers to a declaration. A constructor goes by its class.
func spokenName(d Decl) string {
	if isConstructor(d) {
		return d.Owner
	}
	return d.Name
}

// Spread counts the production files that may use a declaration. It parses nothing.
func (g *Graph) Spread(ctx context.Context, d Decl) int {
	paths := g.holders(ctx, d, false)
	if d.Owner == "" || len(paths) <= defaultMaxFiles {
		return len(paths)
	}
	return len(filter(paths, func(file string) bool { return g.mentions(file, d.Owner) }))
}

// holders lists the files that have a declaration's name and can see it.
func (g *Graph) holders(ctx context.Context, d Decl, tests bool) []string {
	name := spokenName(d)
	// A cancelled look-up finds nothing.
	holders, _ := g.tree.Mentions(ctx, source.Query{Names: []string{name}, Language: d.family(), Tests: tests})
	return filter(holders[name], func(file string) bool { return canSee(file, d) })
}

// likelyUsers picks the files to search for a target. Those that name its type or package come first.
func (g *Graph) likelyUsers(ctx context.Context, target Decl, query Query) []string {
	paths := g.holders(ctx, target, query.Tests)
	if query.Tests && target.family().Facts().Tests.Inline {
		paths = filter(paths, func(file string) bool { return g.mentions(file, "test") })
	}
	source.SortByNearness(paths, []string{target.Path})
	if most := atMost(paths, query.MaxFiles); len(most) == len(paths) {
		return paths
	}
	home := target.Owner
	if home == "" {
		home = target.File.Package
	}
	return atMost(preferring(paths, func(file string) bool {
		return file == target.Path || home == "" || g.mentions(file, home)
	}), query.MaxFiles)
}

func canSee(file string, target Decl) bool {
	switch target.family() {
	case syntax.Go:
		return target.Public || path.Dir(file) == path.Dir(target.Path)
	case syntax.Java:
		return file == target.Path || !slices.Contains(target.Modifiers, "private")
	case syntax.C:
		return file == target.Path || target.Public || target.Owner != "" || language.IsDeclarations(target.Path)
	}
	return true
}

// usesOf links a symbol to each of the targets that it uses. The targets are listed by their spoken names.
func (r *resolver) usesOf(from Decl, targets map[string][]Decl) []Link {
	var links []Link
	for at, token := range from.Tokens {
		if token.Kind != syntax.Ident || targets[token.Text] == nil {
			continue
		}
		named := r.use(from, at)
		for _, target := range targets[token.Text] {
			through := ""
			if !slices.ContainsFunc(named.decls, func(d Decl) bool { return d.ID() == target.ID() }) {
				receiver, dispatched := r.dispatchedOn(named)
				if !dispatched || !r.implements(target, named.decls[0], receiver) {
					continue
				}
				through = receiver.Name
			}
			links = merge(links, linkAt(from, at, target, through))
		}
	}
	return links
}

// merge adds a link, or joins it with an earlier one to the same declaration.
func merge(links []Link, link Link) []Link {
	at := slices.IndexFunc(links, func(l Link) bool { return l.To.ID() == link.To.ID() })
	if at < 0 {
		return append(links, link)
	}
	links[at].Called = links[at].Called || link.Called
	links[at].Written = links[at].Written || link.Written
	if link.Through == "" {
		links[at].Through = ""
	}
	return links
}
