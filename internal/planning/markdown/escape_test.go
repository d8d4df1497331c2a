package markdown

import (
	"bytes"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"
)

var pieces = []string{
	"a", "b c", " ", "\n", "\n\n", "\r", "\t", "`", "``", "```", "~~~", "*", "**", "_", "__", `\`, "|", "#", "# ", "- ", "1. ", "> ", "===", "---",
	"@victim", "@org/team", "&#64;victim", "&amp;", "<", ">", "<img src=x>", "<!--", "-->", "[", "]", "(", ")", "!", "[y](docs/a.md)", "[x]: ",
	"https://example.com", "www.example.com", "//example.com", "mailto:", "me@example.com", "$", "é", "\u202E", "\x00", "|-|",
}

// randomTexts are short runs of the things that mean something in Markdown.
func randomTexts(yield func(string) bool) {
	random := rand.New(rand.NewPCG(1, 1))
	count := 5000
	if testing.Short() {
		count = 200
	}
	for range count {
		var text strings.Builder
		for range 1 + random.IntN(6) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		if !yield(text.String()) {
			return
		}
	}
}

var github = goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(htmlrenderer.WithUnsafe()))

func toHTML(t *testing.T, source string) string {
	var page bytes.Buffer
	if err := github.Convert([]byte(source), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

var (
	codeElement = regexp.MustCompile(`(?s)<code.*?</code>`)
	harmlessTag = regexp.MustCompile(`</?(?:p|strong|code|ul|ol|li)\b[^>]*>|<a href="(?:mailto:[^"]*|[\w.#-][\w./#-]*)">|</a>`)
	liveMention = regexp.MustCompile(`(?:^|[^\w])@\w`)
)

func TestTextStaysText(t *testing.T) {
	failures := 0
	for text := range randomTexts {
		for name, safe := range map[string]func(string) string{"Text": Text, "Inline": Inline, "Block": Block, "Code": Code} {
			written := safe(text)
			page := toHTML(t, written)
			prose := harmlessTag.ReplaceAllString(codeElement.ReplaceAllString(page, " "), " ")
			shown := html.UnescapeString(harmlessTag.ReplaceAllString(page, ""))
			switch {
			case strings.Contains(prose, "<") || liveMention.MatchString(prose):
				t.Errorf("%s(%q) is %q, which acts: %s", name, text, written, page)
			case (name == "Text" || name == "Code") && strings.ReplaceAll(oneLine(shown), " ", "") != strings.ReplaceAll(oneLine(text), " ", ""):
				t.Errorf("%s(%q) shows as %q", name, text, shown)
			case name != "Block" && Inline(written) != written, name == "Block" && Block(written) != written:
				t.Errorf("%s(%q) is %q, which is escaped again", name, text, written)
			default:
				continue
			}
			failures++
			if failures > 15 {
				t.FailNow()
			}
		}
	}
}

func TestACellStaysOneCell(t *testing.T) {
	for text := range randomTexts {
		row := "| " + Cell(text) + " | end |"
		page := toHTML(t, "| a | b |\n|-|-|\n"+row)
		if !strings.Contains(page, "<td>end</td>") || strings.Contains(page, "<img") || liveMention.MatchString(harmlessTag.ReplaceAllString(codeElement.ReplaceAllString(page, " "), " ")) {
			t.Fatalf("%q gives %s", text, page)
		}
		if cells := splitCells(row, false); len(cells) != 2 {
			t.Fatalf("%q is read back as %q", text, cells)
		}
	}
}

func TestCodeCannotCloseItsFence(t *testing.T) {
	for text := range randomTexts {
		page := toHTML(t, Fence(text, text)+"\n\nend")
		if codeElement.ReplaceAllString(page, "") != "<pre></pre>\n<p>end</p>\n" {
			t.Fatalf("%q gives %s", text, page)
		}
	}
}

func TestInlineKeepsHarmlessMarkup(t *testing.T) {
	const text = "**Bold**, `a<b>`, snake_case, a < b, [the log](wal/log.go#L3) and me@example.com"
	if got := Inline(text); got != text {
		t.Errorf("got %q", got)
	}
}

func TestNoReferenceToAnIssueIsLive(t *testing.T) {
	for text, want := range map[string]string{
		"Fixes #123.": "Fixes `#123`.", "o/r#7 GH-8": "o/r`#7` `GH-8`", `\#9`: "\\\\`#9`",
		"[the plan's summary](p.md#0-summary)": "[the plan's summary](p.md#0-summary)",
		"C# a.go#L3 #1st high-5 [x](#1-scope)": "C# a.go#L3 #1st high-5 [x](#1-scope)",
	} {
		if got := Inline(text); got != want || Inline(got) != got {
			t.Errorf("Inline(%q) = %q, want %q", text, got, want)
		}
	}
}
