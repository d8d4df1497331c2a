package plan

import (
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
)

// Section is a section as a file has it.
type Section struct {
	// ID is empty for a section that the method does not have.
	ID   SectionID
	Line int
	// Passages are its paragraphs, list items, table rows, subheadings and code blocks.
	Passages []Passage
}

// Passage is a piece of a section's text, with one line for each line of the file.
type Passage struct {
	Line int
	Text string
	// Code is set on a code block, and Frame on what only arranges text: subheadings and table heads.
	Code, Frame bool
	// Comments are the HTML comments within the passage or just above it.
	Comments []string
}

// Sections returns the sections of a parsed plan in the file's order, the header first.
func (p *Plan) Sections() []Section {
	if p.file == nil {
		return nil
	}
	var comments []string
	return mapped(p.file.parts, func(part part) Section {
		section := Section{ID: part.id, Line: 1}
		for i, node := range p.file.nodes[part.first:part.end] {
			comments = append(comments, node.Comments...)
			switch {
			case i == 0 && part.id != SectionHeader:
				section.Line = node.Line()
			case node.Kind <= markdown.Fenced:
				section.Passages = append(section.Passages, Passage{
					Line: node.Line(), Text: node.Text, Comments: comments,
					Code:  node.Kind == markdown.Fenced,
					Frame: node.Kind == markdown.Heading || node.Kind == markdown.TableHead,
				})
				comments = nil
			}
		}
		return section
	})
}

// part is a section's nodes, from its heading on.
type part struct {
	id         SectionID
	first, end int
}

// boldLevel is the level of a bold line that serves as a heading.
const boldLevel = 7

var (
	sectionNumber = regexp.MustCompile(`^(?i)[^\pL\d]*(?:(?:section|part|step)\s+)?(?:§\s*)?` +
		`(?:(\d+(?:\.?[a-z]\b|(?:\.\d+)*))|(?:[ivx]+|[a-z])[.)])`)
	titleLead = regexp.MustCompile(`^(?i)[^\pL\d]*test[ -]plan\b(?:\s+for\b)?`)
)

// candidate is a heading, and the section that its words or else its number stand for.
type candidate struct {
	node, level   int
	named, number SectionID
	// inner is set on a heading that belongs within a section whatever its level, such as a scenario's.
	inner bool
	// defines is set on an inner heading that opens something with an id.
	defines bool
}

func (f *file) findParts() {
	candidates := f.candidates()
	top := commonestLevel(candidates)
	namedAtTop, numbered := map[SectionID]bool{}, map[SectionID]bool{}
	// A plan is flat where its heading levels do not tell sections from their parts.
	flat, misnumbered := top == boldLevel, false
	for _, c := range candidates {
		namedAtTop[c.named] = namedAtTop[c.named] || c.level <= top
		numbered[c.named] = numbered[c.named] || c.number != ""
		flat = flat || c.defines && c.level <= top
		misnumbered = misnumbered || c.named != "" && c.number != "" && c.named != c.number
	}
	f.parts = []part{{id: SectionHeader}}
	seen, level := map[SectionID]bool{}, top
	for _, c := range candidates {
		open := &f.parts[len(f.parts)-1]
		id := c.named
		if id == "" && !misnumbered && !namedAtTop[c.number] && !c.inner && c.level <= top {
			id = c.number
		}
		opensAtTop := c.level <= top && (!flat || !seen[id])
		opensBelowTop := !namedAtTop[id] && !seen[id] && c.standsAlone(open.id)
		switch {
		case id == open.id && id != "", c.inner && id == "":
			continue
		case flat && c.number == "" && (id == "" || numbered[id]):
			continue // where levels say nothing, numbers tell a section from a part of one
		case id != "" && (opensAtTop || opensBelowTop):
		case c.level > level || c.level == boldLevel, flat:
			continue
		case open.id == SectionHeader && (c.level < top || titleLead.MatchString(head(f.nodes[c.node].Text))):
			continue
		case c.level > top:
			continue
		default:
			id = ""
		}
		open.end, seen[id], level = c.node, true, c.level
		f.parts = append(f.parts, part{id: id, first: c.node})
	}
	f.parts[len(f.parts)-1].end = len(f.nodes)
}

// standsAlone reports whether a subheading is a section, as "### 1b. Claims" under "## 1. Scope" is.
func (c candidate) standsAlone(within SectionID) bool {
	if c.number != "" {
		return true
	}
	isArgument := c.named == SectionAdequacy || c.named == SectionResidual || c.named == SectionConfidence
	isPartOfIt := within == SectionScenarios && !isArgument || within == SectionScope && c.named == SectionNotCovered
	return c.level < boldLevel && !isPartOfIt
}

func (f *file) candidates() []candidate {
	var candidates []candidate
	for i, node := range f.nodes {
		c := candidate{node: i, level: node.Level}
		if node.Kind != markdown.Heading {
			c.level = boldLevel
			if !isBoldLine(node) {
				continue
			}
		}
		title := markdown.Plain(head(node.Text))
		id, _ := definition(node)
		_, isBlock := blockLabel(title)
		if match := sectionNumber.FindStringSubmatch(title); match != nil && !isBlock {
			title = title[len(match[0]):]
			if number := SectionID(strings.ToLower(strings.Replace(match[1], ".", "", 1))); number.Heading() != "" {
				c.number = number
			}
		}
		words := strings.TrimPrefix(normal(title), "the ")
		c.inner = id != "" || isBlock || strings.Contains(words, "pitfall") || strings.Contains(words, "categor")
		if id == "" {
			c.named = sectionNamed(words)
		}
		c.inner = c.inner && c.named == "" && c.level < boldLevel
		c.defines = c.inner && id != ""
		candidates = append(candidates, c)
	}
	return candidates
}

func isBoldLine(node markdown.Node) bool {
	return node.Kind == markdown.Paragraph && len(node.Text) < 100 && strings.HasPrefix(node.Text, "**") &&
		strings.HasSuffix(node.Text, "**") && strings.Count(node.Text, "**") == 2
}

func sectionNamed(words string) SectionID {
	for _, entry := range layout {
		for _, phrase := range entry.phrases {
			if strings.HasPrefix(words, phrase) {
				return entry.id
			}
		}
	}
	return ""
}

// commonestLevel is the heading level at which the most different sections stand.
func commonestLevel(candidates []candidate) int {
	var sections [boldLevel + 1]map[SectionID]bool
	for _, c := range candidates {
		if c.named != "" {
			if sections[c.level] == nil {
				sections[c.level] = map[SectionID]bool{}
			}
			sections[c.level][c.named] = true
		}
	}
	best := 1
	for level := range sections {
		if len(sections[level]) > len(sections[best]) {
			best = level
		}
	}
	return best
}
