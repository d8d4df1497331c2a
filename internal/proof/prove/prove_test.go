package prove

import (
	"errors"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

type replies = []llmtest.Values

var (
	caught     = trial{"ooo", "ppp", "ppp", "ppp"}
	passing    = trial{"ppp", "ppp", "ppp", "ppp"}
	onBoth     = trial{"ooo", "ooo", "ppp", "ppp"}
	unbuilt    = trial{head: "b", controlHead: "b"}
	onlyOnHead = trial{"ooo", "b", "ppp", "b"}
	mended     = trial{head: "ppp", controlHead: "ppp"}
	notMended  = trial{head: "ooo", controlHead: "ppp"}

	plain   = writes(nil)
	withFix = writes(llmtest.Values{"fix": evict})
	sound   = reviews(verdictSound)
	givesUp = llmtest.Values{"give_up": "The cache is private."}
	looksUp = llmtest.Values{"lookups": []dossier.Lookup{{Kind: "definition", Target: "crashStore"}}}
)

func TestLoop(t *testing.T) {
	c := openStoreChange(t)
	for name, want := range map[string]struct {
		replies replies
		trials  []trial
		outcome proof.Outcome
		says    string
		rounds  int
		// told is in the writer's last prompt.
		told             string
		fixed, withholds bool
	}{
		"a catch with its fix": {
			replies: replies{withFix, sound}, trials: []trial{caught, mended},
			outcome: proof.Reproduced, says: "read old", rounds: 1, fixed: true,
		},
		"a fix that does not work is not shown": {
			replies: replies{withFix, sound}, trials: []trial{caught, notMended}, outcome: proof.Reproduced, rounds: 1,
		},
		"a fix that breaks the control is not shown": {
			replies: replies{withFix, sound}, trials: []trial{caught, {head: "ppp", controlHead: "ooo"}},
			outcome: proof.Reproduced, rounds: 1,
		},
		"a fix that undoes the change is not shown": {
			replies: replies{withFix, {"verdict": verdictSound}}, trials: []trial{caught, mended},
			outcome: proof.Reproduced, rounds: 1,
		},
		"the compiler's errors are sent back": {
			replies: replies{plain, plain, sound}, trials: []trial{unbuilt, caught},
			outcome: proof.Reproduced, rounds: 2, told: "undefined: openStor",
		},
		"the one run that missed its oracle is sent back": {
			replies: replies{plain, givesUp}, trials: []trial{{"oao", "ppp", "ppp", "ppp"}},
			outcome: proof.NotRun, rounds: 1, told: "no leader",
		},
		"an oracle that is only printed counts": {
			replies: replies{plain, sound}, trials: []trial{{"lll", "ppp", "ppp", "ppp"}},
			outcome: proof.Reproduced, says: "read old", rounds: 1,
		},
		"an oracle that is only quoted does not": {
			replies: replies{plain, givesUp}, trials: []trial{{"qqq", "ppp", "ppp", "ppp"}},
			outcome: proof.NotRun, says: "not at its oracle", rounds: 1,
		},
		"a look-up is no round": {
			replies: replies{looksUp, plain, sound}, trials: []trial{caught},
			outcome: proof.Reproduced, rounds: 1, told: "clear(s.cache)",
		},
		"look-ups come to an end": {
			replies: replies{looksUp, looksUp, looksUp, looksUp}, outcome: proof.NotRun, says: "No usable reply",
		},
		"rounds come to an end": {
			replies: replies{plain, plain, plain, plain}, trials: []trial{unbuilt, unbuilt, unbuilt, unbuilt},
			outcome: proof.NotRun, says: "used all its rounds", rounds: MaxRounds,
		},
		"a pass that was not expected gets one more round": {
			replies: replies{plain, plain}, trials: []trial{passing, passing},
			outcome: proof.Passes, says: "does not show that the warning is false", rounds: 2, told: "missed the trigger",
		},
		"a pass that was expected stands": {
			replies: replies{writes(llmtest.Values{"expect": "pass"})}, trials: []trial{passing},
			outcome: proof.Passes, rounds: 1,
		},
		"a pass outlasts a broken test and a refusal": {
			replies: replies{plain, plain, givesUp}, trials: []trial{passing, unbuilt}, outcome: proof.Passes, rounds: 2,
		},
		"an old fault stands when the writer agrees": {
			replies: replies{plain, givesUp}, trials: []trial{onBoth},
			outcome: proof.Preexisting, says: "On the base: read old", rounds: 1,
		},
		"an old fault that was foreseen is not sent back": {
			replies: replies{writes(llmtest.Values{"expect": expectFailOnBoth})}, trials: []trial{onBoth},
			outcome: proof.Preexisting, rounds: 1,
		},
		"the writer's reason explains a pass": {
			replies: replies{plain, givesUp}, trials: []trial{passing},
			outcome: proof.Passes, says: "The model's view: The cache is private.", rounds: 1,
		},
		"a flaky test is sent back": {
			replies: replies{plain, givesUp}, trials: []trial{{"opo", "ppp", "ppp", "ppp"}},
			outcome: proof.Flaky, rounds: 1, told: "differs between runs",
		},
		"new code is asked for a fix": {
			replies: replies{plain, withFix, sound}, trials: []trial{onlyOnHead, onlyOnHead, mended},
			outcome: proof.NewCode, rounds: 2, told: "give a fix", fixed: true,
		},
		"a catch that is given up before its review is none": {
			replies: replies{plain, givesUp}, trials: []trial{onlyOnHead}, outcome: proof.NotRun, rounds: 1,
		},
		"the change's purpose is withheld at once": {
			replies: replies{plain, reviews(verdictIntended)}, trials: []trial{caught},
			outcome: proof.NotRun, says: "It is intended.", rounds: 1, withholds: true,
		},
		"a rigged test gets one more round": {
			replies: replies{plain, reviews("rigged"), plain, reviews("rigged")}, trials: []trial{caught, caught},
			outcome: proof.NotRun, rounds: 2, told: "It is rigged.", withholds: true,
		},
		"a missing toolchain costs no further round": {
			replies: replies{plain}, trials: []trial{{head: "u", controlHead: "u"}},
			outcome: proof.NotRun, says: "go is not installed", rounds: 1,
		},
		"a model that gives up": {
			replies: replies{givesUp}, outcome: proof.NotRun, says: "The cache is private. Write the test by hand",
		},
		"an existing file is refused": {
			replies: replies{writes(llmtest.Values{"path": "store_test.go"}), plain, sound}, trials: []trial{caught},
			outcome: proof.Reproduced, rounds: 1, told: "exists already",
		},
	} {
		t.Run(name, func(t *testing.T) {
			model := scriptedModel(t, want.replies...)
			s := driveStored(t, &Prover{Change: c, Model: model.Model()}, staleRead, want.trials...)
			got := s.Result
			if got.Outcome != want.outcome || !strings.Contains(got.Message, want.says) || s.Rounds != want.rounds {
				t.Errorf("got %s after %d rounds, saying %q", got.Outcome, s.Rounds, got.Message)
			}
			if len(got.Fix) > 0 != want.fixed || got.Withheld != want.withholds {
				t.Errorf("got the fix %v, and withheld is %t", got.Fix, got.Withheld)
			}
			if s.Usage.Calls != len(want.replies) {
				t.Errorf("the state counts %d calls", s.Usage.Calls)
			}
			asked := model.Received("prove_write")
			if last := asked[len(asked)-1].Prompt; !strings.Contains(last, want.told) {
				t.Errorf("the writer was not told %q:\n%s", want.told, last)
			}
		})
	}
}

func TestWhatEachStepIsShown(t *testing.T) {
	model := scriptedModel(t, withFix, sound)
	driveStored(t, &Prover{Change: openStoreChange(t), Model: model.Model()}, staleRead, caught, mended)
	writer, reviewer := model.Received("prove_write")[0].Prompt, model.Received("prove_review")[0].Prompt
	for _, want := range []string{
		"returns the old value", "Read a key", "Target: stale_read_test.go", "Stop evicting", "- \tdelete(s.cache, key)",
		"//go:build !windows", `import "testing"`, "the value is lost", "func openStore()", "func crashStore(s *Store)",
		"module example.com/kv", "warmUp()", "nearest go.mod",
	} {
		if !strings.Contains(writer, want) {
			t.Errorf("the writer was not shown %q:\n%s", want, writer)
		}
	}
	if strings.Count(writer, "func crashStore") > 1 {
		t.Errorf("the writer was shown a helper twice:\n%s", writer)
	}
	for _, want := range []string{
		"returns the old value", "Stop evicting", "func overwrite(", "func openStore()", "ORACLE: read old",
		"On the base, the test passed 3 of 3", "+\tdelete(s.cache, key)", "Under the fix, the test and the control pass",
	} {
		if !strings.Contains(reviewer, want) {
			t.Errorf("the reviewer was not shown %q:\n%s", want, reviewer)
		}
	}
	if strings.Contains(reviewer, writersReasoning) {
		t.Error("the reviewer saw the writer's reasoning")
	}
}

func TestTheReviewSeesWhatRaced(t *testing.T) {
	model := scriptedModel(t, plain, sound)
	raced := trial{"rrr", "ppp", "ppp", "ppp"}
	driveStored(t, &Prover{Change: openStoreChange(t), Model: model.Model()}, staleRead, raced)
	if got := model.Received("prove_review")[0].Prompt; !strings.Contains(got, "Previous write at store.go:7") {
		t.Errorf("the reviewer was shown:\n%s", got)
	}
}

func TestAnOutageLosesNothing(t *testing.T) {
	model := llmtest.New(t)
	answer := func(call llmtest.Call) llmtest.Response { return llmtest.Fill(call, writes(sound)) }
	model.Respond(answer)
	p := &Prover{Change: openStoreChange(t), Model: model.Model()}
	s := p.Start(staleRead, "")
	request, err := p.Advance(t.Context(), s)
	if again, _ := p.Advance(t.Context(), s); err != nil || !reflect.DeepEqual(again, request) || model.Calls() != 1 {
		t.Fatalf("got %v and then %v in %d calls, with the error %v", request, again, model.Calls(), err)
	}
	if err := p.Record(s, caught.results(*request)[:1]); err == nil {
		t.Error("results without the control's were taken")
	}
	if err := p.Record(s, caught.results(*request)); err != nil {
		t.Fatal(err)
	}
	if err := p.Record(s, caught.results(*request)); err == nil {
		t.Error("the same results were taken twice")
	}

	model.Fail(http.StatusServiceUnavailable)
	if _, err := p.Advance(t.Context(), s); !errors.Is(err, llm.ErrUnavailable) || s.Usage.Calls != 1 {
		t.Fatalf("got %v in an outage, with %d calls counted", err, s.Usage.Calls)
	}
	abandoned := reloaded(t, s)
	abandoned.Abandon("The model is down.")
	if abandoned.Result.Outcome != proof.NotRun {
		t.Errorf("a catch with no review ended as %s", abandoned.Result.Outcome)
	}
	model.Respond(answer)
	if _, err := p.Advance(t.Context(), s); err != nil || s.Result.Outcome != proof.Reproduced {
		t.Errorf("got %s and %v after the outage", s.Result.Outcome, err)
	}
}

func TestTheBudgetSpansAllSteps(t *testing.T) {
	p := &Prover{Change: openStoreChange(t), Model: scriptedModel(t, plain).Model(), Budget: llm.Budget{Calls: 1}}
	got := driveStored(t, p, staleRead, caught).Result
	if got.Outcome != proof.NotRun || !strings.Contains(got.Message, "spend cap") {
		t.Errorf("got %s, saying %q", got.Outcome, got.Message)
	}
}

func TestAStateIsBoundToItsCommits(t *testing.T) {
	p := &Prover{Change: openStoreChange(t)}
	s := p.Start(staleRead, "")
	s.Head = "other"
	if _, err := p.Advance(t.Context(), s); !errors.Is(err, ErrOtherChange) {
		t.Errorf("got %v for another head", err)
	}
}
