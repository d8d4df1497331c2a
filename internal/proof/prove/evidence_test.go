package prove

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

// checkWriterSees checks the writer's first prompt.
func checkWriterSees(t *testing.T, p *Prover, subject Subject, shown, hidden []string) {
	t.Helper()
	model := scriptedModel(t, givesUp)
	p.Model = model.Model()
	driveStored(t, p, subject)
	prompt := model.Received("prove_write")[0].Prompt
	for _, text := range shown {
		if !strings.Contains(prompt, text) {
			t.Errorf("the writer was not shown %q:\n%s", text, prompt)
		}
	}
	for _, text := range hidden {
		if strings.Contains(prompt, text) {
			t.Errorf("the writer was shown %q:\n%s", text, prompt)
		}
	}
}

func TestTheWriterSeesOnlyHelpersThatBearOnTheWarning(t *testing.T) {
	c := openChange(t, gittest.Files{"store.go": storeAtBase, "store_test.go": `package kv

import "testing"

func TestPutThenGet(t *testing.T) {
	r := newRig()
	defer r.Close()
	r.Put("k", "v")
}

func newRig() *rig { return &rig{} }

type rig struct{ Store }

func (r *rig) Close() {}

func (r *rig) Restart() {}

type slowDisk struct{}

func (slowDisk) Close() {}

func (slowDisk) Sync() {}

func wantValue() {}

func oldValue() {}

func parseManifest() {}
`}, gittest.Files{"store.go": storeAtHead})
	checkWriterSees(t, &Prover{Change: c}, staleRead,
		[]string{"func (r *rig) Close()", "func (r *rig) Restart()", "func oldValue()"},
		[]string{"(slowDisk)", "parseManifest", "wantValue"})
}

func TestTheWriterSeesTheHooksOfAScriptsTests(t *testing.T) {
	c := openChange(t, gittest.Files{"src/store.js": "export function put() {}\n", "test/store.test.js": `
import {put} from '../src/store.js';

describe('store', () => {
  beforeEach(() => {
    emptyTheDisk();
  });

  it('returns the new value', () => {
    put();
  });
});
`}, gittest.Files{"src/store.js": "export function put() { forget(); }\n"})
	subject := Subject{Warning: "W1", Harm: staleRead.Harm, At: []string{"src/store.js:1"}}
	checkWriterSees(t, &Prover{Change: c}, subject, []string{"emptyTheDisk()", "returns the new value"}, nil)
}

func TestTheWriterIsToldHowItsTestIsRun(t *testing.T) {
	p := &Prover{Change: openStoreChange(t), Settings: proof.Settings{
		Setup: []string{"make generate"}, Services: []proof.Service{{Start: "cache-server --port 7000"}},
		Env: map[string]string{"STORE_URL": "a private value"},
		Commands: []proof.Command{
			{Paths: []string{"e2e"}, Test: "run-e2e"},
			{Paths: []string{"*_test.go"}, Build: "build-one", Test: "run-one"},
		},
	}}
	checkWriterSees(t, p, staleRead,
		[]string{"make generate", "cache-server --port 7000", "STORE_URL", "build-one", "run-one"},
		[]string{"a private value", "run-e2e"})
}

func TestTheWriterSeesWhatAJavaTestInherits(t *testing.T) {
	const code, tests = "store/src/main/java/kv/Store.java", "store/src/test/java/kv/"
	c := openChange(t, gittest.Files{
		"pom.xml": "<project>junit-jupiter</project>\n", "store/pom.xml": "<project/>\n",
		"other/pom.xml": "<project>testng</project>\n",
		code:            "package kv;\nclass Store {\n  int size() { return 1; }\n}\n",
		tests + "Rig.java": `package kv;
abstract class Rig {
  @TempDir Path dir;
  void restart() { new Store(); }
}
`,
		tests + "StoreTest.java": `package kv;
class StoreTest extends Rig {
  Store store;
  @Test void size() { restart(); store.size(); }
}
`,
	}, gittest.Files{code: "package kv;\nclass Store {\n  int size() { return 2; }\n}\n"})
	subject := Subject{Scenario: "S1", Steps: "Restart.", Target: tests + "RestartTest.java"}
	checkWriterSees(t, &Prover{Change: c}, subject,
		[]string{"junit-jupiter", "extends Rig", "Store store;", "Path dir;", "void restart()"}, []string{"testng"})
}
