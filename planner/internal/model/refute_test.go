package model

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

// predicting is llmtest.Warn with some fields changed.
func predicting(changes llmtest.Values) responder {
	values := llmtest.Values{"on_change": fails, "verdict": stands}
	maps.Copy(values, changes)
	return filled(values)
}

func TestVerdictDecidesTheWarningAndTheExpectation(t *testing.T) {
	skipIfShort(t)
	in := lazySync(t, nil)
	for word, want := range map[string][2]plan.Outcome{
		stands:      {plan.Fail, plan.Pass},
		refuted:     {plan.Pass, plan.Pass},
		preexisting: {plan.Fail, plan.Fail},
		unsettled:   {"", plan.Pass},
		minor:       {plan.Fail, plan.Pass},
		unfixed:     {plan.Fail, plan.Fail},
		"repeated":  {plan.Fail, plan.Pass},
		"intended":  {plan.Fail, plan.Pass},
		"misuse":    {plan.Fail, plan.Pass},
	} {
		o, _ := draft(t, in, predicting(llmtest.Values{"verdict": word}))
		got := o.Scenarios[0].Expected
		if [2]plan.Outcome{got.Change, got.Base} != want || (len(o.Warnings) > 0) != (word == stands || word == unfixed) {
			t.Errorf("%s: got %+v and the warning %v", word, got, o.Warnings)
		}
	}
}

func TestFailureThatIsNoWarningSaysWhy(t *testing.T) {
	skipIfShort(t)
	o, _ := draft(t, lazySync(t, nil), predicting(llmtest.Values{
		"verdict": minor, "reason": "One retry clears it.", "residual": 1, "revisit": "If retries are capped.",
	}))
	wantIn(t, o.Scenarios[0].Expected.Why, "the harm is minor. One retry clears it.")
	wantIn(t, o.Residual[0].Revisit, "Revisit if retries are capped.")
}

func TestDefectThatTheRefuterNoticesIsAQuestion(t *testing.T) {
	skipIfShort(t)
	o, _ := draft(t, lazySync(t, nil), predicting(llmtest.Values{"verdict": refuted, "noticed": []string{"A full disk is ignored."}}))
	if len(o.Warnings) > 0 || !strings.Contains(strings.Join(o.Questions, " "), "A full disk is ignored.") {
		t.Errorf("got the warnings %v and the questions %q", o.Warnings, o.Questions)
	}
}

func TestOnlySeriousPredictionsAreExamined(t *testing.T) {
	skipIfShort(t)
	in := lazySync(t, nil)
	for field, value := range (llmtest.Values{"on_change": passes, "harm": minor}) {
		if o, server := draft(t, in, predicting(llmtest.Values{field: value})); len(o.Warnings) > 0 || len(server.Received("refute")) > 0 {
			t.Errorf("%s %s: got the warning %v after %s", field, value, o.Warnings, steps(server))
		}
	}
}

func TestRefuterSeesTheCodeAndNotTheReasoning(t *testing.T) {
	skipIfShort(t)
	_, server := draft(t, lazySync(t, nil), predicting(llmtest.Values{"analysis": "I am quite sure."}))
	prompt := server.Received("refute")[0].Prompt
	wantIn(t, prompt, "6 + \tgo l.sync()", "Prediction 1: A write is acknowledged before it is durable")
	if strings.Contains(prompt, "quite sure") {
		t.Errorf("the reasoning is in:\n%s", prompt)
	}
}

func TestWarningNeedsAChainThatHolds(t *testing.T) {
	skipIfShort(t)
	in := lazySync(t, nil)
	changed, caller := cite("wal/log.go:6", "go l.sync()"), cite("server/put.go:5", "acknowledge()")
	invented := cite("wal/log.go:5", "dropEverything(now)")
	for name, test := range map[string]struct {
		chain []dossier.Cited
		want  string
	}{
		"near misses":     {[]dossier.Cited{cite("log.go:60", "6 + go l.sync()"), cite("`put.go:1-9`", "acknowledge()")}, "wal/log.go:6 server/put.go:5"},
		"deleted line":    {[]dossier.Cited{cite("wal/log.go:6@base", "l.sync()")}, "wal/log.go:6@base"},
		"one false link":  {[]dossier.Cited{changed, invented, caller}, "wal/log.go:6 server/put.go:5"},
		"no changed line": {[]dossier.Cited{caller}, "wal/log.go:6 server/put.go:5"},
		"mostly false":    {[]dossier.Cited{changed, invented, cite("gone.go:1", "go l.sync()")}, ""},
		"no quotation":    {[]dossier.Cited{{At: "wal/log.go:6"}}, ""},
		"empty":           {[]dossier.Cited{}, ""},
	} {
		o, _ := draft(t, in, predicting(llmtest.Values{"chain": test.chain}))
		var got []string
		if len(o.Warnings) > 0 {
			got = []string{}
			for _, link := range o.Warnings[0].Chain {
				got = append(got, link.Location())
			}
		}
		if strings.Join(got, " ") != test.want || (got == nil) != (test.want == "") {
			t.Errorf("%s: got the warning %+v, want the chain %q", name, o.Warnings, test.want)
		}
	}
}

