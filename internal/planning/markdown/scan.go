package markdown

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/code/words"
)

// Kind is what a Node is.
type Kind uint8

// The kinds of node.
const (
	Paragraph Kind = iota
	Item           // the first paragraph of a list item
	Heading
	TableHead // with its delimiter row
	Row
	Fenced
	Tag     // a line of layout HTML, such as <details>
	Comment // an HTML comment on lines of its own
	Rule
	FrontMatter
)

// MaxNesting is the deepest that Scan lets lists and quotes nest.
const MaxNesting = 100

// Node is a run of lines that belong together.
type Node struct {
	Kind Kind
	// Start and End index the lines; End is past the last.
	Start, End int
	Indent     int
	Level      int // of a heading
	// Text has no markers or comments, stars for emphasis, and one line for each line of the source.
	Text     string
	Cells    []string
	Comments []string
	// Open is set on a fence that the file ends in, or that runs into the opening of another.
	Open bool
}

// Line is the number of the node's first line.
func (n Node) Line() int { return n.Start + 1 }

var (
	itemMarker   = regexp.MustCompile(`^(?:[-*+•–◦▪]|\d{1,9}[.)])(?:[ \t]+(?:\[[ xX]\][ \t]+)?|$)`)
	layoutTag    = regexp.MustCompile(`(?i)^</?(?:details|summary|div|hr|a (?:name|id))\b`)
	anyTag       = regexp.MustCompile(`</?[A-Za-z][^<>]*>`)
	lineBreakTag = regexp.MustCompile(`(?i)<br ?/?>`)
	delimiterRow = regexp.MustCompile(`^\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?$`)
)

// Scan splits lines, given without their endings, into a flat list of nodes. A CommonMark parser
// builds a tree and drops the markers; an editor of hand-written files needs each node's exact lines,
// and must read the indentation that people meant. startsNode says where a line that would continue
// a node opens another.
func Scan(lines []string, startsNode func(open Node, line string, indent int) bool) ([]Node, error) {
	s := scanner{lines: lines, startsNode: startsNode, lastCommentEnd: -1}
	for i, line := range lines {
		if strings.Contains(line, "-->") {
			s.lastCommentEnd = i
		}
	}
	s.frontMatter()
	for s.next < len(lines) {
		text, indent, quotes := unindent(lines[s.next])
		if text == "" {
			s.next++
			continue
		}
		node := s.scan(text, indent)
		if quotes+s.listDepth(node) > MaxNesting {
			return nil, fmt.Errorf("line %d nests lists or quotes more than %d deep", node.Line(), MaxNesting)
		}
		s.nodes = append(s.nodes, node)
		s.next = node.End
	}
	return s.nodes, nil
}

type scanner struct {
	lines          []string
	startsNode     func(Node, string, int) bool
	next           int
	nodes          []Node
	openLists      []int // the indent of each
	lastCommentEnd int
}

func (s *scanner) text(i int) string {
	if i >= len(s.lines) {
		return ""
	}
	text, _, _ := unindent(s.lines[i])
	return text
}

func unindent(line string) (text string, indent, quotes int) {
	for i := range len(line) {
		switch line[i] {
		case ' ':
			indent++
		case '\t':
			indent += 4 - indent%4
		case '>':
			// A wrapped line can start with a comparison, as in ">= 3".
			if strings.HasPrefix(line[i:], ">=") {
				return strings.TrimRight(line[i:], " \t"), indent, quotes
			}
			quotes++
		default:
			return strings.TrimRight(line[i:], " \t"), indent, quotes
		}
	}
	return "", indent, quotes
}

func (s *scanner) listDepth(node Node) int {
	for len(s.openLists) > 0 && s.openLists[len(s.openLists)-1] >= node.Indent {
		s.openLists = s.openLists[:len(s.openLists)-1]
	}
	if node.Kind != Item {
		return len(s.openLists)
	}
	s.openLists = append(s.openLists, node.Indent)
	depth := len(s.openLists)
	for text := node.Text; depth <= MaxNesting && markerLength(text) > 0; depth++ {
		text = text[markerLength(text):]
	}
	return depth
}

func (s *scanner) frontMatter() {
	mark := s.text(0)
	if mark != "---" && mark != "+++" {
		return
	}
	for i := 1; i < len(s.lines) && !strings.HasPrefix(s.lines[i], "## "); i++ {
		if s.text(i) == mark || s.text(i) == "..." {
			s.nodes = append(s.nodes, Node{Kind: FrontMatter, End: i + 1, Text: strings.Join(s.lines[1:i], "\n")})
			s.next = i + 1
			return
		}
	}
}

func (s *scanner) scan(text string, indent int) Node {
	node := Node{Start: s.next, End: s.next + 1, Indent: indent}
	node.Kind = s.kindAt(s.next, text)
	switch node.Kind {
	case Fenced:
		s.fence(&node, text)
	case Comment:
		s.comment(&node)
	case Heading:
		node.Level = headingLevel(text)
		title := strings.TrimSpace(node.content(text[node.Level:]))
		if bare := strings.TrimRight(title, "#"); strings.HasSuffix(bare, " ") {
			title = bare
		}
		node.Text = bareHeading(title)
	case Tag:
		node.Text = strings.TrimSpace(anyTag.ReplaceAllString(node.withoutComments(text), ""))
	case TableHead:
		node.End++
		node.setCells(text, 0)
	case Row:
		node.setCells(text, s.tableWidth())
	case Item:
		s.paragraph(&node, text[markerLength(text):])
	case Paragraph:
		s.paragraph(&node, text)
	}
	return node
}

