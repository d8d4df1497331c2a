package checks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/plan"
)

const fewestSurfaces = 3

var surfaceBlock = Rule{
	ID: "surface-block", Severity: Error,
	Summary: "A boundary or fairness scenario has §7.M.S absent or partly filled, or lists fewer than three " +
		"surfaces and gives no reason.",
	Doc: "A boundary that holds on one surface often leaks on another. The fields are " + surfaceLabels + ". " +
		"A reason for fewer surfaces goes in the Surfaces field, as in \"gRPC only, " +
		"because the library has no other\".",
	Fix: "Fill in the eight fields. `testplan explain boundary-and-isolation-testing` lists surfaces by kind " +
		"of system.",
	check: eachScenario(checkSurfaceBlock),
}

const surfaceLabels = "Surfaces, Operations, Adversarial inputs, Positive controls, Negative controls, " +
	"Delayed / async paths, Observability paths and Scenario arms"

func checkSurfaceBlock(p *pass, s *plan.Scenario) {
	claim, b := p.claimOf(s, catalog.NeedsSurfaces), s.Surfaces
	if claim == "" {
		return
	}
	if b == nil {
		p.report(s.LineOf(plan.LabelSurfaceBlock), s.ID, "%s falsifies %s, so it needs §7.M.S. Add the block, with %s.",
			s.ID, claim, surfaceLabels)
		return
	}
	var absent []plan.Label
	for _, f := range []field{
		{plan.LabelSurfaces, b.Surfaces}, {plan.LabelOperations, b.Operations}, {plan.LabelAdversarial, b.Adversarial},
		{plan.LabelPositiveControls, b.PositiveControls}, {plan.LabelNegativeControls, b.NegativeControls},
		{plan.LabelDelayedPaths, b.DelayedPaths}, {plan.LabelObservabilityPaths, b.Observability},
		{plan.LabelArms, b.Arms},
	} {
		leftToOwnRule := f.label == plan.LabelNegativeControls && p.claimOf(s, isBoundary) != ""
		if !leftToOwnRule && (unfilled(f.value) || f.label == plan.LabelSurfaces && saysNothing(f.value)) {
			absent = append(absent, f.label)
		}
	}
	list := readSurfaces(s)
	switch names, line := describeAbsent(b.Place, absent); {
	case names != "":
		// Arms that are written out show well enough which there are.
		onlyTheList := len(absent) == 1 && absent[0] == plan.LabelArms && len(s.Arms) > 0
		p.reportIf(!onlyTheList, line, s.ID, "The §7.M.S of %s lacks %s. Fill %s in.",
			s.ID, names, english.PluralWord(len(absent), "it", "them"))
	case list.atMost < fewestSurfaces && !list.reasoned:
		const tooShortForAReason = 10 // words
		p.reportIf(wordCount(b.Surfaces) <= tooShortForAReason, b.LineOf(plan.LabelSurfaces), s.ID,
			`%s has only %d %s. List at least three, or add "because" and the reason that there are no more.`,
			s.ID, list.atMost, english.PluralWord(list.atMost, "surface", "surfaces"))
	}
}

// surfaceList bounds the number of surfaces in a field of prose, so that each rule can take the
// reading that favours the author.
type surfaceList struct {
	names           []string
	atLeast, atMost int
	reasoned        bool
}

var (
	parenthesis = regexp.MustCompile(`\([^()]*\)`)
	enumerator  = regexp.MustCompile(`\(\w\)`)
	endsInPair  = regexp.MustCompile(`^\s*\S+(?: \S+)? and \S+(?: \S+){0,2}$`)
	reasonWord  = regexp.MustCompile(`(?i)\b(?:because|since|no other|nothing (?:else|more)|justif\w+|fewer` +
		`|(?:the|its) (?:only|sole)|(?:has|have|exposes?|offers?) (?:only|just|no|one|two)|only (?:\w+ ){1,3}exists?` +
		`|there (?:is|are))\b`)
	remarkStart  = regexp.MustCompile(`\.\s|\s[–—]\s`)
	listComma    = regexp.MustCompile(`[,;]`)
	conjunction  = regexp.MustCompile(`\s(?:and|or|plus|&)\s|[/+·]`)
	defersToArms = regexp.MustCompile(`^(?:(?:one|see|as|the|in|listed) )*(?:per )?arms?\b`)
)

func readSurfaces(s *plan.Scenario) surfaceList {
	if s.Surfaces == nil || saysNothing(s.Surfaces.Surfaces) {
		return surfaceList{}
	}
	text := s.Surfaces.Surfaces
	if arms := len(armIDs(s)); defersToArms.MatchString(plainWords(text)) {
		return surfaceList{atLeast: arms, atMost: arms}
	}
	const shortestReason = 6 // words
	list := surfaceList{reasoned: reasonWord.MatchString(text)}
	text = parenthesis.ReplaceAllString(enumerator.ReplaceAllString(text, ","), " ")
	if at := reasonWord.FindStringIndex(text); at != nil && wordCount(text[:at[0]]) > 0 {
		text = text[:at[0]]
	}
	sure := text
	if at := remarkStart.FindStringIndex(text); at != nil {
		sure, list.reasoned = text[:at[0]], list.reasoned || wordCount(text[at[1]:]) >= shortestReason
	}
	// With semicolons between the surfaces, commas belong to their descriptions.
	separator, end := ",", ";"
	if strings.Count(sure, ";") > 1 {
		separator, end = ";", "\n"
	}
	sure, _, _ = strings.Cut(sure, end)
	list.names = nonEmpty(strings.Split(sure, separator))
	list.atLeast = len(list.names)
	if list.atLeast > 1 && endsInPair.MatchString(strings.TrimSpace(list.names[list.atLeast-1])) {
		list.atLeast++
	}
	if list.reasoned {
		text = sure
	}
	for _, item := range listComma.Split(remarkStart.ReplaceAllString(text, ","), -1) {
		list.atMost += len(nonEmpty(conjunction.Split(item, -1)))
	}
	return list
}

func nonEmpty(items []string) []string {
	return slices.DeleteFunc(items, func(item string) bool { return plainWords(item) == "" })
}

var negativeControls = Rule{
	ID: "negative-controls", Severity: Error,
	Summary: "A scenario falsifies a boundary claim, but its §7.M.S has no negative controls.",
	Doc: "A test that only shows legitimate access to work would pass with no boundary at all. None, N/A and " +
		"TBD count as empty.",
	Fix: "Say which access must be denied, and must not show in metrics, logs or other side channels.",
	check: eachScenario(func(p *pass, s *plan.Scenario) {
		claim := p.claimOf(s, isBoundary)
		if claim == "" || s.Surfaces == nil {
			return
		}
		controls := s.Surfaces.NegativeControls
		if empty := saysNothing(controls); empty || declinesControls.MatchString(plainWords(controls)) {
			p.reportIf(empty, s.Surfaces.LineOf(plan.LabelNegativeControls), s.ID,
				`%s falsifies %s, but has no negative controls. `+
					`Under "Negative controls" in §7.M.S, say which access must be denied and leave no trace.`, s.ID,
				claim)
		}
	}),
}

var declinesControls = regexp.MustCompile(`^(?:n a|not (?:applicable|needed|required)` +
	`|none (?:needed|required|yet|planned|because|since|for now))\b`)
