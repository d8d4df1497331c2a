package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/service/names"
)

const maxTitle = 255

// InProgress is the check while a commit is being looked at.
func InProgress() github.CheckReport {
	return github.CheckReport{
		Name:    names.Check,
		Title:   "Working out what this change could break",
		Summary: "testplan is reading the change, and drafts a plan if it needs one.",
	}
}

// Superseded closes a run that will get no verdict of its own.
func Superseded(conclusion github.Conclusion) github.CheckReport {
	return github.CheckReport{
		Name:       names.Check,
		Conclusion: conclusion,
		Title:      "Superseded",
		Summary: "The result that counts is the newest `" + names.Check + "` check " +
			"on the pull request's newest commit.",
	}
}

// Check is the completed check. The caller sets its commit and external id.
func Check(f Facts) github.CheckReport {
	annotations, leftOut := f.annotations()
	check := github.CheckReport{
		Name:        names.Check,
		Conclusion:  github.Conclusion(f.Verdict.Conclusion),
		Title:       f.title(),
		Annotations: annotations,
		Summary: paragraphs(
			f.warnings(warningsInCheck), f.scenarioTests(), f.explanation(), f.unexamined(), f.findingList(), leftOut,
			f.settings(), f.lostCover(), f.missingTests(), f.grants(), f.planSummary(), f.advisoryNote(), f.footer(),
		),
		Buttons: []github.Button{
			{Label: "Draft again", Description: "Draft the plan afresh, keeping edits", Identifier: names.DraftButton},
			{
				Label: "Check again", Description: "Run the check again, with no new draft",
				Identifier: names.CheckButton,
			},
		},
	}
	switch {
	case f.Verdict.Reason == gate.Labelled:
		check.Buttons = nil
	case f.Plan == nil:
		check.Buttons[0].Label, check.Buttons[0].Description = "Draft a plan", "Draft a test plan for this change"
	case f.Plan.Place == record.InCheck:
		check.Text = planAsText(f.Plan.Text)
	default:
		check.DetailsURL = f.fileURL(f.Plan.Commit, f.Plan.Path)
	}
	return check
}

// WithStricter returns a check that takes the stricter result of another pull request on the same commit.
func WithStricter(own github.CheckReport, other PullVerdict) github.CheckReport {
	own.Summary = paragraphs(fmt.Sprintf(
		"#%d has the same head commit, and GitHub shows both pull requests one check. "+
			"Its stricter result stands until it passes, moves on or closes. By itself, this one has: **%s**.",
		other.Number, markdown.Text(own.Title)), own.Summary)
	own.Conclusion = github.Conclusion(other.Conclusion)
	own.Title = clip(fmt.Sprintf("#%d, on the same commit: %s", other.Number, other.Title), maxTitle)
	return own
}

func (f Facts) title() string {
	title := f.result()
	if f.Verdict.Conclusion == gate.Neutral {
		title += " (advisory)"
	}
	if warning := f.firstWarning(); warning != "" {
		label := "Warning"
		if open, _ := f.splitWarnings(); len(open) > 0 && open[0].RestsOnItsTest() {
			label = "Reproduced"
		}
		title += " · " + label + ": " + markdown.Plain(warning)
	} else if len(f.Losses) > 0 && f.Verdict.Reason.Passes() {
		title += " · A promise loses its test: " + f.Losses[0].Claim
	}
	return clip(title, maxTitle)
}

func (f Facts) planSummary() string {
	if f.Plan == nil {
		return ""
	}
	heading := "**Plan:** " + f.planLink(markdown.Code(f.Plan.Path), 0)
	if f.Plan.Place == record.InCheck {
		heading = "**Plan:** under Details, below"
	}
	return paragraphs(heading, f.leads(), f.collisions(), f.whereItIs())
}

func (f Facts) lostCover() string {
	var lines []string
	for _, loss := range f.Losses {
		lines = append(lines, fmt.Sprintf("“%s” (%s of %s): the test %s %s.",
			markdown.Text(clip(loss.Claim, 200)), markdown.Text(clip(loss.Scenario, 50)),
			markdown.Code(clip(loss.Plan, 200)), markdown.Code(clip(cmp.Or(loss.Test, loss.Path), 200)),
			markdown.Text(loss.Harm)))
	}
	if len(lines) == 0 {
		return ""
	}
	return "**Promises of merged plans that lose their test**\n" + bullets(lines, 5)
}

func (f Facts) advisoryNote() string {
	if f.Verdict.Conclusion != gate.Neutral {
		return ""
	}
	return "The gate is `advisory` here, so this does not block the merge."
}

