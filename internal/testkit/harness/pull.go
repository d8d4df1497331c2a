package harness

import (
	"strings"
	"time"

	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness/rig"
)

// Pull is a pull request. The embedded one has all that a person can do, and never waits.
type Pull struct {
	*fakegithub.Pull
	h    *Harness
	repo *fakegithub.Repo
}

// Open opens a pull request in Harness.Repo.
func (h *Harness) Open(opts fakegithub.PullOptions) Pull {
	h.t.Helper()
	defer h.Settle()
	return h.Begin(h.Repo, opts)
}

// Begin opens a pull request in any repository, and does not wait for the bot.
func (h *Harness) Begin(repo *fakegithub.Repo, opts fakegithub.PullOptions) Pull {
	return Pull{Pull: repo.Open(opts), h: h, repo: repo}
}

// Commit has the author pull, commit files and push.
func (p Pull) Commit(files fakegithub.Files) {
	p.h.t.Helper()
	p.Push(fakegithub.Commit{Files: files})
	p.h.Settle()
}

// Say writes a comment, later than all that came before it, and returns its id.
func (p Pull) Say(login, body string) int64 {
	p.h.t.Helper()
	p.h.Settle()
	defer p.h.Settle()
	p.h.GitHub.Advance(time.Second)
	return p.Comment(login, body)
}

// Plan is the bot's plan at the head, or the zero value.
func (p Pull) Plan() rig.Plan { return rig.PlanAt(p.repo, p.Head(), p.Number) }

// SidePlan is its plan on the side branch, or the zero value.
func (p Pull) SidePlan() rig.Plan { return rig.PlanAt(p.repo, names.SideBranch, p.Number) }

// Summary is the bot's one comment, or empty. It fails the test if there are several.
func (p Pull) Summary() string {
	p.h.t.Helper()
	found := rig.Summaries(p.Pull)
	if len(found) == 0 {
		return ""
	}
	if len(found) > 1 {
		p.h.t.Errorf("#%d has %d comments from the bot", p.Number, len(found))
	}
	return found[0].Body
}

// Answers are the bot's replies to commands, oldest first.
func (p Pull) Answers() (answers []string) {
	for _, c := range p.Comments() {
		if rig.IsAnswer(c) {
			answers = append(answers, c.Body)
		}
	}
	return answers
}

// WantCheck ends the test unless the newest run on the head has the conclusion, says each phrase
// in its title or summary, and leaves no earlier run there unfinished.
func (p Pull) WantCheck(conclusion string, phrases ...string) fakegithub.CheckRun {
	p.h.t.Helper()
	p.h.Settle()
	run := p.Check()
	text := run.Title + "\n" + run.Summary
	if run.Conclusion != conclusion {
		p.h.t.Fatalf("the check of #%d is %q (%s), want %q:\n%s",
			p.Number, run.Conclusion, run.Status, conclusion, text)
	}
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			p.h.t.Fatalf("the check of #%d does not say %q:\n%s", p.Number, phrase, text)
		}
	}
	for _, earlier := range p.repo.CheckRuns(run.HeadSHA) {
		if !earlier.Completed() {
			p.h.t.Fatalf("#%d has a run that is still %s", p.Number, earlier.Status)
		}
	}
	return run
}

// WantCommits ends the test unless the pull request has that many commits by the bot.
func (p Pull) WantCommits(want int) {
	p.h.t.Helper()
	p.h.Settle()
	if got := p.BotCommits(); len(got) != want {
		p.h.t.Fatalf("#%d has %d commits by the bot, want %d: %+v", p.Number, len(got), want, got)
	}
}
