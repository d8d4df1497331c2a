package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/outline"
)

// promising tells a promise from a description, which is all that rules can tell of prose.
var promising = regexp.MustCompile(`(?i)\b(must|never|always|guarantee[sd]?|ensures|makes sure|survives?)\b`)

// claimFor prefers what the repository itself promises to the catalog's general promise.
func (in Input) claimFor(s suspicion) outline.Claim {
	category := s.pitfall.ClaimCategories[:1]
	for _, c := range in.Evidence.Claims {
		// The README speaks for the whole system, wherever the change is.
		bears := c.Nearness >= evidence.Near || c.Source.Path == in.Evidence.System.Summary.Path
		kept := c.Origin == evidence.OriginMaintainers || c.Origin == evidence.OriginProjectPlan
		counts := kept || bears && !c.Inferred && promising.MatchString(c.Text)
		if counts && slices.Contains(c.Categories, category[0]) && sharesWords(c.Text, s.pitfall) {
			return outline.Claim{
				Key: "rule " + c.Source.Location(), Text: c.Text, Categories: category,
				Source: c.Source, Inferred: c.Inferred,
			}
		}
	}
	return outline.Claim{
		Key: "rule " + s.pitfall.ID, Text: s.pitfall.Promise, Categories: category,
		Source: s.leads[0].at, Inferred: true,
	}
}

var fillers = words.Of("every after before never their there which while state other system operation")

// sharesWords keeps a claim from being paired with a pitfall on its category alone, which is broad.
func sharesWords(claim string, pitfall catalog.Pitfall) bool {
	const stem = 5
	claim = strings.ToLower(claim)
	described := words.Split(pitfall.Name + " " + pitfall.Promise + " " + pitfall.Scenario)
	return slices.ContainsFunc(described, func(word string) bool {
		return len(word) >= stem && !fillers.Holds(word) && strings.Contains(claim, word[:stem])
	})
}
