package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/planning/planid"
)

const categoryWord = `(?:correctness|durability|liveness|partial[ -]failures?|idempoten(?:cy|ce)|replay|upgrades?` +
	`|rollbacks?|config(?:uration)?|performance|perf|fairness)\b`

var (
	anyCategory = regexp.MustCompile(`(?i)\b` + categoryWord)
	// categoryRun is the names that open a clause, as in "throughput, liveness and partial failure".
	categoryRun = regexp.MustCompile(`^(?i)[^\pL]*(?:(?:and|for|the|\pL+ and)\s+)?[*_]*` + categoryWord +
		`(?:[*_]*(?:\s*[,/&+]\s*|\s+)(?:and\s+|or\s+)?[*_]*` + categoryWord + `)*[*_]*`)
	// afterRun tells "Idempotency: H3" from the pitfall "Idempotency with a cold cache".
	afterRun     = regexp.MustCompile(`^(?i)\s*(?:[:–—(-]|H-?\d|n/a|is\b|are\b)`)
	categoryLead = regexp.MustCompile(`^(?i)[^:]{0,40}categor[^:]{0,40}:`)
	// stopInEmphasis ends a lead-in such as "**Categories.**".
	stopInEmphasis = regexp.MustCompile(`\.(\*{1,3})\s`)
	reasonLead     = regexp.MustCompile(`^(?i)[^\pL\d` + "`" + `]*(?:(?:because|since|as)\b[\s:,]*)?`)
)

func endsCategoryClause(text string, i int) bool {
	afterAnswer := text[i] == ' ' && i > 0 && strings.IndexByte("0123456789)", text[i-1]) >= 0
	mayEnd := text[i] == ':' || text[i] == ',' || afterAnswer
	return endsSentence(text, i) || mayEnd && categoryRun.MatchString(head(text[i+1:]))
}

// opensWithCategory reports whether text is an entry for a category.
func opensWithCategory(text string) bool {
	run := categoryRun.FindString(head(text))
	return run != "" && afterRun.MatchString(head(text[len(run):]))
}

// readCategoryProse also reads sentences that do not start with the category: "H1 and H2 cover correctness".
func readCategoryProse(text string, line int) []CategoryCoverage {
	if !anyCategory.MatchString(text) {
		return nil
	}
	text = stopInEmphasis.ReplaceAllString(text, "$1. ")
	var all []CategoryCoverage
	var rest strings.Builder
	for _, sentence := range clauses(text, endsSentence) {
		body := sentence[len(categoryLead.FindString(head(sentence))):]
		namesCategoryLater := !categoryRun.MatchString(head(body)) && anyCategory.MatchString(body)
		if namesCategoryLater && (planid.List(body, "H") != nil || notApplicable.MatchString(body)) {
			all = append(all, coverageOf(body, body, line)...)
		} else {
			rest.WriteString(sentence)
		}
	}
	return append(all, readCategories(rest.String(), line)...)
}

// tagsIn returns the categories in a title's brackets, as in "title (durability)".
func tagsIn(title string) string {
	return commas(slices.DeleteFunc(annotation.FindAllString(title, -1), func(tag string) bool {
		return normal(strings.Trim(tag[len(categoryRun.FindString(tag)):], "()")) != ""
	}))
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

// namesCategories reports whether a heading or cell holds categories and no other words.
func namesCategories(text string) bool {
	run := categoryRun.FindString(head(text))
	return run != "" && normal(text[len(run):]) == ""
}

// categoriesAcross reports whether a table has a column for each category.
func categoriesAcross(heads []string) bool {
	isOther := func(cell string) bool { return !namesCategories(cell) }
	return len(heads) > 2 && !slices.ContainsFunc(heads[1:min(len(heads), maxColumns)], isOther)
}

// readCategoryColumns places each category at the line of the head, where its name stands.
func readCategoryColumns(r row, headLine int) []CategoryCoverage {
	var all []CategoryCoverage
	for i := range min(len(r.heads), len(r.cells), maxColumns) {
		all = append(all, coverageOf(r.heads[i], oneLine(r.cells[i]), headLine)...)
	}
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
		before := strings.Trim(answer[:at[0]], separators)
		if normal(c.Note) == "" && len(strings.Fields(before)) > 2 && !strings.HasSuffix(before, " are") {
			c.Note = before
		}
	}
	var all []CategoryCoverage
	for _, word := range anyCategory.FindAllString(names, -1) {
		stem := strings.ToLower(word[:4])
		i := slices.IndexFunc(catalog.Categories(), func(category string) bool {
			return strings.HasPrefix(category, stem) || strings.Contains(category, "/ "+stem)
		})
		if i < 0 {
			continue
		}
		c.Category = catalog.Categories()[i]
		if !slices.ContainsFunc(all, func(have CategoryCoverage) bool { return have.Category == c.Category }) {
			all = append(all, c)
		}
	}
	return all
}
