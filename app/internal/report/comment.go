package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/shell"
	"github.com/testplan/testplan/plan"
)

// CommentMarker opens the one comment that the bot keeps on a pull request.
const CommentMarker = "<!-- testplan:summary -->"

const maxQuestions = 3

// Comment is the pull request's comment. Every part has a bound, so that it stays under
// 25 lines before the fold. It also returns the digests of the tests that it has room for.
func Comment(f Facts) (text string, tests []string) {
	top, rest := paragraphs(f.warnings(warningsInComment), f.scenarioTests()), f.aboutThePlan()
	// A comment may be as long as a check's text.
	room := github.MaxCheckTextBytes - len(CommentMarker+"\n\n\n\n\n") - len(top) - len(rest)
	folds, tests := f.tests(room)
	return CommentMarker + "\n" + paragraphs(top, folds, rest), tests
}

func (f Facts) aboutThePlan() string {
	if f.Plan == nil {
		return paragraphs("**"+f.result()+".**", f.explanation())
	}
	heading := "**" + f.planLink("Test plan", 0) + "** · " + markdown.Text(f.status())
	return paragraphs(
		heading, f.leads(), f.questions(), f.collisions(), f.whereItIs(),
		folded("Blast radius", blastRadius(f.Scope)),
		"<sub>"+f.byline()+" · <code>/testplan help</code> lists the commands</sub>",
	)
}

func (f Facts) status() string {
	scenarios := count(len(f.Plan.Scenarios), "scenario")
	if len(f.Plan.Scenarios) > gate.Leading {
		scenarios = fmt.Sprintf("the first %d of %s", gate.Leading, scenarios)
	}
	if f.Verdict.Reason.Passes() {
		return scenarios
	}
	return scenarios + " · " + f.result() + "; see the check"
}

func (f Facts) byline() string {
	switch {
	case !f.Plan.Own:
		return "This plan came with the pull request"
	case f.Plan.Origin.Drafter == "rules":
		return "Drafted by rules, with no model · edits to the plan are kept"
	default:
		return "Drafted by a model · edits to the plan are kept"
	}
}

// leads lists the first scenarios, each linked to its line and followed by its trigger.
func (f Facts) leads() string {
	var lines []string
	for _, s := range f.Plan.Scenarios[:min(len(f.Plan.Scenarios), gate.Leading)] {
		name := clip(strings.ReplaceAll(s.Name, "_", " "), 120)
		line := "**" + f.planLink(markdown.Text(s.ID+": "+name), s.Line) + "**"
		if trigger := f.triggerOf(s); trigger != "" {
			line += "<br>" + trigger
		}
		lines = append(lines, line)
	}
	return bullets(lines, gate.Leading)
}

func (f Facts) triggerOf(s plan.Scenario) string {
	for _, lead := range f.Plan.StartHere.Leads {
		if lead.Scenario == s.ID && lead.Trigger != "" {
			trigger := markdown.Inline(clip(lead.Trigger, 320))
			if lead.At.Path != "" {
				trigger += " (" + markdown.Code(clip(lead.At.Location(), 200)) + ")"
			}
			return trigger
		}
	}
	return markdown.Inline(clip(cmp.Or(s.Faults, s.Workload), 200))
}

func (f Facts) questions() string {
	all := f.Plan.OpenQuestions
	if len(all) == 0 {
		return ""
	}
	heading := "**Open questions**"
	if len(all) > maxQuestions {
		heading += fmt.Sprintf(" (%d of %d)", maxQuestions, len(all))
	}
	if f.Plan.Own {
		heading += " · answer with `/testplan note <text>`"
	}
	var lines []string
	for _, question := range all[:min(len(all), maxQuestions)] {
		lines = append(lines, markdown.Inline(clip(question, 280)))
	}
	return heading + "\n" + bullets(lines, maxQuestions)
}

func (f Facts) collisions() string {
	if f.Draft == nil || len(f.Draft.Collisions) == 0 {
		return ""
	}
	return "The new draft would have changed text that a person edited. The edits were kept in: " +
		markdown.Text(clip(strings.Join(f.Draft.Collisions, ", "), 300)) + "."
}

// WhyOffBranch completes a sentence after "because".
func WhyOffBranch(why record.OffBranchReason) string {
	return map[record.OffBranchReason]string{
		record.Fork:        "testplan cannot push to a fork",
		record.Refused:     "this branch refused the commit",
		record.Obstructed:  "something else is at its path on this branch",
		record.DraftPull:   "this pull request is a draft",
		record.BotPull:     "a commit would get in the way of the bot that opened this pull request",
		record.FromDefault: "this pull request comes from the default branch",
		record.Approved:    "a commit could dismiss this pull request's approval",
		record.NoAccess:    "this pull request's author cannot push to its branch",
		record.HasOwnPlan:  "this pull request has a plan of its own",
		record.Stacked:     "another pull request is built on this branch",
		record.OtherPusher: "a commit would let the last person who pushed approve their own code",
		record.Dropped:     "a force-push dropped it from this branch",
		record.ManyCommits: "each further commit would restart this pull request's CI",
		record.Proving:     "its next commit waits for the results of the tests",
		record.OnCommand:   "this repository commits plans only on `/testplan`",
		record.Never:       "this repository has `commit: never`",
	}[why]
}

// whereItIs says why the plan is not in the pull request, and how to bring it in.
func (f Facts) whereItIs() string {
	why := WhyOffBranch(f.Plan.WhyOffBranch)
	switch {
	case f.Plan.Place == record.OnBranch:
		return ""
	case f.Plan.WhyOffBranch == record.Never, f.Plan.WhyOffBranch == record.Proving && f.Plan.Place == record.InCheck:
		return "The `" + names.Check + "` check carries the plan, because " + why + "."
	case f.Plan.Place == record.InCheck:
		return "The `" + names.Check + "` check carries the plan, because " + why +
			" and `" + names.SideBranch + "` would not take it."
	default:
		return "The plan is on `" + names.SideBranch + "`, because " + why + ". It counts there. " +
			"To take it into this pull request:\n" + markdown.Fence("sh", f.takeCommand())
	}
}

func (f Facts) takeCommand() string {
	path := shell.Words(f.Plan.Path)
	commit := "git commit"
	if f.Plan.SignOff {
		commit += " -s"
	}
	return fmt.Sprintf("git fetch %s %s &&\n  git checkout FETCH_HEAD -- %s &&\n"+
		"  %s -m 'Add the test plan' -- %s && git push",
		shell.Words(f.CloneURL), names.SideBranch, path, commit, path)
}

// AnswerMarker opens the answer to a command, by which a second one is avoided.
func AnswerMarker(key string) string { return fmt.Sprintf("<!-- testplan:answer %x -->", key) }

// Answer is the reply to someone's command.
func Answer(key, to, text string) string { return AnswerMarker(key) + "\n" + login(to) + ": " + text }
