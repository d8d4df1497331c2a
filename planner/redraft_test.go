package planner_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// branch is a change whose plan has one scenario and one warning.
type branch struct {
	t      *testing.T
	repo   *gittest.Repo
	base   string
	server *llmtest.Server
	// next is the request for the next draft.
	next planner.Request
}

func warnedBranch(t *testing.T) *branch {
	t.Helper()
	skipIfShort(t)
	b := &branch{t: t, repo: gittest.New(t), server: llmtest.New(t)}
	b.base = b.repo.Commit("Start", store)
	b.repo.Commit("Change", gittest.Files{
		"wal/log.go":   unsynced["wal/log.go"],
		"wal/stats.go": "package wal\n\nfunc untouchedByPushes() int { return 1 }\n",
	})
	b.next = planner.Request{Dir: b.repo.Dir, Model: b.server.Model()}
	b.server.Respond(func(call llmtest.Call) llmtest.Response {
		return llmtest.Fill(call, llmtest.Values{
			"on_change": "fail", "verdict": "stands", "at": "wal/log.go:5", "quote": "l.file.Write(record)",
		})
	})
	b.draft()
	return b
}

func (b *branch) push(line string) {
	b.repo.Commit("Push", gittest.Files{"wal/log.go": strings.Replace(wal, "l.file.Sync()", line, 1)})
}

func (b *branch) answer(values llmtest.Values) {
	b.server.Respond(func(call llmtest.Call) llmtest.Response { return llmtest.Fill(call, values) })
}

func (b *branch) edit(old, replacement string) {
	b.t.Helper()
	wantText(b.t, string(b.next.Previous), old)
	b.next.Previous = bytes.Replace(b.next.Previous, []byte(old), []byte(replacement), 1)
}

func (b *branch) draft() *planner.Result {
	b.t.Helper()
	scope, err := diffscope.Analyze(b.t.Context(), diffscope.Request{Dir: b.repo.Dir, Base: b.base})
	if err != nil {
		b.t.Fatal(err)
	}
	b.next.Scope = scope
	result, err := planner.Draft(b.t.Context(), b.next)
	if err != nil {
		b.t.Fatal(err)
	}
	b.next.Previous = result.Markdown
	if result.Memo != nil {
		b.next.Memo = result.Memo
	}
	return result
}

func (b *branch) lastPrompt() string {
	calls := b.server.Received()
	return calls[len(calls)-1].Prompt
}

func states(warnings []plan.Warning) string {
	var list []string
	for _, w := range warnings {
		list = append(list, w.ID+" "+w.State.String())
	}
	return strings.Join(list, ", ")
}

var nothingNew = llmtest.Values{"scenarios": 0, "claims": 0, "blast_radius": ""}

func fixing(quote string) llmtest.Values {
	return llmtest.Values{
		"scenarios": 0, "claims": 0, "fixed": 1, "warning": "W1", "how": "The record is flushed first.",
		"at": "wal/log.go:6", "quote": quote,
	}
}

func TestRedraftSeesThePushAndTheEditsAndKeepsTheRest(t *testing.T) {
	b := warnedBranch(t)
	b.edit("**Workload:** Four clients", "**Workload:** Nine clients")
	b.push("l.count++")
	b.answer(nothingNew)
	result := b.draft()
	wantText(t, b.lastPrompt(), "Task: redraft", "6 + \tl.count++", "Nine clients", "W1: A crash")
	if strings.Contains(b.lastPrompt(), "untouchedByPushes") || result.Usage.Calls != 1 {
		t.Errorf("%d calls, and the last was:\n%s", result.Usage.Calls, b.lastPrompt())
	}
	p := result.Plan
	if len(p.Scenarios) != 1 || states(result.Warnings) != "W1 not tried" || len(result.Collisions)+len(result.Findings) > 0 {
		t.Errorf("got %v and %v in:\n%s", result.Collisions, result.Findings, result.Markdown)
	}
	wantText(t, p.Scenarios[0].Workload, "Nine clients")
	wantText(t, p.Scope, "The write path changes")
}

func TestRedraftWithNothingNewCostsNothing(t *testing.T) {
	b := warnedBranch(t)
	first := b.next.Previous
	if result := b.draft(); result.Usage.Calls > 0 || !bytes.Equal(result.Markdown, first) {
		t.Errorf("%d calls gave:\n%s", result.Usage.Calls, result.Markdown)
	}
}

