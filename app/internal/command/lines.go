package command

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// line is one line of a comment. An ordinary one is the commenter's own running text.
type line struct {
	text     string
	ordinary bool
}

var (
	// Some mail programs quote the earlier message under such a line, with no ">".
	forwarded = regexp.MustCompile(
		`(?im)^\s*(-{2,} ?(original|forwarded) message ?-{2,}|_{10,}|from: .*\n(sent|date): .*)\s*$`)
	// What follows a person's own words in a reply: a quote, its attribution, or a signature.
	trailer    = regexp.MustCompile(`^\s*(>|--\s*$|Sent from my |On .*(wrote:|\d:\d\d.*)\s*$)`)
	quotingTag = regexp.MustCompile(`(?i)<(/?)(blockquote|pre|code)\b`)
)

func endsOwnText(text string) bool { return trailer.MatchString(text) }

func splitLines(comment string) []line {
	comment = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(comment)
	if at := forwarded.FindStringIndex(comment); at != nil {
		comment = comment[:at[0]]
	}
	ordinary := ordinaryLineStarts(comment)
	var lines []line
	offset := 0
	for text := range strings.SplitSeq(comment, "\n") {
		lines = append(lines, line{text: text, ordinary: ordinary[offset]})
		offset += len(text) + 1
	}
	return lines
}

// ordinaryLineStarts reads the comment as GitHub does, and returns the offsets of the lines
// of its outermost paragraphs. Headings count too: a signature's "--" makes one of the line above.
func ordinaryLineStarts(comment string) map[int]bool {
	source := []byte(comment)
	lineStart := func(offset int) int { return strings.LastIndexByte(comment[:offset], '\n') + 1 }
	starts := map[int]bool{}
	openTags := 0
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	for block := document.FirstChild(); block != nil; block = block.NextSibling() {
		switch block.Kind() {
		case ast.KindHTMLBlock:
			openTags = stillOpen(openTags, htmlOf(block, source))
		case ast.KindParagraph, ast.KindHeading:
			// A line counts where plain text starts it, and not the rest of a code span or a tag.
			for inline := block.FirstChild(); inline != nil; inline = inline.NextSibling() {
				openTags = stillOpen(openTags, htmlOf(inline, source))
				if plain, ok := inline.(*ast.Text); ok && openTags == 0 {
					start := lineStart(plain.Segment.Start)
					starts[start] = starts[start] || strings.TrimSpace(comment[start:plain.Segment.Start]) == ""
				}
			}
		}
	}
	return starts
}

// stillOpen counts the quoting tags that are open after a piece of HTML.
func stillOpen(open int, html []byte) int {
	for _, tag := range quotingTag.FindAllSubmatch(html, -1) {
		if len(tag[1]) == 0 {
			open++
		} else if open > 0 {
			open--
		}
	}
	return open
}

// htmlOf returns the raw HTML in a node.
func htmlOf(node ast.Node, source []byte) (html []byte) {
	switch node := node.(type) {
	case *ast.RawHTML:
		return node.Segments.Value(source)
	case *ast.HTMLBlock:
		html = node.Lines().Value(source)
		if node.HasClosure() {
			html = append(html, node.ClosureLine.Value(source)...)
		}
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		html = append(html, htmlOf(child, source)...)
	}
	return html
}
