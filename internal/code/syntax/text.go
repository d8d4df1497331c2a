package syntax

import (
	"slices"
	"strings"
)

// lineCounter makes tokens at offsets that never go back.
type lineCounter struct {
	source           string
	offset, newlines int
}

func (c *lineCounter) token(kind TokenKind, start, end int) Token {
	if start > c.offset {
		c.newlines += strings.Count(c.source[c.offset:start], "\n")
		c.offset = start
	}
	return Token{Text: c.source[start:end], Offset: int32(start), Line: int32(c.newlines + 1), Kind: kind}
}

// endOf returns the offset just past the next closer, or the end of source.
func endOf(source string, from int, closer string) int {
	if i := strings.Index(source[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(source)
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// docAbove returns the unbroken run of comments that ends just above a declaration.
func (f *File) docAbove(declaration Tokens) string {
	if len(declaration) == 0 {
		return ""
	}
	first := declaration[0]
	previousCode := int32(0)
	if i := f.Tokens.indexAt(int(first.Offset)); i > 0 {
		previousCode = f.Tokens[i-1].Line
	}
	to := f.Comments.indexAt(int(first.Offset))
	from, line := to, int(first.Line)
	for from > 0 && f.Comments[from-1].Line > previousCode && f.Comments[from-1:from].Lines().EndLine >= line-1 {
		from--
		line = int(f.Comments[from].Line)
	}
	var doc []string
	for _, comment := range f.Comments[from:to] {
		for text := range strings.Lines(strings.TrimSuffix(comment.Text, "*/")) {
			doc = append(doc, strings.TrimSpace(strings.TrimLeft(text, " \t/*!#")))
		}
	}
	return strings.TrimSpace(strings.Join(doc, "\n"))
}

// IsWordByte reports whether b can be part of an identifier.
func IsWordByte(b byte) bool {
	return b|0x20-'a' < 26 || b-'0' < 10 || b == '_' || b >= 0x80
}

// IndexWord returns the offset of the first whole word in text that equals word, or -1.
func IndexWord(text, word string) int {
	// A search skips ahead by its first byte, so it starts from the word's rarest.
	rare := rarestByte(word)
	for from := rare; word != "" && from < len(text); {
		i := strings.Index(text[from:], word[rare:])
		if i < 0 {
			break
		}
		start := from + i - rare
		end := start + len(word)
		isWhole := (start == 0 || !IsWordByte(text[start-1])) && (end == len(text) || !IsWordByte(text[end]))
		if isWhole && text[start:end] == word {
			return start
		}
		from += i + 1
	}
	return -1
}

func rarestByte(word string) (at int) {
	const commonestFirst = "etrsnioacldupm_fgh"
	for i := range len(word) {
		rank := strings.IndexByte(commonestFirst, word[i])
		if rank < 0 {
			return i
		}
		if rank > strings.IndexByte(commonestFirst, word[at]) {
			at = i
		}
	}
	return at
}
