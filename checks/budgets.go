package checks

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/planid"
	"github.com/testplan/testplan/plan"
)

var releaseBudget = Rule{
	ID: "release-budget", Severity: Error,
	Summary: "A release budget is neither a concrete budget nor a disclosure that there is none.",
	Doc: "A concrete budget has a quantity, such as hours, seeds or repeats. A disclosure reads " +
		"`" + disclosure + "` An empty field, TBD and a pointer to another section are errors. " +
		"Longer prose with no quantity is a warning.",
	Fix:   "Give a duration or a count, or write the disclosure in full.",
	check: eachScenarioAndArm(checkReleaseBudget),
}

const disclosure = "not provided — <reason>. Revisit when: <condition>."

// These match text that plainWords has reduced.
var (
	notProvided = regexp.MustCompile(`\bnot provided\b(.*?)(?:\brevisit(?: (?:when|once|if|after)\b|$)(.*))?$`)
	declined    = regexp.MustCompile(`^(?:see|refer|n a|none|not (?:applicable|needed|required|planned|yet)` +
		`|no release|skip(?:ped)?|defer(?:red)?|later|unknown|pending)\b`)
	pointer  = regexp.MustCompile(`(?i)(?:§|section) ?\d[\w.]*|\b[CHMS]-?\d+\b`)
	quantity = anyOf(
		`\w*\d\w*|one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|thirty|fifty`,
		`hundred|thousand|million|twice|exhaustive`,
		`an? (?:full |whole )?(?:hour|day|night|weekend|week|month)|nightly|overnight|weekly|daily`,
	)
	// mayBeConcrete refers to another budget, or to the whole of some set.
	mayBeConcrete = regexp.MustCompile(`\b(?:hardening|arms?|all|every|each|full|entire|as (?:for )?s ?\d+)\b`)
)

func checkReleaseBudget(p *pass, s *plan.Scenario) {
	const fewWords = 10
	hasRelease := func(s *plan.Scenario) bool { return s.Has(plan.LabelRelease) }
	if !hasRelease(s) && (planid.IsArm(s.ID) || anyArm(s, hasRelease) || hasOnlyExitCriteria(s)) {
		return
	}
	line, text := s.LineOf(plan.LabelRelease), plainWords(s.Release)
	const edit = `Give a duration or a count, or write "` + disclosure + `"`
	hasQuantity := quantity.MatchString(plainWords(pointer.ReplaceAllString(s.Release, " ")))
	isDeclined := declined.MatchString(text) && !strings.HasPrefix(text, "none of ")
	switch disclosed := notProvided.FindStringSubmatch(text); {
	case text == "":
		p.report(line, s.ID, "%s has no release budget. %s", s.ID, edit)
	case disclosed != nil:
		// Part of a scenario may have a budget and the rest none.
		sure := strings.HasPrefix(text, "not provided") || !hasQuantity
		if reason := strings.TrimSpace(disclosed[1]); unfilled(reason) || reason == "reason" {
			p.reportIf(sure, line, s.ID, `The release budget of %s is not provided, with no reason. Write "%s"`,
				s.ID, disclosure)
		} else if when := strings.TrimSpace(disclosed[2]); unfilled(when) || when == "condition" {
			p.reportIf(sure, line, s.ID,
				`The release budget of %s is not provided, with no time to revisit that. `+
					`Add "Revisit when: <condition>."`, s.ID)
		}
	case putOff.MatchString(text), isDeclined && !anyArm(s, hasRelease):
		p.reportIf(!strings.Contains(text, "revisit when"), line, s.ID,
			"The release budget of %s, %s, is neither a budget nor a disclosure. %s", s.ID, quoted(s.Release), edit)
	case !hasQuantity && !anyArm(s, hasRelease):
		p.reportIf(wordCount(text) <= fewWords && !mayBeConcrete.MatchString(text), line, s.ID,
			"The release budget of %s, %s, has no quantity. %s", s.ID, quoted(s.Release), edit)
	}
}

var budgetOrder = Rule{
	ID: "budget-order", Severity: Warning,
	Summary: "The hardening budget is not stronger than the smoke budget.",
	Doc: "The rule compares the longest duration in each budget, and any counts that both give, such as seeds, nodes " +
		"or faults. The hardening budget must be larger in at least one of these, and smaller in none. Two budgets " +
		"with nothing in common are not judged.",
	Fix:   "Raise the hardening budget, or swap the two if they were mixed up.",
	check: eachScenarioAndArm(checkBudgetOrder),
}

func checkBudgetOrder(p *pass, s *plan.Scenario) {
	if saysNothing(s.Smoke) || saysNothing(s.Hardening) {
		return
	}
	smoke, hardening := amounts(s.Smoke), amounts(s.Hardening)
	var weaker []string
	equal := 0
	for _, unit := range slices.Sorted(maps.Keys(smoke)) {
		switch amount, shared := hardening[unit]; {
		case shared && amount.size < smoke[unit].size:
			weaker = append(weaker, amount.text+" against "+smoke[unit].text)
		case shared && amount.size == smoke[unit].size:
			equal++
		}
	}
	line, text := s.LineOf(plan.LabelHardening), plainWords(s.Hardening)
	switch {
	case len(weaker) > 0:
		p.report(line, s.ID, "The hardening budget of %s is weaker than its smoke budget: %s. Raise it.",
			s.ID, series(weaker))
	case equal > 0 && equal == len(hardening), text == plainWords(s.Smoke), text == "same as smoke", text == "as smoke":
		p.report(line, s.ID,
			"The hardening budget of %s is no stronger than its smoke budget. Raise its duration, faults and seeds.",
			s.ID)
	}
}

// amount is a quantity of one unit, and how it was written.
type amount struct {
	size float64
	text string
}

var (
	measure = regexp.MustCompile(`(?i)(?:^|[^\w.])(every |each |within |per )?` +
		`((\d[\d,]*(?:\.\d+)?)(k\b| thousand| million)?[ -]?([a-z]+))`)
	multipliers = map[string]float64{"": 1, "k": 1e3, " thousand": 1e3, " million": 1e6}
	seconds     = map[string]float64{
		"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60,
		"h": 3600, "hr": 3600, "hour": 3600, "d": 86400, "day": 86400, "week": 604800,
	}
	notUnits = words.Of("and or to of with per in at for x ms each time")
)

// amounts returns the largest amount of each unit in a budget. All durations share the unit "s".
func amounts(budget string) map[string]amount {
	largest := map[string]amount{}
	for _, match := range measure.FindAllStringSubmatch(budget, -1) {
		size, err := strconv.ParseFloat(strings.ReplaceAll(match[3], ",", ""), 64)
		unit := strings.ToLower(match[5])
		if len(unit) > 2 {
			unit = strings.TrimSuffix(unit, "s")
		}
		// A shorter interval is a stronger test.
		if err != nil || match[1] != "" || notUnits.Holds(unit) || match[5] == "M" {
			continue
		}
		size *= multipliers[strings.ToLower(match[4])]
		if seconds[unit] > 0 {
			size, unit = size*seconds[unit], "s"
		}
		if have, ok := largest[unit]; !ok || size > have.size {
			largest[unit] = amount{size, match[2]}
		}
	}
	return largest
}
