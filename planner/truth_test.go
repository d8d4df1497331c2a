package planner_test

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// draftEdit drafts, by rules, the change that replaces some text in one file of the base.
func draftEdit(t *testing.T, base gittest.Files, file, before, after string) *plan.Plan {
	t.Helper()
	return draft(t, base, gittest.Files{file: strings.Replace(base[file], before, after, 1)}, planner.Request{}).Plan
}

func TestRulesRuleNoPitfallOut(t *testing.T) {
	result := draft(t, nil, unsynced, planner.Request{})
	wantText(t, string(result.Markdown), "the rules do not look for them")
	walk := result.Plan.Pitfalls
	wantText(t, walk[1].Reason, "the kind of edit at `wal/log.go:")
	for _, row := range walk {
		if row.Applies == plan.No {
			t.Errorf("the rules ruled out %v", row.Pitfalls)
		}
	}
	wantText(t, walk[len(walk)-1].Reason, "no rule matched", "no all-clear")
}

const termCheck = "m.Term > n.currentTerm() || n.currentState() != Follower"

func TestOperandAddedBesideATermCheckIsVaried(t *testing.T) {
	base := gittest.Files{"p/a.go": "package p\n\nfunc (n *Node) receive(m Message) {\n\tif " + termCheck +
		" {\n\t\tn.stepDown()\n\t}\n}\n"}
	p := draftEdit(t, base, "p/a.go", termCheck, termCheck+" && !n.transferring")
	wantText(t, p.Scenarios[0].Workload, "a higher term", "each operand of the expression at line 4")
	wantText(t, p.Adequacy[0].Why, "Each operand of the expression at line 4")

	s := p.Scenarios[0]
	if said := p.Confidence + s.Observability + s.Model.Nemesis; s.Faults != "None." || strings.Contains(said, "landing") {
		t.Errorf("the faults are %q, and the plan says: %s", s.Faults, said)
	}
}

func TestSentenceThatOpensWithALongSubjectHasACapital(t *testing.T) {
	request := changeRequest(t, nil, unsynced)
	signal := &request.Scope.Signals[0]
	signal.ID, signal.Subject = "integer-narrowed", strings.Repeat("a + ", 20)+"b"
	p := draftSound(t, request).Plan
	for _, text := range []string{p.Claims[0].Text, p.Hypotheses[0].Title, p.Adequacy[0].Why} {
		wantText(t, text, "The expression at line")
	}
}

const (
	syncCall  = "\ts.wal.Sync()\n"
	lockCalls = "\ts.mu.RLock()\n\tdefer s.mu.RUnlock()\n"
)

// keyValueStore has a test that calls both of its methods, and is named for neither.
func keyValueStore(putComment, readme string) gittest.Files {
	return gittest.Files{
		"README.md": "# kv\n\nkv is a small key-value store with a write-ahead log.\n\n" + readme + "\n",
		"kv.go": "package kv\n\ntype Store struct {\n\tmu sync.RWMutex\n\twal *os.File\n\tm map[string]string\n}\n\n" +
			"// Put stores v. " + putComment + "\nfunc (s *Store) Put(k, v string) {\n\ts.mu.Lock()\n\tdefer s.mu.Unlock()\n" +
			"\ts.wal.WriteString(k + v)\n" + syncCall + "\ts.m[k] = v\n}\n\n" +
			"func (s *Store) Get(k string) string {\n" + lockCalls + "\treturn s.m[k]\n}\n",
		"kv_test.go": "package kv\n\nfunc TestRoundTrip(t *testing.T) {\n\ts := &Store{}\n\ts.Put(`a`, `b`)\n\ts.Get(`a`)\n}\n",
	}
}

func TestRulesUseWhatTheScopeKnows(t *testing.T) {
	p := draftEdit(t, keyValueStore("", ""), "kv.go", lockCalls, "")
	wantText(t, p.Architecture, "`Get` is itself part of the public API")
	wantText(t, p.Scenarios[0].Workload, "under the race detector.")
	wantText(t, p.Scenarios[0].Skeletons[0].Code, "Start from TestRoundTrip")
	wantText(t, p.Confidence, "landing evidence", "Fault: pause")
}

func TestPromiseAboutTheChangedFunctionIsNotInferred(t *testing.T) {
	skipIfShort(t)
	const durable = " returns, the value is durable and survives a crash."
	for _, tc := range []struct {
		comment, readme, want string
		inferred              bool
	}{
		{comment: "It never returns before the write is durable.", want: "Put never returns before"},
		{readme: "Once Put" + durable, want: "Once Put returns"},
		{readme: "Once Backup" + durable, want: "What `Put` reports", inferred: true},
	} {
		claim := draftEdit(t, keyValueStore(tc.comment, tc.readme), "kv.go", syncCall, "").Claims[0]
		if claim.Inferred != tc.inferred || !strings.HasPrefix(claim.Text, tc.want) {
			t.Errorf("got %+v, want %+v", claim, tc)
		}
	}
}

func TestAConstructorIsNamedWithItsType(t *testing.T) {
	request := changeRequest(t, nil, unsynced)
	signal, symbol := &request.Scope.Signals[0], &request.Scope.Symbols[0]
	signal.Path, signal.Symbol, symbol.Path, symbol.Name = "src/log.rs", "new", "src/log.rs", "new"
	result, err := planner.Draft(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, result.Plan.Hypotheses[0].Title, "`Log.new`")
}
