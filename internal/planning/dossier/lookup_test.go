package dossier

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

func lookUpIn(t *testing.T, files gittest.Files, lookup Lookup) string {
	t.Helper()
	skipIfShort(t)
	return text(open(t, files, gittest.Files{"wal/log.go": logBefore}).LookUp(t.Context(), []Lookup{lookup}))
}

func TestCallersOwnUpToUsesThatCannotBeLinked(t *testing.T) {
	got := lookUpIn(t, gittest.Files{
		"go.mod": "module m\n",
		"db/db.go": "package db\n\nimport \"example.com/pool\"\n\ntype DB struct{}\ntype Pipe struct{}\n" +
			"func (d *DB) Flush() {}\nfunc (p *Pipe) Flush() {}\n" +
			"func linked(d *DB) { d.Flush() }\n" +
			"func namesake(p *Pipe) { p.Flush() }\n" +
			"func unknown() { pool.Take().Flush() }\n" +
			"func remark() {\n// Flush is not called.\n}\n",
	}, Lookup{"callers", "DB.Flush"})
	want := "Flush also stands where the code does not say whose it is (1 of 1 lines)\n  - db/db.go:11 func unknown()"
	if !strings.Contains(got, "DB.Flush is used by linked (db/db.go:9)\n") || !strings.Contains(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestSearchPutsTheTestsInASourceFileLast(t *testing.T) {
	if !syntax.TreeSitter {
		t.Skip("Rust is parsed only with cgo")
	}
	got := lookUpIn(t, gittest.Files{
		"src/a.rs": "#[cfg(test)]\nmod tests {\n    #[test]\n    fn two() {\n        check(quorum);\n    }\n}\n",
		"src/b.rs": "fn elect() {\n    count(quorum);\n}\n",
	}, Lookup{"search", "quorum"})
	if before, _, found := strings.Cut(got, "src/a.rs:5"); !found || !strings.Contains(before, "src/b.rs:2") {
		t.Errorf("got\n%s", got)
	}
}

func TestDefinitionIsFoundAfterAResultTypeWithBraces(t *testing.T) {
	if !syntax.TreeSitter {
		t.Skip("TypeScript is parsed only with cgo")
	}
	padding := "  pad(): void {\n" + strings.Repeat("    this.wait();\n", 400) + "  }\n"
	counts := "  counts(): Promise<{ done: number }> {\n    const all = this.all();\n    return all;\n  }\n"
	got := lookUpIn(t, gittest.Files{
		"src/job.ts": "export class Job {\n" + padding + counts + "  retry(): void {\n    this.again();\n  }\n}\n",
	}, Lookup{"definition", "Job.retry"})
	if !strings.Contains(got, "(definition of Job.retry)") {
		t.Errorf("got\n%s", got)
	}
}

func TestDefinitionInTheChangesLanguageHidesItsPorts(t *testing.T) {
	got := lookUpIn(t, gittest.Files{
		"py/log.py": "class Log:\n    def Append(self):\n        pass\n",
	}, Lookup{"definition", "Log.Append"})
	if !strings.Contains(got, "wal/log.go") || strings.Contains(got, "log.py") {
		t.Errorf("got\n%s", got)
	}
}

func TestSearchCountsTrulyAndLetsNoFileCrowdOutTheRest(t *testing.T) {
	for lines, want := range map[int]string{20: "21 of 21 lines", 50: "35 of at least 41 lines"} {
		got := lookUpIn(t, gittest.Files{
			"wal/a.go": strings.Repeat("// quorum\n", lines), "far/away/b.go": "// quorum\n",
		}, Lookup{"search", "quorum"})
		if !strings.Contains(got, want) || !strings.Contains(got, "far/away/b.go:1") {
			t.Errorf("want %s, got\n%s", want, got)
		}
	}
}
