package assemble

import (
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

// Prose makes a drafter's text one safe line with no secret in it. It is escaped here, piece by
// piece, so that an open backtick cannot swallow a citation that is written after it.
func Prose(text string) string { return markdown.Inline(secret.Mask(text)) }

// sentence is Prose that ends in a full stop.
func sentence(text string) string {
	text = Prose(text)
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".?!") {
		return text
	}
	return text + "."
}

// clause is Prose that other words can follow.
func clause(text string) string { return strings.TrimRight(Prose(text), ". ") }

func isBlank(text string) bool { return !strings.ContainsFunc(text, unicode.IsLetter) }

func join(separator string, parts ...string) string {
	return strings.Join(where(parts, func(part string) bool { return part != "" }), separator)
}

// joinWords makes a name of ASCII words, fit for a file or a function.
func joinWords(text, separator string, most int) string {
	text = strings.NewReplacer("'", "", "’", "", secret.Masked, " ").Replace(secret.Mask(text))
	kept := where(words.Split(text), func(word string) bool {
		return len(word) <= 20 && !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII })
	})
	return strings.Join(take.First(kept, most), separator)
}

// Slug names a new plan after the first topic that has words. A pull request's number ends it.
func Slug(number string, topics ...string) string {
	const mostWords, filler = 6, " a an the of to for in on and or with when that is are be by from at as it its if "
	for _, topic := range topics {
		kept := where(strings.Fields(joinWords(topic, " ", 4*mostWords)), func(word string) bool {
			// A number at the end would read as a pull request's.
			return !strings.Contains(filler, " "+word+" ") && !isBlank(word)
		})
		if len(kept) > 1 {
			return join("-", strings.Join(take.First(kept, mostWords), "-"), number)
		}
	}
	return join("-", "change-under-test", number)
}

func (a *assembly) verify(c plan.Citation) (plan.Citation, bool) {
	return quote.VerifyEither(a.Head, a.Base, c)
}

// verifyAll keeps the places that exist, once each.
func (a *assembly) verifyAll(citations []plan.Citation) []plan.Citation {
	var found []plan.Citation
	for _, c := range citations {
		if c, ok := a.verify(c); ok {
			c.Quote = ""
			found = union(found, []plan.Citation{c})
		}
	}
	return found
}

func places(citations []plan.Citation, separator string) string {
	var list []string
	for _, c := range citations {
		list = append(list, markdown.Code(c.Location()))
	}
	return strings.Join(list, separator)
}

// cited ends a sentence with the places that bear it out.
func cited(text string, citations ...plan.Citation) string {
	if len(citations) == 0 {
		return sentence(text)
	}
	return clause(text) + " (" + places(citations, ", ") + ")."
}
