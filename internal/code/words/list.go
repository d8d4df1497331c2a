package words

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// List is a read-only list of lower-case words and phrases. The zero value is empty.
//
// An entry that ends in * is a prefix. Any other also matches a word with digits after it, as mu does mu2,
// and two words in a row, as waitgroup does WaitGroup.
type List struct {
	written []string
	// byInitial groups the entries by their first byte, so that a word is compared with few of them.
	byInitial *[initials][]*entry
}

const initials = 32

type entry struct {
	text     string
	isPrefix bool
}

// New makes a list of the given words and phrases.
func New(entries ...string) List {
	list := List{byInitial: new([initials][]*entry)}
	for _, written := range entries {
		written = strings.Join(strings.Fields(written), " ")
		text, isPrefix := strings.CutSuffix(written, "*")
		if text == "" || slices.Contains(list.written, written) {
			continue
		}
		list.written = append(list.written, written)
		group := &list.byInitial[text[0]%initials]
		*group = append(*group, &entry{text, isPrefix})
	}
	return list
}

// Of makes a list of single words that are separated by white space: "sync flush*".
func Of(entries string) List { return New(strings.Fields(entries)...) }

// Phrases makes a list of words and phrases that are separated by commas: "power loss, crash*".
func Phrases(entries string) List { return New(strings.Split(entries, ",")...) }

// Union makes a list of the entries of several.
func Union(lists ...List) List {
	var entries []string
	for _, list := range lists {
		entries = append(entries, list.written...)
	}
	return New(entries...)
}

// Entries returns the entries as they were written.
func (l List) Entries() []string { return slices.Clone(l.written) }

// IsZero reports whether the list is empty.
func (l List) IsZero() bool { return len(l.written) == 0 }

// MarshalText spells the list as Phrases reads it.
func (l List) MarshalText() ([]byte, error) { return []byte(strings.Join(l.written, ", ")), nil }

// UnmarshalText reads a list as Phrases does, and refuses an entry that no text could match.
func (l *List) UnmarshalText(text []byte) error {
	list := Phrases(string(text))
	for _, written := range list.written {
		phrase := strings.TrimSuffix(written, "*")
		if want := strings.Join(Split(phrase), " "); phrase != want {
			return fmt.Errorf("%q can never match: write it as lower-case words, such as %q", written, want)
		}
	}
	*l = list
	return nil
}

// Holds reports whether s is an entry, or starts with a prefix entry. It neither splits s nor changes its
// case, so it suits file names, extensions and keywords.
func (l List) Holds(s string) bool {
	return s != "" && slices.ContainsFunc(l.startingWith(s[0]), func(e *entry) bool {
		return s == e.text || e.isPrefix && strings.HasPrefix(s, e.text)
	})
}

// In reports whether some entry occurs among the words of name.
func (l List) In(name string) bool { return TextOf(name).Has(l) }

// Meets reports whether some entry occurs among words, as Split returns them.
func (l List) Meets(words []string) bool { return Text(" " + strings.Join(words, " ") + " ").Has(l) }

// Is reports whether all the words of name, run together, are an entry.
func (l List) Is(name string) bool {
	joined := strings.Join(Split(name), "")
	return l.Holds(joined) || l.Holds(strings.TrimRight(joined, digits))
}

// Starts reports whether name starts with an entry.
func (l List) Starts(name string) bool {
	for m := range l.matches(TextOf(name)) {
		if m.start == 1 && !m.joinsWords {
			return true
		}
	}
	return false
}

// Ends reports whether name ends with an entry, but for any digits.
func (l List) Ends(name string) bool {
	text := TextOf(name)
	for m := range l.matches(text) {
		if strings.Trim(string(text[m.end:]), digits+" ") == "" && !m.joinsWords {
			return true
		}
	}
	return false
}

const digits = "0123456789"

// Code is a stretch of source code, such as syntax.Tokens.
type Code interface{ Identifiers() iter.Seq[string] }

// Find returns the first identifier of code in which some entry occurs, or "".
func (l List) Find(code Code) string {
	for name := range code.Identifiers() {
		if l.In(name) {
			return name
		}
	}
	return ""
}

// Among reports whether Find finds anything.
func (l List) Among(code Code) bool { return l.Find(code) != "" }

func (l List) startingWith(initial byte) []*entry {
	if l.byInitial == nil {
		return nil
	}
	return l.byInitial[initial%initials]
}
