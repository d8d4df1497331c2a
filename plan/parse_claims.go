package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// readClaims reads claims and missing claims, from tables or lists.
func (p *Plan) readClaims(in part) {
	f := p.file
	letters := "CM"
	if in.id == SectionMissingClaims {
		letters = "M"
	}
	var claimHeads []string
	groups := f.claimGroups(in)
	for _, r := range f.rows(in) {
		id, rest := planid.Cut(strings.TrimLeft(r.at(0), "*_`"))
		if id == "" {
			id, _ = planid.Cut(strings.TrimLeft(r.cell("id"), "*_`"))
		}
		// Another table about the same claims, such as a boundary matrix, defines none.
		another := claimHeads != nil && !r.has("categor", "source") && !slices.Equal(r.heads, claimHeads)
		if id == "" || !strings.Contains(letters, id[:1]) || another && id[0] == 'C' {
			continue
		}
		f.blocks[r.node] = block{id: id, end: r.node + 1}
		if id[0] == 'M' {
			p.MissingClaims = append(p.MissingClaims, MissingClaim{
				Place: r.Place, ID: id, Text: r.at(1), Evidence: r.cell("evidence"),
				Action: r.cell("action", "suggest"),
			})
			continue
		}
		claimHeads = r.heads[:min(len(r.heads), maxColumns)]
		claim := Claim{Place: r.Place, ID: id, Text: r.cellOr(1, "claim", "statement", "guarantee")}
		if r.column("claim") == 0 {
			claim.Text = cmp.Or(unwrapBold(strings.TrimLeft(rest, "*_`")), r.at(1))
		}
		category := cmp.Or(r.cell("categor", "type", "kind", "class"), groups[r.node])
		claim.describe(category, r.cell("source", "evidence"), r.cell("inferred"))
		p.Claims = append(p.Claims, claim)
	}
	inTable := map[string]bool{}
	for _, c := range p.Claims {
		inTable[c.ID] = true
	}
	for _, d := range f.definitions(in, letters) {
		switch {
		case d.id[0] == 'M':
			p.MissingClaims = append(p.MissingClaims, d.missingClaim())
		case inTable[d.id]:
			delete(f.blocks, d.first) // a note on a claim of the table
		default:
			p.Claims = append(p.Claims, d.claim(groups[d.first]))
		}
	}
}

// claimGroups gives each node the categories of the subheading above it, as in "### Safety claims".
func (f *file) claimGroups(in part) map[int]string {
	groups, open := map[int]string{}, ""
	for i := in.first; i < in.end; i++ {
		if node := f.nodes[i]; node.Kind == markdown.Heading || isBoldLine(node) {
			if id, _ := definition(node); id == "" {
				open = commas(knownCategories(head(node.Text)))
			}
		}
		if open != "" {
			groups[i] = open
		}
	}
	return groups
}

// defined is a thing with an id that is written as a paragraph, list item or heading, with its fields.
type defined struct {
	part
	id string
	// nodes start with the opening one, cut down to what follows the id.
	nodes []markdown.Node
	// titled is set where all that follows the id is one bold title, which holds no field.
	titled bool
}

// definitions finds and records the things in a section whose id starts with one of letters.
func (f *file) definitions(in part, letters string) []defined {
	var all []defined
	for i := in.first; i < in.end; i++ {
		id, rest := definition(f.nodes[i])
		if id == "" || !strings.Contains(letters, id[:1]) {
			continue
		}
		end := i + 1
		for end < in.end && continues(f.nodes[i], f.nodes[end], id) {
			end++
		}
		end = f.beforeComments(i, end)
		nodes := slices.Clone(f.nodes[i:end])
		nodes[0].Text, nodes[0].Kind = rest, markdown.Paragraph
		f.blocks[i] = block{id: id, end: end}
		titled := strings.HasSuffix(f.nodes[i].Text, ". **"+rest+"**")
		all = append(all, defined{part: part{first: i, end: end}, id: id, nodes: nodes, titled: titled})
		i = end - 1
	}
	return all
}

// beforeComments moves the end of a block back past comments, which are about what follows them.
func (f *file) beforeComments(first, end int) int {
	for end > first+1 && f.nodes[end-1].Kind == markdown.Comment {
		end--
	}
	return end
}

