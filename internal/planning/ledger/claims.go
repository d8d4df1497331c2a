package ledger

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
)

// Claim is one promise, as the first plan to name it put it, with the scenarios of every plan that test it.
type Claim struct {
	plan.Claim
	Scenarios []*Scenario
}

// Guards counts the claim's scenarios whose tests are written.
func (c *Claim) Guards() int {
	guards := 0
	for _, s := range c.Scenarios {
		if s.State == Written {
			guards++
		}
	}
	return guards
}

// Is reports whether a claim with this text and source is the same promise.
func (c *Claim) Is(text string, source plan.Citation) bool {
	ownText, ownSource := keysOf(c.Claim)
	otherText, otherSource := keysOf(plan.Claim{Text: text, Sources: []plan.Citation{source}})
	return ownText == otherText || ownSource == otherSource
}

// Claims groups the scenarios by the promise that they test. Claims of two plans are one promise where
// they have the same words, or quote the same words of one file. Scenarios that name no claim come
// last, under one with no text.
func (l *Ledger) Claims() []*Claim {
	var claims []*Claim
	known := map[claimKey]*Claim{}
	find := func(claim plan.Claim) *Claim {
		text, source := keysOf(claim)
		found := cmp.Or(known[text], known[source])
		if found == nil {
			found = &Claim{Claim: claim}
			claims = append(claims, found)
		}
		known[text], known[source] = found, found
		return found
	}
	for _, p := range l.Plans {
		for _, claim := range p.Claims {
			find(claim)
		}
	}
	for _, s := range l.Scenarios {
		tested := s.Claims
		if len(tested) == 0 {
			tested = []plan.Claim{{}}
		}
		for _, claim := range tested {
			group := find(claim)
			if !slices.Contains(group.Scenarios, s) {
				group.Scenarios = append(group.Scenarios, s)
			}
		}
	}
	return claims
}

type claimKey struct {
	path  string
	words words.Text
}

// keysOf returns the key of a claim's text twice where it has no quotation that states it.
func keysOf(claim plan.Claim) (text, source claimKey) {
	text = claimKey{words: words.TextOf(markdown.Plain(claim.Text))}
	if claim.Inferred || len(claim.Sources) == 0 || claim.Sources[0].Quote == "" {
		return text, text
	}
	return text, claimKey{claim.Sources[0].Path, words.TextOf(claim.Sources[0].Quote)}
}
