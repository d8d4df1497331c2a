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

func TestProjectMatrixFollowsWhatTestsDo(t *testing.T) {
	t.Parallel()
	repo, _ := ledgerRepo(t)
	p := draftSound(t, projectRequest(repo)).Plan
	var order []string
	for _, want := range []struct{ function, verdict, gap, test, recommended string }{
		{"IsDuplicate", "not covered", "no test", "none", "S1"},
		{"RenewLease", "partial", "no fault-injection variant", "TestRenewLease", "S2"},
		{"RecoverEntries", "covered", "none", "TestRecoverStopsAtTheTail", "none needed"},
	} {
		row := rowAbout(t, p, want.function)
		if row.Verdict != want.verdict || row.Gap != want.gap || !strings.Contains(row.Tests, want.test) || row.Recommended != want.recommended {
			t.Errorf("%s: got %+v, want %+v", want.function, row, want)
		}
		order = append(order, row.Hypotheses[0])
	}
	if len(p.Coverage) != 3 || p.Coverage[0].Hypotheses[0] != order[0] || p.Coverage[2].Hypotheses[0] != order[2] || len(p.Scenarios) != 2 {
		t.Errorf("want three rows, the worst gap first, and two scenarios; got %+v and %d", p.Coverage, len(p.Scenarios))
	}
	recovery := p.Claims[slices.IndexFunc(p.Claims, func(c plan.Claim) bool { return c.ID == p.Coverage[2].Claims[0] })]
	if recovery.Inferred || recovery.Sources[0].Path != "README.md" {
		t.Errorf("the README's promise is not the claim on recovery: %+v", recovery)
	}
	inventory := fmt.Sprint(p.Inventory)
	for _, want := range []string{"`TestSecondRecordIsDropped` (`wal/wal_test.go:7`), fault-injection", "Failures under corruption", "ci.yml:1`, CI workflow", "race detector"} {
		if !strings.Contains(inventory, want) {
			t.Errorf("the inventory lacks %q: %s", want, inventory)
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
		{in: "RecoverEntries", out: "replayAll"},
		{scope: planner.ProjectScope{Include: []string{"**/*.go"}}, in: "RecoverEntries", out: "replayAll"},
		{scope: planner.ProjectScope{Include: []string{".", "examples"}}, in: "replayAll"},
		{scope: planner.ProjectScope{Include: []string{"lease/"}}, in: "RenewLease", out: "IsDuplicate"},
		{scope: planner.ProjectScope{Exclude: []string{"dedup"}, Ignore: []string{"absent"}}, in: "RenewLease", out: "IsDuplicate"},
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
		titles := fmt.Sprint(draftSound(t, request).Plan.Hypotheses)
		if !strings.Contains(titles, tc.in) || tc.out != "" && strings.Contains(titles, tc.out) {
			t.Errorf("%+v: want %s and not %q in %s", tc.scope, tc.in, tc.out, titles)
		}
	}
}

func TestProjectRedraftKeepsEditsAndReportsGaps(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	repo, files := ledgerRepo(t)
	request := projectRequest(repo)
	first := draftSound(t, request)
	request.Previous, request.Date = first.Markdown, request.Date.AddDate(0, 1, 0)
	if again := draftSound(t, request); string(again.Markdown) != string(first.Markdown) || len(again.Gaps.Opened)+len(again.Gaps.Closed) > 0 {
		t.Errorf("nothing changed, but the plan did: %+v\n%s", again.Gaps, again.Markdown)
	}

	repo.Commit("Test leases under a restart, and recovery no more", gittest.Files{
		"lease/lease_test.go": strings.Replace(files["lease/lease_test.go"], "defer killHolder()", "restartHolder()", 1),
		"wal/wal_test.go":     "package wal\n",
	})
	const edit = "Drop the reply at the proxy"
	request.Previous = []byte(strings.NewReplacer("**Status:** draft", "**Status:** reviewed", "Drop the reply after the effect", edit).Replace(string(first.Markdown)))
	second := draftSound(t, request)
	if second.Plan.Status != "reviewed" || !strings.Contains(second.Plan.Scenario("S1").Faults, edit) {
		t.Errorf("an edit was lost:\n%s", second.Markdown)
	}
	for function, gaps := range map[string][]string{"RenewLease": second.Gaps.Closed, "RecoverEntries": second.Gaps.Opened} {
		id := rowAbout(t, first.Plan, function).Hypotheses[0]
		if now := rowAbout(t, second.Plan, function).Hypotheses[0]; now != id || len(gaps) != 1 || !strings.HasPrefix(gaps[0], id+" (was ") {
			t.Errorf("%s was %s and is %s, with the changes %q", function, id, now, gaps)
		}
	}
}

func TestLargeMatrixIsSplitAndKeepsTheMaintainersClaims(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	repo, _ := ledgerRepo(t)
	for _, tc := range []struct {
		kept  int
		split bool
	}{{47, false}, {48, true}} {
		var claims strings.Builder
		for i := range tc.kept {
			fmt.Fprintf(&claims, "- Account number %d has an ordered history (ordering)\n", i)
		}
		repo.Commit("Keep claims", gittest.Files{"CLAIMS.md": claims.String()})
		request := projectRequest(repo)
		request.ClaimsFile, request.Project.Exclude = "CLAIMS.md", []string{"lease"}
		p := draftSound(t, request).Plan
		if len(p.Claims) != tc.kept+2 || (len(p.ClaimCoverage) == len(p.Claims)) != tc.split {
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
