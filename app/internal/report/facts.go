// Package report writes what people see: the check run, the comment, and the answers to commands.
// All text from users, models and errors is escaped here.
package report

import (
	"fmt"
	"strings"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/plan"
)

// Facts is a judged pull request.
type Facts struct {
	// RepoURL is the repository's page, and CloneURL its address for git.
	RepoURL, CloneURL string
	Conditions        record.Conditions
	Level             config.Level
	Verdict           gate.Verdict

	// Scope is nil where the change was not analysed, and Plan where there is none to show.
	Scope *diffscope.Scope
	Plan  *Plan
	// Warnings are the bot's own, and Unread the files whose present changes no model has read.
	Warnings []gate.Standing
	Unread   []string
	Proofs   []Proof
	// Losses are the tests of merged plans that the change takes away or weakens.
	Losses []ledger.Loss
	// OtherFindings holds the findings in plans that a harmless change adds or edits.
	OtherFindings []checks.Finding
	// Draft is the bot's last draft, where the plan or the lighter-testing answer came from it.
	Draft *record.Draft
	// ForkMustAsk is set for a fork where the repository drafts plans for forks only on request.
	Fork, ForkMustAsk bool

	// Settings holds the paths of the gate's own settings that the change touches.
	Settings       []string
	ConfigProblems []config.Problem
	// Fault is the text of an internal error.
	Fault string
}

// Plan is the plan that the gate judged.
type Plan struct {
	*plan.Plan
	Path     string
	Text     string
	Edited   bool
	Findings []checks.Finding
	// Own is set for the bot's plan for this pull request.
	Own   bool
	Place record.Place
	// WhyOffBranch says why the plan is not on the pull request's branch.
	WhyOffBranch record.OffBranchReason
	// Commit is the last to change the file. It is empty where the check carries the plan.
	Commit string
	// SignOff is set where the repository's commits carry Signed-off-by.
	SignOff bool
}

func (f Facts) fileURL(commit, path string) string {
	escaped := strings.NewReplacer("(", "%28", ")", "%29").Replace(github.EscapePath(path))
	return f.RepoURL + "/blob/" + commit + "/" + escaped
}

// planLink links Markdown text to a line of the plan, or to the whole if line is 0.
func (f Facts) planLink(text string, line int) string {
	if f.Plan.Commit == "" {
		return text
	}
	url := f.fileURL(f.Plan.Commit, f.Plan.Path)
	if line > 0 {
		// Without plain=1 GitHub renders the file, and has no lines to jump to.
		url += fmt.Sprintf("?plain=1#L%d", line)
	}
	return "[" + text + "](" + url + ")"
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%s %ss", thousands(n), noun)
}

func thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

// paragraphs joins those of its arguments that are not empty.
func paragraphs(all ...string) string {
	var kept []string
	for _, p := range all {
		p = strings.TrimSpace(p)
		if p != "" {
			kept = append(kept, p)
		}
	}
	return strings.Join(kept, "\n\n")
}

// clip shortens text to about limit characters, at a space. Escape the result, not the argument.
func clip(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= limit {
		return string(runes)
	}
	kept := string(runes[:limit-1])
	if space := strings.LastIndexByte(kept, ' '); space > len(kept)/2 {
		kept = kept[:space]
	}
	return strings.TrimRight(kept, ",;:") + "…"
}

func folded(summary, body string) string {
	if body == "" {
		return ""
	}
	return "<details><summary>" + summary + "</summary>\n\n" + body + "\n\n</details>"
}
