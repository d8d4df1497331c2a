// Package words matches identifiers against vocabularies, whatever their naming style.
package words

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// Split returns the lower-case words of an identifier or a path: wal, sync and fd for WALSync_fd2.
func Split(name string) []string {
	var all []string
	start := -1
	for i := 0; i <= len(name); i++ {
		letter := i < len(name) && (isUpper(name[i]) || isLower(name[i]))
		if start >= 0 && (!letter || startsWord(name, i)) {
			all = append(all, strings.ToLower(name[start:i]))
			start = -1
		}
		if letter && start < 0 {
			start = i
		}
	}
	return all
}

func startsWord(name string, i int) bool {
	return isUpper(name[i]) && (isLower(name[i-1]) || i+1 < len(name) && isLower(name[i+1]))
}

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }
func isLower(b byte) bool { return 'a' <= b && b <= 'z' }

// List is a vocabulary. It is read-only.
type List struct {
	whole map[string]bool
	stems []string
}

// Of makes a vocabulary from lower-case entries. One that ends in * is a stem.
// An entry also matches two words in a row: waitgroup matches wait_group.
func Of(entries string) List {
	list := List{whole: map[string]bool{}}
	for entry := range strings.FieldsSeq(entries) {
		if stem, ok := strings.CutSuffix(entry, "*"); ok {
			list.stems = append(list.stems, stem)
		} else {
			list.whole[entry] = true
		}
	}
	return list
}

func (l List) holds(word string) bool {
	return l.whole[word] || slices.ContainsFunc(l.stems, func(stem string) bool { return strings.HasPrefix(word, stem) })
}

// Meets reports whether some word, as Split returns them, is in the vocabulary.
func (l List) Meets(words []string) bool {
	for i, word := range words {
		if l.holds(word) || i > 0 && l.whole[words[i-1]+word] {
			return true
		}
	}
	return false
}

// In reports whether some word of name is in the vocabulary.
func (l List) In(name string) bool { return l.Meets(Split(name)) }

// Is reports whether all of name, run together, is in the vocabulary.
func (l List) Is(name string) bool { return l.holds(strings.Join(Split(name), "")) }

// Starts reports whether the first word of name is in the vocabulary.
func (l List) Starts(name string) bool {
	words := Split(name)
	return len(words) > 0 && l.holds(words[0])
}

// Ends reports whether the last word of name is in the vocabulary.
func (l List) Ends(name string) bool {
	words := Split(name)
	return len(words) > 0 && l.holds(words[len(words)-1])
}

// Find returns the first identifier among tokens that has a word in the vocabulary, or "".
func (l List) Find(tokens syntax.Tokens) string {
	for _, token := range tokens {
		if token.Kind == syntax.Ident && l.In(token.Text) {
			return token.Text
		}
	}
	return ""
}

// Among reports whether Find finds anything.
func (l List) Among(tokens syntax.Tokens) bool { return l.Find(tokens) != "" }
