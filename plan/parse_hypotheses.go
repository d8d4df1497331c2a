package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/markdown"
	"github.com/testplan/testplan/internal/planid"
)

// topic is what a stretch of §4 is about, apart from the hypotheses themselves.
type topic int

const (
	noTopic topic = iota
	walkTopic
	categoryTopic
)

func topicOf(node markdown.Node) topic {
	lead := strings.ToLower(node.Text[:min(len(node.Text), 40)])
	if node.Kind == markdown.TableHead {
		lead = strings.ToLower(strings.Join(node.Cells[:min(2, len(node.Cells))], " "))
	}
	lead, _, _ = strings.Cut(lead, ":")
	switch {
	case node.Kind == markdown.Item || node.Kind == markdown.Row || node.Kind == markdown.Fenced:
		return noTopic
	case strings.Contains(lead, "pitfall"):
		return walkTopic
	case strings.Contains(lead, "categories"), strings.Contains(lead, "category") && normal(lead) != "category":
		return categoryTopic
	}
	return noTopic
}

func (p *Plan) readHypotheses(in part) {
	f := p.file
	for _, d := range f.definitions(in, "H") {
		p.readHypothesis(d)
	}
	about := noTopic
	var heads []string
	for i := in.first; i < in.end; i++ {
		node := f.nodes[i]
		if b, ok := f.blocks[i]; ok {
			i, about = b.end-1, noTopic
			continue
		}
		about = cmp.Or(topicOf(node), about)
		switch node.Kind {
		case markdown.TableHead:
			heads = mapped(node.Cells, normal)
		case markdown.Row:
			p.readHypothesisRow(row{Place: Place{Line: node.Line()}, node: i, heads: heads, cells: node.Cells}, about)
		case markdown.Heading:
			if b, ok := f.blocks[i+1]; ok {
				p.Categories = append(p.Categories, readCategories(node.Text+": "+b.id, node.Line())...)
			}
		case markdown.Paragraph, markdown.Item:
			p.readWalkProse(node, about)
		}
	}
	slices.SortStableFunc(p.Hypotheses, func(a, b Hypothesis) int { return a.Line - b.Line })
}

func (p *Plan) readHypothesis(d defined) {
	h := Hypothesis{ID: d.id}
	var claims, scenarios, category string
	h.Title, h.Place = d.fields(hypothesisWords, []slot{
		{LabelCouldFalsify, &claims}, {LabelBecause, &h.Because}, {LabelSubsystem, &h.Subsystem},
		{LabelScenarios, &scenarios}, {LabelCategory, &category},
	})
	if !h.Has(LabelCouldFalsify) {
		claims = h.Title + " " + strings.Join(falsifyPhrase.FindAllString(p.file.flatText(d.part), -1), " ")
	}
	h.Claims, h.Scenarios = planid.List(claims, "CM"), planid.List(scenarios, "S")
	p.Hypotheses = append(p.Hypotheses, h)
	p.Categories = append(p.Categories, readCategories(category+": "+h.ID, h.Line)...)
}

var falsifyPhrase = regexp.MustCompile(`(?i)falsif[^.;]*`)

func (p *Plan) readHypothesisRow(r row, about topic) {
	id, rest := planid.Cut(strings.TrimLeft(r.at(0), "*_`"))
	switch {
	case strings.HasPrefix(id, "H") && about == noTopic:
		p.file.blocks[r.node] = block{id: id, end: r.node + 1}
		p.Hypotheses = append(p.Hypotheses, Hypothesis{
			Place: r.Place, ID: id, Title: cmp.Or(unwrapBold(strings.TrimLeft(rest, "*_`")), unwrapBold(r.at(1))),
			Claims:  planid.List(cmp.Or(r.cell("could falsify", "falsif", "claim"), r.at(0)+" "+r.at(1)), "CM"),
			Because: r.cell("suspect", "because", "why"), Subsystem: r.cell("subsystem"),
			Scenarios: planid.List(r.cell("scenario", "closed"), "S"),
		})
		p.Categories = append(p.Categories, readCategories(r.cell("categor")+": "+id, r.Line)...)
	case r.column("categor") == 0, about == categoryTopic && !r.has("pitfall"):
		p.Categories = append(p.Categories, readCategoryRow(r)...)
	default:
		p.Pitfalls = append(p.Pitfalls, readWalkRow(r))
	}
}

