// Package reach picks out of the call graph the code around a change that is most worth reading:
// its callers and callees, the other users of its state, and its tests.
package reach

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/testplan/testplan/diffscope/internal/rank"
	"github.com/testplan/testplan/internal/code/graph"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
)

const (
	maxSeeds   = 10
	maxRelated = 40
	// Each step searches for the users of so many declarations, in so many files each.
	firstSearches, secondSearches = 30, 14
	filesPerSearch                = 8
	// Most leads end in a library, so more are resolved than can be searched.
	leadsPerSearch = 5
	// What more files than this use is a utility, whose other users say nothing about the change.
	commonName = 40
)

// Area is the functions within two steps of a change.
type Area struct {
	tree  *source.Tree
	graph *graph.Graph
	seeds []*node
	nodes map[graph.ID]*node
}

type node struct {
	graph.Decl
	changed bool
	// ties holds the strength of each link to the change, and best the strongest.
	ties    map[tieKey]float64
	best    tie
	callers []*node
}

type tieKey struct {
	from     *node
	name     string
	relation relation
}

// tie is why a function is related.
type tie struct {
	tieKey
	strength float64
	why      string
}

// score lets further ties add less and less, so that a huge function does not win by size.
func (n *node) score() float64 {
	total := 0.0
	for i, strength := range slices.Sorted(maps.Values(n.ties)) {
		total += strength / math.Sqrt(float64(len(n.ties)-i))
	}
	// A function of a few lines, such as an accessor, has little room for a surprise.
	const ampleLines = 10
	return total * min(1, float64(n.EndLine-n.Line+1)/ampleLines)
}

// Explore follows the riskiest of the sorted symbols two steps out.
func Explore(ctx context.Context, tree *source.Tree, symbols []*rank.Symbol) *Area {
	a := &Area{tree: tree, graph: graph.Of(tree), nodes: map[graph.ID]*node{}}
	var leads []lead
	for _, s := range symbols {
		n := &node{Decl: declOf(s), changed: true, ties: map[tieKey]float64{}}
		if n.Name == "" || n.File == nil {
			continue
		}
		if s.After != nil {
			a.nodes[n.ID()] = n
		}
		if len(a.seeds) < maxSeeds {
			a.seeds = append(a.seeds, n)
			leads = append(leads, leadsOfChange(n, s, math.Exp((s.Risk-symbols[0].Risk)/2))...)
		}
	}
	a.follow(ctx, leads, firstSearches)
	nearest := a.ranked(secondSearches)
	parallel.Each(len(nearest), func(i int) { nearest[i].Decl = a.graph.WithBody(ctx, nearest[i].Decl) })
	leads = nil
	for _, n := range nearest {
		leads = append(leads, leadsOnward(n)...)
	}
	a.follow(ctx, leads, secondSearches)
	return a
}

// declOf returns a changed symbol as it is now, or as it last was.
func declOf(s *rank.Symbol) graph.Decl {
	if s.After == nil {
		return graph.Decl{Symbol: s.Before, Path: s.File.Path, File: s.File.Before}
	}
	return graph.Decl{Symbol: s.After, Path: s.File.Path, File: s.File.After}
}

func (a *Area) ranked(most int) []*node {
	nodes := slices.DeleteFunc(slices.Collect(maps.Values(a.nodes)), func(n *node) bool { return n.changed })
	scores := make(map[*node]float64, len(nodes))
	for _, n := range nodes {
		scores[n] = n.score()
	}
	byScore := func(a, b *node) int {
		return cmp.Or(
			cmp.Compare(scores[b], scores[a]), cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Name, b.Name))
	}
	// Each further function that the same name leads to teaches the reader less.
	slices.SortFunc(nodes, byScore)
	earlier := map[string]float64{}
	for _, n := range nodes {
		scores[n] /= 1 + earlier[n.best.name]/6
		earlier[n.best.name]++
	}
	slices.SortFunc(nodes, byScore)
	return nodes[:min(len(nodes), most)]
}

// Related yields the unchanged functions around the change, most relevant first, each with the reason.
func (a *Area) Related() iter.Seq2[graph.Decl, string] {
	return func(yield func(graph.Decl, string) bool) {
		for _, n := range a.ranked(maxRelated) {
			if !yield(n.Decl, n.best.why) {
				return
			}
		}
	}
}

// Route returns the shortest chain of calls from an entry point down to a changed symbol,
// or else from a public function. It is nil where there is neither.
func (a *Area) Route(changed graph.ID) []string {
	start := a.nodes[changed]
	if start == nil {
		return nil
	}
	var fromPublic []string
	routes := map[*node][]string{start: {start.Name}}
	for queue := []*node{start}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if entry := source.EntryOf(n.Symbol); entry != "" && n != start {
			return append([]string{n.Name + " (" + string(entry) + ")"}, routes[n][1:]...)
		}
		if fromPublic == nil && n.Public && n != start {
			fromPublic = routes[n]
		}
		for _, caller := range n.callers {
			if routes[caller] == nil {
				routes[caller] = append([]string{caller.Name}, routes[n]...)
				queue = append(queue, caller)
			}
		}
	}
	return fromPublic
}
