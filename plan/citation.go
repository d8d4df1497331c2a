package plan

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
)

// Citation points to lines of the repository. Its quotation is what counts: the line is a hint.
type Citation struct {
	Path    string
	Line    int
	EndLine int
	// AtBase is set for code that the change deletes.
	AtBase bool
	Quote  string
}

// Location is the citation without its quotation, as in "wal.go:12-14@base".
func (c Citation) Location() string {
	location := c.Path
	if c.Line > 0 {
		location += ":" + strconv.Itoa(c.Line)
	}
	if c.EndLine > c.Line {
		location += "-" + strconv.Itoa(c.EndLine)
	}
	if c.AtBase {
		location += "@base"
	}
	return location
}

// Markdown spells the citation for use in any text of a plan.
func (c Citation) Markdown() string {
	if c.Quote == "" {
		return markdown.Code(c.Location())
	}
	return markdown.Code(c.Location()) + " “" + markdown.Text(straightQuotes.Replace(c.Quote)) + "”"
}

// straightQuotes keeps a quotation from closing itself.
var straightQuotes = strings.NewReplacer("“", `"`, "”", `"`)

// Cited is a citation and the line of the plan that holds it.
type Cited struct {
	Citation
	PlanLine int
}

// Citations returns each path:line in a passage.
func (p Passage) Citations() []Cited {
	var all []Cited
	line, counted := p.Line, 0
	for _, found := range findCitations(p.Text, false) {
		line, counted = line+strings.Count(p.Text[counted:found.start], "\n"), found.start
		all = append(all, Cited{Citation: found.Citation, PlanLine: line})
	}
	return all
}

// foundCitation is written at text[start:end].
type foundCitation struct {
	Citation
	start, end int
}

const linesPattern = `(?:(?::L?|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?)?(@base)?`

var (
	// A path in a code span may hold anything. A bare one must look like a file's name.
	spanCitation = regexp.MustCompile(`^([^:]+?)` + linesPattern + `$`)
	bareCitation = regexp.MustCompile(`((?:[\pL\d_./+:-]|\\_)*(?:[\pL\d_]|\\_)\.[A-Za-z][A-Za-z0-9]{0,11})` +
		linesPattern)
	looksLikeFile = regexp.MustCompile(`[^.]\.[A-Za-z][A-Za-z0-9]{0,11}$|/|^[A-Z][A-Za-z]*file$|^[A-Z]{4,}$`)
	quotation     = regexp.MustCompile(`^[\s:,(–—-]{0,4}(?:“((?:[^“”]|“[^“”]*”)*)”|"([^"]*)")`)
)

// maxQuote bounds the search for a quotation's end.
const maxQuote = 2000

// findCitations finds paths with a line and, where lineless is set, paths alone.
func findCitations(text string, lineless bool) []foundCitation {
	if !lineless && !strings.ContainsAny(text, ":#") {
		return nil
	}
	var all []foundCitation
	offset, taken := 0, 0
	add := func(match []string, start, end int) {
		c := Citation{Path: match[1], AtBase: match[4] != ""}
		c.Line, _ = strconv.Atoi(match[2])
		c.EndLine, _ = strconv.Atoi(match[3])
		isPath := !strings.Contains(c.Path, ":") && looksLikeFile.MatchString(c.Path)
		if start < taken || c.Line == 0 && !lineless || !isPath {
			return
		}
		if quote := quotation.FindStringSubmatch(text[end:min(len(text), end+maxQuote)]); quote != nil {
			c.Quote, end = markdown.Plain(oneLine(cmp.Or(quote[1], quote[2]))), end+len(quote[0])
		}
		all, taken = append(all, foundCitation{c, start, end}), end
	}
	for piece, isCode := range markdown.Spans(text) {
		if isCode {
			// A span with a space in it is a path only where a line follows.
			match := spanCitation.FindStringSubmatch(markdown.Plain(piece))
			if match != nil && (match[2] != "" || !strings.Contains(piece, " ")) {
				add(match, offset, offset+len(piece))
			}
		} else if strings.Contains(piece, ".") {
			for _, at := range bareCitation.FindAllStringIndex(piece, -1) {
				match := bareCitation.FindStringSubmatch(piece[at[0]:at[1]])
				match[1] = strings.ReplaceAll(match[1], `\_`, "_")
				add(match, offset+at[0], offset+at[1])
			}
		}
		offset += len(piece)
	}
	return all
}

// citationsIn is findCitations without the places in text.
func citationsIn(text string, lineless bool) []Citation {
	return mapped(findCitations(text, lineless), func(found foundCitation) Citation { return found.Citation })
}

// readSources splits a claim's Source into citations and the rest.
func readSources(text string) (sources []Citation, note string) {
	var rest []string
	start := 0
	for _, found := range findCitations(text, true) {
		sources = append(sources, found.Citation)
		rest, start = append(rest, strings.Trim(text[start:found.start], " ,;")), found.end
	}
	return sources, joinNonEmpty("; ", append(rest, strings.Trim(text[start:], " ,;"))...)
}
