package evidence

import (
	"strings"

	"github.com/testplan/testplan/internal/code/words"
)

// commonWords say nothing of what a change is about.
var commonWords = words.Of(`the and for not but are was has have had can will may must should would with without from
	into this that these those when then than else there here where which while what who its all any one two
	only also just use used using get set new add fix make let var func def return nil null none true false
	err error self const void int bool string len public private static final case break pub mut ref some
	impl src lib main java org com pkg internal test tests does been being each other more before after
	never always you your our they them`)

// terms returns the stems of the words in text that carry meaning.
func terms(text string) map[string]bool {
	stems := map[string]bool{}
	for _, word := range words.Split(text) {
		if len(word) > 2 && !commonWords.Holds(word) {
			stems[stemOf(word)] = true
		}
	}
	return stems
}

func stemOf(word string) string {
	for _, ending := range []string{"ions", "ion", "ing", "ies", "ers", "er", "ed", "es", "s", "e", "y"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= 4 && !strings.HasSuffix(word, "ss") {
			return stem
		}
	}
	return word
}

// SharedTerms counts the terms that two texts have in common.
func SharedTerms(a, b string) int { return countShared(terms(a), b) }

func countShared(stems map[string]bool, text string) int {
	shared := 0
	for term := range terms(text) {
		if stems[term] {
			shared++
		}
	}
	return shared
}
