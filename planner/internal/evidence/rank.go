package evidence

import (
	"cmp"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/take"
)

// Near is the Nearness from which a claim is taken to be about the changed code.
const Near = 3.0

// maxClaims bounds the claims that are returned, beside the maintainers'.
const maxClaims = 30

// candidate is a claim with what its rank depends on.
type candidate struct {
	Claim
	// firm is set for a commitment, aside for a remark on the implementation, and used
	// for an error that the changed code names.
	firm, aside, used bool
	blockEnd          int
}

// rank puts the maintainers' claims first, and both groups in order of nearness.
func rank(kept []Claim, found []candidate, scope *diffscope.Scope, title string) []Claim {
	topic := topicOf(scope, title)
	topic.discountCommon(found)
	for i := range kept {
		kept[i].Nearness = topic.overlap(kept[i].Text)
	}
	var claims []Claim
	seen := map[string]bool{}
	for _, c := range found {
		c.nameSubject(scope)
		c.Nearness, c.Symbol = nearness(c, topic, scope)
		if c.Nearness >= Near/2 && !seen[c.Text] {
			seen[c.Text] = true
			claims = append(claims, c.Claim)
		}
	}
	nearestFirst := func(a, b Claim) int { return cmp.Compare(b.Nearness, a.Nearness) }
	slices.SortStableFunc(kept, nearestFirst)
	slices.SortStableFunc(claims, nearestFirst)
	return append(kept, take.First(claims, maxClaims)...)
}

func nearness(c candidate, topic topic, scope *diffscope.Scope) (float64, string) {
	bonus, symbol := placeBonus(c, scope)
	score := topic.overlap(c.Text) + bonus
	switch {
	case c.Origin == OriginProjectPlan:
		// Maintainers have approved it, so it outranks a like sentence, and is near wherever its source changes.
		score *= 1.5
		if slices.ContainsFunc(scope.Symbols, func(s diffscope.Symbol) bool { return s.Path == c.Source.Path }) {
			score += Near
		}
	case c.used:
		score++
	case c.aside:
		score *= 0.5
	case c.firm:
		score *= 1.3
	}
	if c.Origin == OriginComment && symbol == "" {
		score *= 0.7
	}
	// What the README guarantees bears on any change, whatever words they share.
	if c.firm && documentRank(c.Source.Path) == rankReadme {
		score = max(score, Near/2)
	}
	return score, cmp.Or(c.Symbol, symbol)
}

// documents reports whether a comment is the documentation of what is declared at a line.
func (c *candidate) documents(file string, line int) bool {
	const attributeLines, signatureLines = 3, 8
	below := line - c.blockEnd
	precedes := below > 0 && below <= attributeLines
	follows := line < c.Source.Line && c.Source.Line-line <= signatureLines
	return file == c.Source.Path && (precedes || follows && language.Of(file).Facts().Comments.DocFollows)
}

// nameSubject reads the "It" that opens a sentence of a changed symbol's documentation as that symbol.
// Such a sentence is a promise, and no aside.
func (c *candidate) nameSubject(scope *diffscope.Scope) {
	rest, opensWithIt := strings.CutPrefix(c.Text, "It ")
	if !opensWithIt || c.Origin != OriginComment || !symbolAsSubject.MatchString(rest) {
		return
	}
	for _, symbol := range scope.Symbols {
		if symbol.Status != "deleted" && c.documents(symbol.Path, symbol.Line) {
			c.Text, c.aside = symbol.Name+" "+rest, false
			return
		}
	}
}

// symbolAsSubject matches what may follow such an "It". In "It is safe to call", the word stands for nothing.
var symbolAsSubject = regexp.MustCompile(`^(?:never|always|guarantees|ensures|only|does not)\b`)

// placeBonus rewards a comment on changed code, or on code that is related to it.
func placeBonus(c candidate, scope *diffscope.Scope) (float64, string) {
	const closeLines = 15
	for i, symbol := range scope.Symbols {
		weight := 1 / (1 + float64(i)/3)
		inside := symbol.Path == c.Source.Path && symbol.Line <= c.Source.Line && c.Source.Line <= symbol.EndLine
		switch {
		case symbol.Status == "deleted" || c.Origin != OriginComment:
		case c.documents(symbol.Path, symbol.Line):
			return 2.5 * weight, symbol.Name
		case inside && max(symbol.ChangedLine-c.Source.Line, c.Source.Line-symbol.ChangedLine) <= closeLines:
			return 1.5 * weight, symbol.Name
		}
	}
	for _, related := range scope.Related {
		if c.Origin == OriginComment && c.documents(related.Path, related.Line) {
			return 0.75, related.Name
		}
	}
	return 0, ""
}

// topic weighs the terms that a change is about.
type topic map[string]float64

func topicOf(scope *diffscope.Scope, title string) topic {
	t := topic{}
	t.add(title, 1.2)
	for i, symbol := range scope.Symbols {
		weight := 1 / (1 + float64(i)/3)
		t.add(symbol.Name, 1.5*weight)
		t.add(symbol.Owner+" "+strings.TrimSuffix(path.Base(symbol.Path), path.Ext(symbol.Path)), 0.7*weight)
	}
	for i, signal := range scope.Signals {
		t.add(signal.Subject, 1.2/(1+float64(i)/3))
	}
	for _, surface := range scope.Surfaces {
		t.add(surface.Name, 0.7)
	}
	for _, file := range scope.Files {
		if file.Harmless != "" {
			continue
		}
		// The more lines change, the less each word of them says.
		weight := min(0.5, 2/math.Sqrt(float64(1+file.Added+file.Removed)))
		for l := range strings.Lines(file.Patch) {
			if l[0] == '+' || l[0] == '-' {
				t.add(l, weight)
			}
		}
	}
	return t
}

func (t topic) add(text string, weight float64) {
	for term := range terms(text) {
		t[term] = max(t[term], weight)
	}
}

// discountCommon lowers the terms that many of the repository's promises share, such as its name.
func (t topic) discountCommon(found []candidate) {
	counts := map[string]int{}
	for _, c := range found {
		for term := range terms(c.Text) {
			counts[term]++
		}
	}
	for term := range t {
		t[term] /= 1 + 5*float64(counts[term])/float64(len(found)+20)
	}
}

func (t topic) overlap(text string) float64 {
	total := 0.0
	// Sorted, since the order of a sum of floats can change it, and with it a plan.
	for _, term := range slices.Sorted(maps.Keys(terms(text))) {
		total += t[term]
	}
	return total
}
