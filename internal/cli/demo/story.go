package demo

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/testplan/testplan/internal/cli/display"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

// story is what people are told beyond the JSON.
type story struct {
	repo      string
	change    fakegithub.PullOptions
	isExample bool
	// commits are the bot's, on branch.
	commits []fakegithub.CommitInfo
	branch  string
	run     fakegithub.CheckRun
	comment string
}

// Tell writes what happened for a reader. savedAt is where the whole plan can be read.
func (r Result) Tell(w io.Writer, savedAt string, styled bool) {
	p, s := page{w: w, styled: styled}, r.story
	from := "the branch " + s.change.Branch
	if s.change.Fork {
		from = "a fork"
	}
	p.heading("A pull request was opened on %s, from %s", s.repo, from)
	p.text("#1 " + s.change.Title)
	if s.isExample {
		p.text(s.change.Body)
	}

	r.tellCommits(p)
	mark := "✓"
	if !s.run.Passes() {
		mark = "✗"
	}
	p.heading("It posted the %s check on %.7s", s.run.Name, s.run.HeadSHA)
	p.text(fmt.Sprintf("%s %s: %s", mark, s.run.Conclusion, s.run.Title))
	if r.Plan == "" || !s.run.Passes() {
		explanation, _, _ := strings.Cut(s.run.Summary, "\n---\n")
		p.markdown(explanation)
	}
	if command := takeCommand.FindString(s.comment); command != "" {
		p.heading("Its comment gives the one command that takes the plan into the pull request")
		for line := range strings.SplitSeq(command, "\n") {
			fmt.Fprintln(w, indent+display.Line(line))
		}
	}
	if r.Plan != "" {
		p.heading("The plan begins")
		p.markdown(topOf(r.Plan))
		p.heading("Read the rest, with its claims, fault schedules and test skeletons")
		fmt.Fprintln(w, indent+savedAt)
	}
	if s.isExample {
		p.heading("What the tests missed")
		p.text(exampleBug)
		p.heading("Try it on a change of your own")
		fmt.Fprintln(w, indent+"go run ./cmd/demo --repo DIR --base main --head BRANCH")
	}
}

func (r Result) tellCommits(p page) {
	s := r.story
	switch {
	case len(s.commits) == 0:
		p.heading("testplan read the change, and made no commit")
	case s.branch == names.SideBranch:
		p.heading("testplan left that branch alone, and committed a plan to %s", s.branch)
	default:
		p.heading("testplan committed a plan to that branch")
	}
	for _, c := range s.commits {
		subject, _, _ := strings.Cut(c.Message, "\n")
		p.text(fmt.Sprintf("%.7s %s\n%s", c.SHA, subject, r.PlanPath))
	}
}

var (
	takeCommand = regexp.MustCompile(`(?ms)^git fetch .*? git push$`)
	section     = regexp.MustCompile(`(?m)^## .*$`)
	link        = regexp.MustCompile(`\[([^\]]*)\]\([^)\s]*\)`)
	strong      = regexp.MustCompile(`\*\*([^*]+)\*\*`)
	escaped     = regexp.MustCompile(`\\([[:punct:]])`)
	listMark    = regexp.MustCompile(`^\s*([-*>]|\d+\.) `)
)

// topOf returns the body of a plan's first section, which in the bot's is "Start here".
func topOf(plan string) string {
	parts := section.Split(plan, 3)
	return parts[min(1, len(parts)-1)]
}

const (
	indent = "   "
	width  = 100
)

// page prints headings, and text that is wrapped under them.
type page struct {
	w      io.Writer
	styled bool
}

func (p page) heading(format string, args ...any) {
	text := display.Line(fmt.Sprintf(format, args...))
	if p.styled {
		text = "\x1b[1m" + text + "\x1b[0m"
	}
	fmt.Fprintf(p.w, "\n%s\n", text)
}

// markdown prints text without the marks that only get in the way on a terminal.
func (p page) markdown(text string) {
	for _, mark := range []*regexp.Regexp{link, strong, escaped} {
		text = mark.ReplaceAllString(text, "$1")
	}
	p.text(text)
}

func (p page) text(text string) {
	for paragraph := range strings.Lines(strings.TrimSpace(text)) {
		hanging := indent + strings.Repeat(" ", len(listMark.FindString(paragraph)))
		line := indent
		for i, word := range strings.Fields(display.Line(strings.TrimSpace(paragraph))) {
			switch {
			case i == 0:
			case utf8.RuneCountInString(line+word) >= width:
				fmt.Fprintln(p.w, line)
				line = hanging
			default:
				line += " "
			}
			line += word
		}
		fmt.Fprintln(p.w, strings.TrimRight(line, " "))
	}
}
