package project

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/inventory"
	"github.com/testplan/testplan/planner/internal/outline"
)

// InBody returns a test of whether a line lies within a function's code, and so documents nothing.
func InBody(found *inventory.Inventory) func(plan.Citation) bool {
	return func(at plan.Citation) bool {
		return found.FunctionAt(at.Path, at.Line) != nil && !language.Of(at.Path).Facts().Comments.DocFollows
	}
}

type claimsReply struct {
	Claims []struct {
		Promise  dossier.Cited `json:"promise"`
		Text     string        `json:"text"`
		Category string        `json:"category" enum:"category"`
	} `json:"claims"`
}

// ReadClaims has a model pick the promises out of the documents, specifications and API comments.
// It returns the maintainers' claims, and then those of the model whose quotations hold.
func (a *Analysis) ReadClaims(ctx context.Context, session *llm.Session) ([]evidence.Claim, error) {
	const mostClaims, likeliestLeads, mostLeads, tokens = 30, 120, 400, 20_000
	pass := a.newReview(session)
	kept := slices.DeleteFunc(slices.Clone(a.Evidence.Claims), func(c evidence.Claim) bool {
		return c.Origin != evidence.OriginMaintainers
	})
	leads := evidence.ClaimPieces(a.Evidence.Leads, mostLeads)
	likeliest := take.First(leads, likeliestLeads)
	reply, _, err := prompt.Ask(ctx, pass.asker, prompt.Step[claimsReply]{
		Name: "project_claims", Limits: prompt.Limits{Extras: mostClaims},
		Evidence: [][]dossier.Piece{
			pass.introduction(), evidence.ClaimPieces(kept, len(kept)), likeliest,
			pass.dossier.Documents(take.First(a.Evidence.System.Documents, 3)), leads[len(likeliest):],
		},
		EvidenceTokens: tokens, ReplyTokens: replyTokens,
	})
	if err != nil {
		return nil, err
	}
	claims := kept
	for _, said := range take.First(reply.Claims, mostClaims) {
		source, found := pass.dossier.Verify(said.Promise)
		isKnown := func(c evidence.Claim) bool { return c.Text == said.Text || c.Source == source }
		if !found || source.Quote == "" || strings.TrimSpace(said.Text) == "" || slices.ContainsFunc(claims, isKnown) {
			continue
		}
		claim := evidence.Claim{Origin: evidence.OriginDocs}
		isCited := func(l evidence.Claim) bool { return l.Source.Path == source.Path && l.Source.Line == source.Line }
		if i := slices.IndexFunc(a.Evidence.Leads, isCited); i >= 0 {
			claim = a.Evidence.Leads[i]
		}
		pass.dossier.GroundNames(ctx, []*string{&said.Text})
		claim.Text, claim.Categories, claim.Source = said.Text, []string{said.Category}, source
		claims = append(claims, claim)
	}
	if len(claims) == len(kept) && len(reply.Claims) > 0 {
		return nil, fmt.Errorf("%w: the repository holds none of the words that it quotes", llm.ErrBadReply)
	}
	return claims, nil
}

// claims lists every promise that is known: those that the repository makes, and those of merged
// plans that it makes too or that a test guards.
func (a *Analysis) claims() []outline.Claim {
	var claims []outline.Claim
	for _, found := range a.Evidence.Claims {
		claims = append(claims, documented(found))
	}
	for _, merged := range a.Merged {
		text := markdown.Plain(merged.Text)
		claim := outline.Claim{Key: text, Text: text, Categories: merged.Categories, Inferred: true}
		if len(merged.Sources) > 0 && !merged.Inferred {
			source, found := quote.Verify(a.Head, merged.Sources[0])
			claim.Source, claim.Inferred = source, !found
		}
		isListed := func(c outline.Claim) bool { return merged.Is(c.Text, c.Source) }
		if text != "" && (!claim.Inferred || merged.Guards() > 0) && !slices.ContainsFunc(claims, isListed) {
			claims = append(claims, claim)
		}
	}
	return claims
}

func documented(found evidence.Claim) outline.Claim {
	return outline.Claim{Key: found.Text, Text: found.Text, Categories: found.Categories, Source: found.Source}
}

// pitfallOf finds the pitfall that a promise speaks of, among those that threaten its categories.
func (a *Analysis) pitfallOf(claim evidence.Claim) (best catalog.Pitfall, ok bool) {
	wording, most := words.TextOf(claim.Text), 0
	isClaimed := func(category string) bool { return slices.Contains(claim.Categories, category) }
	for _, pitfall := range a.Catalog.Pitfalls {
		score := 2 * wording.Count(pitfall.Guide.Topic)
		if score > 0 && isClaimed(pitfall.ClaimCategories[0]) {
			score++
		}
		if score > most && slices.ContainsFunc(pitfall.ClaimCategories, isClaimed) {
			best, most = pitfall, score
		}
	}
	return best, most > 0
}

// siteOf returns the function whose comment makes a promise, or nil.
func (a *Analysis) siteOf(claim evidence.Claim) *inventory.Function {
	if claim.Origin != evidence.OriginComment {
		return nil
	}
	if around := a.Inventory.FunctionAt(claim.Source.Path, claim.Source.Line); around != nil {
		return around
	}
	i := slices.IndexFunc(a.Inventory.Functions, func(f *inventory.Function) bool {
		return f.Path == claim.Source.Path && f.Line > claim.Source.Line
	})
	if i < 0 || a.Inventory.Functions[i].Name != claim.Symbol {
		return nil
	}
	return a.Inventory.Functions[i]
}
