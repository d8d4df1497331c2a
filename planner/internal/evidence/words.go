package evidence

import (
	"strings"
	"unicode"

	"github.com/testplan/testplan/plan"
)

// Words splits prose and identifiers alike into lower-case words: "maxWALSize" gives max, wal, size.
func Words(text string) []string {
	var words []string
	for _, field := range strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) }) {
		start := 0
		for i := 1; i < len(field); i++ {
			nextIsLower := i+1 < len(field) && isLower(field[i+1])
			if isUpper(field[i]) && (isLower(field[i-1]) || isUpper(field[i-1]) && nextIsLower) {
				words = append(words, strings.ToLower(field[start:i]))
				start = i
			}
		}
		words = append(words, strings.ToLower(field[start:]))
	}
	return words
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
func isUpper(b byte) bool    { return 'A' <= b && b <= 'Z' }
func isLower(b byte) bool    { return 'a' <= b && b <= 'z' }

// Wording is text reduced to its words, for finding phrases in.
type Wording string

// WordingOf reduces text.
func WordingOf(text string) Wording { return Wording(" " + strings.Join(Words(text), " ") + " ") }

// Count says how many phrases of a comma-separated list occur. A phrase matches whole words,
// unless it ends in *, which stands for any ending.
func (w Wording) Count(phrases string) int {
	count := 0
	for phrase := range strings.SplitSeq(phrases, ",") {
		if w.holds(strings.TrimSpace(phrase)) {
			count++
		}
	}
	return count
}

// Has reports whether Count is above zero.
func (w Wording) Has(phrases string) bool { return w.Count(phrases) > 0 }

func (w Wording) holds(phrase string) bool {
	phrase, open := strings.CutSuffix(phrase, "*")
	for from := 1; phrase != "" && from < len(w); {
		at := strings.Index(string(w[from:]), phrase)
		if at < 0 {
			break
		}
		at += from
		if end := at + len(phrase); w[at-1] == ' ' && (open || end < len(w) && w[end] == ' ') {
			return true
		}
		from = at + 1
	}
	return false
}

// Citation is plan.Citation.
type Citation = plan.Citation
