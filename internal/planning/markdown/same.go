package markdown

import "github.com/testplan/testplan/internal/code/words"

// SameWords reports whether two texts say the same, whatever their markup, case and punctuation.
func SameWords(a, b string) bool { return words.TextOf(Plain(a)) == words.TextOf(Plain(b)) }