// continues reports whether node still belongs to the definition of id.
func continues(opener, node markdown.Node, id string) bool {
	if other, _ := definition(node); other != "" && other[0] == id[0] && node.Indent <= opener.Indent {
		return false
	}
	switch {
	case node.Kind == markdown.Heading:
		return opener.Kind == markdown.Heading && node.Level > opener.Level && topicOf(node) == noTopic
	case node.Indent > opener.Indent, node.Kind == markdown.Comment, node.Kind == markdown.Fenced:
		return true
	case node.Kind == markdown.Tag, topicOf(node) != noTopic:
		return false
	case opener.Kind == markdown.Heading, node.Kind == markdown.TableHead, node.Kind == markdown.Row:
		return opener.Kind != markdown.Item
	case node.Kind == markdown.Item:
		return opener.Kind != markdown.Item || hypothesisWords.labelAt(node.Text, true).size > 0
	}
	return hypothesisWords.labelAt(node.Text, true).size > 0
}

// fields returns the text after the id, and fills the slots from the fields that follow it.
func (d defined) fields(labels vocabulary, slots []slot) (string, Place) {
	place := Place{Line: d.nodes[0].Line()}
	opening := fieldReader{vocabulary: labels, runOn: true, fields: []*field{{opener: d.nodes[0]}}}
	if d.titled {
		opening.current().add(d.nodes[0].Text)
	} else {
		opening.split(d.nodes[0], d.nodes[0].Text, true)
	}
	for _, node := range d.nodes[1:] {
		opening.read(node)
	}
	for _, field := range opening.fields {
		place.fill(slots, field)
	}
	return opening.fields[0].text(), place
}

func (d defined) missingClaim() MissingClaim {
	m := MissingClaim{ID: d.id}
	m.Text, m.Place = d.fields(missingClaimWords, []slot{{labelDetail, &m.Evidence}, {labelAction, &m.Action}})
	return m
}

// annotation matches what is set off from a claim's words, and may hold its category.
var annotation = regexp.MustCompile(`\([^()]*\)|\[[^\[\]]*\]|^[\pL /,*_]+[:.–—]|[–—][\pL /,*_]+\.?$`)

func (d defined) claim(group string) Claim {
	var text, category, source, inferred string
	opening, place := d.fields(claimWords, []slot{
		{labelText, &text}, {LabelCategory, &category}, {LabelSource, &source}, {LabelInferred, &inferred},
	})
	claim := Claim{Place: place, ID: d.id, Text: cmp.Or(text, opening)}
	annotations := strings.Join(annotation.FindAllString(opening, -1), " ")
	if !place.Has(LabelCategory) {
		category = cmp.Or(commas(knownCategories(annotations)), group)
	}
	claim.describe(category, source, inferred)
	claim.Inferred = claim.Inferred || strings.Contains(strings.ToLower(annotations), "inferred")
	return claim
}

func (c *Claim) describe(category, source, inferred string) {
	c.Categories = knownCategories(category)
	if c.Categories == nil && normal(category) != "" {
		c.Categories = []string{strings.ToLower(plainName(category))}
	}
	c.Sources, c.SourceNote = readSources(source)
	answer, _, _ := strings.Cut(normal(inferred), " ")
	c.Inferred = !slices.Contains([]string{"", "no", "n", "false", "documented"}, answer)
}

var categorySynonyms = map[string]string{
	"slo": catalog.Performance, "perf": catalog.Performance,
	"dedup": catalog.Idempotency, "deduplication": catalog.Idempotency, "idempotence": catalog.Idempotency,
}

// knownCategories returns the claim categories that text names. One in parentheses counts only alone.
func knownCategories(text string) []string {
	for _, words := range []string{normal(text), normal(strings.ReplaceAll(text, "(", " "))} {
		var known []string
		for word := range strings.FieldsSeq(words) {
			word = cmp.Or(categorySynonyms[word], word)
			if slices.Contains(catalog.ClaimCategories(), word) && !slices.Contains(known, word) {
				known = append(known, word)
			}
		}
		if known != nil {
			return known
		}
	}
	return nil
}