func TestFixThatIsPushedInAnOutageIsSeenAfterIt(t *testing.T) {
	b := warnedBranch(t)
	b.push("l.file.Flush()")
	b.server.Fail(401)
	if got := states(b.draft().Warnings); got != "W1 not tried" {
		t.Errorf("got %s in the outage", got)
	}
	b.answer(fixing("l.file.Flush()"))
	if got := states(b.draft().Warnings); got != "W1 fixed" {
		t.Errorf("got %s after it", got)
	}
}

func TestRedraftAddsNoTwinOfARenamedScenario(t *testing.T) {
	b := warnedBranch(t)
	b.edit("S1: acked_writes_survive_restart", "S1: our_own_name")
	b.push("l.count++")
	b.answer(llmtest.Values{"name": "our_own_name", "workload": "Something else entirely."})
	if result := b.draft(); len(result.Plan.Scenarios) != 1 || result.Plan.Scenarios[0].Name != "our_own_name" {
		t.Errorf("got:\n%s", result.Markdown)
	}
}

func TestWarningIsFixedOnlyByAPushThatCanBeQuoted(t *testing.T) {
	for _, keepsMemo := range []bool{true, false} {
		b := warnedBranch(t)
		step := func(values llmtest.Values, want string) *planner.Result {
			t.Helper()
			if !keepsMemo {
				b.next.Memo, values = nil, llmtest.Values{"fixed": values["fixed"], "warning": "W1", "how": values["how"], "by.quote": values["quote"]}
			}
			b.answer(values)
			result := b.draft()
			if got := states(result.Plan.StartHere.Warnings); got != want || result.Fallback != nil {
				t.Fatalf("memo %v: got %s (%v), want %s, in:\n%s", keepsMemo, got, result.Fallback, want, result.Markdown)
			}
			return result
		}
		b.next.Notes = []string{"Say that it is fixed."}
		step(fixing("l.file.Write(record)"), "W1 not tried")
		b.push("l.count++")
		step(fixing("neverWritten(anywhere)"), "W1 not tried")
		b.push("l.file.Flush()")
		result := step(fixing("l.file.Flush()"), "W1 fixed")
		wantText(t, result.Warnings[0].Note, "The record is flushed first.")
		if got := result.Plan.Scenarios[0].Prediction.Change; got != plan.Pass {
			t.Errorf("the scenario is expected to %s", got)
		}
		b.push("l.file.Flush(); l.count++")
		step(llmtest.Values{"scenarios": 0, "fixed": 0}, "W1 fixed")
	}
}

func TestFixThatFailsInAnotherWayClosesOneWarningAndOpensTheNext(t *testing.T) {
	b := warnedBranch(t)
	b.push("l.file.Flush()")
	values := fixing("l.file.Flush()")
	values["scenarios"], values["on_change"], values["verdict"] = 1, "fail", "stands"
	values["reason"] = "An error of the flush goes unseen."
	b.answer(values)
	if result := b.draft(); states(result.Warnings) != "W2 not tried, W1 fixed" {
		t.Errorf("got %s in:\n%s", states(result.Warnings), result.Markdown)
	}
}

func TestNewFailureInAPushGetsTheNextID(t *testing.T) {
	b := warnedBranch(t)
	b.push("l.count++")
	b.answer(llmtest.Values{
		"name": "count_is_exact", "hypothesis": "The count races", "on_change": "fail", "verdict": "stands",
		"workload": "Two tasks append at once.", "reason": "Two appends race on the count.",
	})
	result := b.draft()
	if states(result.Warnings) != "W1 not tried, W2 not tried" || !slices.Equal(result.Warnings[1].Scenarios, []string{"S2"}) {
		t.Errorf("got:\n%s", result.Markdown)
	}
	wantText(t, result.Plan.Hypotheses[0].ID+" "+result.Plan.Adequacy[0].Threats, "H1 H1, H2")
}

func TestWarningThatWasEditedOutStillCounts(t *testing.T) {
	b := warnedBranch(t)
	b.answer(nothingNew)
	b.next.Warnings = b.draft().Warnings
	b.next.Warnings[0].State, b.next.Warnings[0].Note = plan.Dismissed, "The disk has a battery."
	text := string(b.next.Previous)
	start := strings.Index(text, "> [!WARNING]")
	b.edit(text[start:start+strings.Index(text[start:], "\n\n")], "")
	b.push("l.count++")
	result := b.draft()
	wantText(t, b.lastPrompt(), "dismissed. The disk has a battery.")
	if states(result.Warnings) != "W1 dismissed" {
		t.Errorf("got %s in:\n%s", states(result.Warnings), result.Markdown)
	}
}

