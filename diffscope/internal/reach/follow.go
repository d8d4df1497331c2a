package reach

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/testplan/testplan/internal/code/graph"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// follow takes one step along the leads. It searches for the users of at most so many declarations.
func (a *Area) follow(ctx context.Context, leads []lead, searches int) {
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(b.strength, a.strength) })
	leads = leads[:min(len(leads), leadsPerSearch*searches)]
	resolved := make([][]graph.Link, len(leads))
	parallel.Each(len(leads), func(i int) {
		resolved[i] = a.resolve(ctx, leads[i])
		// A function that much of the repository calls says little about one change.
		if leads[i].relation == callee && len(resolved[i]) > 0 {
			leads[i].strength /= math.Sqrt(1 + float64(a.graph.Spread(ctx, resolved[i][0].To))/filesPerSearch)
		}
	})

	var targets []graph.Decl
	leadsTo := map[graph.ID][]lead{}
	for i, l := range leads {
		for _, link := range resolved[i] {
			switch id := link.To.ID(); {
			case l.relation == sibling || l.relation == callee && link.To.Callable():
				a.tie(l, link, link.To, len(resolved[i]))
			case l.relation == sharer && link.To.Callable():
				handedOn := l
				handedOn.relation = callee
				a.tie(handedOn, link, link.To, len(resolved[i]))
			case l.relation == callee || link.To.Kind == syntax.Type || link.Through != "":
			case l.relation == caller && !link.To.Callable():
			default:
				if leadsTo[id] == nil {
					targets = append(targets, link.To)
				}
				leadsTo[id] = append(leadsTo[id], l)
			}
		}
	}
	targets = a.worthSearching(ctx, targets, leadsTo, searches)
	uses := a.graph.Users(ctx, graph.Query{Targets: targets, MaxFiles: filesPerSearch})
	crowds := map[graph.ID]int{}
	for _, use := range uses {
		crowds[use.To.ID()]++
	}
	for _, use := range uses {
		for _, l := range leadsTo[use.To.ID()] {
			a.tie(l, use, use.From, crowds[use.To.ID()])
		}
	}
}

// resolve finds what a lead points at.
func (a *Area) resolve(ctx context.Context, l lead) []graph.Link {
	switch {
	case l.relation == sibling:
		return a.graph.Siblings(ctx, l.from.Decl)
	case l.isOwnName():
		return []graph.Link{{To: l.from.Decl}}
	}
	return a.graph.Resolve(ctx, l.in, l.token)
}

// worthSearching keeps the targets of the strongest leads. A name that many files have costs more and says less.
func (a *Area) worthSearching(
	ctx context.Context, targets []graph.Decl, leadsTo map[graph.ID][]lead, most int,
) []graph.Decl {
	files := make([]int, len(targets))
	parallel.Each(len(targets), func(i int) { files[i] = a.graph.Spread(ctx, targets[i]) })
	worth := map[graph.ID]float64{}
	for i, target := range targets {
		strongest := leadsTo[target.ID()][0]
		if files[i] <= commonName || strongest.isOwnName() && strongest.from.changed {
			worth[target.ID()] = strongest.strength / math.Log2(float64(2+files[i]))
		}
	}
	targets = slices.DeleteFunc(targets, func(d graph.Decl) bool { return worth[d.ID()] == 0 })
	slices.SortStableFunc(targets, func(a, b graph.Decl) int { return cmp.Compare(worth[b.ID()], worth[a.ID()]) })
	return targets[:min(len(targets), most)]
}

// tie records that a lead arrived, by a link, at a function. The crowd is how many it arrived at in all.
func (a *Area) tie(l lead, link graph.Link, found graph.Decl, crowd int) {
	isProduction := a.tree.Role(found.Path) == source.RoleSource && !found.Test
	if !found.Callable() || found.Abstract || !isProduction || found.ID() == l.from.ID() {
		return
	}
	n := a.nodes[found.ID()]
	if n == nil {
		n = &node{Decl: found, ties: map[tieKey]float64{}}
		a.nodes[found.ID()] = n
	}
	// A link says less the more functions share it, and less again where it is one of several that a call may take.
	strength := l.strength / math.Sqrt(1+float64(crowd)/3)
	if link.Through != "" {
		strength /= 1 + throughDecay*float64(source.Distance(found.Path, l.from.Path))
	}
	if l.relation == sharer && !l.written && !l.isOwnName() && !link.Written {
		strength /= 2 // two readers cannot upset each other
	}
	if l.relation == caller && l.isOwnName() && !slices.Contains(l.from.callers, n) {
		l.from.callers = append(l.from.callers, n)
	}
	key := tieKey{l.from, link.To.Name, l.relation}
	n.ties[key] = max(n.ties[key], strength)
	if strength > n.best.strength {
		n.best = tie{tieKey: key, strength: strength, why: explain(l, link)}
	}
}

// explain says why a link makes a function related. A call through an interface only may arrive.
func explain(l lead, link graph.Link) string {
	from, name := l.from.Name, link.To.Name
	if !l.from.changed {
		from += ", which " + l.from.best.why
	}
	switch {
	case l.relation == sibling:
		return fmt.Sprintf("is another implementation of %s.%s", link.Through, name)
	case l.relation == callee && link.Through != "":
		return fmt.Sprintf("may be called through %s by %s", link.Through, from)
	case l.relation == callee && link.Called:
		return "is called by " + from
	case l.relation == callee:
		return "is used by " + from
	case l.isOwnName() && link.Through != "":
		return fmt.Sprintf("may call, through %s, %s", link.Through, from)
	case l.isOwnName() && link.Called:
		return "calls " + from
	case l.isOwnName():
		return "uses " + from
	case link.Through != "":
		return fmt.Sprintf("may call %s through %s, and %s calls it", name, link.Through, from)
	case link.Called:
		return fmt.Sprintf("calls %s, as %s does", name, from)
	case link.Written:
		return fmt.Sprintf("writes %s, which %s uses", name, from)
	}
	return fmt.Sprintf("uses %s, as %s does", name, from)
}
