package planner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/evidence"
)

// ProposeClaims writes a claims file for the maintainers to correct: the claims that they keep already,
// and those that a project-wide plan would start from. Of the result, only Markdown, Drafter, Fallback
// and Usage are set. Markdown is empty where no claim was found.
func ProposeClaims(ctx context.Context, request Request) (*Result, error) {
	request.Mode = plan.ProjectWide
	return withDrafting(ctx, request, (*drafting).proposeClaims)
}

func (d *drafting) proposeClaims(ctx context.Context) (*Result, error) {
	analysis, err := d.analyseProject(ctx)
	if err != nil {
		return nil, err
	}
	result, claims := &Result{Drafter: DrafterRules}, analysis.Evidence.Claims
	if d.session != nil {
		d.progress("asking the model what the project promises")
		read, err := analysis.ReadClaims(ctx, d.session)
		result.Fallback, result.Usage = err, d.session.Usage()
		if err == nil {
			result.Drafter, claims = DrafterModel, read
		}
	}
	result.Markdown = claimsFile(claims)
	return result, context.Cause(ctx)
}

// claimsFile lists the claims under their categories. Each source is in a comment, which is no part of the claim.
func claimsFile(claims []evidence.Claim) []byte {
	var file strings.Builder
	for _, category := range catalog.ClaimCategories() {
		heading := "## " + strings.ToUpper(category[:1]) + category[1:] + "\n\n"
		for _, claim := range claims {
			if slices.Index(claim.Categories, category) != 0 {
				continue
			}
			if heading != "" && file.Len() > 0 {
				file.WriteString("\n")
			}
			fmt.Fprintf(&file, "%s- %s%s\n", heading, markdown.Inline(secret.Mask(claim.Text)), remarksOn(claim))
			heading = ""
		}
	}
	return []byte(file.String())
}

func remarksOn(claim evidence.Claim) string {
	if claim.Origin == evidence.OriginMaintainers {
		return " (" + strings.Join(claim.Categories, ", ") + ")"
	}
	source := fmt.Sprintf("%s: %q", claim.Source.Location(), secret.Mask(claim.Source.Quote))
	return " <!-- " + strings.NewReplacer("-->", "->", "\n", " ").Replace(source) + " -->"
}
