// Package suggest finds the word that someone probably meant.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the choice closest to word, and whether it is close enough to be a typo of it.
func Nearest(word string, choices []string) (nearest string, typo bool) {
	word = strings.ToLower(word)
	best := 0
	for i, choice := range choices {
		distance := levenshtein.ComputeDistance(word, strings.ToLower(choice))
		if len(word) >= 4 && len(choice) >= 4 && (strings.Contains(choice, word) || strings.Contains(word, choice)) {
			distance = min(distance, 2)
		}
		if i == 0 || distance < best {
			nearest, best = choice, distance
		}
	}
	return nearest, nearest != "" && best <= max(2, len(word)/4)
}
