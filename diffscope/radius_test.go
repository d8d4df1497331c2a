package diffscope

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/diffscope/internal/pastfixes"
	"github.com/testplan/testplan/internal/code/language"
)

func namesOf[T any](items []T, name func(T) string) []string {
	var names []string
	for _, item := range items {
		names = append(names, name(item))
	}
	return names
}

// classes declare a Store with a pendingIndex, around its METHODS. A method has a NAME and a BODY that calls it s.
var classes = map[string]struct{ class, method, receiver string }{
	".go":   {"package a\ntype Store struct{ pendingIndex int }\nMETHODS", "func (s *Store) NAME() {\nBODY\n}\n", "s."},
	".rs":   {"struct Store { pendingIndex: u64 }\nimpl Store {\nMETHODS}", "fn NAME(&self) {\nBODY\n}\n", "self."},
	".java": {"class Store {\nint pendingIndex;\nMETHODS}", "void NAME() {\nBODY\n}\n", ""},
	".py":   {"class Store:\nMETHODS", "  def NAME(self):\n    BODY\n", "self."},
	".ts":   {"class Store {\npendingIndex = 0;\nMETHODS}", "NAME() {\nBODY\n}\n", "this."},
	".js":   {"class Store {\nMETHODS}", "NAME() {\nBODY\n}\n", "this."},
	".cc":   {"class Store {\nint pendingIndex;\nMETHODS};", "void NAME() {\nBODY\n}\n", "this->"},
	".c":    {"int pendingIndex;\nMETHODS", "void NAME(void) {\nBODY\n}\n", ""},
}

