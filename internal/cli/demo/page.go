package demo

import (
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/testplan/testplan/internal/cli/display"
)

var (
	link     = regexp.MustCompile(`\[([^\]]*)\]\([^)\s]*\)`)
	strong   = regexp.MustCompile(`\*\*([^*]+)\*\*`)
	escaped  = regexp.MustCompile(`\\([[:punct:]])`)
	listMark = regexp.MustCompile(`^\s*([-*>]|\d+\.) `)
	fold     = regexp.MustCompile(`(?ms)^<details><summary>(.*?)</summary>.*?^</details>$`)
	// unseen is what GitHub's page does not show as text.
	unseen = regexp.MustCompile("(?m)<!--.*?-->\n|^> (\\[!WARNING]\n)?|</?(sub|code)>|^```.*\n")
)

const (
	indent = "   "
	width  = 100
)

// page prints headings, and text that is wrapped under them.
type page struct {
	w      io.Writer
	styled bool
}

func (p page) heading(format string, args ...any) {
	text := display.Line(fmt.Sprintf(format, args...))
	if p.styled {
		text = "\x1b[1m" + text + "\x1b[0m"
	}
	fmt.Fprintf(p.w, "\n%s\n", text)
}

// markdown prints text without the marks that only get in the way on a terminal.
func (p page) markdown(text string) {
	text = unseen.ReplaceAllString(fold.ReplaceAllString(text, "▸ $1"), "")
	text = strings.ReplaceAll(text, "<br>", "\n")
	for _, mark := range []*regexp.Regexp{link, strong, escaped} {
		text = mark.ReplaceAllString(text, "$1")
	}
	p.text(html.UnescapeString(text))
}

func (p page) text(text string) {
	for paragraph := range strings.Lines(strings.TrimSpace(text)) {
		hanging := indent + strings.Repeat(" ", len(listMark.FindString(paragraph)))
		line := indent
		for i, word := range strings.Fields(display.Line(strings.TrimSpace(paragraph))) {
			switch {
			case i == 0:
			case utf8.RuneCountInString(line+word) >= width:
				fmt.Fprintln(p.w, line)
				line = hanging
			default:
				line += " "
			}
			line += word
		}
		fmt.Fprintln(p.w, strings.TrimRight(line, " "))
	}
}
