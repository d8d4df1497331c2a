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

	o, _ = draft(t, lazySync(t, nil), predicting(llmtest.Values{"harm": minor, "why": "It logs twice."}))
	wantIn(t, o.Scenarios[0].Expected.Why, "the harm is minor. It logs twice.")
}

// noticing refutes the first round's prediction, notices defects, and gives each of them the next verdict.
func noticing(next verdict, failures ...string) responder {
	return except("refute", func(call llmtest.Call) llmtest.Response {
		var defects []noticed
		var verdicts []verdict
		for i, failure := range failures {
			name := strings.ToLower(strings.Fields(failure)[1])
			defects = append(defects, noticed{Failure: failure, Promise: "Errors surface", Category: "safety", Name: name})
			next.Prediction = i + 1
			verdicts = append(verdicts, next)
		}
		if strings.Contains(call.Prompt, "It has no test yet") {
			return llmtest.Fill(call, llmtest.Values{"verdicts": verdicts})
		}
		return llmtest.Fill(call, llmtest.Values{"noticed": defects})
	}, llmtest.Warn)
}

func TestEveryNoticedDefectIsPutToAnotherReading(t *testing.T) {
	skipIfShort(t)
	in := lazySync(t, nil)
	chain, test := []dossier.Cited{cite("wal/log.go:6", "go l.sync()")}, []correction{{Workload: "Fill it.", Oracle: "An error."}}
	for name, c := range map[string]struct {
		next                verdict
		warnings, suspected int
	}{
		"upheld":       {verdict{Verdict: stands, Reason: "Lost.", Chain: chain, Corrected: test}, 2, 0},
		"with no test": {verdict{Verdict: stands, Reason: "Lost.", Chain: chain, Corrected: []correction{}}, 0, 2},
		"unsettled":    {verdict{Verdict: unsettled, Chain: chain, Corrected: test}, 0, 2},
		"refuted":      {verdict{Verdict: refuted, Chain: chain, Corrected: test}, 0, 0},
	} {
		o, _ := draft(t, in, noticing(c.next, "A full disk is ignored.", "A closed file is ignored."))
		if len(o.Warnings) != c.warnings || len(o.Scenarios) != 1+c.warnings || len(o.Suspected) != c.suspected {
			t.Errorf("%s: got the warnings %v, the scenarios %v and the suspicions %q", name, o.Warnings, names(o), o.Suspected)
		}
	}
}

func TestPredictionBeyondTheLimitIsExamined(t *testing.T) {
	skipIfShort(t)
	in := lazySync(t, nil)
	var scenarios []proposal
	for _, name := range strings.Fields("a b c d e f last") {
		scenarios = append(scenarios, sample(name))
	}
	scenarios[6].OnChange = fails
	for word, want := range map[string]string{stands: "last a b c d", refuted: "a b c d"} {
		o, _ := draft(t, in, filled(llmtest.Values{"scenarios": scenarios, "verdict": word}))
		if got := strings.Join(names(o), " "); got != want {
			t.Errorf("%s: got %s, want %s", word, got, want)
		}
	}
}

func TestMisquotedVerdictIsAskedAgainAndThenOwnedUpTo(t *testing.T) {
	skipIfShort(t)
	in := lazySync(t, nil)
	misquoting := predicting(llmtest.Values{"chain": []dossier.Cited{cite("wal/log.go:5", "dropEverything(now)")}})
	o, server := draft(t, in, misquoting)
	if len(o.Warnings) > 0 || len(server.Received("refute")) != 2 {
		t.Errorf("got %v after %s", o.Warnings, steps(server))
	}
	wantIn(t, o.Scenarios[0].Expected.Why, unquoted, "loses the write")

	o, _ = draft(t, in, func(call llmtest.Call) llmtest.Response {
		if strings.Contains(call.Prompt, misquoted) {
			return llmtest.Warn(call)
		}
		return misquoting(call)
	})
	if len(o.Warnings) != 1 {
		t.Errorf("got %v", o.Warnings)
	}
}

func TestGuessIsNotKeptBesideAWarning(t *testing.T) {
	skipIfShort(t)
	o, _ := draft(t, lazySync(t, nil), predicting(llmtest.Values{"why": "The caller probably does not wait."}))
	wantIn(t, o.Scenarios[0].Expected.Why, "Its warning says why")
}

func TestCorrectionLeavesNothingOfTheOldSteps(t *testing.T) {
	skipIfShort(t)
	corrected := correction{Hypothesis: "The sync is lost", Faults: "Hold the sync.", Landing: "The sync waits."}
	o, _ := draft(t, lazySync(t, nil), predicting(llmtest.Values{"corrected": []correction{corrected}}))
	s := o.Scenarios[0]
	isStale := s.Adequacy != "" || s.Discipline != outline.Discipline{} || strings.Contains(s.Expected.Why, "drops")
	if isStale || s.Landing != corrected.Landing || o.Hypotheses[0].Title != corrected.Hypothesis {
		t.Errorf("got %+v under %+v", s, o.Hypotheses[0])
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
