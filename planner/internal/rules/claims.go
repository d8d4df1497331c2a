package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/outline"
)

// promising tells a promise from a description, which is all that rules can tell of prose.
var promising = regexp.MustCompile(`(?i)\b(must|never|always|guarantee[sd]?|ensures|makes sure|survives?)\b`)

// claimFor prefers what the repository itself promises to the shape's general promise.
func (in Input) claimFor(key string, s suspicion) outline.Claim {
	category, first := []string{s.shape.ClaimCategory}, s.leads[0]
	pitfall, _ := in.Catalog.Pitfall(s.shape.Pitfall)
	for _, c := range in.Evidence.Claims {
		// The README speaks for the whole system, and a comment only for the code that it stands on.
		bears := c.Source.Path == in.Evidence.System.Summary.Path ||
			c.Nearness >= evidence.Near && (c.Origin != evidence.OriginComment || c.Symbol == first.name)
		kept := c.Origin == evidence.OriginMaintainers || c.Origin == evidence.OriginProjectPlan
		counts := kept || bears && !c.Inferred && promising.MatchString(c.Text)
		shared := sharedWords(c.Text, pitfall, s.shape)
		// Safety is the category of most promises, so it says too little by itself.
		isOwn := isAbout(c, first.name) && category[0] != catalog.Safety
		if counts && slices.Contains(c.Categories, category[0]) && (shared > 1 || shared == 1 && kept || isOwn) {
			return stated(c, category)
		}
	}
	return outline.Claim{
		Key: key, Text: first.fill(s.shape.Promise), Categories: category, Source: first.at, Inferred: true,
	}
}

// isAbout reports whether a claim is a comment on the symbol, or a document's sentence that names it.
func isAbout(c evidence.Claim, symbol string) bool {
	if c.Origin == evidence.OriginComment {
		return c.Symbol == symbol
	}
	return c.Origin == evidence.OriginDocs && names(c.Text, symbol)
}

// names is false for a name such as "write", which is also a word of the prose.
func names(text, symbol string) bool {
	isDistinct := symbol != strings.ToLower(symbol) || strings.Contains(symbol, "_")
	return isDistinct && syntax.IndexWord(text, symbol) >= 0
}

func stated(c evidence.Claim, categories []string) outline.Claim {
	return outline.Claim{
		Key: "rule " + c.Source.Location(), Text: c.Text, Categories: categories,
		Source: c.Source, Inferred: c.Inferred,
	}
}

var fillers = words.Of("every after before never their there which while state other system operation")

// sharedWords keeps a claim from being paired with a pitfall on its category alone, which is broad.
func sharedWords(claim string, pitfall catalog.Pitfall, shape catalog.Shape) int {
	const stem = 5
	if pitfall.ID == "" {
		return 0
	}
	claim = strings.ToLower(claim)
	shared := map[string]bool{}
	described := strings.Join([]string{pitfall.Name, pitfall.Promise, pitfall.Scenario, shape.Scenario}, " ")
	for _, word := range words.Split(described) {
		if len(word) >= stem && !fillers.Holds(word) && strings.Contains(claim, word[:stem]) {
			shared[word[:stem]] = true
		}
	}
	return len(shared)
}

// borne is a claim that the maintainers keep or have reviewed, and the changed symbol that bears on it.
type borne struct {
	claim  evidence.Claim
	symbol diffscope.Symbol
}

// borneClaims finds the claims of one origin that name changed code, or share enough of its words.
func (in Input) borneClaims(origin evidence.Origin) []borne {
	// About two words of a symbol's name, or one and several of its changed lines.
	const enough = evidence.Near * 2 / 3
	symbols := in.workingSymbols()
	var found []borne
	for _, c := range in.Evidence.Claims {
		if c.Origin != origin || len(symbols) == 0 {
			continue
		}
		named := slices.IndexFunc(symbols, func(s diffscope.Symbol) bool {
			return names(c.Text, s.Name) || strings.Contains(c.Text, s.Path)
		})
		shared := func(s diffscope.Symbol) int { return evidence.SharedTerms(c.Text, s.Name) }
		nearest := slices.MaxFunc(symbols, func(a, b diffscope.Symbol) int { return shared(a) - shared(b) })
		// A project plan's claims are among the evidence only where they are near, so one word will do.
		bears := c.Nearness >= enough || origin == evidence.OriginProjectPlan && shared(nearest) > 0
		if named >= 0 {
			found = append(found, borne{c, symbols[named]})
		} else if bears {
			found = append(found, borne{c, nearest})
		}
	}
	return found
}

// faultFor gives the fault under which a category of claim is worth testing.
var faultFor = map[string]struct{ nemesis, faults string }{
	catalog.Durability:  {"power-loss", "Cut the power just after {symbol} returns, and restart on the same data."},
	catalog.Idempotency: {"loss", "Drop the reply after {symbol} has run, and retry the request."},
	catalog.Liveness:    {"io-error", "Make each call inside {symbol} fail in turn, then repeat the operation."},
	catalog.Membership:  {"minority-partition", "Cut one member off while {symbol} runs, then heal it."},
}

func (b borne) suspicion() suspicion {
	promise := strings.TrimRight(b.claim.Text, ". ")
	shape := catalog.Shape{
		Scenario: "keeps_" + b.claim.Categories[0] + "_claim", Technique: "chaos-and-fault-injection",
		Hypothesis: "The change to {symbol} breaks the claim “" + promise + "”",
		Workload:   "Two clients drive the changed lines of {symbol} with unique values.",
		Nemesis:    "pause",
		Faults:     "Hold one client at the changed line of {symbol} while the other completes a call.",
		Oracle:     "Asserted after every step, with 0 violations: " + promise + ".",
		Adequacy:   "The claim itself is asserted while the changed lines of {symbol} run.",
	}
	if fault, ok := faultFor[b.claim.Categories[0]]; ok {
		shape.Nemesis, shape.Faults = fault.nemesis, fault.faults
	}
	return suspicion{shape, []lead{leadAt(b.symbol, "the claim speaks of what the changed code does")}}
}
