package checks

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/ruleid"
	"github.com/testplan/testplan/plan"
)

var unreadablePlan = Rule{
	ID: ruleid.UnreadablePlan, Severity: Error,
	Summary: "The file is no test plan, holds merge conflict markers, or has a code fence that is never closed.",
	Doc: "A file counts as a plan if it has five of a plan's usual sections. It also counts if it has the title `# " +
		"Test Plan:` and any claim, hypothesis or scenario. No other rule runs on a file that fails this one, so the " +
		"config cannot lower it.",
	Fix: "Resolve the conflict, close the fence, or start from the output of `testplan draft`.",
}

// TooLarge is the finding for a file that is over plan.MaxSize, or for which Run returns plan.ErrTooLarge.
func TooLarge(path string) Finding {
	return Finding{
		Rule: unreadablePlan.ID, Severity: Error, Path: path, Line: 1,
		Message: fmt.Sprintf(
			"This file is %v. Keep a plan within %d MiB, its lists shallow and its ranges of ids short.",
			plan.ErrTooLarge, plan.MaxSize>>20),
	}
}

func unreadable(path string, err error) Finding {
	finding := Finding{
		Rule: unreadablePlan.ID, Severity: Error, Path: path, Line: 1,
		Message: fmt.Sprintf("This file is %v. Run `testplan draft` to write one.", err),
	}
	var syntax *plan.SyntaxError
	if errors.As(err, &syntax) {
		finding.Line = syntax.Line
		fix := "Add the closing fence."
		if strings.Contains(syntax.Problem, "conflict") {
			fix = "Keep the lines that are right, and delete the markers."
		}
		finding.Message = fmt.Sprintf("The plan cannot be read: %s. %s", syntax.Problem, fix)
	}
	return finding
}

var missingSection = Rule{
	ID: "missing-section", Severity: Error,
	Summary: "A section that the plan's mode needs is absent or empty.",
	Doc: "The check recognises a section by its title, at any heading level and with any numbering. Only a " +
		"project-wide plan needs §3 and §5. §1b must define at least one claim, §4 one hypothesis, and §7 one " +
		"scenario. In a project-wide plan, a section may just say \"Unknown.\", as it does when no model was used. " +
		"While a section is missing, the other rules that read it report nothing.",
	Fix:   "Add the section. Where there is nothing to list, say so in a sentence.",
	check: checkSections,
}

var sectionHolds = map[plan.SectionID]string{
	plan.SectionArchitecture:  "the components, the flow of data and where state is durable",
	plan.SectionScope:         "what is under test and its blast radius",
	plan.SectionClaims:        "a table of claims numbered C1, C2 and so on",
	plan.SectionMissingClaims: `the behaviour that no document promises, or "None found."`,
	plan.SectionSUTModel: "a paragraph on tenancy, persistence, replication, ordering, network, " +
		"retries and observability",
	plan.SectionInventory:     "the existing tests and the invariant that each pins",
	plan.SectionHypotheses:    `hypotheses such as "H1. **title**"`,
	plan.SectionCoverage:      "a table with a row for each claim",
	plan.SectionTechniques:    "each technique, its hypotheses and its reference file",
	plan.SectionEnvironment:   "what the test machine needs",
	plan.SectionScenarios:     `scenarios such as "### Scenario S1: name"`,
	plan.SectionAdequacy:      "why the scenarios would catch a violation of each claim",
	plan.SectionResidual:      "what the plan does not falsify, and why that is acceptable",
	plan.SectionConfidence:    "what a pass of every scenario would justify",
	plan.SectionNotCovered:    `what is left out, or "None."`,
	plan.SectionOpenQuestions: `the open questions, or "None."`,
}

func checkSections(p *pass) {
	needed := p.Mode.Sections()
	for i, id := range needed {
		if !p.lacking[id] || p.admitsUnknown(id) {
			continue
		}
		if line := p.lineOf(id); line > 0 {
			p.report(line, "", "Section %q lacks its content. Write %s.", id.Heading(), sectionHolds[id])
			continue
		}
		// Point at where it belongs: the next section that is there, or else the last.
		line := p.sections[len(p.sections)-1].Line
		next := slices.IndexFunc(needed[i:], func(id plan.SectionID) bool { return p.lineOf(id) > 0 })
		if next >= 0 {
			line = p.lineOf(needed[i+next])
		}
		p.report(line, "", "Section %q is missing. Add that heading, with %s.", id.Heading(), sectionHolds[id])
	}
}

// admitsUnknown reports whether a section of a project-wide plan says only that its content is unknown.
func (p *pass) admitsUnknown(id plan.SectionID) bool {
	content := slices.DeleteFunc(slices.Clone(p.passages(id)), func(passage plan.Passage) bool { return passage.Frame })
	return p.Mode == plan.ProjectWide && len(content) == 1 && strings.HasPrefix(content[0].Text, "Unknown.")
}

func (p *pass) filled(id plan.SectionID) bool {
	if p.admitsUnknown(id) {
		return false
	}
	switch id {
	case plan.SectionClaims:
		return len(p.Claims) > 0
	case plan.SectionHypotheses:
		return len(p.Hypotheses) > 0
	case plan.SectionScenarios:
		return len(p.Scenarios) > 0
	}
	return slices.ContainsFunc(p.passages(id), func(passage plan.Passage) bool {
		return !passage.Frame && !unfilled(passage.Text)
	})
}

const maxArchitectureLines = 30

var architectureLength = Rule{
	ID: "architecture-length", Severity: Warning,
	Summary: "The architectural summary is over 30 lines.",
	Doc: "A reviewer who has never seen the code should take §0 in at one look. Blank lines do not count, and " +
		"a sentence that is wrapped over several lines counts once, or once for each 100 characters.",
	Fix: "Keep the components, the flow of data, and where state is durable. Link to the rest.",
	check: func(p *pass) {
		lines := 0
		for _, passage := range p.passages(plan.SectionArchitecture) {
			lines += unwrappedLines(passage)
		}
		if lines > maxArchitectureLines && !p.lacking[plan.SectionScope] {
			p.report(p.lineOf(plan.SectionArchitecture), "",
				"The architectural summary has %d lines. Cut it to %d, and link to the rest.",
				lines, maxArchitectureLines)
		}
	},
}

var capitalised = regexp.MustCompile(`^\p{Lu}\p{Ll}*:?$`)

// unwrappedLines counts the line breaks that the author meant, and a very long line as several.
func unwrappedLines(passage plan.Passage) int {
	const narrowestWrap, longLine = 40, 100
	count, previous := 0, ""
	for line := range strings.SplitSeq(passage.Text, "\n") {
		firstWord, _, _ := strings.Cut(line, " ")
		startsSentence := strings.HasSuffix(previous, ".") || capitalised.MatchString(firstWord)
		if passage.Code || len(previous)+len(firstWord) < narrowestWrap || startsSentence {
			count++
		}
		previous = line
	}
	return max(count, len(passage.Text)/longLine)
}
