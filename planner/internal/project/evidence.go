package project

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/inventory"
)

// subsystemEvidence is what a model is shown of a subsystem, most needed first.
func (a *review) subsystemEvidence(subsystem *inventory.Subsystem) [][]dossier.Piece {
	const mostPromises, functionLines, testLines, mostTests, testsShownWhole = 15, 110, 50, 6, 2
	// Each function comes with the list of its tests, so that a small context holds whole pairs.
	var functions, tests []dossier.Piece
	for _, suspect := range a.suspectsIn(subsystem) {
		f := suspect.site
		lines := syntax.Lines{Line: f.Line, EndLine: f.EndLine}
		functions = append(functions, a.dossier.Code(dossier.SectionCode, f.FullName(), f.Path, lines, functionLines))
		if slices.Contains(a.risks, suspect) {
			hint := dossier.Item(dossier.SectionSignals, "rules suspect %s in %s", suspect.pitfall.ID, f.FullName())
			functions = append(functions, hint)
		}
		for i, m := range first(a.matches(suspect.pitfall, f), mostTests) {
			functions = append(functions, dossier.Item(dossier.SectionTesting, "%s (%s), %s, reaches %s; injects: %s",
				m.Name, m.Place().Location(), m.Kind, f.FullName(), strings.Join(m.Faults.Names(), ", ")))
			if i < testsShownWhole {
				lines := syntax.Lines{Line: m.Line, EndLine: m.EndLine}
				tests = append(tests, a.dossier.Code(dossier.SectionTestCode, m.Name, m.Path, lines, testLines))
			}
		}
	}
	return [][]dossier.Piece{
		{dossier.Item(dossier.SectionSubsystems, "under review: %s", subsystem.Name)}, a.introduction(),
		evidence.ClaimPieces(a.promisesFor(subsystem), mostPromises), functions, tests,
	}
}

// suspectsIn returns the subsystem's worst risks. Where they lie in few functions, its longest functions follow.
func (a *review) suspectsIn(subsystem *inventory.Subsystem) []*risk {
	const mostFunctions = 6
	var suspects []*risk
	sites := map[*inventory.Function]bool{}
	for _, known := range a.worstFirst() {
		if known.site.Subsystem == subsystem && len(sites) < mostFunctions {
			suspects, sites[known.site] = append(suspects, known), true
		}
	}
	longest := slices.Clone(subsystem.Functions)
	slices.SortStableFunc(longest, func(x, y *inventory.Function) int { return y.Lines() - x.Lines() })
	for _, f := range longest {
		if len(sites) < mostFunctions && !sites[f] {
			suspects, sites[f] = append(suspects, &risk{pitfall: a.Catalog.Pitfalls[0], site: f}), true
		}
	}
	return suspects
}

// promisesFor returns the maintainers' claims, then the subsystem's own comments, then the documents' promises.
func (a *review) promisesFor(subsystem *inventory.Subsystem) []evidence.Claim {
	rank := map[evidence.Origin]int{evidence.OriginMaintainers: 0, evidence.OriginComment: 1, evidence.OriginDocs: 2}
	claims := slices.DeleteFunc(slices.Clone(a.Evidence.Claims), func(c evidence.Claim) bool {
		return c.Origin == evidence.OriginComment && a.Inventory.SubsystemOf(c.Source.Path) != subsystem
	})
	slices.SortStableFunc(claims, func(x, y evidence.Claim) int { return rank[x.Origin] - rank[y.Origin] })
	return claims
}

func (a *review) introduction() []dossier.Piece {
	notes := dossier.Quoted(dossier.SectionGuidance, "the maintainers' notes", strings.Join(a.Notes, "\n"))
	return append(a.Evidence.IntroductionPieces(), notes...)
}

func (a *review) overviewEvidence() [][]dossier.Piece {
	const mostPromises = 40
	return [][]dossier.Piece{
		a.introduction(), dossier.Quoted(dossier.SectionSubsystems, "", strings.Join(a.sketch(), "\n")),
		a.dossier.Documents(a.Evidence.System.Documents), evidence.ClaimPieces(a.Evidence.Claims, mostPromises),
	}
}
