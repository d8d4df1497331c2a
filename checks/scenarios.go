package checks

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/planning/planid"
	"github.com/testplan/testplan/plan"
)

// scenarioFieldsID breaks a cycle: this rule and hypothesis-without-scenario each ask for the other's level.
const scenarioFieldsID = "scenario-fields"

var scenarioFields = Rule{
	ID: scenarioFieldsID, Severity: Error,
	Summary: "A scenario lacks a field, or names no claim.",
	Doc: "A scenario needs its claims, Closes, Technique, Workload, Faults, Oracle, Observability required, the " +
		"smoke and hardening budgets, Target test file and Skeleton. A field that says TBD counts as missing. You " +
		"may give a field on every arm instead, or once at the top of §7. A scenario with `Covered by` needs no " +
		"target file or skeleton. Each arm needs its own oracle and target file. It is only a warning if Skeleton " +
		"language is missing, or if the scenario gives Exit criteria in place of the budgets.",
	Fix: "Add the field, as in `- **Faults:** none`.",
	check: func(p *pass) {
		closesNothing := len(p.unclosed()) == 0 || !p.blocks(hypothesisWithoutScenario.ID)
		reversed := p.linksFromHypotheses()
		if reversed && len(p.Scenarios) > 0 {
			p.warn(p.Scenarios[0].Line, "",
				`The hypotheses name their scenarios, but no scenario has "Closes". `+
					`Add it to each, with its hypotheses.`)
		}
		for i := range p.Scenarios {
			s := &p.Scenarios[i]
			checkScenarioFields(p, s, !reversed && (closesNothing || !s.Has(plan.LabelCloses)))
			checkArmFields(p, s)
		}
	},
}

// needed has each field of a scenario, and how to tell that it is there.
var needed = []struct {
	label  plan.Label
	filled func(*plan.Scenario) bool
}{
	{plan.LabelFalsifies, func(s *plan.Scenario) bool { return len(s.Falsifies) > 0 }},
	{plan.LabelCloses, closesAny},
	{plan.LabelTechnique, func(s *plan.Scenario) bool { return !saysNothing(s.Technique) }},
	{plan.LabelWorkload, func(s *plan.Scenario) bool { return !unfilled(s.Workload) }},
	{plan.LabelFaults, func(s *plan.Scenario) bool { return !unfilled(s.Faults) }},
	{plan.LabelOracle, hasOracle},
	{plan.LabelObservability, func(s *plan.Scenario) bool { return !unfilled(s.Observability) }},
	{plan.LabelSmoke, func(s *plan.Scenario) bool { return !saysNothing(s.Smoke) || hasOnlyExitCriteria(s) }},
	{plan.LabelHardening, func(s *plan.Scenario) bool { return !saysNothing(s.Hardening) || hasOnlyExitCriteria(s) }},
	{plan.LabelTarget, hasTarget},
	{plan.LabelSkeleton, hasSkeleton},
}

func closesAny(s *plan.Scenario) bool   { return len(s.Closes) > 0 }
func hasOracle(s *plan.Scenario) bool   { return !saysNothing(s.Oracle) }
func hasTarget(s *plan.Scenario) bool   { return len(s.TargetFiles) > 0 || !saysNothing(s.CoveredBy) }
func hasSkeleton(s *plan.Scenario) bool { return len(s.Skeletons) > 0 || !saysNothing(s.CoveredBy) }

func hasOnlyExitCriteria(s *plan.Scenario) bool {
	hasBudget := s.Has(plan.LabelSmoke) || s.Has(plan.LabelHardening) || s.Has(plan.LabelRelease)
	return !hasBudget && !unfilled(s.ExitCriteria)
}

func anyArm(s *plan.Scenario, has func(*plan.Scenario) bool) bool {
	return slices.ContainsFunc(s.Arms, func(arm plan.Scenario) bool { return has(&arm) })
}

// checkScenarioFields leaves an empty Closes to hypothesis-without-scenario unless ownsCloses is set.
func checkScenarioFields(p *pass, s *plan.Scenario, ownsCloses bool) {
	var absent []plan.Label
	for _, f := range needed {
		if !f.filled(s) && !anyArm(s, f.filled) && (f.label != plan.LabelCloses || ownsCloses) {
			absent = append(absent, f.label)
		}
	}
	hasLanguage := func(s *plan.Scenario) bool { return !unfilled(s.Language) }
	switch names, line := describeAbsent(s.Place, absent); {
	case slices.Equal(absent, []plan.Label{plan.LabelFalsifies}):
		p.report(line, s.ID, "%s names no claim. List the claims that a failure would break under %s.", s.ID, names)
	case slices.Equal(absent, []plan.Label{plan.LabelCloses}):
		// Only project-wide does the method rule out a scenario that says why it closes none.
		p.reportIf(p.Mode == plan.ProjectWide || !p.explains(s.Place, plan.LabelCloses), line, s.ID,
			"%s closes no hypothesis. List the ones that it tests under %s.", s.ID, names)
	case len(absent) > 0:
		p.report(line, s.ID, "%s lacks %s. Fill %s in, as in \"- **%s:** …\".",
			s.ID, names, english.PluralWord(len(absent), "it", "them"), absent[0])
	case len(s.Falsifies) == 0:
		p.warn(s.LineOf(plan.LabelFalsifies), s.ID, "Only the arms of %s name claims. List them all under its own %q.",
			s.ID, plan.LabelFalsifies)
	case hasOnlyExitCriteria(s):
		p.warn(s.LineOf(plan.LabelExitCriteria), s.ID,
			`%s has the older "Exit criteria". Replace it with Smoke, Hardening and Release budgets.`, s.ID)
	case len(s.Skeletons) > 0 && !hasLanguage(s) && !anyArm(s, hasLanguage):
		p.warn(s.LineOf(plan.LabelLanguage), s.ID, "%s lacks %q. Add it above the skeleton.", s.ID, plan.LabelLanguage)
	}
}

