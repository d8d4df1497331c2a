package planner_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// auditLedger answers for each of the ledger's subsystems with one finding, changed by overrides.
func auditLedger(overrides llmtest.Values) func(llmtest.Call) llmtest.Response {
	return func(call llmtest.Call) llmtest.Response {
		if call.Step == "project_claims" {
			return llmtest.Response{Text: `{"claims": [
				{"promise": {"at": "README.md:5", "quote": "recovers every acknowledged write"},
				 "text": "Acknowledged writes survive a crash.", "category": "durability"},
				{"promise": {"at": "README.md:5", "quote": "balances never go below zero"},
				 "text": "Nobody is overdrawn.", "category": "safety"}]}`}
		}
		values := llmtest.Values{
			"architecture": []string{"Writes go through the log"}, "hypotheses": 1, "because": "Nothing is checked on that line",
			"category": "durability", "pitfall": "crash-recovery", "promise.at": "", "promise.quote": "", "gap": "no test",
		}
		for subsystem, where := range map[string][2]string{
			"wal": {"wal/wal.go:18", "break"}, "lease": {"lease/lease.go:8", "expired := now > l.deadline"}, "dedup": {"dedup/dedup.go:11", "w.seen[id] = true"},
		} {
			if strings.Contains(call.Prompt, "under review: "+subsystem+"\n") {
				values["where"] = map[string]string{"at": where[0], "quote": where[1]}
				values["title"], values["claim"], values["name"] = "The model doubts "+subsystem, "The state of "+subsystem+" survives a restart", subsystem+"_state_survives"
			}
		}
		for key, value := range overrides {
			values[key] = value
		}
		return llmtest.Fill(call, values)
	}
}

func modelRequest(t *testing.T, overrides llmtest.Values) (planner.Request, *llmtest.Server) {
	t.Helper()
	repo, _ := ledgerRepo(t)
	server, cache := llmtest.New(t), t.TempDir()
	server.Respond(auditLedger(overrides))
	request := projectRequest(repo)
	request.Model = server.Model().With(llm.UserCache(func(string) string { return cache }), nil)
	return request, server
}

func TestModelsVerdictsAreHeldToTheInventory(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	request, _ := modelRequest(t, llmtest.Values{"gap": "none", "existing_tests": []string{"TestSecondRecordIsDropped", "TestInvented"}})
	result := draftSound(t, request)
	if result.Drafter != planner.DrafterModel || !strings.Contains(result.Plan.Architecture, "Writes go through the log") || strings.Contains(string(result.Markdown), "TestInvented") {
		t.Errorf("drafted by %s:\n%s", result.Drafter, result.Markdown)
	}
	// The test that it names exists, and reaches the log alone.
	for subsystem, verdict := range map[string]string{"wal": "covered", "lease": "partial", "dedup": "not covered"} {
		if row := rowAbout(t, result.Plan, "doubts "+subsystem); row.Verdict != verdict {
			t.Errorf("%s: got %+v, want %s", subsystem, row, verdict)
		}
	}
	text := string(result.Markdown)
	if !strings.Contains(text, "Acknowledged writes survive a crash") || strings.Contains(text, "overdrawn") {
		t.Errorf("want the claim whose quotation holds, and not the other:\n%s", text)
	}
}

func TestProposedClaimsAreReadBackAsTheMaintainers(t *testing.T) {
	t.Parallel()
	request, _ := modelRequest(t, nil)
	proposal, err := planner.ProposeClaims(t.Context(), request)
	const want = "## Durability\n\n- Acknowledged writes survive a crash. <!-- README.md:5: \"recovers every acknowledged write\" -->\n"
	if err != nil || string(proposal.Markdown) != want {
		t.Fatalf("got %+v, %v; want %q", proposal, err, want)
	}
	repo, _ := ledgerRepo(t)
	repo.Commit("Keep the claims", gittest.Files{"CLAIMS.md": string(proposal.Markdown)})
	request = projectRequest(repo)
	request.ClaimsFile = "CLAIMS.md"
	isKept := func(c plan.Claim) bool {
		return c.Text == "Acknowledged writes survive a crash" && c.Sources[0].Path == "CLAIMS.md" && c.Categories[0] == "durability"
	}
	if claims := draftSound(t, request).Plan.Claims; !slices.ContainsFunc(claims, isKept) {
		t.Errorf("the plan's claims are %+v", claims)
	}
}

