package syntax

import (
	"strings"

	"github.com/testplan/testplan/internal/code/words"
)

// C and C++ have a lexer of their own, since macros defeat the grammars and tokens must be right even then.

const (
	cKeywords = " auto break case catch class const constexpr continue default delete do else enum extern for goto " +
		"if inline namespace new operator private protected public return sizeof static struct switch template this " +
		"throw try typedef typename union using virtual void volatile while "
	cOperators = " <<= >>= ... ->* <=> -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ## :: .* " +
		"<: :> <% %> %: "
)

// LexC splits text in a language with C's comments and literals, such as Protocol Buffers.
// Only tokens, comments and Unparsed are set.
func LexC(source string) *File {
	file := &File{Source: source}
	file.lexC()
	return file
}

func (f *File) lexC() {
	f.Tokens = make(Tokens, 0, len(f.Source)/7)
	lines := lineCounter{source: f.Source}
	for at := 0; at < len(f.Source); {
		rest := f.Source[at:]
		if skip := blankLength(rest); skip > 0 {
			at += skip
			continue
		}
		kind, length, closed := cToken(rest, f.Tokens.endsWithInclude())
		token := lines.token(kind, at, at+length)
		if !closed {
			f.Unparsed = append(f.Unparsed, Tokens{token}.Lines())
		}
		if kind == Comment {
			f.Comments = append(f.Comments, token)
		} else {
			f.Tokens = append(f.Tokens, token)
		}
		at += length
	}
}

func (ts Tokens) endsWithInclude() bool {
	return len(ts) >= 2 && ts[len(ts)-2].Text == "#" && strings.HasPrefix(ts[len(ts)-1].Text, "include")
}

func blankLength(text string) int {
	if b := text[0]; b == ' ' || b >= '\t' && b <= '\r' {
		return 1
	}
	return SpliceLength(text)
}

// SpliceLength is the length of the backslash and line break that text starts with, or 0.
// Compilers allow blanks between the two.
func SpliceLength(text string) int {
	if text[0] != '\\' {
		return 0
	}
	if rest := strings.TrimLeft(text[1:], " \t\r"); strings.HasPrefix(rest, "\n") {
		return len(text) - len(rest) + 1
	}
	return 0
}

func cToken(text string, header bool) (kind TokenKind, length int, closed bool) {
	switch first := text[0]; {
	case strings.HasPrefix(text, "//"):
		return Comment, lineLength(text), true
	case strings.HasPrefix(text, "/*"):
		length = endOf(text, 2, "*/")
		return Comment, length, length >= 4 && strings.HasSuffix(text[:length], "*/")
	case first == '"' || first == '\'':
		length, closed = quotedLength(text, first)
		return String, length, closed
	case first == '<' && header:
		length, closed = quotedLength(text, '>')
		return String, length, closed
	case words.IsDigit(first) || first == '.' && len(text) > 1 && words.IsDigit(text[1]):
		return Number, numberLength(text), true
	case IsWordByte(first) || first == '$':
		return cWord(text)
	}
	return Punct, operatorLength(text), true
}

// lineLength runs to the end of the line, and on where a backslash continues it.
func lineLength(text string) int {
	for at := 0; ; at++ {
		if at == len(text) || text[at] == '\n' {
			return at
		}
		at += max(SpliceLength(text[at:])-1, 0)
	}
}

func quotedLength(text string, closer byte) (length int, closed bool) {
	for at := 1; at < len(text); at++ {
		switch text[at] {
		case closer:
			return at + 1, true
		case '\n':
			return at, false
		case '\\':
			at += max(SpliceLength(text[at:])-1, 1)
		}
	}
	return len(text), false
}

func numberLength(text string) int {
	at := 1
	for ; at < len(text); at++ {
		b, exponent := text[at], text[at-1]|0x20 == 'e' || text[at-1]|0x20 == 'p'
		separator := b == '\'' && at+1 < len(text) && IsWordByte(text[at+1])
		if !IsWordByte(b) && b != '.' && !separator && (!exponent || b != '+' && b != '-') {
			break
		}
	}
	return at
}

func cWord(text string) (kind TokenKind, length int, closed bool) {
	for length < len(text) && (IsWordByte(text[length]) || text[length] == '$') {
		length++
	}
	word, rest := text[:length], text[length:]
	if rest != "" && (rest[0] == '"' || rest[0] == '\'') {
		switch word {
		case "R", "LR", "uR", "UR", "u8R":
			delimiter, _, _ := strings.Cut(rest[1:min(len(rest), 18)], "(")
			closer := ")" + delimiter + `"`
			end := endOf(text, length, closer)
			return String, end, strings.HasSuffix(text[:end], closer)
		case "L", "u", "U", "u8":
			quoted, closed := quotedLength(rest, rest[0])
			return String, length + quoted, closed
		}
	}
	if word[0] >= 'a' && IndexWord(cKeywords, word) >= 0 {
		return Keyword, length, true
	}
	return Ident, length, true
}

func operatorLength(text string) int {
	standsAlone := strings.IndexByte("(){}[];,", text[0]) >= 0 || strings.HasPrefix(text, "<::")
	if standsAlone || len(text) < 2 || text[1] <= ' ' {
		return 1
	}
	for length := min(3, len(text)); length > 1; length-- {
		if text[length-1] > ' ' && strings.Contains(cOperators, " "+text[:length]+" ") {
			return length
		}
	}
	return 1
}