func TestRelatedCodeIsFoundInEveryLanguage(t *testing.T) {
	for extension, frame := range classes {
		t.Run(extension, func(t *testing.T) {
			t.Parallel()
			methods := ""
			for _, m := range [][2]string{
				{"advance", "s.pendingIndex = «1→s.nextSlot()»;"}, {"nextSlot", "s.reserve();"}, {"reserve", "x = 1;"},
				{"commit", "s.advance();"}, {"replayLog", "s.commit();"}, {"report", "show(s.pendingIndex);"},
				{"stranger", "other.advance(other.pendingIndex);"},
			} {
				body := strings.ReplaceAll(m[1], "s.", frame.receiver)
				methods += strings.NewReplacer("NAME", m[0], "BODY", body).Replace(frame.method)
			}
			scope := scopeOf(t, files{"store" + extension: strings.Replace(frame.class, "METHODS", methods, 1)})
			want := map[string]string{
				"nextSlot":  "is called by advance",
				"reserve":   "is called by nextSlot, which is called by advance",
				"commit":    "calls advance",
				"replayLog": "calls commit, which calls advance",
				"report":    "uses pendingIndex, as advance does",
			}
			if diff := cmp.Diff(want, reasons(scope, func(r Related) string { return r.Name })); diff != "" {
				t.Error(diff)
			}
			route := []string{"replayLog (recovery)", "commit", "advance"}
			if diff := cmp.Diff(route, scope.Symbols[0].ReachedFrom); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func reasons(scope *Scope, name func(Related) string) map[string]string {
	why := map[string]string{}
	for _, related := range scope.Related {
		why[name(related)] = related.Why
	}
	return why
}

func TestALinkThroughAnInterfaceSaysSo(t *testing.T) {
	scope := scopeOf(t, files{"a.py": `
class Disk:
    @abstractmethod
    def flush(self): pass
    @abstractmethod
    def write(self, n): pass
class Local(Disk):
    def flush(self):
        self.spare().write(«1→2»)
    def spare(self) -> Disk: pass
class Remote(Disk):
    def flush(self): pass
    def write(self, n): pass
class Pipe:
    def flush(self): pass
    def write(self, n): pass
def stop(disk: Disk):
    disk.flush()
`})
	want := map[string]string{
		".stop":        "may call, through Disk, flush",
		"Local.spare":  "is called by flush",
		"Remote.write": "may be called through Disk by flush",
		"Remote.flush": "is another implementation of Disk.flush",
	}
	if diff := cmp.Diff(want, reasons(scope, func(r Related) string { return r.Owner + "." + r.Name })); diff != "" {
		t.Error(diff)
	}
}

func TestASharedNameIsNoLinkAndNoTest(t *testing.T) {
	scope := scopeOf(t, files{
		"a.go": `package a
import "sync"
type Set struct{}
func (s *Set) Add(n int) { grow(«1→2») }
func Serve(wg *sync.WaitGroup) { wg.Add(1) }
`,
		"a_test.go": `package a
func TestWait(t *testing.T) { var wg sync.WaitGroup; wg.Add(1) }
func TestSet(t *testing.T) { var s Set; s.Add(1) }
`,
	})
	tests := namesOf(scope.Tests, func(test Test) string { return test.Name })
	if len(scope.Related) > 0 || scope.Symbols[0].ReachedFrom != nil || !slices.Equal(tests, []string{"TestSet"}) {
		t.Errorf("related %v, reached from %v, tests %v; want only TestSet",
			scope.Related, scope.Symbols[0].ReachedFrom, tests)
	}
}

func TestAPanicWhileReadingAheadReachesTheCaller(t *testing.T) {
	broken := &analysis{} // it has no tree to read
	broken.startReading(t.Context(), language.Go, func() []pastfixes.Fix { return nil })
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "Preload") {
			t.Errorf("recovered %q; want the panic of Preload", cause)
		}
	}()
	_ = broken.ahead.Wait()
}

func TestSymbolsAreRankedByRiskAndDeletedOnesStay(t *testing.T) {
	scope := scopeOf(t, goFile(`«func gone() { a() }→»
func busy() { «→one(); two(); three()» }
func save() {
	write()
	«file.Sync()→»
}`))
	got := namesOf(scope.Symbols, func(s Symbol) string { return s.Name + " " + s.Status })
	if diff := cmp.Diff([]string{"save modified", "busy modified", "gone deleted"}, got); diff != "" {
		t.Error(diff)
	}
	if scope.Pitfalls[0] != "lost-ack" {
		t.Errorf("pitfalls: %v", scope.Pitfalls)
	}
}

func TestSurfaces(t *testing.T) {
	scope := scopeOf(t, goFile(`type Config struct {
	«→Quota int»
}
type Vote struct {
	Term «int64→string» `+"`json:\"term\"`"+`
}
const (
	OpPut OpCode = iota
	«→OpCas»
	OpDelete
)
func (s *S) Put(r *PutRequest) (*PutResponse, error) { return «a→b» }
func status(w http.ResponseWriter) { «a→b»() }
func (s *S) sweepLoop() { for { <-tick; «a→b»() } }
type iter struct{}
func (i *iter) Next() { «a→b»() }
func Open(«→dir string») {}`))
	got := namesOf(scope.Surfaces, func(s Surface) string { return fmt.Sprint(s.Kind, " ", s.Name, " ", s.Change != "") })
	slices.Sort(got)
	want := []string{
		"api Open true", "config Config.Quota false", "disk OpCode.OpDelete true", "disk Vote.Term true",
		"job S.sweepLoop false", "route status false", "rpc S.Put false",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestASerializedEnumIsASurfaceWhateverItsName(t *testing.T) {
	scope := scopeOf(t, files{"a.rs": "#[derive(Serialize)]\nenum Phase { A, «→N, »B }\nenum Colour { A, «→N, »B }\n"})
	if len(scope.Surfaces) != 1 || scope.Surfaces[0].Name != "Phase.B" {
		t.Errorf("got %v; want Phase.B alone", scope.Surfaces)
	}
}

func TestHistoryTestsAndFaultTools(t *testing.T) {
	const code = "package a\n\nfunc Save() {\n\t// gofail: var beforeSave struct{}\n\twriteEverythingOut(%d)\n}\n\nfunc Load() {}\n"
	repo := commitEdits(t, files{
		"a.go": fmt.Sprintf(code, 1), "tests/simulator/run.go": "package simulator\n",
		"a_test.go": "package a\nfunc TestSave(t *testing.T) { Save() }\nfunc TestLoad(t *testing.T) { Load() }\n",
	})
	fix := repo.Commit("Fix a torn write", files{"a.go": fmt.Sprintf(code, 2)})
	head := repo.Commit("Write more", files{"a.go": fmt.Sprintf(code, 3), "b_test.go": "package a\nfunc TestNew(t *testing.T) {}\n"})
	repo.Commit("Fix what came later", files{"a.go": fmt.Sprintf(code, 4)})
	scope := analyze(t, repo, Request{Base: fix, Head: head})

	if diff := cmp.Diff([]PastFix{{fix, "Fix a torn write", "a.go", "Save"}}, scope.History); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]Test{{"TestNew", "b_test.go", 2, 2, nil, true}, {"TestSave", "a_test.go", 2, 2, []string{"Save"}, false}}, scope.Tests); diff != "" {
		t.Error(diff)
	}
	want := []FaultTool{{"failpoint", "beforeSave", "a.go", 4}, {"simulator", "tests/simulator", "tests/simulator/run.go", 1}}
	if diff := cmp.Diff(want, scope.FaultTools); diff != "" {
		t.Error(diff)
	}
}

func TestTheFingerprintFollowsWhatMatters(t *testing.T) {
	of := func(edited files) string { return scopeOf(t, edited).Fingerprint }
	const change = "func f() {\n\tg(«1→2»)\n}\n"
	original := of(goFile(change + "func h() {\n\tg(1)\n}"))
	for name, c := range map[string]struct {
		same  bool
		files files
	}{
		"another base":      {true, goFile("var a = 1\n\n" + change)},
		"comments":          {true, goFile("«→// Why.\n»func f() {\n\tg(«1)→2) // two»\n}\nfunc h() {\n\tg(«1→\n1,\n»)\n}")},
		"tests and plans":   {true, files{"store/a.go": "package store\n" + change, "a_test.go": "«→package a»", "docs/testing-plans/a.md": "«→x»"}},
		"another value":     {false, goFile("func f() {\n\tg(«1→3»)\n}")},
		"another function":  {false, goFile("func h() {\n\tg(«1→2»)\n}")},
		"another file":      {false, files{"store/b.go": "package store\n" + change}},
		"a swapped package": {false, goFile("import \"«a→b»/g\"\n" + change)},
	} {
		if got := of(c.files); (got == original) != c.same {
			t.Errorf("%s: same is %v", name, !c.same)
		}
	}
	indented := func(last string) string { return of(files{"a.py": "if a:\n    b()\n«→" + last + "c()\n»"}) }
	if indented("    ") == indented("") {
		t.Error("Python's indentation does not count")
	}
}
