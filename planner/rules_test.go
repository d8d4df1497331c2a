package planner_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

func function(name, body string) string {
	return "package p\n\nfunc " + name + "(n int) int {\n" + body + "\n}\n"
}

const guarded, unguarded = "\tif n < 0 {\n\t\treturn 0\n\t}\n\treturn use(n)", "\treturn use(n)"

func TestRulesDraftOnlyForAReason(t *testing.T) {
	skipIfShort(t)
	for name, tc := range map[string]struct {
		file, symbol, before, after string
		planned                     bool
	}{
		"a guard is dropped":   {"p/a.go", "Admit", guarded, unguarded, true},
		"in the data's log":    {"log/log.go", "AppendLog", guarded, unguarded, true},
		"in a logger of data":  {"p/txn_logger.go", "Admit", guarded, unguarded, true},
		"only names are risky": {"raft/leader.go", "ElectLeader", `return mark("a", n)`, `return mark("b", n)`, false},
		"in a logger":          {"p/logger.go", "Admit", guarded, unguarded, false},
		"in a metric":          {"p/a.go", "updateMetrics", guarded, unguarded, false},
		"in a test helper":     {"p/a.go", "newMockPeer", guarded, unguarded, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			request := changeRequest(t,
				gittest.Files{tc.file: function(tc.symbol, tc.before)}, gittest.Files{tc.file: function(tc.symbol, tc.after)})
			result, err := planner.Draft(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			if (result.Plan != nil) != tc.planned || strings.Contains(result.Lighter, "no all-clear") == tc.planned {
				t.Errorf("lighter %q, plan:\n%s", result.Lighter, result.Markdown)
			}
		})
	}
}

func TestEverySignalHasAShapeAndAProbe(t *testing.T) {
	for _, rule := range diffscope.SignalRules() {
		shape, ok := catalog.Default().Shape(rule.ID)
		if !ok || catalog.Default().Probe(rule.ID, "f", "x") == "" {
			t.Errorf("%s has no shape or no probe", rule.ID)
		}
		if strings.Contains(shape.Oracle, " base") {
			t.Errorf("%s holds a change to its base: %s", rule.ID, shape.Oracle)
		}
	}
}

func TestEveryShapeGivesASoundPlan(t *testing.T) {
	skipIfShort(t)
	shared := changeRequest(t, nil, unsynced)
	for _, shape := range catalog.Default().Shapes {
		t.Run(shape.Scenario, func(t *testing.T) {
			t.Parallel()
			request, scope := shared, *shared.Scope
			scope.Signals = slices.Clone(scope.Signals[:1])
			scope.Signals[0].ID, request.Scope = shape.Signals[0], &scope
			p := draftSound(t, request).Plan
			s := p.Scenarios[0]
			if s.Name != "append_"+shape.Scenario {
				t.Errorf("the first scenario is %s", s.Name)
			}
			said := []string{p.Techniques[0].Catches, p.Techniques[0].Cost, s.Observability}
			if s.Model != nil {
				said = append(said[:2], s.Model.History, s.Model.Reduction)
				wantText(t, s.Model.Model, "other(log state)")
			}
			for _, text := range said {
				if !strings.Contains(text, "`") || strings.Contains(text, "wal/log.go") {
					t.Errorf("%q names nothing of this change", text)
				}
			}
			if s.Technique == "Property testing" {
				t.Error("cases that are chosen by hand are called property testing")
			}
		})
	}
}

func TestAMaintainersClaimOnTheChangedCodeGetsAScenario(t *testing.T) {
	skipIfShort(t)
	const file = ".github/testplan-claims.md"
	base := gittest.Files{
		file:     "- [safety] NextTicket never hands out a number twice.\n- [durability] Backups survive a flood.\n",
		"p/a.go": function("NextTicket", "return mark(n, 1)"),
	}
	change := gittest.Files{"p/a.go": function("NextTicket", "return mark(n, 2)")}
	p := draft(t, base, change, planner.Request{ClaimsFile: file}).Plan
	if len(p.Scenarios) != 1 || p.Claims[0].Sources[0].Path != file {
		t.Fatalf("got:\n%s", p.Source())
	}
	wantText(t, p.Scenarios[0].Oracle, "never hands out a number twice")
}

func TestRequirementsAndBudgetsComeFromTheRepositoryAndTheScenario(t *testing.T) {
	skipIfShort(t)
	p := draft(t, gittest.Files{
		"go.mod":                   "module example.com/ledger\n\ngo 1.23\n\nrequire go.etcd.io/gofail v0.2.0\n",
		".github/workflows/ci.yml": "jobs:\n  test:\n    services:\n      db:\n        image: postgres:16\n",
		"wal/log_test.go": "package wal\n\nfunc startCluster() *Log { return nil }\n\n" +
			"func TestAppend(t *testing.T) {\n\tvar l *Log = startCluster()\n\tl.Append(nil)\n}\n",
	}, unsynced, planner.Request{}).Plan
	var got []string
	for _, need := range p.Environment {
		got = append(got, need.Name+" "+need.Version)
	}
	want := []string{
		"Go toolchain 1.23", "PostgreSQL 16", "`go.etcd.io/gofail` (failpoint library) as pinned",
		"`startCluster` (test helper) this repository's",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	wantText(t, p.Scenarios[0].Release, "not provided")
}

func TestTwoChangesToOneFunctionGetTargetsOfTheirOwn(t *testing.T) {
	skipIfShort(t)
	other := gittest.Files{"wal/log.go": strings.Replace(unsynced["wal/log.go"], "Write(record)", "Write(record[1:])", 1)}
	first, second := draft(t, nil, unsynced, planner.Request{}), draft(t, nil, other, planner.Request{})
	target := first.Plan.Scenarios[0].TargetFiles[0]
	// The same change again, once the first plan has been merged with its test unwritten.
	third := draft(t, gittest.Files{plan.Dir + "/earlier.md": string(first.Markdown)}, unsynced, planner.Request{})
	for _, result := range []*planner.Result{second, third} {
		if got := result.Plan.Scenarios[0].TargetFiles[0]; got == target || !strings.HasPrefix(got, "wal/") {
			t.Errorf("got %s beside %s", got, target)
		}
	}
}

func TestPromiseOnTheChangedFunctionIsQuoted(t *testing.T) {
	const promise = "// Append guarantees that an entry is durable before it returns.\n"
	before := function("Append", "l.file.Write(record)\n\tl.file.Sync()")
	before = strings.Replace(before, "func ", promise+"func ", 1)
	after := strings.Replace(before, "\n\tl.file.Sync()", "", 1)
	c := draft(t, gittest.Files{"wal/log.go": before}, gittest.Files{"wal/log.go": after}, planner.Request{}).Plan.Claims[0]
	if c.Inferred || !strings.Contains(c.Text, "durable before it returns") {
		t.Errorf("got %+v", c)
	}
}
