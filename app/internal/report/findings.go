package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/ruleid"
	"github.com/testplan/testplan/plan"
)

const (
	// maxAnnotations costs four requests, at GitHub's 50 to a request.
	maxAnnotations = 200
	maxListed      = 50
	maxNotices     = 3
)

// findings returns all that there are to show, errors first.
func (f Facts) findings() []checks.Finding {
	all := slices.Clone(f.OtherFindings)
	if f.Plan != nil {
		all = append(all, slices.DeleteFunc(slices.Clone(f.Plan.Findings), f.isAboutOwnResult)...)
	}
	slices.SortStableFunc(all, func(a, b checks.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return all
}

// isAboutOwnResult recognises advice to run one of the bot's tests again. The bot does that itself where it matters.
func (f Facts) isAboutOwnResult(finding checks.Finding) bool {
	if finding.Rule != ruleid.StaleResult || finding.Severity == checks.Error {
		return false
	}
	return slices.ContainsFunc(f.Proofs, func(p Proof) bool {
		scenario := f.Plan.Scenario(p.Scenario)
		return scenario != nil && slices.ContainsFunc(scenario.Results, func(result plan.Result) bool {
			return result.Line == finding.Line && result.Test.Path == p.Test.File.Path
		})
	})
}

func (f Facts) findingList() string {
	all := f.findings()
	if len(all) == 0 {
		return ""
	}
	lines := make([]string, len(all))
	for i, finding := range all {
		where := markdown.Code(fmt.Sprintf("%s:%d", finding.Path, finding.Line))
		if f.Plan != nil && finding.Path == f.Plan.Path {
			where = f.planLink(fmt.Sprint("Line ", max(finding.Line, 1)), finding.Line)
		}
		lines[i] = fmt.Sprintf("%s, %s %s: %s",
			where, finding.Severity, markdown.Code(finding.Rule), markdown.Inline(clip(finding.Message, 400)))
	}
	list := bullets(lines, maxListed)
	if gate.Errors(all) == 0 || f.Verdict.Reason.Passes() {
		return folded(count(len(all), "self-check finding")+", not blocking", list)
	}
	return list
}

// annotations also returns a sentence on any that it had to leave out.
func (f Facts) annotations() (all []github.Annotation, leftOut string) {
	if f.Verdict.Reason == gate.BreaksConfig {
		for _, p := range f.ConfigProblems {
			all = append(all, github.Annotation{
				Path: p.File(), StartLine: p.Line, Level: github.LevelFailure,
				Title: "Invalid config", Message: p.Message,
			})
		}
	}
	for _, finding := range f.findings() {
		// A plan that is not in this commit has no line to carry one. The summary links to it.
		if f.Plan != nil && finding.Path == f.Plan.Path && f.Plan.Place != record.OnBranch {
			continue
		}
		level := github.LevelWarning
		if finding.Severity == checks.Error && f.Verdict.Reason != gate.NotNeeded {
			level = github.LevelFailure
		}
		all = append(all, github.Annotation{
			Path: finding.Path, StartLine: finding.Line, Level: level, Title: finding.Rule, Message: finding.Message,
		})
	}
	notices := slices.Concat(f.warningAnnotations(), f.notices())
	if room := maxAnnotations - len(notices); len(all) > room {
		leftOut = fmt.Sprintf("Only the first %d of %s are annotated. `testplan check` lists them all.",
			room, count(len(all), "finding"))
		all = all[:room]
	} else if len(all) > maxListed {
		leftOut = fmt.Sprintf("All %s are annotated on their lines.", count(len(all), "finding"))
	}
	return append(all, notices...), leftOut
}

// notices mark the riskiest changed lines: the strongest signals, or else the riskiest symbol.
func (f Facts) notices() []github.Annotation {
	if f.Scope == nil || f.Scope.Verdict == diffscope.VerdictSkip || f.Verdict.Reason == gate.Lighter {
		return nil
	}
	var notices []github.Annotation
	add := func(path string, line int, title, message string) {
		taken := slices.ContainsFunc(notices, func(a github.Annotation) bool {
			return a.Path == path && a.StartLine == line
		})
		if line > 0 && !taken && len(notices) < maxNotices {
			notices = append(notices, github.Annotation{
				Path: path, StartLine: line, Level: github.LevelNotice, Title: title, Message: message,
			})
		}
	}
	for _, signal := range f.Scope.Signals {
		if !signal.AtBase {
			message := markdown.Plain(sentence(signal.Detail) + " " + sentence(signal.Why))
			add(signal.Path, signal.Line, "Risk: "+signal.ID, message)
		}
	}
	for _, symbol := range f.Scope.Symbols {
		if len(notices) == 0 && symbol.Status != "deleted" {
			name := syntax.FullName(symbol.Owner, symbol.Name)
			add(symbol.Path, cmp.Or(symbol.ChangedLine, symbol.Line), "Riskiest changed line",
				"Of all that this change touches, "+name+" ranks as the riskiest.")
		}
	}
	return notices
}
