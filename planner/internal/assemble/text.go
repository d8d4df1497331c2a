package assemble

import (
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/evidence"
)

// prose makes a drafter's text one safe line with no secret in it. It is escaped here, piece by
// piece, so that an open backtick cannot swallow a citation that is written after it.
func prose(text string) string { return markdown.Inline(llm.Mask(text)) }

// sentence is prose that ends in a full stop.
func sentence(text string) string {
	text = prose(text)
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".?!") {
		return text
	}
	return text + "."
}

// clause is prose that other words can follow.
func clause(text string) string { return strings.TrimRight(prose(text), ". ") }

func isBlank(text string) bool { return !strings.ContainsFunc(text, unicode.IsLetter) }

func join(separator string, parts ...string) string {
	return strings.Join(where(parts, func(part string) bool { return part != "" }), separator)
}

func commas(parts []string) string { return strings.Join(parts, ", ") }

// joinWords makes a name of ASCII words, fit for a file or a function.
func joinWords(text, separator string, most int) string {
	text = strings.NewReplacer("'", "", "’", "", "[masked]", " ").Replace(llm.Mask(text))
	words := where(evidence.Words(text), func(word string) bool {
		return len(word) <= 20 && !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII })
	})
	return strings.Join(words[:min(len(words), most)], separator)
}

// Slug names a new plan after the first topic that has words. A pull request's number ends it.
func Slug(number string, topics ...string) string {
	const mostWords, filler = 6, " a an the of to for in on and or with when that is are be by from at as it its if "
	for _, topic := range topics {
		words := where(strings.Fields(joinWords(topic, " ", 4*mostWords)), func(word string) bool {
			// A number at the end would read as a pull request's.
			return !strings.Contains(filler, " "+word+" ") && !isBlank(word)
		})
		if len(words) > 1 {
			return join("-", strings.Join(words[:min(len(words), mostWords)], "-"), number)
		}
	}
	return join("-", "change-under-test", number)
}

func (a *assembly) verify(c evidence.Citation) (evidence.Citation, bool) {
	return evidence.VerifyEither(a.Head, a.Base, c)
}

// verifyAll keeps the places that exist, once each.
func (a *assembly) verifyAll(citations []evidence.Citation) []evidence.Citation {
	var found []evidence.Citation
	for _, c := range citations {
		if c, ok := a.verify(c); ok {
			c.Quote = ""
			found = union(found, []evidence.Citation{c})
		}
	}
	return found
}

func cite(c evidence.Citation) plan.Citation {
	return plan.Citation{Path: c.Path, Line: c.Line, AtBase: c.AtBase, Quote: c.Quote}
}

func places(citations []evidence.Citation, separator string) string {
	var list []string
	for _, c := range citations {
		list = append(list, markdown.Code(c.String()))
	}
	return strings.Join(list, separator)
}

// cited ends a sentence with the places that bear it out.
func cited(text string, citations ...evidence.Citation) string {
	if len(citations) == 0 {
		return sentence(text)
	}
	return clause(text) + " (" + places(citations, ", ") + ")."
}
