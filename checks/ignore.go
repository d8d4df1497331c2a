package checks

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/plan"
)

var ignoreComment = Rule{
	ID: "ignore-comment", Severity: Warning,
	Summary: "A comment that should silence a warning gives no reason, names no rule, or is aimed at an error.",
	Doc: "`<!-- testplan-ignore vague-oracle: the reason -->` silences that rule's warning on the same line, or " +
		"in the paragraph, list item, table row or heading below it. It never silences an error: only a " +
		"maintainer's waiver sets one aside.",
	Fix: "Give the rule's id and a reason, or fix the error and remove the comment.",
	check: func(p *pass) {
		for _, line := range slices.Sorted(maps.Keys(p.ignores)) {
			for _, comment := range p.ignores[line] {
				switch {
				case comment.line != line:
				case comment.rule == "" || unfilled(comment.reason):
					p.report(line, "",
						`This comment silences nothing without a rule and a reason. `+
							`Write "<!-- testplan-ignore %s: the reason -->".`,
						cmp.Or(comment.rule, "rule-id"))
				case !slices.ContainsFunc(p.rules, func(rule Rule) bool { return rule.ID == comment.rule }):
					p.report(line, "",
						"There is no rule %s, so this comment silences nothing. Use the id that the warning has.",
						quoted(comment.rule))
				case comment.metError:
					p.report(line, "",
						"A comment cannot silence the %s error here. Fix it, or ask a maintainer for a waiver.",
						comment.rule)
				}
			}
		}
	},
}

// ignore is a comment that silences one rule's warnings at one place.
type ignore struct {
	rule, reason string
	line         int
	metError     bool
}

var ignoreSyntax = regexp.MustCompile(`(?s)^testplan[-: ]+ignore\b[: ]*([a-z]+(?:-[a-z]+)*)?(.*)`)

// readIgnores maps each line to the comments that cover it.
func readIgnores(sections []plan.Section) map[int][]*ignore {
	const mostAtOnePlace = 8
	ignores := map[int][]*ignore{}
	for _, section := range sections {
		heading := section.Line
		for _, passage := range section.Passages {
			for _, comment := range passage.Comments {
				match := ignoreSyntax.FindStringSubmatch(comment)
				if match == nil || len(ignores[passage.Line]) >= mostAtOnePlace {
					continue
				}
				found := &ignore{rule: match[1], reason: match[2], line: passage.Line}
				for line := range strings.Count(passage.Text, "\n") + 1 {
					ignores[passage.Line+line] = append(ignores[passage.Line+line], found)
				}
				// A comment just under a heading covers the heading too.
				if heading > 0 && heading != passage.Line {
					ignores[heading] = append(ignores[heading], found)
				}
			}
			heading = 0
			if passage.Frame {
				heading = passage.Line
			}
		}
	}
	return ignores
}

func (p *pass) silenced(finding Finding) bool {
	for _, comment := range p.ignores[finding.Line] {
		if comment.rule == finding.Rule && !unfilled(comment.reason) {
			comment.metError = finding.Severity == Error
			return !comment.metError
		}
	}
	return false
}
