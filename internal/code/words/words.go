// Package words splits identifiers and prose into words, and finds the entries of word lists in them.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text is an identifier, a path or prose reduced to lower-case words, each with a space on both sides.
// Two texts may be joined with +, and no phrase then matches across the join.
type Text string

// TextOf reduces s to its words, whatever its naming style. Digits stay with the word before them.
func TextOf(s string) Text {
	var text strings.Builder
	text.Grow(len(s) + len(s)/4 + 2)
	inWord := false
	for i, r := range s {
		wasInWord := inWord
		inWord = unicode.IsLetter(r) || unicode.IsDigit(r)
		if !inWord {
			continue
		}
		if !wasInWord || startsWord(s, i) {
			text.WriteByte(' ')
		}
		text.WriteRune(unicode.ToLower(r))
	}
	text.WriteByte(' ')
	return Text(text.String())
}

// startsWord finds the capitals that start Sync in walSync, WALSync and crc32Sync.
func startsWord(s string, i int) bool {
	if !isUpper(s[i]) {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(s[:i])
	return unicode.IsLower(before) || i+1 < len(s) && isLower(s[i+1])
}

// Split returns the lower-case words of s: wal, sync and fd2 for WALSync_fd2.
func Split(s string) []string { return TextOf(s).Words() }

// Words returns the words of the text.
func (t Text) Words() []string { return strings.Fields(string(t)) }

// Has reports whether some entry of the list occurs in the text.
func (t Text) Has(list List) bool {
	for range list.matches(t) {
		return true
	}
	return false
}

// Count says how many different entries of the list occur in the text.
func (t Text) Count(list List) int {
	found := map[*entry]bool{}
	for m := range list.matches(t) {
		found[m.entry] = true
	}
	return len(found)
}

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }
func isLower(b byte) bool { return 'a' <= b && b <= 'z' }

// IsDigit reports whether a byte is an ASCII digit.
func IsDigit(b byte) bool { return '0' <= b && b <= '9' }

// IsWordRune reports whether r is a letter or a digit, in any script.
func IsWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
