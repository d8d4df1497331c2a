package plan

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// separators are what people put between a label or an id and its text.
const separators = " \t\n:.–—-)"

var notApplicable = regexp.MustCompile(`(?i)\b(?:n/a|n\.a\.|not applicable|not relevant|does not apply` +
	`|doesn['’]t apply|do not apply|inapplicable)`)

// normal is text in lower case, with single spaces between its words and nothing in parentheses.
func normal(text string) string {
	var out strings.Builder
	depth, gap := 0, false
	for _, r := range text {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case depth > 0:
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			if gap && out.Len() > 0 {
				out.WriteByte(' ')
			}
			out.WriteRune(unicode.ToLower(r))
			gap = false
			continue
		}
		gap = true
	}
	return out.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// head returns the start of text, for patterns that need no more.
func head(text string) string { return text[:min(len(text), 120)] }

// plainName is a name without its code span or emphasis.
func plainName(text string) string {
	text = oneLine(text)
	if len(text) > 2 && (text[0] == '*' || text[0] == '_') && text[len(text)-1] == text[0] {
		text = strings.Trim(text, text[:1])
	}
	return markdown.Plain(text)
}

// unwrapBold drops the marks of a bold run that text starts with or starts within.
func unwrapBold(text string) string {
	text = strings.TrimLeft(text, separators)
	if strings.HasPrefix(text, "** ") || strings.HasPrefix(text, "**:") || strings.HasPrefix(text, "**.") {
		text = strings.TrimLeft(text[2:], separators)
	}
	for _, mark := range []string{"**", "__"} {
		if inner, opens := strings.CutPrefix(text, mark); opens || strings.Count(text, mark)%2 == 1 {
			if end := strings.LastIndex(inner, mark); end >= 0 && strings.Count(inner, mark) == 1 {
				return strings.TrimSpace(inner[:end] + inner[end+2:])
			}
			return strings.TrimSpace(strings.Replace(inner, mark, "", 1))
		}
	}
	return strings.TrimSpace(text)
}

var (
	definitionLead = regexp.MustCompile(`^(?i)[*_` + "`" + `]{0,3}(?:(?:§ ?)?\d+(?:\.\d+)*\.? +)?` +
		`(?:(?:scenario|hypothesis|missing claim|claim|arm):?\s+)?[*_` + "`" + `]{0,3}`)
	nounAtEnd      = regexp.MustCompile(`(?i)(scenario|hypothesis)\s+$`)
	definitionTail = regexp.MustCompile(`^(?:[*_` + "`" + `]{0,3}\s*(?:$|[.:)(\[–—-](?:\s|$|\*)|[(\[–—]|\*\*)|[*_` +
		"`" + `]{1,3}\s)`)
)

// definition returns the id that a node defines, as in "H1. title" or "### Scenario S1: name".
func definition(node markdown.Node) (id, rest string) {
	text := node.Text
	isText := node.Kind <= markdown.Heading || node.Kind == markdown.Tag
	if !isText || !strings.ContainsAny(text[:min(len(text), 32)], "0123456789") {
		return "", ""
	}
	lead := definitionLead.FindString(head(text))
	id, rest = planid.Cut(text[len(lead):])
	if id == "" && node.Kind == markdown.Heading {
		if noun := nounAtEnd.FindStringSubmatch(lead); noun != nil {
			id, rest = planid.Cut(noun[1][:1] + text[len(lead):]) // "Scenario 1" is S1
		}
	}
	marked := node.Kind == markdown.Heading || strings.HasPrefix(lead, "**") && strings.HasPrefix(rest, " ")
	if id == "" || !marked && !definitionTail.MatchString(head(rest)) {
		return "", ""
	}
	if strings.HasSuffix(lead, "`") {
		rest = strings.TrimPrefix(rest, "`")
	}
	return id, unwrapBold(rest)
}

// opensDefinition tells "H2. title" on the line after H1's text from a wrapped sentence that ends in H2.
func opensDefinition(open markdown.Node, line string, indent int) bool {
	if indent > open.Indent {
		return false
	}
	id, _ := definition(markdown.Node{Text: line})
	if id == "" {
		return false
	}
	above, _ := definition(open)
	return open.Kind == markdown.Item || strings.HasPrefix(line, "**") && strings.HasSuffix(open.Text, ".") ||
		above != "" && above[0] == id[0] && planid.Number(id) == planid.Number(above)+1
}

// clauses splits text, outside brackets and code, after each character that ends says is the last of one.
func clauses(text string, ends func(text string, i int) bool) []string {
	var pieces []string
	start, depth, inCode := 0, 0, false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '`':
			inCode = !inCode
		case inCode:
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case depth == 0 && ends(text, i):
			pieces, start = append(pieces, text[start:i+1]), i+1
		}
	}
	return append(pieces, text[start:])
}

func endsSentence(text string, i int) bool {
	return text[i] == ';' || text[i] == '.' && (i+1 == len(text) || text[i+1] == ' ' || text[i+1] == '\n')
}

// cutIDs splits "H1, H2: a remark" as Render joins it. Any other text is all remark.
func cutIDs(text, letters string) (ids []string, remark string) {
	ids = planid.List(text, letters)
	rest, found := strings.CutPrefix(text, commas(ids))
	if found && len(ids) > 0 && (rest == "" || rest == "." || rest[0] == ':') {
		text = strings.TrimLeft(strings.TrimPrefix(rest, "."), ": ")
	}
	return ids, text
}
