package syntax

import (
	"regexp"
	"slices"
	"strings"
)

// Wanted says which parts of a file an excerpt must have. What lies outside functions is always kept.
type Wanted struct {
	// A function is kept whole if it mentions one of the Words, or holds one of the Lines, which are sorted.
	Words []string
	Lines []int
	// Declarations keeps the other functions too, without their bodies and comments.
	Declarations bool
}

// Excerpt cuts out of source what is not wanted, and keeps every line's number. Parsing costs far more than this,
// and a look-up wants a few functions of a large file. It goes by layout and brackets, so it is never used for proofs.
func Excerpt(language Language, source string, wanted Wanted) string {
	cutter := excerpter{source: source, declarations: wanted.Declarations}
	at, line := 0, 1
	for _, next := range wanted.Lines {
		for ; line < next; line++ {
			at = endOf(source, at, "\n")
		}
		cutter.mentions = append(cutter.mentions, at, endOf(source, at, "\n")-1)
	}
	for _, word := range wanted.Words {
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
	source       string
	declarations bool
	// mentions holds the offsets that must be kept, and done is how much of source has been dealt with.
	mentions []int
	kept     strings.Builder
	done     int
}

// function is where a function's parts begin: the comments above it, its header and what follows the opening brace.
type function struct{ comments, header, body, end int }

// cut drops a function that is not wanted, or only its comments and body. The closer then ends the empty body.
func (e *excerpter) cut(f function, closer string) {
	next, _ := slices.BinarySearch(e.mentions, f.header)
	isWanted := next < len(e.mentions) && e.mentions[next] < f.end
	switch {
	case isWanted || f.comments < e.done || f.body > f.end:
	case e.declarations || closer != "}":
		e.blank(f.comments, f.header)
		e.blank(f.body, f.end)
		e.kept.WriteString(closer)
	default:
		e.blank(f.comments, f.end)
	}
}

// blank replaces a range with its line breaks.
func (e *excerpter) blank(start, end int) {
	e.kept.WriteString(e.source[e.done:start])
	e.kept.WriteString(strings.Repeat("\n", strings.Count(e.source[start:end], "\n")))
	e.done = end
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

// commentEnd steps over the comments and blanks that start at an offset.
func commentEnd(source string, at int) int {
	for {
		at = len(source) - len(strings.TrimLeft(source[at:], " \t\r\n"))
		switch {
		case strings.HasPrefix(source[at:], "//"):
			at = endOf(source, at, "\n")
		case strings.HasPrefix(source[at:], "/*"):
			at = endOf(source, at+2, "*/")
		default:
			return at
		}
	}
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
		header := strings.TrimSpace(e.source[start:at])
		if !strings.ContainsAny(header[len(header)-1:], "{(,") {
			continue
		}
		end := endOf(e.source, start, "\n}")
		text := e.source[start:end]
		// A brace in the first column of a raw string ends nothing.
		isWhole := strings.Count(text, "`")%2 == 0 && !strings.Contains(text, "\nfunc ")
		signature, _, opens := strings.Cut(text, " {\n")
		if !isWhole || !opens {
			continue
		}
		if isBalanced(signature) && !strings.Contains(signature, "//") {
			e.cut(function{commentStart(e.source, start), start, start + len(signature) + 2, end}, "}")
		}
		at = end
	}
}

func isBalanced(text string) bool { return strings.Count(text, "(") == strings.Count(text, ")") }

// fieldAssignment matches a line that may declare a field of a Python class.
var fieldAssignment = regexp.MustCompile(`^self\.\w+ *[:=]`)

// cutPython leaves each function's header, so that its decorators and its class still parse.
// A method that assigns to a field counts as a declaration.
func (e *excerpter) cutPython() {
	start, body, end, depth, at := -1, -1, 0, 0, 0
	inString, declaresField := false, false
	finish := func() {
		if start >= 0 && body >= 0 && !declaresField {
			e.cut(function{start, start, body, end}, strings.Repeat(" ", 8*depth+8)+"0")
		}
		start, body, declaresField = -1, -1, false
	}
	for line := range strings.Lines(e.source) {
		code := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		isCode := code != "" && (inString || code[0] != '#')
		if isCode && !inString && code[0] != ')' && indent <= depth {
			finish()
		}
		if start < 0 && !inString && hasAnyPrefix(code, "def ", "async def ") {
			start, depth = at, indent
		}
		if isCode {
			end = at + len(strings.TrimRight(line, "\r\n"))
		}
		if start >= 0 && body < 0 && isBalanced(e.source[start:end]) {
			body, declaresField = end, !strings.HasSuffix(code, ":") // a body on the same line stays
		}
		if start >= 0 && e.declarations && strings.HasPrefix(code, "self.") && fieldAssignment.MatchString(code) {
			declaresField = true
		}
		inString = inString != ((strings.Count(line, `"""`)+strings.Count(line, "'''"))%2 == 1)
		at += len(line)
	}
	finish()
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
			isResult := hasParens && e.source[word:at+1] == "impl" && strings.Contains(e.source[start:word], "->")
			if parens == 0 && !isResult && opensContainer(e.source[word:at+1]) {
				hasParens, isContainer = false, language.Family() != C
			} else if e.source[word:at+1] == "fn" {
				isContainer = false
			}
		case b == '{' && parens == 0 && hasParens && !isContainer:
			end := e.blockEnd(language, at)
			if end < 0 {
				return
			}
			if !declaresFields(language, e.source[start:at], e.source[at:end]) {
				e.cut(function{start, min(commentEnd(e.source, start), at), at + 1, end}, "}")
			}
			at, boundary = end-1, true
		case parens == 0:
			endsLabel := strings.HasPrefix(e.source[at:], ":\n") && !hasParens
			boundary = b == '{' || b == '}' || b == ';' || endsLabel
		}
		if boundary {
			start, hasParens, isContainer = at+1, false, false
		}
	}
}

var thisAssignment = regexp.MustCompile(`this\.#?\w+ *=[^=]`)

// declaresFields reports whether a function's body must stay, because it gives its class a field.
func declaresFields(language Language, header, body string) bool {
	return language == JavaScript && thisAssignment.MatchString(body) ||
		language == TypeScript && IndexWord(header, "constructor") >= 0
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
			depth--
			if depth == 0 {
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
