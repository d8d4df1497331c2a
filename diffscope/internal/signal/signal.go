// Package signal finds the shapes in a change that often give a regression away.
package signal

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
)

// Weight says how strongly a shape points at a bug.
type Weight float64

const (
	// weak shapes are common in sound changes, and only say where to look.
	weak Weight = 1
	// fair shapes change behaviour in a way that is easy to get wrong.
	fair Weight = 2
	// strong shapes are usually wrong unless something elsewhere makes up for them.
	strong Weight = 3
)

// Rule is one shape.
type Rule struct {
	ID string
	// Why is one sentence on what makes the shape risky.
	Why      string
	Pitfalls []string
	Weight   Weight
	// Topical is set where what goes wrong depends less on the shape than on what the code is about.
	Topical bool

	// check is nil for the rules that read formats.
	check func(*site)
}

// Finding is a place where a rule's shape appears.
type Finding struct {
	Rule *Rule
	// Edit is nil for a finding in a file that has no symbols.
	Edit *codediff.Edit
	Path string
	Line int
	// AtBase is set where Line counts in the base.
	AtBase          bool
	Subject, Detail string
}

// Rules lists every rule. Of two that are equally strong on one line, the earlier is reported.
func Rules() []*Rule {
	return slices.Concat(
		lockRules, taskRules, lifetimeRules, durabilityRules, errorRules,
		protocolRules, valueRules, guardRules, formatRules)
}

// Find runs every rule on every edit, except those of generated code.
func Find(edits []*codediff.Edit) []Finding {
	rules, files := Rules(), surroundingsOf(edits)
	found := make([][]Finding, len(edits))
	parallel.Each(len(edits), func(i int) {
		if edits[i].File.Role == source.RoleGenerated {
			return
		}
		s := newSite(edits[i], files[edits[i].File])
		for _, rule := range rules {
			if rule.check != nil {
				s.rule = rule
				rule.check(s)
			}
		}
		found[i] = strongest(s.found)
	})
	return slices.Concat(found...)
}

// strongest keeps one finding of each line, and of each rule the first two subjects.
func strongest(found []Finding) []Finding {
	const maxPerRule = 2
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(b.Rule.Weight, a.Rule.Weight) })
	var kept []Finding
	perRule := map[*Rule]int{}
	for _, f := range found {
		repeats := func(k Finding) bool {
			return k.Line == f.Line && k.AtBase == f.AtBase || k.Rule == f.Rule && k.Subject == f.Subject
		}
		if perRule[f.Rule] < maxPerRule && !slices.ContainsFunc(kept, repeats) {
			kept = append(kept, f)
			perRule[f.Rule]++
		}
	}
	return kept
}
