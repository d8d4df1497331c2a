package evidence

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/plan"
)

var declaredName = regexp.MustCompile(`(\w+)\s*(?:<[^(]*>|\[[^(]*\])?\(`)

// GatherProject reads what a whole repository promises, in its documents and in the comments of
// the given code. The maintainers' claims come first, then the guarantees, those of documents first.
func GatherProject(tree *source.Tree, code []string, claimsFile string) *Evidence {
	documents := documentsOf(tree, claimsFile)
	prose := readProse(tree, documents)
	claims, problems := maintainersClaims(tree, tree, claimsFile)

	found := standingPromises(prose, OriginDocs)
	for _, file := range code {
		text, err := tree.Read(file)
		if err != nil {
			continue
		}
		lines := strings.Split(text, "\n")
		for _, c := range standingPromises(commentsOf(file, text), OriginComment) {
			c.Symbol = functionBelow(lines, c.blockEnd)
			found = append(found, c)
		}
	}
	seen := map[string]bool{}
	for _, c := range found {
		if !seen[c.Text] {
			seen[c.Text] = true
			claims = append(claims, c.Claim)
		}
	}
	system := describeSystem(documents, prose)
	if system.Summary.Quote == "" {
		system.Summary = openingOf(documents, prose)
	}
	return &Evidence{System: system, Claims: claims, Problems: problems}
}

var (
	guaranteeWords = words.Phrases(`
		guarantee, guarantees, guaranteed, ensures, exactly once, at most once, at least once, atomically,
		is atomic, are atomic, is linearizable, are linearizable, is durable, are durable, is idempotent,
		are idempotent, will never, is never, are never, safe for concurrent, thread safe, survives, at most one,
		only after, invariant`)
	// A sentence with one of these leans on the one before it, or takes its promise back.
	leaningWords = words.Phrases(`however, otherwise, also, currently, normally, by convention, instead, no ordering,
		non thread, not thread, not safe, then, vulnerabilit*, report, we, our, above, below`)
)

// standingPromises keeps the promises that can be read alone. With no change to be near to, nothing
// else sorts a guarantee from a remark.
func standingPromises(sentences []sentence, origin Origin) []candidate {
	var found []candidate
	for _, s := range sentences {
		raw := s.raw()
		leans := startsWithAny(raw, "This ", "It ", "That ", "These ", "They ", "So ", "But ", "And ", "If ", "(")
		if !isStatement(raw) || leans || startsWithAny(raw, "Note", "NOTE") {
			continue
		}
		wording := words.TextOf(raw)
		if !wording.Has(guaranteeWords) || wording.Has(notPromiseWords) || wording.Has(leaningWords) {
			continue
		}
		if categories := categoriesOf(wording); len(categories) > 0 {
			claim := Claim{Text: s.text(), Categories: categories, Source: s.citation(), Origin: origin}
			found = append(found, candidate{Claim: claim, blockEnd: s.blockEnd})
		}
	}
	return found
}

var isA = words.Phrases(`is a, is an`)

// openingOf takes a README's first definition where it runs on into a list, as far as its last comma.
func openingOf(documents []string, prose []sentence) plan.Citation {
	const opening = 12
	for _, s := range prose[:min(len(prose), opening)] {
		text := s.text()
		comma := strings.LastIndex(text, ",")
		leadsIntoList := comma > 0 && strings.HasSuffix(text, ":")
		if s.path == documents[0] && leadsIntoList && words.TextOf(text[:comma]).Has(isA) {
			return plan.Citation{Path: s.path, Line: s.pieces[0].number, Quote: text[:comma]}
		}
	}
	return plan.Citation{}
}

// functionBelow names the function that is declared right after a comment's last line, if one is.
func functionBelow(lines []string, blockEnd int) string {
	for _, l := range lines[min(blockEnd, len(lines)):] {
		l = strings.TrimSpace(l)
		if strings.HasPrefix(l, "#[") || strings.HasPrefix(l, "@") {
			continue
		}
		for _, match := range declaredName.FindAllStringSubmatch(l, -1) {
			if !slices.Contains([]string{"func", "pub"}, match[1]) {
				return match[1]
			}
		}
		break
	}
	return ""
}

// withReviewed puts a reviewed plan's claims first, and drops the sentences that they cite, since
// the maintainers may have reworded them.
func withReviewed(found []candidate, reviewed []Claim) []candidate {
	var all []candidate
	for _, claim := range reviewed {
		all = append(all, candidate{Claim: claim, firm: true})
		found = slices.DeleteFunc(found, func(c candidate) bool {
			return c.Source.Path == claim.Source.Path && c.Source.Line == claim.Source.Line
		})
	}
	return append(all, found...)
}
