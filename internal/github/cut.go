package github

import (
	"strings"
	"unicode/utf8"
)

const cutNotice = "\n\n… (cut to fit GitHub's limit)"

// cutBytes fits text into limit bytes, on a rune boundary, and says so where it cuts.
func cutBytes(text string, limit int) string {
	// Left as it is, each invalid byte would grow to three in JSON.
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(text) <= limit {
		return text
	}
	end := limit - len(cutNotice)
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + cutNotice
}

// cutRunes fits a short field into limit characters.
func cutRunes(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
