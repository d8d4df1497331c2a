package syntax

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

// TokenKind is the lexical class of a token.
type TokenKind uint8

// The kinds of token. Words such as true, nil, self and int may be Ident or Keyword, by language.
const (
	Punct TokenKind = iota
	Ident
	Keyword
	Number
	String
	Comment
)

// Token is one word, literal or operator. A string literal is one token, with its quotes.
type Token struct {
	Text string
	// Offset counts bytes from the start of the file.
	Offset int32
	Line   int32
	Kind   TokenKind
}

// End is the offset just past the token.
func (t Token) End() int { return int(t.Offset) + len(t.Text) }

// Selects reports whether the token joins a name to its receiver or qualifier.
func (t Token) Selects() bool {
	return t.Text == "." || t.Text == "->" || t.Text == "::" || t.Text == "?."
}

// Tokens is a run of a file's tokens.
type Tokens []Token

// String spells the tokens on one line, for people: without comments, and spaced as in the source.
func (ts Tokens) String() string {
	var text strings.Builder
	for i, token := range ts {
		if i > 0 && spaced(ts[i-1], token) {
			text.WriteByte(' ')
		}
		text.WriteString(token.Text)
	}
	return text.String()
}

func spaced(left, right Token) bool {
	if left.End() == int(right.Offset) {
		return false
	}
	opens := left.Text == "(" || left.Text == "[" || left.Text == "."
	closes := right.Text == ")" || right.Text == "]" || right.Text == "."
	return !opens && !closes
}

// Nesting is 1 for an opening round, square or curly bracket, -1 for a closing one, and 0 for any other token.
func (t Token) Nesting() int {
	switch t.Text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// Key spells the tokens so that layout makes no difference, for comparing and as a map key.
func (ts Tokens) Key() string {
	var key strings.Builder
	for i, token := range ts {
		if i > 0 {
			key.WriteByte(' ')
		}
		key.WriteString(token.Text)
	}
	return key.String()
}

// Equal reports whether both runs spell the same tokens.
func (ts Tokens) Equal(other Tokens) bool {
	return slices.EqualFunc(ts, other, func(a, b Token) bool { return a.Text == b.Text })
}

// Has reports whether some token is exactly text.
func (ts Tokens) Has(text string) bool {
	return slices.ContainsFunc(ts, func(token Token) bool { return token.Text == text })
}

// LastName returns the last identifier outside brackets: mu for s.shards[i].mu, and shards for s.shards[i].
func (ts Tokens) LastName() string {
	depth := 0
	for _, token := range slices.Backward(ts) {
		switch {
		case token.Text == ")" || token.Text == "]":
			depth++
		case token.Text == "(" || token.Text == "[":
			depth--
		case token.Kind == Ident && depth == 0:
			return token.Text
		}
	}
	return ""
}

// Lines is the range of lines that the tokens cover. It is zero where there are none.
func (ts Tokens) Lines() Lines {
	if len(ts) == 0 {
		return Lines{}
	}
	last := ts[len(ts)-1]
	return Lines{int(ts[0].Line), int(last.Line) + strings.Count(strings.TrimSuffix(last.Text, "\n"), "\n")}
}

// Within returns the tokens that start on the given lines.
func (ts Tokens) Within(lines Lines) Tokens {
	from := sort.Search(len(ts), func(i int) bool { return int(ts[i].Line) >= lines.Line })
	to := sort.Search(len(ts), func(i int) bool { return int(ts[i].Line) > lines.EndLine })
	return ts[from:max(from, to)]
}

// Between returns the tokens that start in a range of bytes.
func (ts Tokens) Between(start, end int) Tokens {
	from := ts.indexAt(start)
	// A token takes a byte at least, so a short range needs only a short search.
	to := from + ts[from:min(len(ts), from+max(end-start, 0))].indexAt(end)
	return ts[from:to:to]
}

// indexAt returns the index of the first token at or after offset.
func (ts Tokens) indexAt(offset int) int {
	low, high := 0, len(ts)
	for low < high {
		if middle := (low + high) / 2; int(ts[middle].Offset) < offset {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// Bracketed returns how many tokens the parentheses at the start of ts span,
// or 0 where there are none or they stay open.
func (ts Tokens) Bracketed() int {
	depth := 0
	for i, token := range ts {
		switch token.Text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth <= 0 {
			return min(i, 1) * (i + 1)
		}
	}
	return 0
}

// Identifiers yields the text of each identifier.
func (ts Tokens) Identifiers() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, token := range ts {
			if token.Kind == Ident && !yield(token.Text) {
				return
			}
		}
	}
}
