// Package markdown splits Markdown into nodes with their lines, and keeps text from users and models
// from acting as Markdown on GitHub: no mention, reference to an issue, remote link or image, raw HTML,
// or broken table or fence.
//
// Inline, Cell and Block leave their own output, and that of Text and Code, as it is. So text can be
// made safe wherever it is written, with no risk of escaping it twice.
package markdown

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/testplan/testplan/internal/code/words"
)

var (
	mention      = regexp.MustCompile(`^@[A-Za-z0-9][A-Za-z0-9/_-]*`)
	issueNumber  = regexp.MustCompile(`^(?:#|(?i:gh-))\d+\b`)
	issueInWords = regexp.MustCompile(`\bgh-\d`)
	webAddress   = regexp.MustCompile("^(?i:https?://|ftp://|www\\.)[^\\s`\\\\<>\"”)\\]]*[^\\s`\\\\<>\"”)\\].,;:!?]")
	entity       = regexp.MustCompile(`^&#?[A-Za-z0-9]{1,32};`)
	relativeLink = regexp.MustCompile(`^\[[\p{L}\p{N} §.,/'’_-]{1,200}\]\((?:[\w.#-][\w./#-]{0,400})\)`)
	boldWords    = regexp.MustCompile(`^\*\*[\p{L}\p{N}§](?:[\p{L}\p{N} §.,:/'-]{0,200}[\p{L}\p{N}.:])?\*\*`)
	blockOpener  = regexp.MustCompile(`^(?:#{1,6}(?: |$)|>|[-+](?: |$)|[-=][-= ]*$|\d{1,9}[.)](?: |$))`)
	listMarker   = regexp.MustCompile(`^(?:[-*+]|\d{1,9}[.)]) +`)
)

// Text returns one line that shows exactly the characters of text. Use it for titles and quotations.
func Text(text string) string { return escape(oneLine(text), false) }

// Inline returns one safe line for prose that may hold code spans, bold words, backslash escapes and
// links within the repository. All other markup shows as typed.
func Inline(text string) string { return escape(oneLine(text), true) }

// Cell is Inline for a table cell.
func Cell(text string) string {
	var out strings.Builder
	for piece, isCode := range Spans(Inline(text)) {
		if isCode {
			piece = strings.ReplaceAll(strings.ReplaceAll(piece, `\|`, "|"), "|", `\|`)
		} else {
			piece = escapePipes(piece)
		}
		out.WriteString(piece)
	}
	return out.String()
}

// Block is Inline for several lines. It keeps paragraphs and flat lists.
func Block(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		line = oneLine(line)
		if line == "" && (len(lines) == 0 || lines[len(lines)-1] == "") {
			continue
		}
		marker := listMarker.FindString(line)
		// Bare pipes could make a table of two lines.
		lines = append(lines, marker+MapProse(Inline(line[len(marker):]), escapePipes))
	}
	return strings.TrimSuffix(strings.Join(lines, "\n"), "\n")
}

// Code returns a code span that holds text, or nothing for empty text.
func Code(text string) string {
	text = oneLine(text)
	if text == "" {
		return ""
	}
	if text[0] == '`' || text[len(text)-1] == '`' {
		text = " " + text + " "
	}
	ticks := strings.Repeat("`", longestBacktickRun(text)+1)
	return ticks + text + ticks
}

// Fence returns a fenced code block that code cannot close. It ends without a newline.
func Fence(language, code string) string {
	language = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("+#-", r) {
			return r
		}
		return -1
	}, language)
	code = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && isHidden(r) {
			return -1
		}
		return r
	}, code)
	ticks := strings.Repeat("`", max(3, longestBacktickRun(code)+1))
	return ticks + language + "\n" + strings.TrimRight(code, "\n") + "\n" + ticks
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if !unicode.IsSpace(r) && isHidden(r) {
			return -1
		}
		return r
	}, text)), " ")
}

func isHidden(r rune) bool {
	return unicode.IsControl(r) || r == '\uFEFF' || unicode.Is(unicode.Bidi_Control, r)
}

