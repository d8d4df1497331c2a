package project

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/inventory"
)

// subsystemEvidence is what a model is shown of a subsystem, most needed first.
func (a *review) subsystemEvidence(subsystem *inventory.Subsystem) [][]dossier.Piece {
	const mostPromises, functionLines, testLines, mostTests, testsShownWhole = 30, 110, 50, 6, 2
	// Each function comes with the list of its tests, so that a small context holds whole pairs.
	var functions, tests []dossier.Piece
	for _, suspect := range a.suspectsIn(subsystem) {
		f := suspect.site
		lines := syntax.Lines{Line: f.Line, EndLine: f.EndLine}
		functions = append(functions, a.dossier.Code(dossier.SectionCode, f.FullName(), f.Path, lines, functionLines))
		for i, m := range take.First(a.matches(suspect.pitfall, f), mostTests) {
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

// suspectsIn picks the functions to show: those that make a promise, then those whose names suggest a
// pitfall, then the longest.
func (a *review) suspectsIn(subsystem *inventory.Subsystem) []suspect {
	const mostFunctions, mostPromising, shortest = 6, 3, 6
	var all []suspect
	for _, claim := range a.Evidence.Claims {
		site := a.siteOf(claim)
		if site != nil && site.Subsystem == subsystem && site.Lines() >= shortest && len(all) < mostPromising {
			pitfall, _ := a.pitfallOf(claim)
			all = append(all, suspect{pitfall, site})
		}
	}
	all = append(all, a.suspects...)
	longest := slices.Clone(subsystem.Functions)
	slices.SortStableFunc(longest, func(x, y *inventory.Function) int { return y.Lines() - x.Lines() })
	for _, f := range take.First(longest, mostFunctions) {
		all = append(all, suspect{site: f})
	}
	var picked []suspect
	for _, s := range all {
		isPicked := slices.ContainsFunc(picked, func(other suspect) bool { return other.site == s.site })
		if s.site.Subsystem == subsystem && !isPicked && len(picked) < mostFunctions {
			picked = append(picked, s)
		}
	}
	return picked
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
