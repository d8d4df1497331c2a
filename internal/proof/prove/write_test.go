package prove

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

func TestCheckPlace(t *testing.T) {
	p := &Prover{Change: openChange(t, gittest.Files{
		"go.mod": "module example.com/kv\n", "store.go": "package kv\n", "store_test.go": "package kv\n",
		"fake/go.mod":       "module example.com/kv/fake\nrequire example.com/kv v1.0.0\n",
		"e2e/go.mod":        "module example.com/kv/e2e\nreplace example.com/kv => ../\n",
		"joined/go.mod":     "module example.com/kv/joined\n",
		"joined/go.work":    "use (\n.\n..\n)\n",
		"engine/Cargo.toml": "[package]\nname = 'engine'\n", "Cargo.toml": "[workspace]\n",
	}, gittest.Files{"store.go": "package kv\n\nvar x int\n"})}
	for file, want := range map[string]string{
		"stale_test.go":              "",
		"e2e/stale_test.go":          "",
		"joined/stale_test.go":       "",
		"engine/tests/stale.rs":      "",
		"tests/test_stale.py":        "",
		"fake/stale_test.go":         "does not build store.go",
		"Store_test.go":              "exists already",
		"stale.go":                   "not a test file",
		"tests/stale.go":             "_test.go",
		"tests/conftest.py":          "settings",
		"../stale_test.go":           "not a plain path",
		"/tmp/stale_test.go":         "not a plain path",
		".github/stale_test.go":      "hidden",
		"engine/src/stale_test.rs":   "would not be compiled",
		"engine/tests/deep/stale.rs": "would not be compiled",
		"tests/stale.rs":             "would not be compiled",
	} {
		err := p.checkPlace(file, "store.go")
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}

func TestCheckReply(t *testing.T) {
	p := &Prover{Change: openStoreChange(t)}
	for want, spoil := range map[string]func(*writeReply){
		"must be two tests":  func(r *writeReply) { r.Control = r.Test },
		"declares no test":   func(r *writeReply) { r.Control = "TestOther" },
		"no failure message": func(r *writeReply) { r.Code = strings.ReplaceAll(r.Code, oracleMark, "") },
		"invisible":          func(r *writeReply) { r.Code += "// \u202e" },
		"bytes":              func(r *writeReply) { r.Code += strings.Repeat(" ", maxTestBytes) },
		"must say why":       func(r *writeReply) { r.Code = "" },
	} {
		r := writeReply{
			Path: "stale_test.go", Test: "TestOverwriteAfterRead", Control: "TestOverwriteUnread", Code: staleReadTest,
		}
		spoil(&r)
		if err := p.checkReply(&r, "store.go", true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The fix that is shown must be the fix that was tried.
func TestAFixAndItsDiffAgree(t *testing.T) {
	const before = "one\ntwo\nthree\nfour\nfive"
	const gap = "\n1\n2\n3\n4\n5\n6\n7\n"
	others := gittest.Files{"a.py": "", "dos.py": "one\r\ntwo\r\n", "far.py": gap + "x" + gap + "y" + gap}
	head := openChange(t, others, gittest.Files{"a.py": before}).Head
	for want, edits := range map[string][]proposedEdit{
		gap + "X\nX" + gap + "Y" + gap:      {{"far.py", "x", "X\nX"}, {"far.py", "y", "Y"}},
		"one\nt2o\nthree\nfour\nfive":       {{"a.py", "w", "2"}},
		"one\nthree\nfour\nfive":            {{"a.py", "two\n", ""}},
		"one\n2three\nfour\nfive":           {{"a.py", "two\n", "2"}},
		"0\none\ntwo\nthree\nfour\n5\n":     {{"a.py", "five", "5\n"}, {"a.py", "one", "0\none"}},
		"one\ntwo\n2.5\nthree\n4\n4+\nfive": {{"a.py", "two\nthree", "two\n2.5\nthree"}, {"a.py", "four", "4\n4+"}},
		"1\r\n2\r\n":                        {{"dos.py", "one\ntwo", "1\n2"}},
	} {
		file := edits[0].Path
		fix, err := locateFix(head, edits)
		if err != nil {
			t.Fatal(err)
		}
		if files, err := fix.files(head); err != nil || files[file] != want {
			t.Errorf("%v: got %q and %v, want %q", edits, files[file], err, want)
		}
		original, _ := head.Read(file)
		checkout := gittest.New(t)
		checkout.Write(gittest.Files{file: original, "fix.patch": fix.Diff()})
		checkout.Git("apply", "fix.patch")
		if patched, _ := os.ReadFile(filepath.Join(checkout.Dir, file)); string(patched) != want {
			t.Errorf("%s\ngives %q, want %q", fix.Diff(), patched, want)
		}
	}
}

func TestAFixShowsOnlyTheLinesThatItChanges(t *testing.T) {
	moved := Fix{{Path: "a.py", Line: 10, Old: "one\ntwo\nthree\n", New: "two\nthree\none\n"}}
	want := "--- a/a.py\n+++ b/a.py\n@@ -10,3 +10,3 @@\n-one\n two\n three\n+one\n"
	if got := moved.Diff(); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestAFixIsSmallAndInProductionCode(t *testing.T) {
	head := openStoreChange(t).Head
	for want, edits := range map[string][]proposedEdit{
		`"store_test.go" is not`: {{"store_test.go", "t.Fatal", "t.Log"}},
		`"go.mod" is not`:        {{"go.mod", "1.21", "1.22"}},
		`"new.go" is not`:        {{"new.go", "", "package kv"}},
		"occurs 0 times":         {{"store.go", "absent", "x"}},
		"occurs 2 times":         {{"store.go", "func ", "x"}},
		"changes nothing":        {{"store.go", "Put", "Put"}},
		"overlap":                {{"store.go", "Put", "Set"}, {"store.go", "key, value", "k, value"}},
		"may change 30":          {{"store.go", "package kv", "package kv" + strings.Repeat("\n//", maxFixLines+1)}},
	} {
		if _, err := locateFix(head, edits); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheBaseGetsOnlyTheNewHelpersThatTheTestUses(t *testing.T) {
	base := maps.Clone(storeFiles)
	delete(base, "helpers_test.go")
	p := &Prover{Change: openChange(t, base, gittest.Files{
		"store.go": storeAtHead, "helpers_test.go": storeFiles["helpers_test.go"],
		"store_test.go": storeFiles["store_test.go"] + "\nfunc unused() {}\n",
	})}
	got := p.Request(t.Context(), Result{File: proof.File{Path: "stale_test.go", Content: staleReadTest}}).BaseFiles
	if len(got) != 1 || got[0].Path != "helpers_test.go" {
		t.Errorf("the base got %v", got)
	}
}