func escape(text string, keepMarkup bool) string {
	out := make([]byte, 0, len(text)+8)
	spans := newSpanFinder(text)
	i := 0
	if opener := strings.TrimRight(blockOpener.FindString(text), " "); opener != "" {
		if words.IsDigit(opener[0]) {
			i = len(opener) - 1
		}
		out = append(append(out, text[:i]...), '\\', text[i])
		i++
	}
	afterSpan, afterAt := false, false
	for i < len(text) {
		piece, size := "", 0
		if keepMarkup {
			size = harmlessMarkup(text, i, spans)
			piece = text[i : i+size]
		}
		if size == 0 {
			// An @ within a word is no mention, unless a link or a code span ends just before it.
			startsWord := i == 0 || !isAlphanumeric(text[i-1]) || afterSpan || afterAt && text[i] == '@'
			piece, size = escapeAt(text, i, startsWord)
		}
		// Two code spans that touch would read as one longer run of backticks.
		if afterSpan && piece[0] == '`' {
			out = append(out, ' ')
		}
		afterSpan, afterAt = piece[0] == '`', piece == "@" || afterAt && piece != " "
		out = append(out, piece...)
		i += size
	}
	return string(out)
}

// harmlessMarkup returns the length of the markup at text[i] that Inline lets through, if any.
func harmlessMarkup(text string, i int, spans *spanFinder) int {
	switch text[i] {
	case '\\':
		// GitHub finds mentions and references after it has removed escapes.
		if i+1 < len(text) && isPunctuation(text[i+1]) && !escapesLink(text, i) {
			return 2
		}
	case '`':
		return spans.length(i)
	case '*':
		return harmlessMatch(boldWords, text[i:])
	case '[':
		if i == 0 || text[i-1] != '!' {
			return harmlessMatch(relativeLink, text[i:])
		}
	}
	return 0
}

func escapesLink(text string, i int) bool {
	afterGH := i >= 2 && strings.EqualFold(text[i-2:i], "gh") && text[i+1] == '-'
	return text[i+1] == '@' || afterGH || issueNumber.MatchString(text[i+1:])
}

func harmlessMatch(pattern *regexp.Regexp, text string) int {
	match := pattern.FindString(text)
	lower := strings.ToLower(match)
	if strings.Contains(lower, "www.") || strings.Contains(lower, "://") || issueInWords.MatchString(lower) {
		return 0
	}
	return len(match)
}

// escapeAt returns the safe spelling of what starts at text[i], and how many bytes that covers.
func escapeAt(text string, i int, startsWord bool) (string, int) {
	rest := text[i:]
	special := false
	switch text[i] {
	case '@':
		if name := mention.FindString(rest); startsWord && name != "" {
			return "`" + name + "`", len(name)
		}
	case '#', 'g', 'G':
		// In "owner/repo#1" the number ends a word.
		if (startsWord || text[i] == '#') && issueNumber.MatchString(rest) {
			number := issueNumber.FindString(rest)
			return "`" + number + "`", len(number)
		}
	case 'h', 'H', 'f', 'F', 'w', 'W':
		if startsWord {
			if address := webAddress.FindString(rest); address != "" {
				return "`" + address + "`", len(address)
			}
		}
	case '\\', '`', '*', '[', '~', '$':
		special = true
	case '<':
		special = len(rest) > 1 && rest[1] != ' ' && rest[1] != '='
	case '&':
		special = entity.MatchString(rest)
	case '_':
		before, _ := utf8.DecodeLastRuneInString(text[:i])
		after, _ := utf8.DecodeRuneInString(rest[1:])
		special = !words.IsWordRune(before) || !words.IsWordRune(after) || webAddress.MatchString(rest[1:])
	}
	if special {
		return `\` + rest[:1], 1
	}
	return rest[:1], 1
}

func escapePipes(prose string) string {
	var out strings.Builder
	escaped := false
	for i := range len(prose) {
		if prose[i] == '|' && !escaped {
			out.WriteByte('\\')
		}
		out.WriteByte(prose[i])
		escaped = prose[i] == '\\' && !escaped
	}
	return out.String()
}

func isAlphanumeric(c byte) bool { return words.IsDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isPunctuation(c byte) bool  { return c > ' ' && c < 0x7f && !isAlphanumeric(c) }