// checkArmFields holds each arm to what its siblings have. Where no arm has a field, the scenario's
// serves them all, which the method neither asks for nor forbids.
func checkArmFields(p *pass, s *plan.Scenario) {
	arms := slices.DeleteFunc(slices.Clone(s.Arms), func(arm plan.Scenario) bool { return notRun(&arm) })
	absent := make([][]plan.Label, len(arms))
	var shared []plan.Label
	for _, f := range needed {
		own := f.label == plan.LabelOracle || f.label == plan.LabelTarget && len(s.TargetFiles) < len(arms)
		switch someHave := anyArm(s, f.filled); {
		case own && !someHave && f.filled(s) && len(arms) > 1:
			shared = append(shared, f.label)
		case someHave && (own || !f.filled(s) && f.label != plan.LabelCloses):
			for i := range arms {
				if !f.filled(&arms[i]) {
					absent[i] = append(absent[i], f.label)
				}
			}
		}
	}
	for i, arm := range arms {
		if names, line := describeAbsent(arm.Place, absent[i]); names != "" {
			// The method gives an arm no skeleton of its own, so one may point to its sibling's.
			onlySkeleton := slices.Equal(absent[i], []plan.Label{plan.LabelSkeleton})
			borrowed := onlySkeleton && p.explains(arm.Place, plan.LabelSkeleton)
			p.reportIf(!borrowed, line, arm.ID, "Arm %s lacks %s. Give it its own, as the other arms have.",
				arm.ID, names)
		}
	}
	if names, _ := describeAbsent(s.Place, shared); names != "" && !promisesArms(s) {
		p.warn(arms[0].Line, s.ID, "The arms of %s share its %s. Give each its own, so that each has its own verdict.",
			s.ID, names)
	}
}

var skeletonHeader = Rule{
	ID: "skeleton-header", Severity: Error,
	Summary: "A skeleton's header lacks AUTO-GENERATED, a plan's path or the scenario's id.",
	Doc: "The header traces a committed test back to its specification. It may span several comment lines. " +
		"The path is never compared with where the plan lies.",
	Fix: "Start the skeleton with a comment such as `// AUTO-GENERATED from docs/testing-plans/x.md, scenario S1`.",
	check: eachScenarioAndArm(func(p *pass, s *plan.Scenario) {
		if p.scenarios[s.ID] != s {
			return // the id is taken, so it is the heading that is wrong
		}
		for _, skeleton := range s.Skeletons {
			if absent := lackedByHeader(skeleton.Code, s.ID); len(absent) > 0 {
				p.report(skeleton.Line, s.ID,
					"The header of the skeleton of %s lacks %s. Start it with the comment %q.",
					s.ID, series(absent), plan.SkeletonHeader(path.Join(plan.Dir, cmp.Or(p.Slug, "plan")+".md"), s.ID))
			}
		}
	}),
}

const generatedMark = "AUTO-GENERATED"

var (
	planPath    = regexp.MustCompile(`\S*(?:\w\.(?:md|markdown)\b|testing-plans/[\w./-]+)`)
	commentLine = regexp.MustCompile(`^\s*(?://|#|--|/?\*)`)
	codeLine    = regexp.MustCompile(`^\s*(?:$|(?:package|import|use|mod|using|namespace|func|fn|def|class|public` +
		`|const|describe|test)\b[ (]|from \S+ import |#include|#\[)|TODO`)
)

// lackedByHeader lists what the comment that opens a skeleton should have and does not.
func lackedByHeader(code, id string) []string {
	lines := strings.Split(code, "\n")
	hasMark := func(line string) bool { return strings.Contains(strings.ToUpper(line), generatedMark) }
	at := slices.IndexFunc(lines, hasMark)
	if at < 0 {
		return []string{generatedMark}
	}
	first, end := at, at+1
	for first > 0 && !codeLine.MatchString(lines[first-1]) {
		first--
	}
	isGapInComment := func(i int) bool {
		return lines[i] == "" && i+1 < len(lines) && commentLine.MatchString(lines[i+1])
	}
	for end < len(lines) && (!codeLine.MatchString(lines[end]) || isGapInComment(end)) {
		end++
	}
	header := strings.Join(lines[first:end], "\n")
	var absent []string
	if !planPath.MatchString(header) {
		absent = append(absent, "the plan's path")
	}
	header, scenario := planPath.ReplaceAllString(header, " "), planid.Scenario(id)
	isOwn := func(named string) bool { return planid.Scenario(named) == scenario }
	named := planid.List(planid.FromWords(header), "S")
	if !hasPhrase(plainWords(header), strings.ToLower(scenario)) && !slices.ContainsFunc(named, isOwn) {
		absent = append(absent, "the id "+id)
	}
	return absent
}