// kindAt says what the line opens. Paragraph also stands for a line that continues one.
func (s *scanner) kindAt(i int, text string) Kind {
	switch {
	case fenceLength(text) > 0:
		return Fenced
	case strings.HasPrefix(text, "<!--") && i <= s.lastCommentEnd && !hasTextAfterComment(text):
		return Comment
	case strings.Contains(text, "|") && strings.Contains(s.text(i+1), "|") && delimiterRow.MatchString(s.text(i+1)):
		return TableHead
	case headingLevel(text) > 0:
		return Heading
	case text[0] == '<' && layoutTag.MatchString(text):
		return Tag
	case isRule(text):
		return Rule
	case markerLength(text) > 0:
		return Item
	case text[0] == '|' && i == s.next, strings.Contains(text, "|") && s.tableEndsAt(i):
		return Row
	}
	return Paragraph
}

func (s *scanner) tableEndsAt(i int) bool {
	return s.tableWidth() > 0 && s.nodes[len(s.nodes)-1].End == i
}

func (s *scanner) tableWidth() int {
	if len(s.nodes) == 0 {
		return 0
	}
	return len(s.nodes[len(s.nodes)-1].Cells)
}

func (s *scanner) paragraph(node *Node, first string) {
	node.Text = node.content(first)
	lines := []string{node.Text}
	for ; node.End < len(s.lines); node.End++ {
		text, indent, quotes := unindent(s.lines[node.End])
		if level := underlineLevel(text); level > 0 && node.Kind == Paragraph && len(lines) == 1 {
			node.Kind, node.Level, lines[0] = Heading, level, bareHeading(lines[0])
			node.End++
			break
		}
		if text == "" || quotes > MaxNesting || s.interrupts(*node, text, indent) {
			break
		}
		lines = append(lines, node.content(text))
	}
	node.Text = strings.Join(lines, "\n")
}

func (s *scanner) interrupts(open Node, text string, indent int) bool {
	kind := s.kindAt(open.End, text)
	if kind == Paragraph && open.Kind == Item && indent <= open.Indent && strings.HasPrefix(withStars(text), "**") {
		return true // a label after a list, with the blank line forgotten
	}
	// Wrapping can put a sentence's closing number, or a dash, at the start of a line.
	isLaterNumber := words.IsDigit(text[0]) && !strings.HasPrefix(text, "1.") && !strings.HasPrefix(text, "1)")
	mayBeWrapped := open.Kind == Paragraph || indent > open.Indent
	if kind == Item && mayBeWrapped && (isLaterNumber || strings.HasPrefix(text, "–")) {
		return false
	}
	return kind != Paragraph || s.startsNode(open, withStars(withoutOrnaments(text)), indent)
}

func (s *scanner) fence(node *Node, opener string) {
	var code []string
	margin := len(s.lines[node.Start]) - len(strings.TrimLeft(s.lines[node.Start], " \t>"))
	cutset := " \t"
	if strings.Contains(s.lines[node.Start][:margin], ">") {
		cutset += ">"
	}
	closed, length := false, fenceLength(opener)
	for ; !closed && node.End < len(s.lines); node.End++ {
		line := s.lines[node.End]
		text := strings.TrimLeft(line, cutset)
		if closer := strings.TrimSpace(text); len(closer) >= length && strings.Trim(closer, opener[:1]) == "" {
			closed = true
		} else {
			node.Open = node.Open || closer != "" && closer[0] == opener[0] && fenceLength(closer) >= length
			code = append(code, line[min(margin, len(line)-len(text)):])
		}
	}
	node.Text, node.Open = strings.Join(code, "\n"), node.Open || !closed
}

func (s *scanner) comment(node *Node) {
	for !strings.Contains(s.lines[node.End-1], "-->") {
		node.End++
	}
	node.withoutComments(strings.Join(s.lines[node.Start:node.End], "\n"))
}

func (n *Node) content(line string) string {
	return withStars(withoutOrnaments(n.withoutComments(line)))
}

// withoutComments moves the HTML comments in text to the node.
func (n *Node) withoutComments(text string) string {
	if !strings.Contains(text, "<!--") {
		return text
	}
	var kept strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "<!--")
		comment, after, closed := strings.Cut(rest, "-->")
		if !opened || !closed || strings.HasSuffix(before, `\`) || strings.Count(before, "`")%2 == 1 {
			return strings.TrimSpace(kept.String() + text)
		}
		kept.WriteString(before)
		n.Comments = append(n.Comments, strings.TrimSpace(comment))
		text = after
	}
}

func hasTextAfterComment(text string) bool {
	return strings.Contains(text, "-->") && !strings.HasSuffix(text, "-->")
}

func markerLength(text string) int {
	if text == "" || isAlphanumeric(text[0]) && !words.IsDigit(text[0]) {
		return 0
	}
	return len(itemMarker.FindString(text[:min(len(text), 32)]))
}

func fenceLength(text string) int {
	if text[0] != '`' && text[0] != '~' {
		return 0
	}
	info := strings.TrimLeft(text, text[:1])
	if length := len(text) - len(info); length >= 3 && !strings.Contains(info, "`") {
		return length
	}
	return 0
}

func headingLevel(text string) int {
	title := strings.TrimLeft(text, "#")
	if level := len(text) - len(title); level <= 6 && (title == "" || title[0] == ' ' || title[0] == '\t') {
		return level
	}
	return 0
}

func underlineLevel(text string) int {
	switch {
	case len(text) < 2:
		return 0
	case strings.Trim(text, "=") == "":
		return 1
	case strings.Trim(text, "-") == "":
		return 2
	}
	return 0
}

func isRule(text string) bool {
	mark := text[:1]
	return strings.Contains("-*_", mark) && strings.Trim(text, mark+" ") == "" && strings.Count(text, mark) >= 3
}
