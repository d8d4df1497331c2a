package model

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/planner/internal/dossier"
	"github.com/testplan/testplan/planner/internal/outline"
)

// predicting is llmtest.Warn with some fields changed.
func predicting(changes llmtest.Values) responder {
	values := llmtest.Values{"on_change": fails, "verdict": stands}
	maps.Copy(values, changes)
	return filled(values)
}

func TestVerdictDecidesTheWarningAndTheExpectation(t *testing.T) {
	in := lazySync(t, nil)
	for word, want := range map[string][2]outline.Outcome{
		stands:      {outline.Fail, outline.Pass},
		refuted:     {outline.Pass, outline.Pass},
		preexisting: {outline.Fail, outline.Fail},
		unsettled:   {outline.Unknown, outline.Pass},
		minor:       {outline.Fail, outline.Pass},
		"intended":  {outline.Fail, outline.Pass},
		"misuse":    {outline.Fail, outline.Pass},
	} {
		o, _ := draft(t, in, predicting(llmtest.Values{"verdict": word}))
		got := o.Scenarios[0].Expected
		if [2]outline.Outcome{got.Change, got.Base} != want || (o.Warning != nil) != (word == stands) {
			t.Errorf("%s: got %+v and the warning %v", word, got, o.Warning)
		}
	}
}

func TestOnlyNewAndSeriousPredictionsAreExamined(t *testing.T) {
	in := lazySync(t, nil)
	for field, value := range (llmtest.Values{"on_change": unknown, "on_base": fails, "harm": minor}) {
		if o, server := draft(t, in, predicting(llmtest.Values{field: value})); o.Warning != nil || len(server.Received("refute")) > 0 {
			t.Errorf("%s %s: got the warning %v after %s", field, value, o.Warning, steps(server))
		}
	}
}

func TestRefuterSeesTheCodeAndNotTheReasoning(t *testing.T) {
	_, server := draft(t, lazySync(t, nil), predicting(llmtest.Values{"analysis": "I am quite sure.", "reasoning": "I am quite sure."}))
	prompt := server.Received("refute")[0].Prompt
	wantIn(t, prompt, "6 + \tgo l.sync()", "Prediction 1: A write is acknowledged before it is durable")
	if strings.Contains(prompt, "quite sure") {
		t.Errorf("the reasoning is in:\n%s", prompt)
	}
}

func TestWarningNeedsAChainThatHolds(t *testing.T) {
	in := lazySync(t, nil)
	changed, caller := citation{"wal/log.go:6", "go l.sync()"}, citation{"server/put.go:5", "acknowledge()"}
	invented := citation{"wal/log.go:5", "dropEverything(now)"}
	for name, test := range map[string]struct {
		chain []citation
		want  string
	}{
		"near misses":     {[]citation{{"log.go:60", "6 + go l.sync()"}, {"`put.go:1-9`", "acknowledge()"}}, "wal/log.go:6 server/put.go:5"},
		"deleted line":    {[]citation{{"wal/log.go:6@base", "l.sync()"}}, "wal/log.go:6@base"},
		"one false link":  {[]citation{changed, invented, caller}, "wal/log.go:6 server/put.go:5"},
		"no changed line": {[]citation{caller}, "wal/log.go:6 server/put.go:5"},
		"mostly false":    {[]citation{changed, invented, {"gone.go:1", "go l.sync()"}}, ""},
		"no quotation":    {[]citation{{At: "wal/log.go:6"}}, ""},
		"empty":           {[]citation{}, ""},
	} {
		o, _ := draft(t, in, predicting(llmtest.Values{"chain": test.chain}))
		var got []string
		if o.Warning != nil {
			got = []string{}
			for _, link := range o.Warning.Chain {
				got = append(got, link.Location())
			}
		}
		if strings.Join(got, " ") != test.want || (got == nil) != (test.want == "") {
			t.Errorf("%s: got the warning %+v, want the chain %q", name, o.Warning, test.want)
		}
	}
}

func TestWarnedScenarioLeadsAndRefutedOneTrails(t *testing.T) {
	var scenarios []scenario
	for _, name := range []string{"wrong", "open", "right"} {
		s := sample(name)
		s.OnChange = fails
		scenarios = append(scenarios, s)
	}
	o, _ := draft(t, lazySync(t, nil), filled(llmtest.Values{"scenarios": scenarios, "verdicts": []verdict{
		{Prediction: 3, Verdict: stands, Reason: "Lost.", Chain: []citation{{"wal/log.go:6", "go l.sync()"}}},
		{Prediction: 1, Verdict: refuted, Chain: []citation{}},
		{Prediction: 2, Verdict: unsettled, Chain: []citation{}},
	}}))
	if got := names(o); !slices.Equal(got, []string{"right", "open", "wrong"}) || o.Warning.Scenario != o.Scenarios[0].Key {
		t.Errorf("got %v and %+v", got, o.Warning)
	}
}

func TestUnsettledVerdictGetsOneRoundOfLookUps(t *testing.T) {
	_, server := draft(t, lazySync(t, nil), except("refute", predicting(llmtest.Values{
		"verdict": unsettled, "lookups": []dossier.Lookup{{Kind: "search", Target: "flushToPlatter"}},
	}), llmtest.Warn))
	rounds := server.Received("refute")
	if len(rounds) != 2 {
		t.Fatalf("asked %s", steps(server))
	}
	wantIn(t, rounds[1].Prompt, "waitForTheHead", "none are left")
}

func TestPredictionWithNoSecondReadingIsNoWarning(t *testing.T) {
	outage := always(llmtest.Response{Status: 503, Text: "gpu-7.internal is down", RetryAfter: "0"})
	o, _ := draft(t, lazySync(t, nil), except("refute", outage, llmtest.Warn))
	notes := strings.Join(o.NotCovered, "\n")
	if o.Warning != nil || !strings.Contains(notes, "no second reading") || strings.Contains(notes, "gpu-7") {
		t.Errorf("got the warning %v and %q", o.Warning, notes)
	}
}

// sample is a valid scenario that is expected to pass.
func sample(name string) scenario {
	return scenario{
		Name: name, Claims: []string{"durable"}, Where: []citation{}, Workload: "Write.", Oracle: "Read it back.",
		OnChange: passes, OnBase: passes, Harm: "loss", Pitfalls: []string{}, Technique: "fuzzing", Model: "log", Boundary: []boundary{},
	}
}

func names(o *outline.Outline) []string {
	var list []string
	for _, s := range o.Scenarios {
		list = append(list, s.Name)
	}
	return list
}
