// Package topics tells from its names which pitfalls a piece of code has to do with.
package topics

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

// Scores holds the evidence for each pitfall, by id.
type Scores map[string]float64

// Ranked lists the pitfalls that have evidence, best first.
func (s Scores) Ranked() []string {
	bestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(s[b], s[a]), cmp.Compare(a, b)) }
	return slices.SortedFunc(maps.Keys(s), bestFirst)
}

// Of scores an edit, each pitfall from 0 to 3. The names in the changed steps count
// most, then the symbol's own name, its file and its other steps.
func Of(edit *codediff.Edit, pitfalls []catalog.Pitfall) Scores {
	symbol := edit.Symbol()
	var changed syntax.Tokens
	for _, delta := range edit.Deltas {
		for _, step := range []*syntax.Node{delta.Old, delta.New} {
			if step != nil {
				changed = append(changed, codediff.Head(step)...)
			}
		}
	}
	scores := Scores{}
	scores.add(pitfalls, 1.2, identifiers(changed)...)
	scores.add(pitfalls, 1, symbol.Name)
	scores.add(pitfalls, 0.5, symbol.Owner, edit.File.Path)
	scores.add(pitfalls, 0.3, identifiers(symbol.Tokens)...)
	return scores
}

// add gives each pitfall up to weight: half of it for one name that matches, and half the rest for each further one.
func (s Scores) add(pitfalls []catalog.Pitfall, weight float64, names ...string) {
	matches := make([]float64, len(pitfalls))
	for _, name := range names {
		text := words.TextOf(name)
		for i := range pitfalls {
			if text.Has(pitfalls[i].Words) {
				matches[i]++
			}
		}
	}
	for i, count := range matches {
		if count > 0 {
			s[pitfalls[i].ID] += weight * (1 - math.Pow(0.5, count))
		}
	}
}

func identifiers(tokens syntax.Tokens) []string {
	names := map[string]bool{}
	for _, token := range tokens {
		if token.Kind == syntax.Ident && len(token.Text) > 1 {
			names[token.Text] = true
		}
	}
	return slices.Collect(maps.Keys(names))
}
