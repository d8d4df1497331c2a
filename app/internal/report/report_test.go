package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/prove"
	"github.com/testplan/testplan/plan"
)

const planPath = "docs/testing-plans/append-1.md"

// filled has n of everything that can be many, and text wherever a user or a model can put some.
func filled(reason gate.Reason, place record.Place, n int, text string) Facts {
	f := Facts{
		RepoURL: "https://github.test/acme/store", CloneURL: "https://github.test/acme/store.git", Conditions: record.Conditions{Base: "main"}, Level: config.Tests,
		Verdict: gate.Verdict{Reason: reason, Conclusion: gate.Failure},
		Scope:   &diffscope.Scope{Verdict: diffscope.VerdictPlan, Reason: text, Advice: text},
		Plan: &Plan{
			Plan: &plan.Plan{StartHere: plan.StartHere{Warning: text}},
			Path: planPath, Text: strings.Repeat(text+"\n", n), Own: true, Place: place, WhyOffBranch: record.Fork, Commit: "c0ffee",
		},
		Draft: &record.Draft{Model: "m", Lighter: text}, Fault: text, Settings: []string{text}, Unread: []string{text},
	}
	for i := range n {
		id := fmt.Sprint("S", i+1)
		grant := gate.Grant{Kind: gate.Waiver, Scenario: id, By: "maintainer", Reason: text}
		f.Plan.Scenarios = append(f.Plan.Scenarios, plan.Scenario{Place: plan.Place{Line: 100 + i}, ID: id, Name: text, Faults: text})
		warning := gate.Standing{Warning: gate.Warning{ID: fmt.Sprint("W", i+1), Text: text}, Path: "store.go", Line: i + 1}
		if i%2 == 1 {
			warning.Dismissal = gate.Dismissal{By: "maintainer", Reason: text}
		}
		if i%4 == 0 {
			warning.Proof = gate.Proof{Outcome: gate.Reproduced, Summary: text}
		}
		f.Warnings = append(f.Warnings, warning)
		failed := proof.Runs{{Status: proof.Failed}}
		test := record.Test{Result: prove.Result{
			Message: text, File: proof.File{Path: text, Content: strings.Repeat(text, 3)},
			Runs: proof.Result{Command: text, Head: failed}, Fix: prove.Fix{{Path: text, Old: "a", New: text}},
		}}
		setback := record.Setback{Reason: text}
		if i < 6 {
			f.Proofs = append(f.Proofs, Proof{Proof: record.Proof{Warning: warning.ID, Test: test, Setback: setback}, TestIsCurrent: true, SetbackIsCurrent: true},
				Proof{Proof: record.Proof{Scenario: id, Test: test, Setback: setback}, TestIsCurrent: true, SetbackIsCurrent: true})
		}
		f.Plan.OpenQuestions = append(f.Plan.OpenQuestions, text)
		f.Plan.Findings = append(f.Plan.Findings, checks.Finding{Rule: "adequacy", Severity: checks.Error, Path: planPath, Line: i + 1, Message: text})
		f.Verdict.Holding = append(f.Verdict.Holding, grant)
		f.Verdict.MissingTests = append(f.Verdict.MissingTests, gate.Test{Scenario: id, Target: text})
		f.ConfigProblems = append(f.ConfigProblems, config.Problem{Line: i + 1, Message: text})
		f.Draft.Collisions = append(f.Draft.Collisions, text)
		f.Scope.Symbols = append(f.Scope.Symbols, diffscope.Symbol{Name: text + id, Path: "store.go", Line: i + 1, ReachedFrom: []string{text, id}})
		f.Scope.Signals = append(f.Scope.Signals, diffscope.Signal{ID: "lock-removed", Path: "store.go", Line: i + 1, Detail: text})
	}
	return f
}

var reasons = []gate.Reason{
	gate.Labelled, gate.Waived, gate.NotNeeded, gate.Lighter, gate.Ready, gate.InternalError, gate.BrokenConfig, gate.BreaksConfig,
	gate.Deleted, gate.Missing, gate.Stale, gate.Faulty, gate.Unapproved, gate.Untested, gate.Warned, gate.UnapprovedSettings,
}

func commentOf(f Facts) string {
	text, _ := Comment(f)
	return text
}

func wantText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.3000s", want, text)
		}
	}
}

func TestEverythingFitsGitHubsLimits(t *testing.T) {
	t.Parallel()
	for _, text := range []string{strings.Repeat("𝔁", 2100), strings.Repeat("<& ", 700)} {
		for _, reason := range []gate.Reason{gate.Lighter, gate.BreaksConfig, gate.Unapproved} {
			for _, place := range []record.Place{record.OnSide, record.InCheck} {
				f := filled(reason, place, 60, text)
				check, comment := WithStricter(Check(f), PullVerdict{Number: 2, Title: text}), commentOf(f)
				if max(len(check.Summary), len(check.Text), len(comment)) > github.MaxCheckTextBytes || utf8.RuneCountInString(check.Title) > maxTitle {
					t.Errorf("%s, %s: summary %d, text %d, comment %d, title %d", reason, place, len(check.Summary), len(check.Text), len(comment), len(check.Title))
				}
				if shown, _, _ := strings.Cut(comment, "<details>"); strings.Count(shown, "\n") >= 25 {
					t.Errorf("%s, %s: %d lines before the fold", reason, place, strings.Count(shown, "\n"))
				}
			}
		}
	}
}

