package evidence

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/markdown"
)

// parseClaims takes each list item and table row as a claim, or each paragraph where the file has neither.
// Its categories come from a label such as "[durability]", a cell, what it stands under, or else its words.
func parseClaims(file, text string) ([]Claim, error) {
	lines, err := markdown.Lines([]byte(text))
	if err != nil {
		return nil, err
	}
	nodes, err := markdown.Scan(lines, func(markdown.Node, string, int) bool { return false })
	if err != nil {
		return nil, err
	}
	r := claimsReader{file: file}
	for i, node := range nodes {
		switch node.Kind {
		case markdown.Heading:
			r.enter(node.Level, node.Text)
		case markdown.TableHead:
			r.leave(paragraphDepth + 1)
			r.column = slices.IndexFunc(node.Cells, func(head string) bool { return claimHead.MatchString(head) })
		case markdown.Row:
			r.row(node)
		case markdown.Paragraph:
			r.paragraph(node)
		case markdown.Item:
			r.item(node, nodes[i+1:])
		}
	}
	if len(r.listed) == 0 {
		return r.unlisted, nil
	}
	return r.listed, nil
}

type claimsReader struct {
	file string
	// above has the headings and items that the next node stands under, the outermost first.
	above []claimGroup
	// column is that of the claims in the open table, or -1 where its head does not say.
	column           int
	listed, unlisted []Claim
}

type claimGroup struct {
	depth      int
	categories []string
}

// A heading's depth is its level. A paragraph lies below any heading, and a list below that.
const paragraphDepth = 7

var (
	claimHead     = regexp.MustCompile(`(?i)^\W*(?:claim|promise|guarantee|invariant|statement)s?\W*$`)
	leadingLabel  = regexp.MustCompile(`^[*\x60]*[\[(]?([A-Za-z, /]+?)(?:[\])]:?|[*\x60]*(?::| [-–—]))[*\x60]*\s+`)
	trailingLabel = regexp.MustCompile(`\s+\**[\[(]([A-Za-z, /]+)[\])]\**$`)
	categoryField = regexp.MustCompile(`(?i)^\W*categor(?:y|ies)\W*:`)
)

func (r *claimsReader) leave(depth int) {
	r.above = slices.DeleteFunc(r.above, func(g claimGroup) bool { return g.depth >= depth })
}

func (r *claimsReader) enter(depth int, title string) {
	r.leave(depth)
	named, _ := namedCategories(title)
	r.above = append(r.above, claimGroup{depth, named})
}

func (r *claimsReader) paragraph(node markdown.Node) {
	isBold := strings.HasPrefix(node.Text, "**") && strings.Index(node.Text[2:], "**") == len(node.Text)-4
	_, onlyCategories := namedCategories(node.Text)
	if onlyCategories || isBold && !strings.HasSuffix(node.Text, ".**") {
		r.enter(paragraphDepth, node.Text) // it serves as a heading
		return
	}
	r.leave(paragraphDepth + 1 + node.Indent)
	r.unlisted = r.add(r.unlisted, node.Line(), node.Text, nil)
}

// item takes a claim, or the title of the items nested in it.
func (r *claimsReader) item(node markdown.Node, rest []markdown.Node) {
	depth := paragraphDepth + 1 + node.Indent
	r.leave(depth)
	var own []string
	hasClaims := false
	for _, child := range rest {
		if child.Kind != markdown.Item || child.Indent <= node.Indent {
			break
		}
		if !categoryField.MatchString(child.Text) {
			hasClaims = true
		} else if !hasClaims {
			own, _ = namedCategories(child.Text)
		}
	}
	const longestTitle = 3
	title := strings.TrimRight(node.Text, "*")
	_, onlyCategories := namedCategories(title)
	isPhrase := len(strings.Fields(title)) <= longestTitle && !strings.HasSuffix(title, ".")
	isTitle := isPhrase || strings.HasSuffix(title, ":")
	switch {
	case categoryField.MatchString(node.Text):
	case onlyCategories || hasClaims && isTitle:
		r.enter(depth, title)
	default:
		r.listed = r.add(r.listed, node.Line(), node.Text, own)
		labelled, _ := cutLabel(node.Text)
		r.above = append(r.above, claimGroup{depth, append(own, labelled...)})
	}
}

// row takes the claim from its column, or else from the longest cell.
func (r *claimsReader) row(node markdown.Node) {
	var text string
	var categories []string
	for i, cell := range node.Cells {
		named, only := namedCategories(cell)
		switch {
		case only:
			categories = append(categories, named...)
		case i == r.column, r.column < 0 && len(cell) > len(text):
			text = cell
		}
	}
	r.listed = r.add(r.listed, node.Line(), text, categories)
}

func (r *claimsReader) add(claims []Claim, number int, text string, categories []string) []Claim {
	labelled, text := cutLabel(text)
	if !strings.ContainsFunc(text, isLetterOrDigit) {
		return claims
	}
	item := sentence{path: r.file}
	for i, piece := range strings.Split(text, "\n") {
		item.pieces = append(item.pieces, line{number + i, piece})
	}
	categories = slices.Concat(categories, labelled)
	for _, group := range slices.Backward(r.above) {
		if len(categories) == 0 {
			categories = group.categories
		}
	}
	if len(categories) == 0 {
		categories = categoriesOf(words.TextOf(item.raw()))
	}
	if len(categories) == 0 {
		categories = []string{catalog.Safety}
	}
	return append(claims, Claim{
		Text: item.text(), Categories: categories, Source: item.citation(), Origin: OriginMaintainers,
	})
}

// cutLabel takes the categories that open or end a claim.
func cutLabel(text string) (categories []string, rest string) {
	for _, label := range []*regexp.Regexp{leadingLabel, trailingLabel} {
		if match := label.FindStringSubmatchIndex(text); match != nil {
			if named, only := namedCategories(text[match[2]:match[3]]); only {
				return named, text[:match[0]] + text[match[1]:]
			}
		}
	}
	return nil, text
}

// namedCategories returns the categories that text names, and whether it says nothing else.
func namedCategories(text string) (named []string, only bool) {
	parts := slices.DeleteFunc(words.Split(text), func(word string) bool { return word == "and" })
	for _, word := range parts {
		if slices.Contains(catalog.ClaimCategories(), word) {
			named = append(named, word)
		}
	}
	return named, len(named) > 0 && len(named) == len(parts)
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
