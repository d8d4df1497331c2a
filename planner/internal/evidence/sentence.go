package evidence

import (
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/plan"
)

// line is a numbered line of a file, or a part of one.
type line struct {
	number int
	text   string
}

// sentence is a sentence of a document or a comment, in the pieces that its lines hold.
type sentence struct {
	path   string
	pieces []line
	// blockEnd is the last line of its paragraph or comment.
	blockEnd int
}

// sentencesOf splits one paragraph.
func sentencesOf(path string, paragraph []line) []sentence {
	if len(paragraph) == 0 {
		return nil
	}
	var all []sentence
	open := sentence{path: path, blockEnd: paragraph[len(paragraph)-1].number}
	for _, l := range paragraph {
		for rest := l.text; rest != ""; {
			end, closes := sentenceEnd(rest)
			open.pieces = append(open.pieces, line{l.number, rest[:end]})
			rest = strings.TrimSpace(rest[end:])
			if closes {
				all = append(all, open)
				open.pieces = nil
			}
		}
	}
	if len(open.pieces) > 0 {
		all = append(all, open)
	}
	return all
}

func sentenceEnd(text string) (end int, closes bool) {
	for i := range len(text) {
		if text[i] != '.' && text[i] != '?' && text[i] != '!' || i+1 < len(text) && text[i+1] != ' ' {
			continue
		}
		lastWord := strings.ToLower(text[strings.LastIndexAny(text[:i], " (")+1 : i])
		if lastWord != "e.g" && lastWord != "i.e" && lastWord != "vs" && lastWord != "cf" {
			return i + 1, true
		}
	}
	return len(text), false
}

// raw is the sentence as written, on one line.
func (s sentence) raw() string {
	texts := make([]string, len(s.pieces))
	for i, piece := range s.pieces {
		texts[i] = piece.text
	}
	return strings.Join(texts, " ")
}

var markup = regexp.MustCompile(`!?\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])|\{@\w+ #?([^}]*)\}|` +
	`</?[a-z]+\b[^>]*>|\*\*|:\w+:(` + "`" + `)`)

// text is the sentence without links and emphasis.
func (s sentence) text() string {
	text := strings.ReplaceAll(markup.ReplaceAllString(s.raw(), "$1$2$3"), "``", "`")
	return strings.Join(strings.Fields(text), " ")
}

// citation quotes the longest piece, so that the words are found on the very line that is cited.
func (s sentence) citation() plan.Citation {
	longest := s.pieces[0]
	for _, piece := range s.pieces {
		if len(piece.text) > len(longest.text) {
			longest = piece
		}
	}
	return plan.Citation{Path: s.path, Line: longest.number, Quote: quote.Shorten(longest.text)}
}

var listMarker = regexp.MustCompile(`^(?:[-*+]|\d+[.)])\s+`)

// paragraphs collects lines into sentences. A blank line or a list item ends a paragraph.
type paragraphs struct {
	path      string
	open      []line
	sentences []sentence
}

func (p *paragraphs) add(number int, text string) {
	text = strings.TrimSpace(text)
	marker := listMarker.FindString(text)
	if text == "" || marker != "" {
		p.end()
	}
	text = text[len(marker):]
	if text != "" {
		p.open = append(p.open, line{number, text})
	}
}

func (p *paragraphs) end() {
	p.sentences = append(p.sentences, sentencesOf(p.path, p.open)...)
	p.open = nil
}
