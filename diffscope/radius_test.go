package diffscope

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func namesOf[T any](items []T, name func(T) string) []string {
	var names []string
	for _, item := range items {
		names = append(names, name(item))
	}
	return names
}

func TestRelatedCodeIsFoundInEveryLanguage(t *testing.T) {
	for extension := range strings.FieldsSeq(everywhere) {
		t.Run(extension, func(t *testing.T) {
			t.Parallel()
			edited := files{}
			for name, body := range map[string]string{
				"advance": "s.pendingIndex = «n→s.nextSlot(n)»;", "nextSlot": "s.reserve(n);", "reserve": "s.x = 1;",
				"commit": "s.advance(key, n);", "replayLog": "s.commit(key, n);", "report": "s.show(s.pendingIndex);", "stranger": "s.y = 2;",
			} {
				edited[name+extension] = method(extension, name, body)
			}
			scope := scopeOf(t, edited)
			why := map[string]string{}
			for _, related := range scope.Related {
				why[related.Name] = related.Why
			}
			want := map[string]string{
				"nextSlot": "is called by advance", "reserve": "is called by nextSlot, which is called by advance",
				"commit": "calls advance", "replayLog": "calls commit, which calls advance", "report": "uses pendingIndex, as advance does",
			}
			if diff := cmp.Diff(want, why); diff != "" {
				t.Error(diff)
			}
			if diff := cmp.Diff([]string{"replayLog (recovery)", "commit", "advance"}, scope.Symbols[0].ReachedFrom); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestALinkThroughAnInterfaceSaysThatItIsByName(t *testing.T) {
	scope := scopeOf(t, files{
		"a.py": "class Node:\n    def stop(self):\n        self.disk.flush_all(«1→2»)\n",
		"b.py": "class Local:\n    def flush_all(self, n):\n        pass\nclass Remote:\n    def flush_all(self, n):\n        pass\n",
	})
	got := namesOf(scope.Related, func(r Related) string { return fmt.Sprint(r.Owner, " ", r.ByName) })
	if diff := cmp.Diff([]string{"Local true", "Remote true"}, got); diff != "" {
		t.Error(diff)
	}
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
