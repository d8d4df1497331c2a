package planner_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

func ledgerRepo(t *testing.T) (*gittest.Repo, gittest.Files) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/project.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := gittest.Files{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	repo := gittest.New(t)
	repo.Commit("Start", files)
	return repo, files
}

func projectRequest(repo *gittest.Repo) planner.Request {
	return planner.Request{Mode: plan.ProjectWide, Dir: repo.Dir, Date: time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)}
}

// draftSound drafts a plan, which must have no finding but on its number of techniques.
func draftSound(t *testing.T, request planner.Request) *planner.Result {
	t.Helper()
	result, err := planner.Draft(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range result.Findings {
		if finding.Rule != "technique-count" {
			t.Errorf("line %d: %s: %s", finding.Line, finding.Rule, finding.Message)
		}
	}
	return result
}

// rowAbout returns the matrix row of the hypothesis whose title has the text.
func rowAbout(t *testing.T, p *plan.Plan, text string) plan.CoverageRow {
	t.Helper()
	for _, h := range p.Hypotheses {
		for _, row := range p.Coverage {
			if strings.Contains(h.Title, text) && slices.Contains(row.Hypotheses, h.ID) {
				return row
			}
		}
	}
	t.Fatalf("no row is about %s in:\n%s", text, plan.Render(p))
	return plan.CoverageRow{}
}

func TestRulesQuoteAProjectsClaimsAndJudgeNoTest(t *testing.T) {
	t.Parallel()
	repo, _ := ledgerRepo(t)
	p := draftSound(t, projectRequest(repo)).Plan
	var claims []string
	for _, claim := range p.Claims {
		claims = append(claims, fmt.Sprint(claim.Sources[0].Path, " ", claim.Inferred))
	}
	if want := []string{"README.md false", "lease/lease.go false"}; !slices.Equal(claims, want) {
		t.Errorf("the claims come from %q, want %q", claims, want)
	}
	if len(p.Hypotheses)+len(p.Scenarios) > 0 {
		t.Errorf("rules guessed at %+v", p.Hypotheses)
	}
	for _, row := range p.Coverage {
		if row.Verdict != "unknown" {
			t.Errorf("rules judged %+v", row)
		}
	}
	if questions := fmt.Sprint(p.OpenQuestions); !strings.Contains(questions, "TESTPLAN_MODEL") {
		t.Errorf("the plan does not say how to get more: %s", questions)
	}
	inventory := fmt.Sprint(p.Inventory)
	for _, want := range []string{"`TestSecondRecordIsDropped` (`wal/wal_test.go:7`), fault-injection", "Failures under corruption", "ci.yml:1`, CI workflow", "race detector"} {
		if !strings.Contains(inventory, want) {
			t.Errorf("the inventory lacks %q: %s", want, inventory)
		}
	}
}

func TestAProjectThatPromisesNothingGetsAnInventory(t *testing.T) {
	t.Parallel()
	repo, _ := ledgerRepo(t)
	repo.Git("rm", "-r", "README.md", "lease")
	repo.Commit("Promise nothing", nil)
	p := draftSound(t, projectRequest(repo)).Plan
	if len(p.Claims)+len(p.Hypotheses)+len(p.Scenarios) > 0 || len(p.Inventory) == 0 {
		t.Errorf("want an inventory and no guess:\n%s", p.Source())
	}
}

func TestRulesKeepAProjectPlansScenariosUnlessAskedToStartAfresh(t *testing.T) {
	t.Parallel()
	repo, _ := ledgerRepo(t)
	for _, drafter := range []string{planner.DrafterRules, planner.DrafterModel} {
		earlier, err := plan.Parse([]byte(plantest.Project))
		if err != nil {
			t.Fatal(err)
		}
		earlier.Origin.Drafter = drafter
		request := projectRequest(repo)
		request.Previous = plan.Render(earlier)
		for _, request.Fresh = range []bool{false, true} {
			result, err := planner.Draft(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			isSame := string(result.Markdown) == string(request.Previous)
			if isSame == request.Fresh || result.Kept != isSame || len(result.Gaps.Closed) > 0 {
				t.Errorf("by %s, fresh %v: unchanged %v, gaps %+v", drafter, request.Fresh, isSame, result.Gaps)
			}
		}
	}
}

func TestAProjectPlanKnowsWhatMergedPlansGuard(t *testing.T) {
	t.Parallel()
	test := plan.Test{Name: "TestRecoverStopsAtTheTail"}
	for _, tc := range []struct {
		results       []plan.Result
		verdict, says string
	}{
		{nil, "unknown", "no result is recorded"},
		{[]plan.Result{{Test: test, Outcome: "not-run"}}, "unknown", "did not run"},
		{[]plan.Result{{Test: test, Outcome: "reproduced", HeadRuns: 3, HeadFailures: 3}}, "unknown", "failed 3 of 3"},
		{[]plan.Result{{Test: test, Outcome: "passes", HeadRuns: 3, TestHash: "0ld"}}, "unknown", "before its file changed"},
		{[]plan.Result{{Test: test, Outcome: "passes", HeadRuns: 3}}, "covered", "result: passed"},
	} {
		repo, _ := ledgerRepo(t)
		repo.Commit("Merge a plan", gittest.Files{plan.Dir + "/wal-4.md": string(plan.Render(&plan.Plan{
			Slug: "wal-4", Claims: []plan.Claim{{ID: "C1", Text: "A torn record is never replayed", Categories: []string{"durability"}}},
			Scenarios: []plan.Scenario{{
				ID: "S1", Name: "torn", Falsifies: []string{"C1"}, CoveredBy: "`" + test.Name + "`", Results: tc.results,
			}},
		}))})
		rows := draftSound(t, projectRequest(repo)).Plan.Coverage
		i := slices.IndexFunc(rows, func(row plan.CoverageRow) bool { return strings.Contains(row.Tests, test.Name) })
		if i < 0 || rows[i].Verdict != tc.verdict || !strings.Contains(rows[i].Tests, tc.says) {
			t.Errorf("want %s and %q, got %+v", tc.verdict, tc.says, rows)
		}
	}
}

func TestProjectScope(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	repo, _ := ledgerRepo(t)
	for _, tc := range []struct {
		scope            planner.ProjectScope
		in, out, refusal string
	}{
		{in: "`wal`", out: "examples"},
		{scope: planner.ProjectScope{Include: []string{"**/*.go"}}, in: "`wal`", out: "examples"},
		{scope: planner.ProjectScope{Include: []string{".", "examples"}}, in: "examples"},
		{scope: planner.ProjectScope{Include: []string{"lease/"}}, in: "`lease`", out: "dedup"},
		{scope: planner.ProjectScope{Exclude: []string{"dedup"}, Ignore: []string{"absent"}}, in: "`lease`", out: "dedup"},
		{scope: planner.ProjectScope{Exclude: []string{"dedupe"}}, refusal: `"dedupe" matches no committed file`},
		{scope: planner.ProjectScope{Include: []string{"[wal"}}, refusal: "not a valid glob"},
		{scope: planner.ProjectScope{Exclude: []string{"**"}}, refusal: "no production code in scope"},
	} {
		request := projectRequest(repo)
		request.Project = tc.scope
		if tc.refusal != "" {
			if _, err := planner.Draft(t.Context(), request); err == nil || !strings.Contains(err.Error(), tc.refusal) {
				t.Errorf("%+v: got %v, want %q", tc.scope, err, tc.refusal)
			}
			continue
		}
		titles, _, _ := strings.Cut(draftSound(t, request).Plan.Scope, "Out of scope")
		if !strings.Contains(titles, tc.in) || tc.out != "" && strings.Contains(titles, tc.out) {
			t.Errorf("%+v: want %s and not %q in %s", tc.scope, tc.in, tc.out, titles)
		}
	}
}

func TestProjectRedraftKeepsEditsAndReportsGaps(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	request, server := modelRequest(t, llmtest.Values{"faults": "Drop the reply after the effect"})
	first := draftSound(t, request)
	request.Previous, request.Date = first.Markdown, request.Date.AddDate(0, 1, 0)
	if again := draftSound(t, request); string(again.Markdown) != string(first.Markdown) || len(again.Gaps.Opened)+len(again.Gaps.Closed) > 0 {
		t.Errorf("nothing changed, but the plan did: %+v\n%s", again.Gaps, again.Markdown)
	}

	server.Respond(auditLedger(llmtest.Values{
		"faults": "Drop the reply after the effect", "gap": "none", "existing_tests": []string{"TestSecondRecordIsDropped"},
	}))
	request.Fresh = true
	const edit = "Drop the reply at the proxy"
	edited := strings.Replace(string(first.Markdown), "**Faults:** Drop the reply after the effect", "**Faults:** "+edit, 1)
	request.Previous = []byte(strings.Replace(edited, "**Status:** draft", "**Status:** reviewed", 1))
	second := draftSound(t, request)
	if second.Plan.Status != "reviewed" || !strings.Contains(string(second.Markdown), edit) {
		t.Errorf("an edit was lost:\n%s", second.Markdown)
	}
	id := rowAbout(t, first.Plan, "doubts wal").Hypotheses[0]
	if closed := second.Gaps.Closed; len(closed) != 1 || !strings.HasPrefix(closed[0], id+" (was partial, now covered)") {
		t.Errorf("the gaps that closed are %q, want that of %s", closed, id)
	}
}

func TestLargeMatrixIsSplitAndKeepsTheMaintainersClaims(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	repo, _ := ledgerRepo(t)
	for _, tc := range []struct {
		kept  int
		split bool
	}{{48, false}, {49, true}} {
		var claims strings.Builder
		for i := range tc.kept {
			fmt.Fprintf(&claims, "- Account number %d has an ordered history (ordering)\n", i)
		}
		repo.Commit("Keep claims", gittest.Files{"CLAIMS.md": claims.String()})
		request := projectRequest(repo)
		request.ClaimsFile, request.Project.Exclude = "CLAIMS.md", []string{"lease"}
		p := draftSound(t, request).Plan
		if len(p.Claims) != tc.kept+1 || (len(p.ClaimCoverage) == len(p.Claims)) != tc.split {
			t.Errorf("%d claims of the maintainers give %d in all, and %d summary rows", tc.kept, len(p.Claims), len(p.ClaimCoverage))
		}
	}
}

func TestCancelledProjectDraftIsNoResult(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	repo, _ := ledgerRepo(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request := projectRequest(repo)
	request.Progress = func(string, int, int) { cancel() }
	if result, err := planner.Draft(ctx, request); !errors.Is(err, context.Canceled) || result != nil {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestChangesReuseOnlyAPlanReviewedAtTheirBase(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	repo, files := ledgerRepo(t)
	const wording = "A restart recovers each acknowledged deposit"
	drafted := strings.Replace(string(draftSound(t, projectRequest(repo)).Markdown), "| The log guarantees that a restart after a crash recovers every acknowledged write |", "| "+wording+" |", 1)
	reviewed := strings.Replace(drafted, "**Status:** draft", "**Status:** reviewed", 1)
	for i, tc := range []struct {
		base, head string
		reused     bool
	}{{drafted, drafted, false}, {drafted, reviewed, false}, {reviewed, reviewed, true}} {
		base := repo.Commit("Plan", gittest.Files{planner.ProjectPath: tc.base, "wal/wal.go": files["wal/wal.go"], "round": fmt.Sprint(i)})
		head := repo.Commit("Recover past a damaged record", gittest.Files{planner.ProjectPath: tc.head, "wal/wal.go": strings.Replace(files["wal/wal.go"], "break", "continue", 1)})
		scope, err := diffscope.Analyze(t.Context(), diffscope.Request{Dir: repo.Dir, Base: base, Head: head})
		if err != nil {
			t.Fatal(err)
		}
		p := draftSound(t, planner.Request{Dir: repo.Dir, Scope: scope, NoLighter: true}).Plan
		linked := strings.Contains(p.Architecture, "](project-wide.md#0-architectural-summary)") && strings.Contains(p.SUTModel, "](project-wide.md#2-sut-model)")
		shared := slices.ContainsFunc(p.Claims, func(c plan.Claim) bool { return c.Text == wording && c.Sources[0].Path == "README.md" })
		if linked != tc.reused || shared != tc.reused {
			t.Errorf("case %d: linked %v and shared %v, want %v:\n%s", i, linked, shared, tc.reused, plan.Render(p))
		}
	}
}
