// Package report writes what people see: the check run, the comment, and the answers to commands.
// All text from users, models and errors is escaped here.
package report

import (
	"fmt"
	"strings"

	"github.com/testplan/testplan/app/internal/gate"
	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/service/github"
	"github.com/testplan/testplan/plan"
)

// Names that people type.
const (
	CheckName  = "testplan"
	SideBranch = "testplan-plans"
	SkipLabel  = "testplan:skip"
)

// Facts is a judged pull request.
type Facts struct {
	// RepoURL is the repository's page, and CloneURL its address for git.
	RepoURL, CloneURL string
	// Base is the base branch's name, and ConfigID the id of the config's blob, if there is one.
	Base, ConfigID string
	Level          config.Level
	Verdict        gate.Verdict

	// Scope is nil where the change was not analysed, and Plan where there is none to show.
	Scope *diffscope.Scope
	Plan  *Plan
	// Others holds the findings in plans that a harmless change adds or edits.
	Others []checks.Finding
	// Draft is the bot's last draft, where the plan or the lighter-testing answer came from it.
	Draft   *Draft
	Lighter string
	// Undrafted says why the bot drafts nothing unasked, where that is so.
	Undrafted Undrafted

	LabelledBy string
	// LabelIgnored is set where someone without write access put the skip label on.
	LabelIgnored   bool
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
	Place Place
	// Why says why the plan is not on the pull request's branch.
	Why Diversion
	// Commit is the last to change the file. It is empty where the check carries the plan.
	Commit string
	// SignOff is set where the repository's commits carry Signed-off-by.
	SignOff bool
}

// Place is where a plan is kept.
type Place string

// The places, in order of preference.
const (
	OnBranch Place = "branch"
	OnSide   Place = "side"
	InCheck  Place = "check"
)

// Diversion is a reason to keep a plan off the pull request's branch. It is stored.
type Diversion string

// The reasons.
const (
	Fork        Diversion = "fork"
	Refused     Diversion = "refused"
	Obstructed  Diversion = "obstructed"
	DraftPull   Diversion = "draft"
	BotPull     Diversion = "bot"
	FromDefault Diversion = "default-branch"
	Approved    Diversion = "approved"
	Dropped     Diversion = "dropped"
	ManyCommits Diversion = "many-commits"
	OnCommand   Diversion = "on-command"
	Never       Diversion = "never"
)

// Undrafted is a reason to wait for /testplan.
type Undrafted string

// The reasons.
const (
	Backlog    Undrafted = "backlog"
	ForkPolicy Undrafted = "fork-policy"
)

// Fallback is why rules stood in for the model. It is stored.
type Fallback string

// The reasons. Only an outage is tried again unasked.
const (
	Outage   Fallback = "outage"
	SpendCap Fallback = "cap"
	BadReply Fallback = "bad-reply"
)

// Draft is how a draft was made. It is stored.
type Draft struct {
	// Model is the name of the model that was asked, if one was.
	Model    string    `json:"model,omitempty"`
	Fallback Fallback  `json:"fallback,omitempty"`
	Usage    llm.Usage `json:"usage,omitzero"`
	// Collisions names the blocks where a person's edit won over the draft.
	Collisions []string `json:"collisions,omitempty"`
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
		if p = strings.TrimSpace(p); p != "" {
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
