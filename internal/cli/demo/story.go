package demo

import (
	"fmt"
	"io"
	"strings"

	"github.com/testplan/testplan/internal/cli/display"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

// story is what people are told beyond the JSON.
type story struct {
	scenes     []scene
	isExample  bool
	isRecorded bool
}

// scene is something that a person did, and all that the bot did about it.
type scene struct {
	heading, detail string
	// commits are the bot's, on branch.
	commits []fakegithub.CommitInfo
	branch  string
	results []proof.Report
	check   fakegithub.CheckRun
	comment string
}

// fullest is the scene whose comment has most to show: the last in which the check failed, if it ever did.
func (s story) fullest() int {
	at := len(s.scenes) - 1
	for i, scene := range s.scenes {
		if !scene.check.Passes() {
			at = i
		}
	}
	return at
}

// Tell writes what happened for a reader. saved lists the files in which more can be read.
func (r Result) Tell(w io.Writer, saved []string, styled bool) {
	p, s := page{w: w, styled: styled}, r.story
	for i, scene := range s.scenes {
		p.heading("%s", scene.heading)
		p.text(scene.detail)
		scene.tellWork(p)
		switch {
		case scene.comment == "":
			explanation, _, _ := strings.Cut(scene.check.Summary, "\n---\n")
			p.markdown(explanation)
		case i == s.fullest():
			p.heading("testplan's comment")
			p.markdown(scene.comment)
		}
	}
	if len(saved) > 0 {
		p.heading("Read the plan, and the comment with all that it folds away")
		for _, file := range saved {
			fmt.Fprintln(w, indent+display.Line(file))
		}
	}
	if s.isRecorded {
		p.heading("What was real")
		p.text("The model's replies were recorded from a strong model. Everything else ran just now: the bot, " +
			"the workflow that ships with it and the test, against a stand-in for GitHub.")
	}
	if s.isExample {
		p.heading("Try it on a change of your own")
		fmt.Fprintln(w, indent+"go run ./cmd/demo --repo DIR --base main --head BRANCH")
	}
}

func (s scene) tellWork(p page) {
	fmt.Fprintln(p.w)
	for _, result := range s.results {
		p.text(fmt.Sprintf("%s ran in the repository's workflow, on the change and on its base: %s",
			result.Test, result.Outcome))
	}
	where := "the pull request"
	if s.branch == names.SideBranch {
		where = s.branch
	}
	for _, c := range s.commits {
		subject, _, _ := strings.Cut(c.Message, "\n")
		p.text(fmt.Sprintf("testplan committed %.7s to %s: %s", c.SHA, where, subject))
	}
	mark := "✓"
	if !s.check.Passes() {
		mark = "✗"
	}
	title, _, _ := strings.Cut(s.check.Title, " · ")
	p.text(fmt.Sprintf("%s The %s check on %.7s: %s", mark, s.check.Name, s.check.HeadSHA, title))
}
