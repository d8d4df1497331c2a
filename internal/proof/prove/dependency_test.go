package prove

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

func TestLookUpsReachLibraries(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	disk := t.TempDir()
	err := os.CopyFS(disk, fstest.MapFS{
		"cache/example.com/!wal@v1.2.0/seg/seg.go": file("package seg\n\nfunc (s *Seg) Sync() { required() }\n"),
		"cache/example.com/!wal@v1.3.0/seg/seg.go": file("package seg\n\nfunc (s *Seg) Sync() { newer() }\n"),
		"cache/fast-log-0.9.0/src/lib.rs":          file("pub fn sync() { locked() }\n"),
		"cache/fast-log-0.10.0/src/lib.rs":         file("pub fn sync() { newer() }\n"),
		"cache/other-0.9.0/src/lib.rs":             file("pub fn sync() { older() }\n"),
		"cache/other-0.10.0/src/lib.rs":            file("pub fn sync() { newest() }\n"),
		"cache/pg_driver/pool.py":                  file("import os\ndef connect(dsn):\n    refuse()\n"),
		"cache/@db/client/lib/client.js":           file("class C {\n  async quit(force) {\n    drain()\n"),
		"private/keys.py":                          file("def connect():\n    hidden()\n"),
	})
	if err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"cache/out": "private", "cache/pg_driver/out.py": "private/keys.py"} {
		if err := os.Symlink(filepath.Join(disk, target), filepath.Join(disk, link)); err != nil {
			t.Fatal(err)
		}
	}
	p := &Prover{Change: openChange(t, gittest.Files{
		"go.mod":     "module kv\nrequire example.com/Wal v1.2.0\n",
		"Cargo.lock": "[[package]]\nname = \"fast-log\"\nversion = \"0.9.0\"\n",
	}, gittest.Files{"a.go": "package kv\n"})}
	libraries := []string{filepath.Join(disk, "cache")}
	for _, c := range []struct{ from, target, want string }{
		{"a_test.go", "example.com/Wal/seg Seg.Sync", "required()"},
		{"a_test.go", "example.com/Wal seg/seg.go:3-3", "3   func (s *Seg) Sync() { required() }"},
		{"a_test.go", "example.com/Wal Absent", "its files are seg/seg.go"},
		{"a_test.go", "example.com/unused Sync", "not at hand"},
		{"tests/a.rs", "fast_log sync", "locked()"},
		{"tests/a.rs", "other sync", "newest()"},
		{"test_a.py", "pg-driver connect", "refuse()"},
		{"a.test.ts", "@db/client quit", "drain()"},
		{"test_a.py", "pg_driver out.py:1-2", "nothing found"},
		{"test_a.py", "out connect", "not at hand"},
		{"test_a.py", "../private connect", "not at hand"},
	} {
		e := p.gather(p.Start(Subject{Target: c.from}, ""))
		got := dossier.Packed{}.Then(5_000, e.library(libraries, c.target)).Text
		if !strings.Contains(got, c.want) || strings.Contains(got, "hidden()") || strings.Contains(got, "newer()") {
			t.Errorf("%s: got %s, want %q", c.target, got, c.want)
		}
	}
}
