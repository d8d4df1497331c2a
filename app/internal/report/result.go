package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/service/names"
)

const orWaive = "Someone with write access can also comment `/testplan waive <reason>`."

// result says the verdict in a few words of plain text.
func (f Facts) result() string {
	switch v := f.Verdict; v.Reason {
	case gate.Labelled:
		return "Waived by the " + names.SkipLabel + " label"
	case gate.Waived:
		waiver, _ := v.Holding.Find(gate.Waiver, "")
		return "Waived by " + waiver.By
	case gate.NotNeeded:
		if f.Plan != nil {
			return "Plan drafted on request: " + count(len(f.Plan.Scenarios), "scenario")
		}
		return "No plan needed"
	case gate.Lighter:
		return "No plan needed: lighter testing is enough"
	case gate.InternalError:
		return "Internal error: this commit was not checked"
	case gate.BrokenConfig:
		return f.configPath() + " is invalid on the default branch"
	case gate.BreaksConfig:
		return "This pull request's " + f.configPath() + " is invalid"
	case gate.Warned:
		return count(len(gate.Open(f.Warnings)), "open warning")
	case gate.Deleted:
		return "The plan was deleted"
	case gate.Missing:
		return "No plan yet: comment /testplan"
	case gate.Stale:
		return "The plan is out of date"
	case gate.Faulty:
		return "The plan has " + count(gate.Errors(f.Plan.Findings), "self-check error")
	case gate.Unapproved:
		return "The plan needs approval"
	case gate.UnapprovedSettings:
		return "The change to testplan's settings needs approval"
	case gate.Untested:
		return count(len(v.MissingTests), "test") + " still to write"
	default:
		return f.ready()
	}
}

func (f Facts) ready() string {
	switch f.Level {
	case config.Tests:
		return "Plan approved, and its leading tests are written or waived"
	case config.Warnings:
		return "No open warning: " + count(len(f.Plan.Scenarios), "scenario")
	case config.Reviewed:
		return "Plan approved: " + count(len(f.Plan.Scenarios), "scenario")
	default:
		return "Plan ready: " + count(len(f.Plan.Scenarios), "scenario")
	}
}

// explanation says what lies behind the verdict, whose text is at fault, and what to do next.
func (f Facts) explanation() string {
	switch f.Verdict.Reason {
	case gate.Labelled:
		return fmt.Sprintf("%s put the `%s` label on. "+
			"Nothing is drafted or published for this pull request until it comes off.",
			login(f.Conditions.LabelledBy), names.SkipLabel)
	case gate.NotNeeded:
		return paragraphs(sentence(f.Scope.Reason), lighterTesting(f.Scope.Advice))
	case gate.Lighter:
		return paragraphs(sentence(f.Draft.Lighter), f.reach(), "Comment `/testplan` to get a plan all the same.")
	case gate.InternalError:
		return paragraphs("This is a fault in testplan or in something that it depends on, not in your change.",
			markdown.Fence("text", clip(f.Fault, 1000)),
			next("testplan tries again by itself; `/testplan check` does so now. "+orWaive))
	case gate.BrokenConfig:
		return paragraphs("This pull request is not at fault.", f.configProblems(),
			next("Repair the file in any pull request. "+
				"That one can merge, and this one is then checked again. "+orWaive))
	case gate.BreaksConfig:
		return paragraphs(f.configProblems(), next("Fix the file and push. `testplan config` validates it locally."))
	case gate.Warned:
		return f.howToClose()
	case gate.Deleted:
		return paragraphs("A commit removed the plan, and this change still needs one.",
			next("Comment `/testplan` for a new one. "+orWaive))
	case gate.Missing:
		return paragraphs("This change needs a plan. "+f.whyUndrafted(),
			next("Comment `/testplan`, or add your own. "+orWaive))
	case gate.Stale, gate.Faulty:
		return f.repairAdvice()
	case gate.Unapproved:
		return next("Someone with write access, other than the author, " +
			"reads the plan and comments `/testplan approve`.")
	case gate.UnapprovedSettings:
		return next("Someone with write access, other than the author, " +
			"reads the change and comments `/testplan approve`. " + orWaive)
	case gate.Untested:
		return next("Write the tests below; `/testplan scaffold` commits their skeletons. " +
			"Someone with write access can excuse one with `/testplan waive " +
			markdown.Plain(f.Verdict.MissingTests[0].Scenario) + " <reason>`.")
	default:
		return ""
	}
}

func (f Facts) whyUndrafted() string {
	switch {
	case f.Conditions.Backlog:
		return "The pull request is older than testplan's records, so nothing was drafted unasked."
	case f.Conditions.LabellerGone:
		return "Nothing is drafted unasked while the `" + names.SkipLabel + "` label is on."
	case f.ForkMustAsk:
		return "This repository drafts plans for forks only when asked."
	default:
		return ""
	}
}