// footer gives the drafter, its cost, and what the verdict rests on.
func (f Facts) footer() string {
	judged := []string{"Gate `" + string(f.Level) + "`", "base " + markdown.Code(f.Conditions.Base)}
	if f.Scope != nil {
		judged[1] += fmt.Sprintf(" at `%.7s`", f.Scope.Base)
	}
	if f.Conditions.Trunk != "" {
		judged = append(judged, "stacked on "+markdown.Code(f.Conditions.Trunk))
	}
	if f.Conditions.ConfigID != "" {
		judged = append(judged, fmt.Sprintf("config `%.7s`", f.Conditions.ConfigID))
	}
	if f.Scope != nil && f.Scope.Fingerprint != "" {
		judged = append(judged, fmt.Sprintf("fingerprint `%.12s`", f.Scope.Fingerprint))
	}
	lines := []string{f.drafter(), strings.Join(judged, " · ")}
	if f.Verdict.Reason == gate.Ready {
		lines[0] = strings.TrimSpace(lines[0] + " A pass certifies the plan's form, not the code.")
	}
	return "---\n\n" + paragraphs(lines...)
}

func (f Facts) drafter() string {
	if f.Draft == nil {
		return ""
	}
	cost := "no model call"
	if u := f.Draft.Usage; u.Calls > 0 {
		cost = fmt.Sprintf("%s, %s tokens in and %s out",
			count(u.Calls, "model call"), thousands(u.InputTokens), thousands(u.OutputTokens))
	}
	if f.Draft.Fallback == "" {
		return "Drafted by " + cmp.Or(markdown.Code(f.Draft.Model), "rules") + " (" + cost + ")."
	}
	why := map[record.Fallback]string{
		record.Outage:   "was unavailable",
		record.SpendCap: "has reached its spend cap",
		record.BadReply: "gave no usable answer",
		record.Rejected: "was refused by its server",
	}[f.Draft.Fallback]
	who := "rules drafted the plan"
	if f.Plan == nil {
		who = "rules judged the change"
	} else if f.Plan.Origin.Drafter == "model" {
		who = "its earlier text stays and rules drafted the rest"
	}
	text := fmt.Sprintf("%s %s, so %s (%s).", markdown.Code(f.Draft.Model), why, who, cost)
	switch fallback := f.Draft.Fallback; {
	case fallback == record.Outage && f.Level == config.Warnings:
		text += " testplan asks it again later."
	case fallback == record.Outage:
		text += " testplan asks it again later, unless the plan is edited or approved first."
	case fallback == record.Rejected:
		text += " **This is a fault in testplan's model settings**, such as a wrong key or a retired model, " +
			"and waiting will not mend it. `testplan doctor` tells its operator which. Then comment `/testplan`."
	}
	return text
}

// planAsText is the plan as the check's text. It is fenced, so that it can be copied and so
// that nothing in it acts as Markdown.
func planAsText(source string) string {
	const cutNote = "\n\nThe plan is longer than GitHub allows here, so its last %s left out. " +
		"`testplan draft` writes all of it."
	const room = github.MaxCheckTextBytes - len(cutNote) - 32
	whole := markdown.Fence("markdown", source)
	if len(whole) <= github.MaxCheckTextBytes {
		return whole
	}
	kept := source
	for len(markdown.Fence("markdown", kept)) > room {
		kept = kept[:max(strings.LastIndexByte(kept[:min(len(kept), room)], '\n'), 0)]
	}
	lost := strings.Count(strings.Trim(source[len(kept):], "\n"), "\n") + 1
	verb := " are"
	if lost == 1 {
		verb = " is"
	}
	return markdown.Fence("markdown", kept) + fmt.Sprintf(cutNote, count(lost, "line")+verb)
}

// PullVerdict is a pull request that shares a check with others, and its own verdict.
type PullVerdict struct {
	Number     int
	Conclusion gate.Conclusion
	Title      string
}

// MergeGroup is the check on a merge queue's commit. It passes only if there are members and all do.
func MergeGroup(members []PullVerdict) github.CheckReport {
	if len(members) == 0 {
		return github.CheckReport{
			Name: names.Check, Conclusion: github.Failure,
			Title:   "Could not tell which pull requests are in this merge group",
			Summary: next("Add the pull request to the queue again."),
		}
	}
	strictest := members[0]
	var lines []string
	for _, m := range members {
		if gate.Stricter(m.Conclusion, strictest.Conclusion) {
			strictest = m
		}
		lines = append(lines, fmt.Sprintf("#%d (%s): %s", m.Number, m.Conclusion, markdown.Text(m.Title)))
	}
	return github.CheckReport{
		Name: names.Check, Conclusion: github.Conclusion(strictest.Conclusion),
		Title: clip(fmt.Sprintf("#%d: %s", strictest.Number, strictest.Title), maxTitle),
		Summary: paragraphs("Each pull request in this merge group keeps the verdict on its own head commit.",
			bullets(lines, 100)),
	}
}
