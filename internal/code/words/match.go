package words

import (
	"iter"
	"strings"
)

// match is one occurrence of an entry. It covers whole words.
type match struct {
	entry      *entry
	start, end int
	// joinsWords is set where the text has two words for one of the entry's.
	joinsWords bool
}

// matches yields the occurrences of the list's entries in text, from left to right.
func (l List) matches(text Text) iter.Seq[match] {
	return func(yield func(match) bool) {
		for start := 1; start < len(text); start++ {
			if text[start-1] != ' ' {
				continue
			}
			for _, e := range l.startingWith(text[start]) {
				if m, ok := e.matchAt(string(text), start); ok && !yield(m) {
					return
				}
			}
		}
	}
}

func (e *entry) matchAt(text string, start int) (match, bool) {
	m := match{entry: e, start: start}
	at := start
	for i := range len(e.text) {
		mayJoin := i > 0 && e.text[i-1] != ' ' && !e.isPrefix && !m.joinsWords
		if mayJoin && at < len(text) && text[at] == ' ' && e.text[i] != ' ' {
			at++
			m.joinsWords = true
		}
		if at >= len(text) || text[at] != e.text[i] {
			return m, false
		}
		at++
	}
	ending, _, _ := strings.Cut(text[at:], " ")
	m.end = at + len(ending)
	isNumbered := ending != "" && IsDigit(ending[0]) && !IsDigit(text[at-1])
	return m, ending == "" || e.isPrefix || isNumbered
}
