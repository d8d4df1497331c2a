package checks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/plan"
)

var coverageMatrix = Rule{
	ID: "coverage-matrix", Severity: Error,
	Summary: "In a project-wide plan, a claim has no row in §5, or a verdict or gap kind is not a known one.",
	Doc: "The verdicts are " + verdicts + ". The gap kinds are " + gapKinds + ". A covered claim needs no gap kind, " +
		"and a remark may follow either. The gap kind \"no scale variant\" " +
		"is accepted too, and so is the verdict \"unknown\", which needs no gap kind.",
	Fix:   "Add the row, or use one of those words.",
	check: checkCoverageMatrix,
}

const (
	verdicts = "covered, partial or not covered"
	gapKinds = "no test, shallow test, oracle too weak or no fault-injection variant"
)

var (
	verdict = regexp.MustCompile(`^(?:(?:fully |well )?covered|partial(?:ly)?|partly covered|not covered` +
		`|uncovered)\b`)
	fullyCovered = regexp.MustCompile(`^(?:fully |well )?covered\b`)
	gapKind      = regexp.MustCompile(`\b(?:no tests?|shallow|oracle (?:is )?too weak|weak oracle` +
		`|no fault (?:injection|variant)|no scale variant)\b`)
	noGap = regexp.MustCompile(`^(?:$|(?:none|n a|no gap|not applicable)\b)`)
)

func checkCoverageMatrix(p *pass) {
	if p.Mode != plan.ProjectWide || p.lacking[plan.SectionCoverage] {
		return
	}
	rows := slices.Concat(p.ClaimCoverage, p.Coverage)
	if len(rows) == 0 {
		p.report(p.lineOf(plan.SectionCoverage), "",
			"§5 has no matrix. Add a table with Claim, Hypothesis, Existing tests, Verdict and Gap kind.")
		return
	}
	hasVerdicts := slices.ContainsFunc(rows, func(r plan.CoverageRow) bool { return r.Verdict != "" })
	hasGaps := slices.ContainsFunc(rows, func(r plan.CoverageRow) bool { return r.Gap != "" })
	if !hasVerdicts {
		p.report(rows[0].Line, "", "The matrix has no verdicts. Add a Verdict column with %s.", verdicts)
	}
	listed, mistyped := map[string]bool{}, false
	for i, row := range rows {
		for _, id := range row.Claims {
			listed[id] = true
			mistyped = mistyped || id[0] == 'C' && p.claims[id] == nil
		}
		subject, gap := strings.Join(row.Claims, ", "), plainWords(row.Gap)
		covered := fullyCovered.MatchString(plainWords(row.Verdict))
		switch {
		case !hasVerdicts, plainWords(row.Verdict) == "unknown":
		case !verdict.MatchString(plainWords(row.Verdict)):
			p.report(row.Line, subject, "The verdict %s is not a known one. Write %s.",
				quoted(row.Verdict), verdicts)
		case i < len(p.ClaimCoverage), gapKind.MatchString(gap), covered && noGap.MatchString(gap):
		case hasGaps:
			p.report(row.Line, subject, "The gap kind %s is not a known one. Write %s.",
				quoted(row.Gap), gapKinds)
		default:
			p.report(row.Line, "", "The matrix has no gap kinds. Add a Gap kind column with %s.", gapKinds)
			hasVerdicts = false // one finding is enough for the whole matrix
		}
	}
	for _, c := range p.Claims {
		if !listed[c.ID] && (!mistyped || !p.blocks(unknownReference.ID)) {
			p.report(p.lineOf(plan.SectionCoverage), c.ID,
				"%s has no row in the coverage matrix. Add one with its hypothesis, existing tests, "+
					"verdict and gap kind.", c.ID)
		}
	}
}