func (f Facts) repairAdvice() string {
	switch {
	case !f.Plan.Own:
		return paragraphs("This plan came with the pull request, so testplan checks it and leaves it as it is.",
			next("Fix the errors below and push; `testplan check` finds the same ones locally. "+
				"Or take the file out and comment `/testplan`. "+orWaive))
	case f.Plan.Edited:
		return paragraphs("The plan was edited after testplan drafted it, and a new draft keeps every edit.",
			next("Fix the errors below that are in edited text, and comment `/testplan` for the rest. "+orWaive))
	default:
		return paragraphs("The errors below are in testplan's own text, not in yours.",
			next("Comment `/testplan` to draft it again. "+orWaive))
	}
}

func (f Facts) reach() string {
	if f.Draft.BlastRadius == "" {
		return ""
	}
	return "**Blast radius:** " + markdown.Inline(clip(f.Draft.BlastRadius, 2000))
}

func (f Facts) settings() string {
	var files []string
	for _, path := range f.Settings {
		files = append(files, markdown.Code(clip(path, 200)))
	}
	if len(files) == 0 {
		return ""
	}
	return "**This pull request changes testplan's own settings**, which apply to others once it is merged:\n" +
		bullets(files, 10)
}

func (f Facts) configPath() string {
	if len(f.ConfigProblems) == 0 {
		return config.Path
	}
	return f.ConfigProblems[0].File()
}

func (f Facts) configProblems() string {
	const most = 20
	var lines []string
	for _, p := range f.ConfigProblems {
		lines = append(lines, fmt.Sprintf("`%s:%d`: %s", p.File(), p.Line, markdown.Text(clip(p.Message, 300))))
	}
	return bullets(lines, most)
}

func (f Facts) missingTests() string {
	reason := f.Verdict.Reason
	if reason != gate.Unapproved && reason != gate.Untested || len(f.Verdict.MissingTests) == 0 {
		return ""
	}
	var lines []string
	for _, test := range f.Verdict.MissingTests {
		state := test.Lack(markdown.Code(clip(test.Target, 200)))
		lines = append(lines, f.scenarioLink(test.Scenario, markdown.Text(test.Scenario))+": "+state+".")
	}
	return "**Tests still to write**\n" + bullets(lines, 30)
}

func (f Facts) scenarioLink(id, text string) string {
	if scenario := f.Plan.Scenario(id); scenario != nil {
		return f.planLink(text, scenario.Line)
	}
	return text
}

func (f Facts) grants() string {
	const most = 20
	var lines []string
	for _, g := range f.Verdict.Holding {
		lines = append(lines, describeGrant(g))
	}
	for _, g := range slices.Backward(f.Verdict.Lapsed) {
		if _, renewed := f.Verdict.Holding.Find(g.Kind, g.Scenario); !renewed && !f.Verdict.Reason.Passes() {
			lines = append(lines, "Lapsed, since the change or its plan is no longer the same: "+describeGrant(g))
		}
	}
	if f.Conditions.LabellerGone {
		lines = append(lines, "The `"+names.SkipLabel+"` label came from an account that has been deleted. "+
			"It counts once someone with write access puts it on again.")
	} else if f.Conditions.Labelled && f.Conditions.LabelledBy == "" && f.Fault == "" {
		lines = append(lines, "The `"+names.SkipLabel+"` label counts only when someone with write access puts it on.")
	}
	if len(lines) == 0 {
		return ""
	}
	// Without a heading, Markdown would join this list to the one before it.
	return "**Approvals and waivers**\n" + bullets(lines, most)
}

func describeGrant(g gate.Grant) string {
	what := "Approved"
	switch {
	case g.Scenario != "":
		what = markdown.Text(g.Scenario) + " waived"
	case g.Kind == gate.Waiver:
		what = "Waived"
	}
	if g.Reason == "" {
		return what + " by " + login(g.By) + "."
	}
	return what + " by " + login(g.By) + ": “" + markdown.Text(clip(g.Reason, 500)) + "”"
}

// login names someone without notifying them.
func login(name string) string { return "**" + markdown.Text(name) + "**" }

func next(step string) string { return "**Next:** " + step }

func lighterTesting(advice string) string {
	if advice == "" {
		return ""
	}
	return "**Testing that fits:** " + sentence(advice)
}

func sentence(text string) string {
	text = clip(text, 2000)
	if text == "" {
		return ""
	}
	if first := text[0]; 'a' <= first && first <= 'z' && !strings.ContainsAny(strings.Fields(text)[0], "./_") {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if !strings.ContainsAny(text[len(text)-1:], ".!?") {
		text += "."
	}
	return markdown.Inline(text)
}

// bullets lists at most that many lines, and says how many it left out.
func bullets(lines []string, most int) string {
	if len(lines) == 0 {
		return ""
	}
	const room = 12 << 10 // a summary has at most four lists, and must fit with the rest
	size := 0
	for i, line := range lines {
		size += len(line)
		if size > room {
			most = min(most, i)
		}
	}
	if len(lines) > most {
		lines = append(lines[:most:most], fmt.Sprintf("… and %s more.", thousands(len(lines)-most)))
	}
	return "- " + strings.Join(lines, "\n- ")
}