func TestWhatIsLeftOutIsSaid(t *testing.T) {
	t.Parallel()
	wantText(t, commentOf(filled(gate.Ready, record.OnBranch, 5, "text")), "**Open questions** (3 of 5)")
	for findings, want := range map[int]string{
		51:  "All 51 findings are annotated",
		197: "… and 147 more.",
		198: "Only the first 197 of 198 findings are annotated",
	} {
		f := filled(gate.Faulty, record.OnBranch, findings, "text")
		f.Warnings = nil
		check := Check(f)
		wantText(t, check.Summary, want)
		if got := len(check.Annotations); got != min(findings+maxNotices, maxAnnotations) {
			t.Errorf("%d findings gave %d annotations", findings, got)
		}
	}
	const fences = len("```markdown\n```")
	fits := strings.Repeat("123456789\n", (github.MaxCheckTextBytes-fences)/10)
	if text := planAsText(fits); !strings.HasSuffix(text, "\n```") || !strings.Contains(text, fits) {
		t.Error("a plan that fits was cut")
	}
	wantText(t, planAsText(fits+"one more line\n"), "\n```\n\nThe plan is longer than GitHub allows here", "lines are left out")
}

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	const hostile = "@everyone <img src=x> ![](https://evil.test/a) [b](https://evil.test) ``` \"] --> x\n# Big\n</details>"
	github := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(html.WithUnsafe()))
	for _, reason := range reasons {
		f := filled(reason, record.InCheck, 2, hostile)
		f.Conditions.Base = hostile
		check := Check(f)
		var page strings.Builder
		if err := github.Convert([]byte(paragraphs(check.Summary, check.Text, commentOf(f))), &page); err != nil {
			t.Fatal(err)
		}
		for _, markup := range []string{"<img", `href="https://evil`, "<h1"} {
			if strings.Contains(page.String(), markup) {
				t.Errorf("%s: %s in:\n%s", reason, markup, &page)
			}
		}
		if strings.Count(page.String(), "<details>") != strings.Count(page.String(), "</details>") {
			t.Errorf("%s: text closed a fold", reason)
		}
	}
	if got := label(`a"] --> <b>`); got != "a#34;#93; #45;#45;#62; #60;b#62;" {
		t.Errorf("Mermaid label %q", got)
	}
	oddName := Facts{Plan: &Plan{Path: "it's $(x).md"}}
	if got := oddName.takeCommand(); !strings.Contains(got, `-- 'it'\''s $(x).md' &&`) {
		t.Errorf("the command is %s", got)
	}
}

func TestEveryFailureSaysWhatToDoNext(t *testing.T) {
	t.Parallel()
	titles := map[string]bool{}
	for _, reason := range reasons {
		check := Check(filled(reason, record.OnBranch, 1, "text"))
		if !reason.Passes() {
			wantText(t, check.Summary, "**Next:**")
		}
		if titles[check.Title] {
			t.Errorf("%s shares the title %q", reason, check.Title)
		}
		titles[check.Title] = true
	}
}

func TestDrafterAndCost(t *testing.T) {
	t.Parallel()
	usage := llm.Usage{Calls: 3, InputTokens: 41005, OutputTokens: 980}
	for want, draft := range map[string]record.Draft{
		"Drafted by rules (no model call).":                             {},
		"Drafted by `m` (3 model calls, 41,005 tokens in and 980 out).": {Model: "m", Usage: usage},
		"`m` has reached its spend cap":                                 {Model: "m", Fallback: record.SpendCap},
		"`m` was unavailable":                                           {Model: "m", Fallback: record.Outage},
	} {
		wantText(t, Facts{Draft: &draft}.drafter(), want)
	}
}

func TestMergeGroupTakesTheStrictestVerdict(t *testing.T) {
	t.Parallel()
	for want, members := range map[gate.Conclusion][]PullVerdict{
		gate.Success: {{Conclusion: gate.Success}},
		gate.Neutral: {{Conclusion: gate.Success}, {Conclusion: gate.Neutral}},
		gate.Failure: {{Conclusion: gate.Neutral}, {Conclusion: gate.Failure}, {Conclusion: gate.Success}},
	} {
		if got := MergeGroup(members).Conclusion; got != github.Conclusion(want) {
			t.Errorf("%v: %s, want %s", members, got, want)
		}
	}
	if got := MergeGroup(nil).Conclusion; got != github.Failure {
		t.Errorf("no members: %s", got)
	}
}

func TestNoListRunsIntoTheNext(t *testing.T) {
	t.Parallel()
	joined := regexp.MustCompile(`(?m)^- .*\n\n- `)
	for _, reason := range reasons {
		f := filled(reason, record.OnSide, 2, "text")
		if text := paragraphs(Check(f).Summary, commentOf(f)); joined.MatchString(text) {
			t.Errorf("%s: two lists meet in:\n%s", reason, text)
		}
	}
}