func TestProjectDraftGoesOnFromTheCache(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	request, server := modelRequest(t, nil)
	request.Budget.Calls = 3
	first := draftSound(t, request)
	if !errors.Is(first.Unfinished, llm.ErrBudget) || server.Calls() != 3 || !strings.Contains(first.Plan.Author, "1 of 3") || !strings.Contains(first.Plan.NotCovered[0], "has not judged") {
		t.Fatalf("after %d calls: %v, by %s", server.Calls(), first.Unfinished, first.Plan.Author)
	}
	request.Previous = first.Markdown
	second := draftSound(t, request)
	if second.Unfinished != nil || server.Calls() != 5 || second.Usage.Calls != 2 || !strings.Contains(second.Plan.Author, "3 of 3") {
		t.Errorf("after %d calls: %v, by %s", server.Calls(), second.Unfinished, second.Plan.Author)
	}
}

func TestInterruptedProjectDraftPaysForNoAnswerTwice(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	request, server := modelRequest(t, nil)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	request.Progress = func(step string, done, _ int) {
		if strings.HasPrefix(step, "asking") && done == 2 {
			interrupt()
		}
	}
	if _, err := planner.Draft(ctx, request); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if result := draftSound(t, request); result.Usage.Calls != 1 || server.Calls() != 5 {
		t.Errorf("the second run made %d calls, of %d in all", result.Usage.Calls, server.Calls())
	}
}

func TestProjectFallsBackToRules(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	request, server := modelRequest(t, llmtest.Values{"where": map[string]string{"at": "wal/invented.go:3", "quote": "break"}})
	if result := draftSound(t, request); result.Drafter != planner.DrafterRules || !errors.Is(result.Fallback, llm.ErrBadReply) {
		t.Errorf("with invented code: drafted by %s, %v", result.Drafter, result.Fallback)
	}

	server.Respond(auditLedger(llmtest.Values{"oracle": "Logs look fine."}))
	request.Fresh = true
	byModel := draftSound(t, request)
	if byModel.Drafter != planner.DrafterModel || strings.Contains(string(byModel.Markdown), "Logs look fine") {
		t.Errorf("a vague oracle was not replaced:\n%s", byModel.Markdown)
	}

	server.Fail(http.StatusUnauthorized)
	request.Previous = byModel.Markdown
	before := server.Calls()
	if result := draftSound(t, request); !result.Kept || string(result.Markdown) != string(byModel.Markdown) || server.Calls() != before+1 {
		t.Errorf("in an outage: kept %v after %d calls", result.Kept, server.Calls()-before)
	}
}

func TestProjectFindingMayCiteInBackticksOrByRange(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, where := range []map[string]string{
		{"at": "`wal/wal.go:18`", "quote": "break"},
		{"at": "wal/wal.go:18-19", "quote": ""},
	} {
		request, _ := modelRequest(t, llmtest.Values{"where": where})
		hypotheses := draftSound(t, request).Plan.Hypotheses
		i := slices.IndexFunc(hypotheses, func(h plan.Hypothesis) bool { return h.Title == "The model doubts wal" })
		if i < 0 || !strings.Contains(hypotheses[i].Because, "`wal/wal.go:18`") {
			t.Errorf("%v: got %+v", where, hypotheses)
		}
	}
}

func TestAFaultInTheCodeOutranksOneThatALaterChangeCouldBring(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	request, server := modelRequest(t, nil)
	server.Respond(func(call llmtest.Call) llmtest.Response {
		if strings.Contains(call.Prompt, "under review: lease\n") {
			return auditLedger(llmtest.Values{"standing": "shown"})(call)
		}
		return auditLedger(llmtest.Values{"standing": "regression"})(call)
	})
	p := draftSound(t, request).Plan
	// No test reaches dedup, so its gap is the widest.
	if first, worst := p.Scenarios[0], rowAbout(t, p, "doubts lease"); first.Name != "lease_state_survives" || p.Coverage[0].Hypotheses[0] != worst.Hypotheses[0] {
		t.Errorf("the plan starts with %s, and its matrix with %+v", first.Name, p.Coverage[0])
	}
	if workload := p.Scenarios[0].Workload; strings.Contains(workload, "set-up") {
		t.Errorf("the model named no test to start from, but the workload is %q", workload)
	}
}

func TestAClaimThatWasWordedForAHypothesisIsInferred(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	request, _ := modelRequest(t, llmtest.Values{"promise.at": "README.md:1", "promise.quote": "Ledger"})
	for _, claim := range draftSound(t, request).Plan.Claims {
		if want := strings.HasPrefix(claim.Text, "The state of"); claim.Inferred != want {
			t.Errorf("%q: inferred is %v", claim.Text, claim.Inferred)
		}
	}
}
