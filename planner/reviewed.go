package planner

import (
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/evidence"
)

// reviewedPlan is a project-wide plan that the maintainers have approved. It is nil where there is none.
type reviewedPlan struct {
	path   string
	claims []evidence.Claim
}

var reviewedStatus = words.Of("reviewed")

// findReviewed looks in the merge base, so that a change cannot approve a plan for itself.
// Its claims are verified at the head, where their sources may have moved.
func findReviewed(base, head *source.Tree) *reviewedPlan {
	for _, file := range likelyProjectPlans(base) {
		if !head.Has(file) {
			continue
		}
		text, _ := base.Read(file) // a file that cannot be read is no plan
		if !strings.Contains(strings.ToLower(text[:min(len(text), 2048)]), "reviewed") {
			continue
		}
		p, err := plan.Parse([]byte(text))
		if err != nil || p.Mode != plan.ProjectWide || !reviewedStatus.Starts(markdown.Plain(p.Status)) {
			continue
		}
		reviewed := &reviewedPlan{path: file}
		for _, c := range p.Claims {
			if claim, ok := reviewedClaim(c, base, head); ok {
				reviewed.claims = append(reviewed.claims, claim)
			}
		}
		return reviewed
	}
	return nil
}

var numbered = regexp.MustCompile(`-\d+\.md$`)

// likelyProjectPlans goes by names, so that thousands of merged plans need not be read. It lists those with
// "project" in the name, and then those that lack a pull request's number.
func likelyProjectPlans(tree *source.Tree) []string {
	const mostEach = 20
	var named, namedWithNumber, others []string
	for _, file := range tree.Paths() {
		if path.Dir(file) != plan.Dir || path.Ext(file) != ".md" {
			continue
		}
		switch isNamed, isNumbered := strings.Contains(path.Base(file), "project"), numbered.MatchString(file); {
		case isNamed && !isNumbered:
			named = append(named, file)
		case isNamed:
			namedWithNumber = append(namedWithNumber, file)
		case !isNumbered:
			others = append(others, file)
		}
	}
	return slices.Concat(named, take.First(namedWithNumber, mostEach), take.First(others, mostEach))
}

func reviewedClaim(c plan.Claim, base, head *source.Tree) (evidence.Claim, bool) {
	claim := evidence.Claim{Text: markdown.Plain(c.Text), Inferred: c.Inferred, Origin: evidence.OriginProjectPlan}
	claim.Categories = slices.DeleteFunc(slices.Clone(c.Categories), func(name string) bool {
		return !slices.Contains(catalog.ClaimCategories(), name)
	})
	for _, cited := range c.Sources {
		cited.AtBase = false // the project plan has no base of its own
		if found, ok := quote.VerifyEither(head, base, cited); ok {
			claim.Source = found
			break
		}
	}
	claim.Inferred = claim.Inferred || claim.Source.Quote == ""
	return claim, len(claim.Categories) > 0
}

func (r *reviewedPlan) offeredClaims() []evidence.Claim {
	if r == nil {
		return nil
	}
	return r.claims
}

// linkFrom replaces §0 and §2 of the plan at file by links to the reviewed plan, and marks the claims that they share.
func (r *reviewedPlan) linkFrom(p *plan.Plan, file string) {
	if r == nil {
		return
	}
	target, err := filepath.Rel(filepath.FromSlash(path.Dir(file)), filepath.FromSlash(r.path))
	if err != nil {
		return
	}
	link := func(text string, section plan.SectionID) string {
		anchor := strings.ReplaceAll(strings.ToLower(strings.ReplaceAll(section.Heading(), ".", "")), " ", "-")
		return "[" + text + "](" + (&url.URL{Path: filepath.ToSlash(target), Fragment: anchor}).String() + ")"
	}
	p.Architecture = "See " + link("the reviewed project plan's summary", plan.SectionArchitecture) + "."
	p.SUTModel = "See " + link("the reviewed project plan's model", plan.SectionSUTModel) + "."
	for i, c := range p.Claims {
		same := func(offered evidence.Claim) bool { return markdown.SameWords(offered.Text, c.Text) }
		if slices.ContainsFunc(r.claims, same) {
			p.Claims[i].SourceNote = "as in " + link("the project plan", plan.SectionClaims)
		}
	}
}
