package simulation

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/harness/rig"
)

// pull is a pull request, and what people have done to it.
type pull struct {
	*hub.Pull
	w    *world
	repo *hub.Repo

	// revision is that of harness.Risky at the head, or 0 where the code is the base's.
	revision   int
	revisions  int
	pushes     int
	lastPushed string
	// edits are the words that people added to the plan.
	edits         []string
	commands      []int64
	drafts, helps int
	// waived holds the revisions that a maintainer waived. The waiver is sure to hold if it
	// was of a verdict on show, and nothing has happened to the plan since.
	waived     map[int]bool
	sureWaiver bool
	group      string
}

func (w *world) open(owner string, fork, harmless bool) {
	p := &pull{w: w, repo: w.repo(owner), waived: map[int]bool{}}
	first := p.newDocs()
	if !harmless {
		first = p.newCode()
	}
	// The title keeps two pull requests from having the same commit.
	p.Pull = p.repo.Open(hub.PullOptions{Title: fmt.Sprint("Change ", len(w.pulls)), Files: first.Files, Fork: fork})
	p.lastPushed, p.pushes = p.Commits()[0].SHA, 1
	w.pulls = append(w.pulls, p)
}

func (p *pull) newCode() hub.Commit {
	p.revisions++
	p.revision = p.revisions
	return hub.Commit{Files: harness.Risky(p.revision)}
}

func (p *pull) oldCode() hub.Commit {
	p.revision = 0
	return hub.Commit{Files: harness.Base()}
}

func (p *pull) newDocs() hub.Commit { return hub.Commit{Files: harness.Harmless(p.pushes)} }

func (p *pull) push(how func(hub.Commit) string, commit hub.Commit) {
	p.lastPushed, p.sureWaiver = how(commit), false
	p.pushes++
}

var workload = regexp.MustCompile(`\*\*Workload.*`)

func (p *pull) editPlan() {
	found := rig.PlanAt(p.repo, p.Head(), p.Number)
	if line := workload.FindString(found.Text); line != "" {
		words := fmt.Sprintf("Use cluster number %d.", len(p.edits))
		p.edits = append(p.edits, words)
		p.push(p.Push, hub.Commit{Files: hub.Files{found.Path: strings.Replace(found.Text, line, line+" "+words, 1)}})
	}
}

func (p *pull) command(text string) {
	p.w.github.Advance(time.Second)
	p.commands = append(p.commands, p.Comment(hub.Maintainer, text))
}

func (p *pull) askForDraft() {
	p.drafts, p.sureWaiver = p.drafts+1, false
	p.command("/testplan")
}

func (p *pull) askForHelp() {
	p.helps++
	p.command("/testplan help")
}

func (p *pull) waive() {
	p.sureWaiver = strings.Contains(p.Check().Title, "needs approval") && p.drafts == 0 && p.w.outages == 0
	p.waived[p.revision] = true
	p.command("/testplan waive it is a prototype")
}

func (p *pull) enqueue() { p.group = p.Enqueue().Head }