func (p *Plan) readWalkProse(node markdown.Node, about topic) {
	text := oneLine(node.Text)
	categories := readCategories(text, node.Line())
	const mostInAWalk = 2 // "idempotency" and "configuration" also open the names of pitfalls
	if about != walkTopic || len(categories) > mostInAWalk || notApplicable.MatchString(text) && len(categories) > 0 {
		p.Categories = append(p.Categories, categories...)
	}
	if about != categoryTopic {
		p.Pitfalls = append(p.Pitfalls, readWalkText(text, node.Line())...)
	}
}

const verdictWords = `not applicable|does not apply|do not apply|n/a|maybe|possibly|partly|partially|applies|applicable|yes|no|y|n`

var (
	leadingVerdict = regexp.MustCompile(`^(?i)[^\pL]*(` + verdictWords + `|m|partial)(?:$|[^\pL/'’-])`)
	// In prose, "no" is a verdict only where it is set off from the words around it.
	proseVerdict = regexp.MustCompile(`(?i)(?:^|[\s(*:=])(` + verdictWords + `)[*_]*(?:$|[.,;:)]|\s+(?:[-–—(→]|because\b|since\b|H\d))`)
	walkLead     = regexp.MustCompile(`^(?i)[^:.;]*pitfall[^:;]{0,80}?[:.][*_]*\s`)
)

func readVerdict(text string) Applies {
	word := ""
	if match := leadingVerdict.FindStringSubmatch(head(text)); match != nil {
		word = strings.ToLower(match[1])
	}
	switch {
	case word == "" && strings.ContainsAny(text, "✓✔✅"), word == "y", word == "yes", strings.HasPrefix(word, "appli"):
		return Yes
	case word == "" && strings.ContainsAny(text, "✗✘❌"), strings.HasPrefix(word, "n"), strings.HasPrefix(word, "do"):
		return No
	case word != "":
		return Maybe
	}
	return ""
}

func readWalkRow(r row) PitfallVerdict {
	name := max(0, r.column("pitfall", "failure"))
	if name == 0 && strings.Trim(r.at(0), "#Pp0123456789.") == "" {
		name = 1
	}
	verdict := r.column("appl", "verdict", "y n", "relevan")
	if verdict < 0 || verdict == name {
		verdict = name + 1
	}
	v := PitfallVerdict{Place: r.Place, Pitfalls: splitNames(r.at(name)), Applies: readVerdict(r.at(verdict))}
	rest := joinNonEmpty("; ", mapped(r.cells[min(len(r.cells), max(name, verdict)+1):], oneLine)...)
	v.Hypotheses, v.Reason = cutIDs(rest, "H")
	if v.Hypotheses == nil {
		v.Hypotheses = planid.List(r.at(verdict), "H")
	}
	return v
}

