package planner_test

import (
	"maps"
	"path"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/planner"
)

func draftSaying(t *testing.T, base gittest.Files, values llmtest.Values) *planner.Result {
	t.Helper()
	respond := func(call llmtest.Call) llmtest.Response { return llmtest.Fill(call, values) }
	return draft(t, base, unsynced, planner.Request{Model: planner.NewModel("own", 0, answering(respond))})
}

func TestModelsOwnWordsFillTheMethodsSections(t *testing.T) {
	result := draftSaying(t, nil, llmtest.Values{
		"untested": []string{"Appends from two goroutines"}, "faults": "Call `cutThePower`, then restart.",
		"adequacy": "The copy in S3 is deleted first, so only the log can supply a value.",
	})
	p, s := result.Plan, result.Plan.Scenarios[0]
	if len(p.Techniques) != 1 || len(result.Findings) > 0 || result.Usage.Calls != 1 {
		t.Errorf("got the techniques %v and the findings %v in %d calls", p.Techniques, result.Findings, result.Usage.Calls)
	}
	wantText(t, p.Techniques[0].Catches, p.Hypotheses[0].Title)
	wantText(t, s.Model.History+s.Model.Reduction, "each value and its acknowledgement", "one client, one value")
	wantText(t, s.Model.Nemesis, "power loss; landing evidence: The restarted process logs a recovery")
	wantText(t, s.Faults, "Call cutThePower, then restart.")
	wantText(t, strings.Join(p.OpenQuestions, "\n"), "not found in the repository: cutThePower")
	if got := strings.Join(p.NotCovered, "\n"); got != "Appends from two goroutines." {
		t.Errorf("§8 says: %s", got)
	}
}

func TestScenarioThatLeavesSomethingToChanceIsRepeated(t *testing.T) {
	skipIfShort(t)
	for want, values := range map[string]llmtest.Values{
		"3 runs":  {},
		"20 runs": {"workload": "Four clients append concurrently."},
		"30 min":  {"technique": "fuzzing"},
	} {
		maps.Copy(values, llmtest.Values{"deterministic": true})
		wantText(t, draftSaying(t, nil, values).Plan.Scenarios[0].Hardening, want)
	}
}

func TestTestToStartFromIsChosenOrRelated(t *testing.T) {
	skipIfShort(t)
	base := maps.Clone(store)
	base["wal/log_test.go"] = "package wal\n\nfunc TestName(t *testing.T) { new(Log).Append(nil) }\n\n" +
		"func TestReopen(t *testing.T) {}\n\nfunc TestPowerLoss(t *testing.T) {}\n"
	for want, values := range map[string]llmtest.Values{
		"TestReopen":    {"start_from": "TestReopen"},
		"TestPowerLoss": {"start_from": "TestInvented", "trigger": "A power loss follows an append."},
		"":              {},
	} {
		_, got, _ := strings.Cut(draftSaying(t, base, values).Plan.Scenarios[0].Skeletons[0].Code, "Start from ")
		if got, _, _ = strings.Cut(got, " "); got != want {
			t.Errorf("starts from %q, want %q", got, want)
		}
	}
}

func TestNeedsThatTheRepositoryHasArePointedTo(t *testing.T) {
	skipIfShort(t)
	result := draftSaying(t, gittest.Files{
		"tests/rig/rig.go":      "package rig\n\nfunc MakeCluster() {}\n",
		"tests/e2e/put_test.go": "package e2e\n\nfunc TestPutEndToEnd(t *testing.T) {}\n",
	}, llmtest.Values{"needs": []string{"MakeCluster", "e2e", "strace"}, "start_from": "TestPutEndToEnd"})
	wantText(t, string(result.Markdown),
		"| `MakeCluster` | this repository's | S1 | see `tests/rig/rig.go` |",
		"| `e2e` | this repository's | S1 | see `tests/e2e` |", "| strace | any | S1 |",
		"Start from TestPutEndToEnd in tests/e2e/put_test.go", "1 new test on the set-up of `TestPutEndToEnd`")
}

func TestServerThatTheCodeOnlyTalksToIsNotTheRepositorys(t *testing.T) {
	skipIfShort(t)
	result := draftSaying(t, gittest.Files{
		"stubs/zk/client.pyi":  "def connect() -> None: ...\n",
		"backup/restore.go":    "package backup\n\ntype Job struct{}\n\nfunc (Job) pg_dump() {}\n",
		"backup/setup_test.go": "package backup\n\n// This needs CockroachDB.\n",
	}, llmtest.Values{"needs": []string{"zk", "pg_dump", "CockroachDB"}})
	wantText(t, string(result.Markdown), "| zk | any | S1 |", "| pg_dump | any | S1 |", "| CockroachDB | any | S1 |")
}

func TestStandInForAServerGivesItNoVersion(t *testing.T) {
	skipIfShort(t)
	for image, want := range map[string]string{"redis:7.2": "7.2", "valkey/valkey:8": "any"} {
		base := gittest.Files{".github/workflows/ci.yml": "services:\n  db:\n    image: " + image + "\n"}
		wantText(t, string(draftSaying(t, base, nil).Markdown), "| Redis | "+want+" | S1 |")
	}
}

func TestTargetLiesInTheModuleOfItsHarness(t *testing.T) {
	skipIfShort(t)
	for want, base := range map[string]gittest.Files{
		"rig": {"go.mod": "module m\n", "rig/go.mod": "module m/rig\n", "rig/rig.go": "package rig\n"},
		"wal": {"go.mod": "module m\n", "rig/rig.go": "package rig\n"},
	} {
		p := draftSaying(t, base, llmtest.Values{"needs": []string{"rig"}, "start_from": ""}).Plan
		if got := p.Scenarios[0].TargetFiles[0]; path.Dir(got) != want {
			t.Errorf("the target is %s, want one in %s", got, want)
		}
	}
}

func TestFailureThatTheBaseHasTooIsNotHeldAgainstTheChange(t *testing.T) {
	skipIfShort(t)
	confidence := draftSaying(t, nil, llmtest.Values{"on_change": "fail", "verdict": "preexisting"}).Plan.Confidence
	if strings.Contains(confidence, "Confidence is low") || !strings.Contains(confidence, "expected on the base") {
		t.Errorf("§7d says: %s", confidence)
	}
}

func TestScenarioDroppedForItsLengthLeavesItsStepsAndOracle(t *testing.T) {
	skipIfShort(t)
	p := draftSaying(t, nil, llmtest.Values{
		"scenarios": 4, "on_change": "pass", "workload": strings.Repeat("Append one more value. ", 30),
		"oracle": "Each acknowledged value is read back exactly once.",
	}).Plan
	wantText(t, strings.Join(p.OpenQuestions, "\n"), "Hypothesis with no scenario yet",
		"Workload: Append one more value.", "Oracle: Each acknowledged value is read back")
}
