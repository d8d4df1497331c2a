package planner

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/assemble"
)

var (
	// titlePrefix is a label such as "fix(wal):" or "[FIXED]".
	titlePrefix = regexp.MustCompile(`^(?:\[[^\]]*\]\s*|(?i:fix|feat|chore|refactor|perf)(?:\([^)]*\))?!?:\s*)+`)
	plainSlug   = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,99}$`)
)

// slugAndPath names the plan of a change. Once a plan has a name, it keeps it.
func (d *changeDraft) slugAndPath(topic string) (slug, file string) {
	switch {
	case path.Dir(d.request.Path) == plan.Dir:
		slug = slugOf(d.request.Path)
	case d.previous != nil && d.isOwnSlug(d.previous.Slug):
		slug = d.previous.Slug
	default:
		slug = d.newSlug(topic)
	}
	return slug, cmp.Or(d.request.Path, plan.Dir+"/"+slug+".md")
}

// isOwnSlug reports whether a slug can name a file, and belongs to no other pull request.
func (d *changeDraft) isOwnSlug(slug string) bool {
	number := d.request.Number
	return plainSlug.MatchString(slug) && (number == 0 || strings.HasSuffix(slug, "-"+strconv.Itoa(number)))
}

func (d *changeDraft) newSlug(topic string) string {
	topics := []string{topic, titlePrefix.ReplaceAllString(d.request.Title, "")}
	for _, symbol := range take.First(d.Scope.Symbols, 1) {
		topics = append(topics, symbol.Owner+" "+symbol.Name+" change")
	}
	topics = append(topics, path.Base(d.anchor())+" change")
	if d.request.Number > 0 {
		return assemble.Slug(strconv.Itoa(d.request.Number), topics...)
	}
	slug := assemble.Slug("", topics...)
	for n := 2; d.Base.Has(plan.Dir + "/" + slug + ".md"); n++ {
		slug = assemble.Slug("v"+strconv.Itoa(n), topics...)
	}
	return slug
}
