package planner_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

type completerFunc func(context.Context, planner.Prompt) (planner.Completion, error)

func (f completerFunc) Complete(ctx context.Context, prompt planner.Prompt) (planner.Completion, error) {
	return f(ctx, prompt)
}

// answering is a model that answers as the stand-in server would.
func answering(respond func(llmtest.Call) llmtest.Response) completerFunc {
	return func(_ context.Context, prompt planner.Prompt) (planner.Completion, error) {
		return planner.Completion{Text: respond(llmtest.Call{Step: prompt.Step, Prompt: prompt.User}).Text}, nil
	}
}

func failing(err error) *planner.Model {
	return planner.NewModel("own", 0, completerFunc(func(context.Context, planner.Prompt) (planner.Completion, error) {
		return planner.Completion{}, err
	}))
}

func TestPredictionWarningAndTestAreTyped(t *testing.T) {
	result := draft(t, nil, unsynced, planner.Request{Model: planner.NewModel("own", 0, answering(llmtest.Warn))})
	s := result.Plan.Scenarios[0]
	want := plan.Prediction{Change: plan.Fail, Base: plan.Pass, Why: "The change drops the write."}
	if s.Prediction != want {
		t.Errorf("the prediction is %+v", s.Prediction)
	}
	if s.Test.Path != s.TargetFiles[0] || s.Test.Name != "TestAckedWritesSurviveRestart" {
		t.Errorf("the test is %+v", s.Test)
	}
	warnings := result.Plan.StartHere.Warnings
	if len(warnings) != 1 || warnings[0].Scenarios[0] != "S1" || warnings[0].At[0].Location() != "wal/log.go:6@base" {
		t.Errorf("the warnings are %+v", warnings)
	}
	if result.Usage.InputTokens == 0 {
		t.Error("a model that counts no tokens spent none")
	}
}

func TestFunctionWhoseDeletedLineIsCitedCountsAsCovered(t *testing.T) {
	result := draft(t, nil, unsynced, planner.Request{Model: planner.NewModel("own", 0, answering(llmtest.Answer))})
	if text := strings.Join(result.Plan.NotCovered, " "); strings.Contains(text, "`Append`") {
		t.Errorf("§8 says: %s", text)
	}
}

func TestPanicInAModelStepReachesTheCaller(t *testing.T) {
	skipIfShort(t)
	for _, step := range []string{"investigate", "refute"} {
		t.Run(step, func(t *testing.T) {
			model := planner.NewModel("own", 0, answering(func(call llmtest.Call) llmtest.Response {
				if call.Step == step {
					panic("out of range in " + step)
				}
				return llmtest.Warn(call)
			}))
			defer func() { wantText(t, fmt.Sprint(recover()), "out of range in "+step) }()
			draft(t, nil, unsynced, planner.Request{Model: model})
		})
	}
}

func TestPromptThatIsTooLongIsSentAgainShorter(t *testing.T) {
	skipIfShort(t)
	var sizes []int
	tight := func(ctx context.Context, prompt planner.Prompt) (planner.Completion, error) {
		if prompt.Step == "investigate" {
			sizes = append(sizes, prompt.MaxOutputTokens)
			if len(sizes) == 1 {
				return planner.Completion{}, fmt.Errorf("status 413: %w", planner.ErrModelContext)
			}
		}
		return answering(llmtest.Answer)(ctx, prompt)
	}
	result := draft(t, nil, unsynced, planner.Request{Model: planner.NewModel("own", 0, completerFunc(tight))})
	if result.Fallback != nil || len(sizes) != 2 || sizes[1] >= sizes[0] {
		t.Errorf("got %v after asking for replies of %v tokens", result.Fallback, sizes)
	}
}

func TestMemoOfTheFirstReleaseCarriesItsPlanOverAPush(t *testing.T) {
	skipIfShort(t)
	previous, planErr := os.ReadFile("testdata/released-plan.md")
	memo, memoErr := os.ReadFile("internal/memo/testdata/version1.json")
	if err := errors.Join(planErr, memoErr); err != nil {
		t.Fatal(err)
	}
	pushed := strings.Replace(unsynced["wal/log.go"], "return l.Append(r.Value)", "go l.Append(r.Value); return nil", 1)
	result := draft(t, nil, gittest.Files{"wal/log.go": pushed}, planner.Request{
		Title: "wal: batch syncs", Number: 7, Previous: previous, Memo: memo, Model: failing(planner.ErrModelRejected),
	})
	p := result.Plan
	if result.Kept || result.Drafter != planner.DrafterModel || len(result.Collisions) > 0 {
		t.Errorf("drafted by %s, kept %v, with the collisions %v", result.Drafter, result.Kept, result.Collisions)
	}
	if len(p.StartHere.Warnings) != 1 || len(p.Scenarios) < 2 {
		t.Fatalf("want the model's warning and a scenario for the push in:\n%s", result.Markdown)
	}
	wantText(t, p.Scope, "The write path changes")
	wantText(t, p.Scenario("S1").Surfaces.NegativeControls, "the other tenant's key is denied")
	wantText(t, p.NotCovered[0], "has not seen what was pushed since")
}

func TestLinkByNameAloneReachesNeitherModelNorPlan(t *testing.T) {
	skipIfShort(t)
	request := changeRequest(t, gittest.Files{"sum/sum.go": "package sum\n\nfunc tallyUp() {}\n"}, unsynced)
	request.Scope.Related = []diffscope.Related{
		{Name: "tallyUp", Path: "sum/sum.go", Line: 3, EndLine: 3, Why: "calls Append", ByName: true},
	}
	server := llmtest.New(t)
	for _, model := range []*planner.Model{nil, server.Model()} {
		request.Model = model
		if text := draftSound(t, request).Markdown; bytes.Contains(text, []byte("tallyUp")) {
			t.Errorf("the link is in:\n%s", text)
		}
	}
	if prompt := server.Received("investigate")[0].Prompt; strings.Contains(prompt, "tallyUp") {
		t.Errorf("the link is in:\n%s", prompt)
	}
}
