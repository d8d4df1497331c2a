package prove

import (
	"context"
	"encoding/json"
	"maps"
	"testing"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

const storeAtBase = `package kv

// Store keeps values, and caches those that are read.
type Store struct{ disk, cache map[string]string }

func (s *Store) Put(key, value string) {
	s.disk[key] = value
	delete(s.cache, key)
}

func (s *Store) Get(key string) string {
	if value, ok := s.cache[key]; ok {
		return value
	}
	s.cache[key] = s.disk[key]
	return s.disk[key]
}
`

const storeAtHead = `package kv

// Store keeps values, and caches those that are read.
type Store struct{ disk, cache map[string]string }

func (s *Store) Put(key, value string) {
	s.disk[key] = value
}

func (s *Store) Get(key string) string {
	if value, ok := s.cache[key]; ok {
		return value
	}
	s.cache[key] = s.disk[key]
	return s.disk[key]
}
`

var storeFiles = gittest.Files{
	"go.mod":   "module example.com/kv\n\ngo 1.21\n",
	"store.go": storeAtBase,
	"store_test.go": `//go:build !windows

package kv

import "testing"

func TestPutThenGet(t *testing.T) {
	s := openStore()
	s.Put("k", "v")
	if s.Get("k") != "v" {
		t.Fatal("the value is lost")
	}
}
`,
	"helpers_test.go": `package kv

func openStore() *Store { return &Store{disk: map[string]string{}, cache: map[string]string{}} }

func init() {
	warmUp()
}

func crashStore(s *Store) {
	clear(s.cache)
}
`,
}

// staleReadTest is left unformatted.
const staleReadTest = `package kv
import "testing"
func overwrite(t *testing.T, readFirst bool) {
s := openStore()
s.Put("k", "old")
if readFirst { s.Get("k") }
s.Put("k", "new")
if got := s.Get("k"); got != "new" { t.Fatalf("ORACLE: read %q after writing new", got) }
}
func TestOverwriteAfterRead(t *testing.T) { overwrite(t, true) }
func TestOverwriteUnread(t *testing.T) { overwrite(t, false) }
`

const writersReasoning = "the writer's own reasoning"

var staleRead = Subject{
	Warning: "W1", Scenario: "S1", Target: "stale_read_test.go", At: []string{"store.go:7"},
	Harm:  "Warning: After `Put`, `Get` returns the old value.\n",
	Steps: "Workload: Read a key, overwrite it, and read it again.\n",
}

var evict = []proposedEdit{{Path: "store.go", Old: "= value", New: "= value\n\tdelete(s.cache, key)"}}

// openChange commits base, and then head over it.
func openChange(t *testing.T, base, head gittest.Files) *change.Change {
	t.Helper()
	repo := gittest.New(t)
	commits := git.Range{Base: repo.Commit("Start", base), Head: repo.Commit("Change", head)}
	c, err := change.Open(t.Context(), repo.Open(), commits, change.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func openStoreChange(t *testing.T) *change.Change {
	return openChange(t, storeFiles, gittest.Files{"store.go": storeAtHead})
}

// writes is a reply with the test of a stale read, with some of its fields replaced.
func writes(replaced llmtest.Values) llmtest.Values {
	values := llmtest.Values{
		"analysis": writersReasoning, "expect": "fail", "path": "stale_read_test.go", "code": staleReadTest,
		"test": "TestOverwriteAfterRead", "control": "TestOverwriteUnread",
	}
	maps.Copy(values, replaced)
	return values
}

func reviews(verdict string) llmtest.Values {
	return llmtest.Values{"verdict": verdict, "reason": "It is " + verdict + ".", "fix_keeps_purpose": true}
}

// scriptedModel gives the replies in order, and fails the test if it is asked more or less often.
func scriptedModel(t *testing.T, replies ...llmtest.Values) *llmtest.Server {
	server := llmtest.New(t)
	next := make(chan llmtest.Values, len(replies))
	for _, reply := range replies {
		next <- reply
	}
	close(next)
	server.Respond(func(call llmtest.Call) llmtest.Response { return llmtest.Fill(call, <-next) })
	t.Cleanup(func() {
		if server.Calls() != len(replies) {
			t.Errorf("the model was asked %d times, want %d", server.Calls(), len(replies))
		}
	})
	return server
}

// runs reads one run from each letter.
func runs(letters string) proof.Runs {
	failed := func(kind proof.Failure, message, trace string) proof.Run {
		return proof.Run{Status: proof.Failed, Failure: kind, Message: message, Trace: trace}
	}
	kinds := map[rune]proof.Run{
		'p': {Status: proof.Passed},
		'o': failed(proof.Assertion, "stale_read_test.go:9: ORACLE: read old", ""),
		'a': failed(proof.Assertion, "stale_read_test.go:5: no leader", "\t/tree/store.go:7"),
		'c': failed(proof.Crash, "panic: nil map", "\t/tree/store.go:7 +0x1\n\t/tree/stale_read_test.go:5"),
		't': failed(proof.Crash, "panic: nil map", "\t/tree/stale_read_test.go:5\n\t/usr/local/go/src/x/store.go:1"),
		'h': failed(proof.Hang, "panic: test timed out", "\t/tree/store.go:12"),
		'r': failed(proof.Race, "data race\nORACLE: raced", "Previous write at store.go:7"),
		'l': failed(proof.Assertion, "Failed", "starting\nORACLE: read old\n1 test failed"),
		'q': failed(proof.Assertion, "no leader", "    # ORACLE: is checked below\n    ORACLE: in a docstring"),
		'b': {Status: proof.Unbuilt, Message: "undefined: openStor"},
		's': {Status: proof.Skipped},
		'u': {Status: proof.Unready, Message: "go is not installed"},
	}
	var all proof.Runs
	for _, letter := range letters {
		all = append(all, kinds[letter])
	}
	return all
}

// trial is the letters of a test's and its control's runs, on the change and on the base.
type trial struct{ head, base, controlHead, controlBase string }

func (tr trial) results(request proof.Request) []proof.Result {
	return []proof.Result{
		{Test: request.Tests[0], Command: "go test", Head: runs(tr.head), Base: runs(tr.base)},
		{Test: request.Tests[1], Head: runs(tr.controlHead), Base: runs(tr.controlBase)},
	}
}

// driveStored drives a state as the service does: it is stored and loaded again around every run.
func driveStored(t *testing.T, p *Prover, subject Subject, trials ...trial) *State {
	t.Helper()
	s := p.Start(subject, "Stop evicting on write")
	for {
		request, err := p.Advance(context.Background(), s)
		if err != nil {
			t.Fatal(err)
		}
		s = reloaded(t, s)
		if request == nil {
			break
		}
		if len(trials) == 0 {
			t.Fatalf("one run too many, at the step %s", s.Step)
		}
		if err := p.Record(s, trials[0].results(*request)); err != nil {
			t.Fatal(err)
		}
		s, trials = reloaded(t, s), trials[1:]
	}
	if len(trials) > 0 {
		t.Errorf("%d runs were not asked for", len(trials))
	}
	return s
}

func reloaded(t *testing.T, s *State) *State {
	t.Helper()
	data, err := json.Marshal(s)
	if err != nil {
		t.Fatal(err)
	}
	var stored State
	if err := json.Unmarshal(data, &stored); err != nil {
		t.Fatal(err)
	}
	return &stored
}
