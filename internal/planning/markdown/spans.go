package markdown

import (
	"html"
	"iter"
	"regexp"
	"strings"
)

// Spans splits a line of Markdown into prose and code spans, the latter with their backticks.
// It yields each piece and whether it is code.
func Spans(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		spans, start := newSpanFinder(text), 0
		for i := 0; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case '`':
				size := spans.length(i)
				if size == 0 {
					i += backtickRun(text[i:]) - 1
					continue
				}
				if start < i && !yield(text[start:i], false) {
					return
				}
				if !yield(text[i:i+size], true) {
					return
				}
				start = i + size
				i = start - 1
			}
		}
		if start < len(text) {
			yield(text[start:], false)
		}
	}
}

// MapProse rewrites the parts of text that lie outside code spans.
func MapProse(text string, rewrite func(string) string) string {
	if !strings.Contains(text, "`") {
		return rewrite(text)
	}
	var out strings.Builder
	for piece, isCode := range Spans(text) {
		if !isCode {
			piece = rewrite(piece)
		}
		out.WriteString(piece)
	}
	return out.String()
}

var (
	opensEmphasis = regexp.MustCompile(`(?:^|[\s(|*])_`)
	underscored   = regexp.MustCompile(`(^|[\s(|*])(_{1,3})([^\s_](?:.*?[^\s_\\])??)_{1,3}($|[\s),;:|*/–—]|\.(?:\s|$))`)
)

// withStars respells _emphasis_ as *emphasis*, since to a pattern an underscore is part of a word.
func withStars(line string) string {
	if !strings.Contains(line, "_") || !opensEmphasis.MatchString(line) {
		return line
	}
	respell := func(match string) string {
		parts := underscored.FindStringSubmatch(match)
		stars := strings.Repeat("*", len(parts[2]))
		return parts[1] + stars + parts[3] + stars + parts[4]
	}
	return MapProse(line, func(prose string) string {
		// Neighbours share the space between them, so one pass finds every other one.
		return underscored.ReplaceAllStringFunc(underscored.ReplaceAllStringFunc(prose, respell), respell)
	})
}

// Plain returns what a reader sees of a line of Markdown: no backticks, escapes or bold marks.
// It undoes Text and Code.
func Plain(text string) string {
	if !strings.ContainsAny(text, "`\\*_&") {
		return text
	}
	var out strings.Builder
	for piece, isCode := range Spans(text) {
		if isCode {
			out.WriteString(spanContent(piece))
		} else {
			writePlainProse(&out, piece)
		}
	}
	return out.String()
}

func writePlainProse(out *strings.Builder, prose string) {
	for i := 0; i < len(prose); i++ {
		rest := prose[i:]
		switch {
		case rest[0] == '\\' && len(rest) > 1 && isPunctuation(rest[1]):
			i++
			out.WriteByte(rest[1])
		case strings.HasPrefix(rest, "**"), strings.HasPrefix(rest, "__"):
			i++
		case rest[0] == '&' && entity.MatchString(rest):
			name := entity.FindString(rest)
			out.WriteString(html.UnescapeString(name))
			i += len(name) - 1
		default:
			out.WriteByte(rest[0])
		}
	}
}

func spanContent(span string) string {
	ticks := backtickRun(span)
	content := span[ticks : len(span)-ticks]
	if len(content) > 2 && content[0] == ' ' && content[len(content)-1] == ' ' {
		return content[1 : len(content)-1]
	}
	return content
}

// spanFinder finds the ends of code spans from left to right, in linear time overall.
type spanFinder struct {
	text string
	runs map[int][]int // where the runs of backticks of each length start
	last struct{ start, end int }
}

func newSpanFinder(text string) *spanFinder { return &spanFinder{text: text} }

// length returns the size of the code span that opens at text[i], or 0 where it never closes.
func (f *spanFinder) length(i int) int {
	if f.runs == nil {
		f.index()
	}
	if i < f.last.start || i >= f.last.end {
		f.last.start, f.last.end = i, i+backtickRun(f.text[i:])
	}
	ticks := f.last.end - i
	starts := f.runs[ticks]
	for len(starts) > 0 && starts[0] <= i {
		starts = starts[1:]
	}
	f.runs[ticks] = starts
	if len(starts) == 0 {
		return 0
	}
	return starts[0] + ticks - i
}

func (f *spanFinder) index() {
	f.runs = map[int][]int{}
	for i := 0; i < len(f.text); i++ {
		if ticks := backtickRun(f.text[i:]); ticks > 0 {
			f.runs[ticks] = append(f.runs[ticks], i)
			i += ticks
		}
	}
}

func backtickRun(text string) int {
	n := 0
	for n < len(text) && text[n] == '`' {
		n++
	}
	return n
}

func longestBacktickRun(text string) int {
	longest := 0
	for i := 0; i < len(text); i++ {
		ticks := backtickRun(text[i:])
		longest = max(longest, ticks)
		i += ticks
	}
	return longest
}
