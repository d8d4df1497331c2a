package checks

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

// says fails unless there is one finding and it has the words, or none where there are no words.
func says(t *testing.T, findings []Finding, words string) {
	t.Helper()
	if words == "" && len(findings) == 0 {
		return
	}
	if len(findings) != 1 || words == "" || !strings.Contains(gist(findings)[0]+findings[0].Message, words) {
		t.Errorf("want %q, got %v", words, findings)
	}
}

func TestCitations(t *testing.T) {
	repo := gittest.New(t)
	base := repo.Commit("Start", gittest.Files{
		"README.md":     "# Courier\n\n\n\nA message **survives the\nloss** of one broker.\n",
		"broker/ack.go": "package broker\n\n// Ack waits for\n// the sync.\nfunc Ack() {}\n", "Makefile": "all:\n",
	})
	head := repo.Commit("Batch", gittest.Files{"broker/ack.go": "package broker\n\n// Ack waits for a timer.\nfunc Ack() {}\n"})
	for source, want := range map[string]string{
		"ack.go:400, `Makefile:1` and `broker/`":                                "",
		"`README.md` \"A message … of one broker\"":                             "",
		"`broker/ack.go:3@base` “Ack waits for the sync”":                       "",
		"`broker.Ack`, example.com:443, https://example.com/a.md, Node.js docs": "",
		"references/fuzzing.md":                                                 "",
		"`broker/gone.go:3`, and again `broker/gone.go:9`":                      "error citation broker/gone.go does not exist",
		"docs/gone.md": "error citation docs/gone.md does not exist",
		"`README.md:5` “survives the loss of two”":   "error citation README.md nowhere holds",
		"`README.md:5` “one broker … A message”":     "error citation README.md nowhere holds",
		"`broker/ack.go:3` “Ack waits for the sync”": "Write broker/ack.go:3@base",
		"`../README.md:1`": "does not exist",
		"raft.txt":         "warning citation raft.txt does not exist",
	} {
		text := plantest.Edit(t, plantest.Change, "the design notes", source)
		says(t, runRequest(t, Request{Markdown: []byte(text), Dir: repo.Dir, Base: base, Head: head}), want)
		says(t, run(t, text), "")
	}
	inProse := plantest.Edit(t, plantest.Change, "wait for the sync", "wait\n  (broker/timer.go:7)", "// TODO", "// gone.go:1")
	if findings := runRequest(t, Request{Markdown: []byte(inProse), Dir: repo.Dir}); len(findings) != 1 || findings[0].Line != 46 {
		t.Errorf("want one finding at line 46, got %v", findings)
	}
	if _, err := Run(t.Context(), Request{Markdown: []byte(plantest.Change), Dir: repo.Dir, Head: "nowhere"}); err == nil {
		t.Error("an unknown head is no error")
	}

	p, err := plan.Parse([]byte(plantest.Change))
	if err != nil {
		t.Fatal(err)
	}
	s := p.Scenario("S1")
	repo.Write(gittest.Files{s.TargetFiles[0]: p.Stamp(s, s.Skeletons[0].Code)})
	says(t, runRequest(t, Request{Markdown: p.Source(), Dir: repo.Dir}), "")
	edited := []byte(plantest.Edit(t, plantest.Change, "eight publishers", "nine publishers"))
	says(t, runRequest(t, Request{Markdown: edited, Dir: repo.Dir}), "warning stale-test S1")
	says(t, runRequest(t, Request{Markdown: edited, Dir: repo.Dir, Head: head}), "")
	says(t, runRequest(t, Request{Markdown: edited, Dir: repo.Dir, Head: repo.Commit("Scaffold", nil)}), "warning stale-test S1")
}

func TestStalePlan(t *testing.T) {
	symbol := func(name, path string) []diffscope.Symbol { return []diffscope.Symbol{{Name: name, Path: path}} }
	format := func(change string) []diffscope.Surface {
		return []diffscope.Surface{{Kind: "wire", Name: "Receipt.seq", Path: "api/receipt.proto", Change: change}}
	}
	for _, c := range []struct {
		scope      diffscope.Scope
		text, want string
	}{
		{scope: diffscope.Scope{Symbols: symbol("Flush", "broker/ack.go")}, want: "Flush in broker/ack.go"},
		{scope: diffscope.Scope{Symbols: symbol("flush", "broker/moved.go")}},
		{scope: diffscope.Scope{Symbols: symbol("Acked", "broker/back.go")}, want: "error stale-plan The plan does not mention the riskiest changed symbol, Acked"},
		{scope: diffscope.Scope{Symbols: symbol("Acked", "ck.go")}, want: "Acked in ck.go"},
		{scope: diffscope.Scope{Symbols: symbol("Acked", "back.go")}, text: plantest.Project},
		{scope: diffscope.Scope{Symbols: symbol("Acked", "back.go"), Verdict: diffscope.VerdictSkip}},
		{scope: diffscope.Scope{Files: []diffscope.File{{Path: "limits.yml"}}}, want: "the changed file limits.yml"},
		{scope: diffscope.Scope{Surfaces: format("added")}, want: "the changed wire format Receipt.seq"},
		{scope: diffscope.Scope{Surfaces: format("added")}, text: plantest.Edit(t, plantest.Change, "the quota table", "`Receipt`")},
		{scope: diffscope.Scope{Surfaces: format("")}},
	} {
		says(t, runRequest(t, Request{Markdown: []byte(cmp.Or(c.text, plantest.Change)), Scope: &c.scope}), c.want)
	}
}

func TestLevels(t *testing.T) {
	at := func(rule, level string, edits ...string) []Finding {
		return runRequest(t, Request{Markdown: []byte(plantest.Edit(t, plantest.Change, edits...)), Levels: map[string]string{rule: level}})
	}
	says(t, at("vague-oracle", "off", value("Oracle", "no leaks")...), "")
	says(t, at("vague-oracle", "warning", value("Oracle", "no leaks")...), "warning vague-oracle")
	says(t, at("budget-order", "error", value("Hardening budget", "1 s")...), "error budget-order")
	// A defect that one rule leaves to another does not pass when that other is turned off.
	says(t, at("vague-oracle", "off", "worst tenant's…\n", "no leaks\n"), "error fairness-formula")
	says(t, at("scenario-fields", "off", "- **Closes:** H1\n", ""), "error hypothesis-without-scenario")
	says(t, at("unknown-reference", "off", value("Closes", "H9")...), "error hypothesis-without-scenario")
	says(t, runRequest(t, Request{Markdown: []byte("# Notes"), Levels: map[string]string{"unreadable-plan": "off"}}), "error unreadable-plan This file is not a test plan")
	if _, err := Run(t.Context(), Request{Markdown: make([]byte, plan.MaxSize+1)}); !errors.Is(err, plan.ErrTooLarge) {
		t.Errorf("a huge file: %v", err)
	}
}

func TestEveryRuleHasADefect(t *testing.T) {
	testedApart := []string{"citation", "stale-plan", "stale-test", "stale-result", "decline-reason", "unread-record", "generic-argument", "unreadable-plan", "ignore-comment"}
	for _, rule := range Rules() {
		if !slices.Contains(testedApart, rule.ID) && !slices.ContainsFunc(defects, func(d defect) bool { return d.rule == rule.ID }) {
			t.Errorf("add a defect for %s", rule.ID)
		}
	}
}
