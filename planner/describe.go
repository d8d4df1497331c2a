package planner

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/assemble"
	"github.com/testplan/testplan/planner/internal/outline"
)

// author says who wrote a draft.
type author struct {
	drafter string
	// fallback is set where rules stand in for a model, and mended where they replace parts of its draft.
	fallback, mended bool
}

// titlePrefix is a label such as "fix(wal):" or "[FIXED]".
var titlePrefix = regexp.MustCompile(`^(?:\[[^\]]*\]\s*|(?i:fix|feat|chore|refactor|perf)(?:\([^)]*\))?!?:\s*)+`)

// place returns the plan's slug and path. Once a plan has them, they never change.
func (d *drafting) place(topic string) (slug, file string) {
	switch {
	case path.Dir(d.Path) == plan.Dir:
		slug = strings.TrimSuffix(path.Base(d.Path), path.Ext(d.Path))
	case d.previous != nil && plainSlug.MatchString(d.previous.Slug) && (d.Number == 0 || strings.HasSuffix(d.previous.Slug, "-"+strconv.Itoa(d.Number))):
		slug = d.previous.Slug
	default:
		slug = d.newSlug(topic)
	}
	return slug, cmp.Or(d.Path, plan.Dir+"/"+slug+".md")
}

var plainSlug = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,99}$`)

func (d *drafting) newSlug(topic string) string {
	topics := []string{topic, titlePrefix.ReplaceAllString(d.Title, "")}
	for _, symbol := range first(d.Scope.Symbols, 1) {
		topics = append(topics, symbol.Owner+" "+symbol.Name+" change")
	}
	topics = append(topics, path.Base(d.anchor())+" change")
	if d.Number > 0 {
		return assemble.Slug(strconv.Itoa(d.Number), topics...)
	}
	slug := assemble.Slug("", topics...)
	for n := 2; d.base.Has(plan.Dir + "/" + slug + ".md"); n++ {
		slug = assemble.Slug("v"+strconv.Itoa(n), topics...)
	}
	return slug
}

// anchor is the file that the change is most about.
func (d *drafting) anchor() string {
	if len(d.Scope.Symbols) > 0 {
		return d.Scope.Symbols[0].Path
	}
	for _, file := range d.changedFiles() {
		return file.Path
	}
	return ""
}

// changedFiles puts the riskiest first. Plans are left out, so that committing one changes no draft.
func (d *drafting) changedFiles() []diffscope.File {
	rank := func(file diffscope.File) int {
		if file.Harmless != "" {
			return len(d.Scope.Symbols) + 1
		}
		if i := slices.IndexFunc(d.Scope.Symbols, func(s diffscope.Symbol) bool { return s.Path == file.Path }); i >= 0 {
			return i
		}
		return len(d.Scope.Symbols)
	}
	files := slices.DeleteFunc(slices.Clone(d.Scope.Files), func(file diffscope.File) bool {
		return strings.HasPrefix(file.Path, plan.Dir+"/") || file.Path == d.Path
	})
	slices.SortStableFunc(files, func(a, b diffscope.File) int { return rank(a) - rank(b) })
	return files
}

// describe writes what only a change's plan has: the header and §1.
func (d *drafting) describe(p *plan.Plan, o *outline.Outline, slug string, by author) {
	p.Slug, p.Date, p.Status = slug, d.Date.Format(time.DateOnly), "draft"
	if d.previous != nil {
		p.Date = cmp.Or(d.previous.Date, p.Date)
	}
	p.SUT = markdown.Text(cmp.Or(d.Name, "this repository"))
	p.Change = markdown.Text(cmp.Or(fmt.Sprintf("%.200s", secret.Mask(d.Title)), "the files in §1"))
	if d.Number > 0 {
		p.Change += " (pull request " + strconv.Itoa(d.Number) + ")"
	}
	p.Author = d.byline(by)
	p.Origin = plan.Origin{Drafter: by.drafter, Fingerprint: d.Scope.Fingerprint, Fallback: by.fallback}

	p.Scope = strings.TrimSpace(markdown.Inline(secret.Mask(o.BlastRadius)) + " " + d.surfaces())
	const mostFiles = 12
	files := d.changedFiles()
	for _, file := range first(files, mostFiles) {
		p.ScopeRows = append(p.ScopeRows, plan.ScopeRow{Subject: markdown.Code(file.Path), Detail: d.changeOf(file)})
	}
	if len(files) > mostFiles {
		p.ScopeRows = append(p.ScopeRows, plan.ScopeRow{Subject: fmt.Sprintf("%d more", len(files)-mostFiles), Detail: "`testplan scope --json` lists them"})
	}
	for _, limit := range first(d.Scope.Limits, 3) {
		p.NotCovered = append(p.NotCovered, markdown.Inline(secret.Mask(limit)))
	}
}

func (d *drafting) byline(by author) string {
	switch {
	case by.fallback && by.drafter == DrafterModel:
		return "testplan, from a model's earlier draft, which rules brought up to date because the model could not be used"
	case by.fallback:
		return "testplan, by rules, because the model could not be used"
	case by.drafter == DrafterRules:
		return "testplan, by rules (no model)"
	case by.mended:
		return "testplan, with the model " + markdown.Code(d.Model.Name) + "; rules replaced parts that failed the self-check"
	}
	return "testplan, with the model " + markdown.Code(d.Model.Name)
}

// surfaces names every format that changes, and the first few of the other surfaces.
func (d *drafting) surfaces() string {
	const mostOthers = 4
	var names []string
	others := 0
	for _, surface := range d.Scope.Surfaces {
		name := markdown.Code(secret.Mask(surface.Name)) + " (" + surface.Kind + ")"
		if slices.Contains(names, name) {
			continue
		}
		if surface.Kind != "wire" && surface.Kind != "disk" {
			if others++; others > mostOthers {
				continue
			}
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return "No changed format, route or setting was found."
	}
	return "Surfaces: " + strings.Join(names, ", ") + "."
}

func (d *drafting) changeOf(file diffscope.File) string {
	const mostSymbols = 5
	var names []string
	for _, symbol := range d.Scope.Symbols {
		if name := markdown.Code(symbol.Name); symbol.Path == file.Path && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > mostSymbols {
		names = append(names[:mostSymbols], fmt.Sprintf("%d more", len(names)-mostSymbols))
	}
	detail := fmt.Sprintf("+%d −%d", file.Added, file.Removed)
	if file.Status != "modified" {
		detail = file.Status + ", " + detail
	}
	if len(names) > 0 {
		detail += ": " + strings.Join(names, ", ")
	}
	return detail
}
