package reach

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// follow looks up the strongest names of the leads, a family of languages at a time.
func (g *Graph) follow(ctx context.Context, leads []lead, most int) {
	families := map[syntax.Language][]lead{}
	for _, l := range leads {
		family := syntax.LanguageOf(l.from.path).Family()
		families[family] = append(families[family], l)
	}
	for _, family := range slices.Sorted(maps.Keys(families)) {
		g.followIn(ctx, family, families[family], most)
	}
}

func (g *Graph) followIn(ctx context.Context, family syntax.Language, leads []lead, most int) {
	query := source.Query{Language: family, MaxFiles: filesPerName}
	for _, l := range leads {
		query.Names, query.Near = append(query.Names, l.name), append(query.Near, l.from.path)
	}
	query.Near = slices.Compact(query.Near)
	files, _ := g.tree.CountFiles(ctx, query) // without look-ups the scope only lacks its related code
	worth := map[string]float64{}
	for _, l := range leads {
		if count := files[l.name]; count > 0 && (count <= commonName || l.from.changed && l.name == l.from.Name) {
			worth[l.name] = max(worth[l.name], l.strength/math.Log2(float64(2+count)))
		}
	}
	query.Names = slices.SortedFunc(maps.Keys(worth), func(a, b string) int { return cmp.Or(cmp.Compare(worth[b], worth[a]), cmp.Compare(a, b)) })
	query.Names = query.Names[:min(len(query.Names), most)]
	matches, _ := g.tree.Occurrences(ctx, query)
	uses, definitions := map[string][]source.Match{}, map[string][]source.Match{}
	for _, m := range matches {
		switch {
		case g.tree.Role(m.Path) != source.RoleSource:
		case m.Symbol.Name == m.Name:
			definitions[m.Name] = append(definitions[m.Name], m)
		default:
			uses[m.Name] = append(uses[m.Name], m)
		}
	}
	for _, l := range leads {
		found := uses[l.name]
		if l.relation == callee {
			found = definitions[l.name]
		}
		ambiguous := len(definitions[l.name]) > 1 || files[l.name] > filesPerName
		for _, m := range found {
			g.link(l, m, len(found), ambiguous)
		}
	}
}

func (g *Graph) link(l lead, m source.Match, crowd int, ambiguous bool) {
	if m.Symbol.Abstract || m.Path == l.from.path && m.Symbol.Line == l.from.Line {
		return
	}
	n := g.nodes[place{m.Path, m.Symbol.Line}]
	if n == nil {
		n = &node{Symbol: m.Symbol, path: m.Path}
		g.nodes[place{m.Path, m.Symbol.Line}] = n
	}
	distance := source.Distance(m.Path, l.from.path)
	sameType := n.Owner == l.from.Owner && distance <= 1
	t := tie{name: l.name, relation: l.relation, byName: ambiguous && !sameType}
	// A link says less the more functions share it, and the further it goes on a name alone.
	t.strength = l.strength / math.Sqrt(1+float64(crowd)/3)
	if t.byName {
		t.strength /= 1 + 0.35*float64(distance)
	}
	if l.relation == sharer && !l.written && l.name != l.from.Name && !assigns(n.Symbol, l.name) {
		t.strength /= 2 // two readers cannot upset each other
	}
	if l.relation == caller && l.name == l.from.Name && (!t.byName || distance <= 1) {
		l.from.callers = append(l.from.callers, n)
	}
	t.why = explain(l, n)
	if n.ties = append(n.ties, t.strength); t.strength > n.best.strength {
		n.best = t
	}
}

func assigns(function *syntax.Symbol, field string) bool {
	for step := range syntax.Walk(function.Body) {
		if step.Kind == syntax.Assign && step.Target.LastName() == field {
			return true
		}
	}
	return false
}

func explain(l lead, n *node) string {
	from := l.from.Name
	if !l.from.changed {
		from += ", which " + l.from.best.why
	}
	switch {
	case l.relation == caller && l.name == l.from.Name:
		return "calls " + from
	case l.relation == caller:
		return fmt.Sprintf("calls %s, as %s does", l.name, from)
	case l.relation == callee && l.name == l.from.Name:
		return "is another implementation of " + from
	case l.relation == callee:
		return "is called by " + from
	case l.name == l.from.Name:
		return "uses " + from
	case assigns(n.Symbol, l.name):
		return fmt.Sprintf("writes %s, which %s uses", l.name, from)
	}
	return fmt.Sprintf("uses %s, as %s does", l.name, from)
}
