package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mentions reports whether text has name, and not as part of a longer identifier.
func Mentions(text, name string) bool {
	inName := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for from := 0; name != ""; from++ {
		at := strings.Index(text[from:], name)
		if at < 0 {
			break
		}
		from += at
		last, _ := utf8.DecodeLastRuneInString(text[:from])
		next, _ := utf8.DecodeRuneInString(text[from+len(name):])
		if !inName(last) && !inName(next) {
			return true
		}
	}
	return false
}