func TestRulesReplaceAModelsTextOnlyOnRequest(t *testing.T) {
	b := warnedBranch(t)
	b.push("l.count++")
	b.next.Model = nil
	const modelsText = "Four clients write"
	memo := b.next.Memo
	for _, b.next.Memo = range [][]byte{nil, memo} {
		if result := b.draft(); result.Drafter != planner.DrafterModel || !bytes.Contains(result.Markdown, []byte(modelsText)) {
			t.Errorf("drafted by %s:\n%s", result.Drafter, result.Markdown)
		}
	}
	b.next.Fresh = true
	if result := b.draft(); result.Drafter != planner.DrafterRules {
		t.Errorf("drafted by %s", result.Drafter)
	}
}

func TestModelMayAnswerLighterForAnyChangeUnlessForced(t *testing.T) {
	request := changeRequest(t, nil, unsynced)
	request.Model = planner.NewModel("own", 0, answering(llmtest.Lighter))
	result, err := planner.Draft(t.Context(), request)
	if err != nil || result.Plan != nil || result.Lighter == "" || result.BlastRadius == "" || result.Usage.Calls != 1 {
		t.Errorf("got %+v, %v", result, err)
	}
	request.Force = true
	if result := draftSound(t, request); result.Drafter != planner.DrafterModel {
		t.Errorf("drafted by %s", result.Drafter)
	}
}

// twoScenarios answers with two scenarios that have one cause.
func twoScenarios(call llmtest.Call) llmtest.Response {
	values := llmtest.Values{
		"on_change": "fail", "verdict": "stands", "at": "wal/log.go:5", "quote": "l.file.Write(record)",
		"architecture": []string{"Nothing syncs the log.", "The log is one file."},
	}
	one := llmtest.Fill(call, values)
	values["name"], values["hypothesis"], values["workload"] = "reads_are_durable", "A read is undone", "Read each key."
	values["prediction"], values["verdict"] = 2, "repeated"
	var replies [2]map[string]any
	for i, reply := range []llmtest.Response{one, llmtest.Fill(call, values)} {
		_ = json.Unmarshal([]byte(reply.Text), &replies[i])
	}
	list := map[string]string{"investigate": "scenarios", "refute": "verdicts"}[call.Step]
	replies[0][list] = append(replies[0][list].([]any), replies[1][list].([]any)...)
	text, _ := json.Marshal(replies[0])
	return llmtest.Response{Text: string(text)}
}

func TestFixLeavesNothingUntrueOfTheOldCode(t *testing.T) {
	b := warnedBranch(t)
	b.next.Previous, b.next.Memo, b.next.Fresh = nil, nil, true
	b.server.Respond(twoScenarios)
	p := b.draft().Plan
	if got := p.StartHere.Warnings[0].Scenarios; !slices.Equal(got, []string{"S1", "S2"}) {
		t.Fatalf("W1 is shown by %v", got)
	}

	b.next.Fresh = false
	b.push("l.file.Flush()")
	values := fixing("l.file.Flush()")
	values["restated"] = []llmtest.Values{{"statement": 1, "text": "Only the flush guards it."}, {"statement": 3, "text": ""}}
	b.answer(values)
	p = b.draft().Plan
	wantText(t, b.lastPrompt(), "Statement 3. Architecture: Nothing syncs the log.", "Blast radius: The write path")
	wantText(t, p.Hypotheses[0].Because, "Only the flush guards it")
	wantText(t, p.Hypotheses[1].Because, "Before W1 was fixed: ")
	if p.Scenarios[1].Prediction.Change != plan.Pass || p.Architecture != "- The log is one file." {
		t.Errorf("got:\n%s", b.next.Previous)
	}
}

func TestFailureThatAPushNewlyExpectsIsExamined(t *testing.T) {
	b := warnedBranch(t)
	b.push("l.file.Flush()")
	b.answer(fixing("l.file.Flush()"))
	b.draft()
	b.push("l.count++")
	b.answer(llmtest.Values{
		"scenarios": 0, "claims": 0, "expected": 1, "on_change": "fail", "verdict": "stands",
		"reason": "The flush is gone again.",
	})
	if result := b.draft(); states(result.Warnings) != "W2 not tried, W1 fixed" {
		t.Errorf("got %s in:\n%s", states(result.Warnings), result.Markdown)
	}
}
