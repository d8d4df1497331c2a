// Package reach finds the code around a change: its callers and callees, the other users of its
// state, and its tests. Links go by name, so they pass through interfaces and traits.
package reach

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/testplan/testplan/diffscope/internal/rank"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

const (
	maxSeeds   = 10
	maxRelated = 40
	// A step follows its strongest names, each into the nearest files.
	firstStepNames, secondStepNames = 40, 14
	filesPerName                    = 8
	// A name in more files than this means many things, and is followed only close by.
	commonName = 40
)

// Graph is the functions within two steps of a change.
type Graph struct {
	tree  *source.Tree
	seeds []*node
	nodes map[place]*node
}

type place struct {
	path string
	line int
}

type node struct {
	*syntax.Symbol
	path    string
	changed bool
	// ties holds the strength of each link to the change, and best the strongest.
	ties    []float64
	best    tie
	callers []*node
}

// tie is why a function is related.
type tie struct {
	strength  float64
	name, why string
	byName    bool
	relation  relation
}

// score lets further ties add less and less, so that a huge function does not win by size.
func (n *node) score() float64 {
	total := 0.0
	for i, strength := range slices.Backward(slices.Sorted(slices.Values(n.ties))) {
		total += strength / math.Sqrt(float64(len(n.ties)-i))
	}
	if isAccessor := n.EndLine-n.Line < 3; isAccessor {
		total /= 2
	}
	return total
}

// Explore follows the riskiest of the sorted symbols two steps out.
func Explore(ctx context.Context, tree *source.Tree, symbols []*rank.Symbol) *Graph {
	g := &Graph{tree: tree, nodes: map[place]*node{}}
	var leads []lead
	for _, s := range symbols {
		if s.Symbol().Name == "" || s.File.Language() == "" {
			continue
		}
		n := &node{Symbol: s.Symbol(), path: s.File.Path, changed: true}
		if s.After != nil {
			g.nodes[place{n.path, n.Line}] = n
		}
		if len(g.seeds) < maxSeeds {
			g.seeds = append(g.seeds, n)
			leads = append(leads, leadsOfChange(n, s, math.Exp((s.Risk-symbols[0].Risk)/2))...)
		}
	}
	g.follow(ctx, leads, firstStepNames)
	leads = nil
	for _, n := range g.ranked(secondStepNames) {
		leads = append(leads, leadsOnward(n)...)
	}
	g.follow(ctx, leads, secondStepNames)
	return g
}

func (g *Graph) ranked(most int) []*node {
	nodes := slices.DeleteFunc(slices.Collect(maps.Values(g.nodes)), func(n *node) bool { return n.changed })
	scores := make(map[*node]float64, len(nodes))
	for _, n := range nodes {
		scores[n] = n.score()
	}
	byScore := func(a, b *node) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a.path, b.path), cmp.Compare(a.Line, b.Line))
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

// Related is an unchanged function that one must read to judge the change.
type Related struct {
	Name, Owner, Path string
	Line, EndLine     int
	Why               string
	ByName            bool
}

// Related lists the functions around the change, most relevant first.
func (g *Graph) Related() []Related {
	var related []Related
	for _, n := range g.ranked(maxRelated) {
		related = append(related, Related{n.Name, n.Owner, n.path, n.Line, n.EndLine, n.best.why, n.best.byName})
	}
	return related
}

// Route returns the shortest chain of calls from an entry point down to the changed symbol at a
// line, or else from a public function. It is nil where there is neither.
func (g *Graph) Route(path string, line int) []string {
	start := g.nodes[place{path, line}]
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
				routes[caller], queue = append([]string{caller.Name}, routes[n]...), append(queue, caller)
			}
		}
	}
	return fromPublic
}
