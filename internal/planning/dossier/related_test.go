package dossier

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

// earlyEnd is a change that moves the end of a log. Its links come from the real analysis, whose words are read here.
func earlyEnd(t *testing.T) *Dossier {
	t.Helper()
	const log = "package wal\n\ntype Log struct{ end, size int }\n\n" +
		"func (l *Log) Append(n int) {\n\tl.size += n\n\tl.end = n\n}\n"
	filler := strings.Repeat("\tprintln()\n", 60)
	repo := gittest.New(t)
	base := repo.Commit("Start", gittest.Files{
		"go.mod":      "module example.com/ledger\n",
		"wal/log.go":  log,
		"wal/put.go":  "package wal\n\nfunc Put(l *Log) {\n\t// Append cannot fail.\n\tl.Append(1)\n}\n",
		"wal/read.go": "package wal\n\nfunc (l *Log) Last() int {\n" + filler + "\treturn l.end\n}\n",
		"wal/size.go": "package wal\n\nfunc (l *Log) Reset() {\n\tl.size = 0\n" + filler + "}\n",
	})
	head := repo.Commit("End early", gittest.Files{"wal/log.go": strings.Replace(log, "l.end = n", "l.end = n - 1", 1)})
	c, err := change.Open(t.Context(), repo.Open(), git.Range{Base: base, Head: head}, change.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return New(c)
}

func TestRelatedCodeIsShownWhereItMeetsTheChange(t *testing.T) {
	got := text(earlyEnd(t).Related())
	if !strings.Contains(got, "return l.end") {
		t.Errorf("a long function lost its use of the changed field:\n%s", got)
	}
	if strings.Index(got, "Log.Reset") < max(strings.Index(got, "Log.Last"), strings.Index(got, "(Put")) {
		t.Errorf("code that an unchanged line links to is missing, or comes too early:\n%s", got)
	}
}

func TestUsesGiveOneLineOfEachDirectUser(t *testing.T) {
	d := earlyEnd(t)
	got := text(d.Uses())
	for _, want := range []string{"=== wal/put.go (Put)\n5   l.Append(1)\n", "(Log.Last)\n64   return l.end\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("lacks %q:\n%s", want, got)
		}
	}
	if strings.Contains(got, "Reset") {
		t.Errorf("lists a user of state that no changed line names:\n%s", got)
	}
	if both := pack(100_000, d.Related()).Then(100_000, d.Uses()).Text; both != text(d.Related()) {
		t.Errorf("repeats a line that is shown:\n%s", both)
	}
	later := pack(100_000, d.Uses()).Then(100_000, d.LookUp(t.Context(), []Lookup{{"definition", "Put"}})).Text
	if strings.Contains(later, "another place") {
		t.Errorf("leaves a hole in a definition:\n%s", later)
	}
}
