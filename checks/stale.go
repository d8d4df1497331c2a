package checks

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/ruleid"
	"github.com/testplan/testplan/plan"
)

var stalePlan = Rule{
	ID: ruleid.StalePlan, Severity: Error,
	Summary: "A change-scoped plan does not name the riskiest changed symbol, or leaves out a " +
		"changed wire or disk format.",
	Doc: "The rule compares the plan with the change, as `testplan scope` shows it. The plan must name the riskiest " +
		"symbol itself and not only its file, because a plan for another change to that file would name the file " +
		"too. For a format, either its name or its file is enough. If no symbol changed, the plan must name one of " +
		"the files that made a plan necessary. The plan that a change brings may not set its mode to project-wide.",
	Fix:   "Draft the plan again, or add the change to §1 and the scenarios that it calls for.",
	check: checkStalePlan,
}

func checkStalePlan(p *pass) {
	scope := p.change.Scope
	if scope == nil || scope.Verdict == diffscope.VerdictSkip {
		return
	}
	if p.Mode == plan.ProjectWide {
		// Only a plan that was drafted for a change has its fingerprint.
		if p.forChange || p.Origin.Fingerprint != "" {
			p.report(p.Line, "",
				"A project-wide plan says nothing about this change. Set the plan mode back to change-scoped.")
		}
		return
	}
	var all strings.Builder
	for _, section := range p.sections {
		for _, passage := range section.Passages {
			all.WriteString(markdown.Plain(passage.Text) + "\n")
		}
	}
	text := all.String()
	namesFile := func(file string) bool { return mentions(text, path.Base(file)) }
	isNamed := func(f diffscope.File) bool { return namesFile(f.Path) }
	var omitted []string
	risky := slices.DeleteFunc(slices.Clone(scope.Files), func(f diffscope.File) bool { return f.Harmless != "" })
	if len(scope.Symbols) > 0 {
		if top := scope.Symbols[0]; !mentions(text, top.Name) {
			omitted = append(omitted, fmt.Sprintf("the riskiest changed symbol, %s in %s", top.Name, top.Path))
		}
	} else if len(risky) > 0 && !slices.ContainsFunc(risky, isNamed) {
		omitted = append(omitted, "the changed file "+risky[0].Path)
	}
	for _, s := range scope.Surfaces {
		owner, _, _ := strings.Cut(s.Name, ".")
		isChangedFormat := (s.Kind == "wire" || s.Kind == "disk") && s.Change != ""
		if isChangedFormat && !mentions(text, owner) && !namesFile(s.Path) {
			omitted = append(omitted, fmt.Sprintf("the changed %s format %s in %s", s.Kind, s.Name, s.Path))
		}
	}
	if len(omitted) > 0 {
		p.report(p.lineOf(plan.SectionScope), "",
			"The plan does not mention %s. Draft it again, or add that to §1 with the scenarios that it calls for.",
			series(omitted))
	}
}

// mentions reports whether text has name, and not as part of a longer identifier.
func mentions(text, name string) bool {
	inName := func(r rune) bool { return r == '_' || !isSeparator(r) }
	for rest := text; name != ""; {
		before, after, found := strings.Cut(rest, name)
		if !found {
			break
		}
		last, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		if !inName(last) && !inName(next) {
			return true
		}
		rest = after
	}
	return false
}

var staleTest = Rule{
	ID: "stale-test", Severity: Warning,
	Summary: "A scenario's workload, faults or oracle has changed since its test was scaffolded.",
	Doc: "`testplan scaffold` writes a hash of those fields into the test's header, as `[spec 1a2b3c4d]`. The " +
		"rule needs the repository. Reformatting the plan changes no hash, and a test without one is not judged.",
	Fix: "Bring the test up to date and put the new hash in its header, or delete it and scaffold again.",
	check: eachScenarioAndArm(func(p *pass, s *plan.Scenario) {
		if p.change.Pair == nil {
			return
		}
		for _, file := range s.TargetFiles {
			if p.ChangedSince(s, p.readTest(file)) {
				p.report(s.LineOf(plan.LabelTarget), s.ID,
					"%s has changed since %s was scaffolded. "+
						"Bring the test up to date and write%s in its header, "+
						"or delete it and run `testplan scaffold`.",
					s.ID, file, strings.TrimPrefix(p.Stamp(s, generatedMark), generatedMark))
			}
		}
	}),
}