func TestWarnedScenarioLeadsAndRefutedOneTrails(t *testing.T) {
	skipIfShort(t)
	var scenarios []proposal
	for _, name := range []string{"wrong", "open", "right"} {
		s := sample(name)
		s.OnChange = fails
		scenarios = append(scenarios, s)
	}
	o, _ := draft(t, lazySync(t, nil), filled(llmtest.Values{"scenarios": scenarios, "verdicts": []verdict{
		{Prediction: 3, Verdict: stands, Reason: "Lost.", Chain: []dossier.Cited{cite("wal/log.go:6", "go l.sync()")}, Corrected: []correction{}},
		{Prediction: 1, Verdict: refuted, Chain: []dossier.Cited{}, Corrected: []correction{}},
		{Prediction: 2, Verdict: unsettled, Chain: []dossier.Cited{}, Corrected: []correction{}},
	}}))
	if got := names(o); !slices.Equal(got, []string{"right", "open", "wrong"}) || o.Warnings[0].Scenario != o.Scenarios[0].Key {
		t.Errorf("got %v and %+v", got, o.Warnings)
	}
}

func TestEveryPredictionThatStandsIsAWarning(t *testing.T) {
	skipIfShort(t)
	var scenarios []proposal
	var verdicts []verdict
	for i, name := range []string{"one", "two", "three", "four"} {
		s := sample(name)
		s.OnChange = []string{fails, unknown}[i%2]
		scenarios = append(scenarios, s)
		verdicts = append(verdicts, verdict{
			Prediction: i + 1, Verdict: stands, Reason: name, Chain: []dossier.Cited{cite("wal/log.go:6", "go l.sync()")},
			Corrected: []correction{{Faults: "Hold the sync."}},
		})
	}
	o, _ := draft(t, lazySync(t, nil), filled(llmtest.Values{"scenarios": scenarios, "verdicts": verdicts}))
	last := o.Scenarios[3]
	if len(o.Warnings) != 4 || last.Expected.Change != plan.Fail || last.Faults != "Hold the sync." || last.Workload != "Write." {
		t.Errorf("got %+v and %+v", o.Warnings, last)
	}
}

func TestSecondReaderDecidesWhetherTheBaseFailsToo(t *testing.T) {
	skipIfShort(t)
	o, _ := draft(t, lazySync(t, nil), predicting(llmtest.Values{"on_base": fails}))
	if len(o.Warnings) != 1 || o.Scenarios[0].Expected.Base == plan.Fail {
		t.Errorf("got %+v and %+v", o.Warnings, o.Scenarios[0].Expected)
	}
}

func TestFixThatLeavesItsBugReachableIsAWarning(t *testing.T) {
	skipIfShort(t)
	o, _ := draft(t, lazySync(t, nil), predicting(llmtest.Values{"on_base": fails, "harm": unfixed, "verdict": unfixed}))
	if len(o.Warnings) != 1 {
		t.Errorf("got %+v", o.Warnings)
	}
}

func TestUnsettledVerdictIsAskedAgainWithItsLookUps(t *testing.T) {
	skipIfShort(t)
	_, server := draft(t, lazySync(t, nil), except("refute", predicting(llmtest.Values{
		"verdict": unsettled, "lookups": []dossier.Lookup{{Kind: "search", Target: "flushToPlatter"}},
	}), llmtest.Warn))
	rounds := server.Received("refute")
	if len(rounds) != maxRounds {
		t.Fatalf("asked %s", steps(server))
	}
	wantIn(t, rounds[maxRounds-1].Prompt, "waitForTheHead", "none are left")
}

func TestPredictionWithNoSecondReadingIsNoWarning(t *testing.T) {
	skipIfShort(t)
	outage := always(llmtest.Response{Status: 503, Text: "gpu-7.internal is down", RetryAfter: "0"})
	o, _ := draft(t, lazySync(t, nil), except("refute", outage, llmtest.Warn))
	notes := strings.Join(o.NotCovered, "\n")
	if len(o.Warnings) > 0 || !strings.Contains(notes, "no second reading") || strings.Contains(notes, "gpu-7") {
		t.Errorf("got the warning %v and %q", o.Warnings, notes)
	}
}

// sample is a valid scenario that is expected to pass.
func sample(name string) proposal {
	return proposal{
		Procedure: outline.Procedure{
			Name: name, Workload: "Write.", Oracle: "Read it back.", Technique: "fuzzing", Model: "log",
			Boundary: []outline.Boundary{},
		},
		Claims: []string{"durable"}, Where: []dossier.Cited{}, Pitfalls: []string{}, Areas: []string{}, Needs: []string{},
		OnChange: passes, OnBase: passes, Harm: "loss",
	}
}

func names(o *outline.Outline) []string {
	var list []string
	for _, s := range o.Scenarios {
		list = append(list, s.Name)
	}
	return list
}

func cite(at, words string) dossier.Cited { return dossier.Cited{At: at, Quote: words} }
