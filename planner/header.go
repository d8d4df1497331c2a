package planner

import (
	"cmp"
	"path"
	"strings"
	"time"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
)

// author says who wrote a draft.
type author struct {
	drafter string
	// fallback is why the request's model could not be used, if it could not.
	fallback error
	// remark follows the model's name in the byline.
	remark string
}

// writeHeader writes the part of the header that both modes have.
func (d *drafting) writeHeader(p *plan.Plan, slug string, by author) {
	p.Slug, p.Date, p.Status = slug, d.request.Date.Format(time.DateOnly), "draft"
	if d.previous != nil {
		p.Date = cmp.Or(d.previous.Date, p.Date)
	}
	p.SUT = markdown.Text(cmp.Or(d.request.Name, "this repository"))
	p.Author = "testplan, " + d.byline(by)
	p.Origin = plan.Origin{Drafter: by.drafter, Fallback: by.fallback != nil}
}

func (d *drafting) byline(by author) string {
	switch {
	case by.fallback != nil && by.drafter == DrafterModel:
		return "from a model's earlier draft, which rules brought up to date because the model could not be used"
	case by.fallback != nil:
		return "by rules, because the model could not be used"
	case by.drafter == DrafterRules:
		return "by rules (no model)"
	}
	return "with the model " + markdown.Code(d.request.Model.Name) + by.remark
}

// slugOf is the name of a plan's file without its extension.
func slugOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