func splitNames(text string) []string {
	var names []string
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.Trim(plainName(name), separators+";*"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// readWalkText reads "stale reads: y (H1); clock skew n" and "Not applicable: clock skew, lease expiry".
func readWalkText(text string, line int) []PitfallVerdict {
	text = text[len(walkLead.FindString(head(text))):]
	var verdicts []PitfallVerdict
	var shared Applies
	for _, clause := range clauses(text, endsWalkClause) {
		v := PitfallVerdict{Place: Place{Line: line}, Applies: shared, Hypotheses: planid.List(clause, "H")}
		names := clause
		if at := proseVerdict.FindStringSubmatchIndex(clause); at != nil {
			v.Applies, names, v.Reason = readVerdict(clause[at[2]:at[3]]), clause[:at[2]], strings.Trim(clause[at[3]:], separators+";*(")
			if shared = ""; normal(names) == "" {
				names, v.Reason, shared = v.Reason, "", v.Applies
			}
		} else if name, rest, found := strings.Cut(clause, ":"); found && shared == "" {
			names, v.Applies, v.Reason = name, readVerdict(rest), strings.TrimSpace(rest)
		} else if last := len(verdicts) - 1; last >= 0 && shared == "" {
			verdicts[last].Hypotheses = append(verdicts[last].Hypotheses, v.Hypotheses...)
			continue
		}
		if v.Pitfalls = splitNames(strings.TrimRight(names, " (")); v.Pitfalls != nil {
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

func endsWalkClause(text string, i int) bool {
	return endsSentence(text, i) || text[i] == ',' && i > 0 && text[i-1] == ')'
}

const categoryWord = `(?:correctness|durability|liveness|partial[ -]failures?|idempoten(?:cy|ce)|replay|upgrades?|rollbacks?|config(?:uration)?|performance|perf|fairness)\b`

var (
	anyCategory = regexp.MustCompile(`(?i)\b` + categoryWord)
	// categoryRun is the names that open a clause, as in "throughput, liveness and partial failure".
	categoryRun = regexp.MustCompile(`^(?i)[^\pL]*(?:(?:and|for|the|\pL+ and)\s+)?[*_]*` + categoryWord + `(?:[*_]*(?:\s*[,/&+]\s*|\s+)(?:and\s+|or\s+)?[*_]*` + categoryWord + `)*[*_]*`)
	reasonLead  = regexp.MustCompile(`^(?i)[^\pL\d` + "`" + `]*(?:(?:because|since|as)\b[\s:,]*)?`)
)

func endsCategoryClause(text string, i int) bool {
	return endsSentence(text, i) || (text[i] == ':' || text[i] == ',') && categoryRun.MatchString(head(text[i+1:]))
}

// readCategories reads "correctness H1, H2; fairness is N/A because there is one queue".
func readCategories(text string, line int) []CategoryCoverage {
	if !anyCategory.MatchString(text) {
		return nil
	}
	var all []CategoryCoverage
	var names, answer []string
	flush := func() {
		all = append(all, coverageOf(strings.Join(names, " "), strings.Join(answer, ""), line)...)
		names, answer = nil, nil
	}
	for _, clause := range clauses(text, endsCategoryClause) {
		run := categoryRun.FindString(clause)
		if run != "" && len(answer) > 0 {
			flush()
		}
		if run != "" {
			names = append(names, run)
		}
		if rest := clause[len(run):]; len(names) > 0 && strings.TrimSpace(rest) != "," {
			answer = append(answer, rest)
		}
	}
	flush()
	return all
}

func readCategoryRow(r row) []CategoryCoverage {
	return coverageOf(r.at(0), joinNonEmpty(": ", mapped(r.cells[1:], oneLine)...), r.Line)
}

func coverageOf(names, answer string, line int) []CategoryCoverage {
	c := CategoryCoverage{Place: Place{Line: line}}
	c.Hypotheses, c.Note = cutIDs(strings.Trim(answer, " :;,–—-"), "H")
	if at := notApplicable.FindStringIndex(answer); at != nil && len(planid.List(answer[:at[0]], "H")) == 0 {
		reason := answer[at[1]:]
		c.Hypotheses, c.NotApplicable = nil, true
		c.Note = strings.TrimRight(reason[len(reasonLead.FindString(reason)):], " ;")
		// The reason may come first: "one queue serves all, so N/A".
		if before := strings.Trim(answer[:at[0]], separators); normal(c.Note) == "" && len(strings.Fields(before)) > 2 {
			c.Note = before
		}
	}
	var all []CategoryCoverage
	for _, word := range anyCategory.FindAllString(names, -1) {
		stem := strings.ToLower(word[:4])
		i := slices.IndexFunc(catalog.Categories(), func(category string) bool {
			return strings.HasPrefix(category, stem) || strings.Contains(category, "/ "+stem)
		})
		if i >= 0 && !slices.ContainsFunc(all, func(have CategoryCoverage) bool { return have.Category == catalog.Categories()[i] }) {
			c.Category = catalog.Categories()[i]
			all = append(all, c)
		}
	}
	return all
}
