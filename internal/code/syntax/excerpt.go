package syntax

import (
	"slices"
	"strings"
)

// Excerpt cuts out of source the functions that mention none of the words, and keeps every line's
// number. Parsing costs far more than this, and a look-up wants a few functions of a large file.
// It goes by layout and brackets, so it is for look-ups and never for proofs.
func Excerpt(language Language, source string, words []string) string {
	cutter := excerpter{source: source}
	for _, word := range words {
		for at := 0; ; {
			i := IndexWord(source[at:], word)
			if i < 0 {
				break
			}
			cutter.mentions, at = append(cutter.mentions, at+i), at+i+len(word)
		}
	}
	slices.Sort(cutter.mentions)
	switch language {
	case Go:
		cutter.cutGo()
	case Python:
		cutter.cutPython()
	default:
		cutter.cutBraces(language)
	}
	return cutter.kept.String() + source[cutter.done:]
}

type excerpter struct {
	source   string
	mentions []int
	kept     strings.Builder
	done     int
}

// cut replaces a range that holds no mention with filler and the range's line breaks.
func (e *excerpter) cut(start, end int, filler string) {
	if i, _ := slices.BinarySearch(e.mentions, start); start < e.done || i < len(e.mentions) && e.mentions[i] < end {
		return
	}
	e.kept.WriteString(e.source[e.done:start])
	e.kept.WriteString(filler)
	e.kept.WriteString(strings.Repeat("\n", strings.Count(e.source[start:end], "\n")))
	e.done = end
}

// cutGo relies on gofmt: a function starts and ends in the first column.
func (e *excerpter) cutGo() {
	for at := 0; ; {
		i := strings.Index(e.source[at:], "\nfunc ")
		if i < 0 {
			return
		}
		start := at + i + 1
		at = endOf(e.source, start, "\n") - 1
		if header := strings.TrimSpace(e.source[start:at]); strings.HasSuffix(header, "{") || strings.HasSuffix(header, "(") || strings.HasSuffix(header, ",") {
			at = endOf(e.source, start, "\n}")
			// A brace in the first column of a raw string ends nothing.
			if function := e.source[start:at]; strings.Count(function, "`")%2 == 0 && !strings.Contains(function, "\nfunc ") {
				e.cut(commentStart(e.source, start), at, "")
			}
		}
	}
}

// commentStart steps back from the start of a line over the comment lines above it.
func commentStart(source string, start int) int {
	for start > 0 {
		previous := strings.LastIndexByte(source[:start-1], '\n') + 1
		if !strings.HasPrefix(source[previous:], "//") {
			break
		}
		start = previous
	}
	return start
}

// cutPython leaves a stub in each function's place, so that its decorators and its class still parse.
func (e *excerpter) cutPython() {
	start, depth, at, inString := -1, 0, 0, false
	for line := range strings.Lines(e.source) {
		code := strings.TrimLeft(line, " \t")
		indent := len(line) - len(code)
		if !inString && code != "" && !hasAnyPrefix(code, "\n", "\r", "#", ")") {
			if start >= 0 && indent <= depth {
				e.cut(start, at, "def _():0")
				start = -1
			}
			if start < 0 && hasAnyPrefix(code, "def ", "async def ") {
				start, depth = at+indent, indent
			}
		}
		inString = inString != ((strings.Count(line, `"""`)+strings.Count(line, "'''"))%2 == 1)
		at += len(line)
	}
}

// cutBraces takes a block for a function where what leads up to it has parentheses and opens no type or module.
func (e *excerpter) cutBraces(language Language) {
	start, parens, hasParens, isContainer := 0, 0, false, false
	for at := 0; at < len(e.source); at++ {
		at = e.skipText(language, at)
		if at >= len(e.source) {
			return
		}
		boundary := false
		switch b := e.source[at]; {
		case b == '(':
			parens, hasParens = parens+1, true
		case b == ')':
			parens = max(parens-1, 0)
		case b == '#' && language.Family() == C:
			at, boundary = at+lineLength(e.source[at:]), true
		case IsWordByte(b):
			word := at
			for at+1 < len(e.source) && IsWordByte(e.source[at+1]) {
				at++
			}
			if parens == 0 && opensContainer(e.source[word:at+1]) {
				hasParens, isContainer = false, language.Family() != C
			} else if e.source[word:at+1] == "fn" {
				isContainer = false
			}
		case b == '{' && parens == 0 && hasParens && !isContainer:
			end := e.blockEnd(language, at)
			if end < 0 {
				return
			}
			e.cut(start, end, "")
			at, boundary = end-1, true
		case parens == 0:
			boundary = b == '{' || b == '}' || b == ';' || b == ':' && strings.HasPrefix(e.source[at:], ":\n") && !hasParens
		}
		if boundary {
			start, hasParens, isContainer = at+1, false, false
		}
	}
}

func opensContainer(word string) bool {
	switch word {
	case "class", "struct", "enum", "interface", "record", "trait", "mod", "namespace", "union", "impl":
		return true
	}
	return false
}

// blockEnd returns the offset past the brace that closes the one at open, or -1.
func (e *excerpter) blockEnd(language Language, open int) int {
	depth := 0
	for at := open; at < len(e.source); at++ {
		switch e.source[at] {
		case '/', '"', '\'', '`':
			at = max(e.skipText(language, at)-1, at)
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return -1
}

// skipText returns the offset past the comments and literals that start at at.
func (e *excerpter) skipText(language Language, at int) int {
	for at < len(e.source) {
		rest := e.source[at:]
		switch b := rest[0]; {
		case b == '/' && strings.HasPrefix(rest, "//"):
			at = endOf(e.source, at, "\n")
		case b == '/' && strings.HasPrefix(rest, "/*"):
			at = endOf(e.source, at+2, "*/")
		case b == '`':
			at = endOf(e.source, at+1, "`")
		case b == '\'' && language == Rust && len(rest) > 2 && rest[1] != '\\' && rest[2] != '\'':
			return at // a lifetime
		case b == '"' || b == '\'':
			length, _ := quotedLength(rest, b)
			at += length
		default:
			return at
		}
	}
	return at
}
