package model

import (
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/outline"
)

func TestRepairChangesOnlyWhatIsAtFault(t *testing.T) {
	mended := sample("mended")
	mended.OnChange = fails
	d, server := start(t, lazySync(t, nil), except("repair",
		filled(llmtest.Values{"scenarios": []proposal{mended, sample("unasked")}, "text": "Another promise"}),
		filled(llmtest.Values{"scenarios": []proposal{sample("sound"), sample("vague")}}),
	))
	before := mustDraft(t, d)
	after, err := d.Repair(t.Context(), []outline.Problem{{Part: outline.Part{Kind: outline.KindScenario, Key: before.Scenarios[1].Key}, Message: "no threshold"}})
	if err != nil {
		t.Fatal(err)
	}
	prompt := server.Received("repair")[0].Prompt
	wantIn(t, prompt, "scenario vague: no threshold")
	if strings.Contains(prompt, `"sound"`) {
		t.Error("the sound scenario was sent back")
	}
	if !slices.Equal(names(after), []string{"sound", "mended"}) || after.Claims[0].Text != before.Claims[0].Text {
		t.Errorf("got %v and %+v", names(after), after.Claims)
	}
	if got := after.Scenarios[1].Expected.Change; got != plan.Pass {
		t.Errorf("a repair brought in the prediction %q, which nothing has tried to refute", got)
	}
}

func TestRepairMendsAClaimAndKeepsTheWarning(t *testing.T) {
	skipIfShort(t)
	d, _ := start(t, lazySync(t, nil), except("repair", filled(llmtest.Values{"text": "A better promise"}), llmtest.Warn))
	mustDraft(t, d)
	o, err := d.Repair(t.Context(), []outline.Problem{{Part: outline.Part{Kind: outline.KindClaim, Key: "durable"}, Message: "unclear"}})
	if err != nil || len(o.Claims) != 1 || o.Claims[0].Text != "A better promise" || len(o.Warnings) == 0 {
		t.Errorf("got %+v, %v", o, err)
	}
}

func TestRepairOfNothingKnownMakesNoCall(t *testing.T) {
	skipIfShort(t)
	d, server := start(t, lazySync(t, nil), llmtest.Answer)
	mustDraft(t, d)
	_, err := d.Repair(t.Context(), []outline.Problem{{Part: outline.Part{Kind: outline.KindScenario, Key: "another drafter's"}}})
	if err != nil || len(server.Received("repair")) > 0 {
		t.Errorf("got %v after %s", err, steps(server))
	}
}
