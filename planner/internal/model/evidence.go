package model

import (
	"context"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/planner/internal/evidence"
)

// Room for each kind of evidence. The hunks that can change behaviour have their own, beyond this.
const (
	descriptionTokens = 1_200
	testTokens        = 5_000
	functionTokens    = 3_800
	relatedTokens     = 1_900
	useTokens         = 600
	toolTokens        = 1_200
	lookupTokens      = 12_000
	notesTokens       = 6_000

	replyTokens = 6_000
)

// showChange gives the model the change: its hunks and the author's tests before all else, then the
// functions around them, then the code that they are linked to.
func (d *Drafter) showChange() {
	riskiest, said := take.First(d.diff.Core, 1), d.said()
	tests := min(dossier.Tokens(d.diff.Tests), testTokens)
	functions, _ := dossier.Within(d.dossier.Functions(), d.diff.CoreTokens+functionTokens)
	rest, _ := dossier.Within(d.diff.Rest, descriptionTokens/3)
	related := relatedTokens
	if len(d.Change.Scope.Signals) == 0 {
		related = related * 2 / 3 // the answer may well be that lighter testing is enough, which should cost little
	}
	// The riskiest hunk outranks the description, so that a small context is not spent on prose.
	d.seen = []prompt.Layer{
		{
			Pieces: slices.Concat(riskiest, said, d.diff.Core[len(riskiest):], d.diff.Tests, functions, rest),
			Tokens: dossier.Tokens(said) + d.diff.CoreTokens + tests + functionTokens,
		},
		{Pieces: mergedPieces(d.Merged), Tokens: toolTokens},
		{Pieces: d.dossier.Related(), Tokens: related},
		{Pieces: d.dossier.Uses(), Tokens: useTokens},
	}
}

// said is what people have said of the change.
func (d *Drafter) said() []dossier.Piece {
	const maxDescription = 3 * descriptionTokens
	description := secret.Mask(d.Description)
	if len(description) > maxDescription {
		description = strings.ToValidUTF8(description[:maxDescription], "") + "\n[the rest is cut]"
	}
	return slices.Concat(
		dossier.Quoted(dossier.SectionGuidance, "the maintainers' notes", strings.Join(d.Notes, "\n")),
		dossier.Quoted(dossier.SectionDescription, "the description", d.Title+"\n"+description),
		d.Earlier.warningPieces(),
	)
}

// tools is what only the writing of scenarios needs.
func (d *Drafter) tools() []dossier.Piece {
	const mostClaims, mostTests, leastNearby, mostHelpers = 5, 4, 2, 6
	bearing := slices.DeleteFunc(slices.Clone(d.Evidence.Claims), func(c evidence.Claim) bool {
		isChanged := func(s diffscope.Symbol) bool { return s.Name == c.Symbol && s.Path == c.Source.Path }
		if c.Origin == evidence.OriginComment && slices.ContainsFunc(d.Change.Scope.Symbols, isChanged) {
			return true // it is shown with its function
		}
		return c.Nearness < evidence.Near && c.Origin != evidence.OriginMaintainers
	})
	return slices.Concat(
		dossier.OwnPitfalls(d.Change.Catalog), evidence.ClaimPieces(bearing, mostClaims), d.dossier.Testing(),
		take.First(d.Evidence.NearbyTestPieces(), max(mostTests-len(d.Change.Scope.Tests), leastNearby)),
		take.First(d.Evidence.HelperPieces(), mostHelpers),
	)
}

// lookUp adds the answers to what every later step sees.
func (d *Drafter) lookUp(ctx context.Context, lookups []dossier.Lookup, more ...dossier.Piece) {
	if pieces := append(d.dossier.LookUp(ctx, lookups), more...); len(pieces) > 0 {
		d.seen = append(d.seen, prompt.Layer{Pieces: pieces, Tokens: lookupTokens})
	}
}

const (
	// maxRounds is how often one step is asked, the first time included.
	maxRounds  = 3
	maxLookups = 6
)

// mayAskAgain reports whether a step's round can be followed by another, and by the calls that come after.
func (d *Drafter) mayAskAgain(round, callsAfter int) bool {
	return round < maxRounds && d.calls+2+callsAfter <= d.Session.Budget().Calls
}

// ask puts a step to the model, after all that it has seen.
func ask[T any](ctx context.Context, d *Drafter, step prompt.Step[T]) (*T, dossier.Packed, error) {
	d.calls++
	step.Opening, step.ReplyTokens = d.seen, replyTokens
	return prompt.Ask(ctx, d.asker, step)
}
