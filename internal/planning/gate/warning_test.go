package gate

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/plan"
)

func TestWhatClosesAWarningCountsOnlyForItsOwnCode(t *testing.T) {
	raised, elsewhere := Version{Fingerprint: "faulty", Cited: "cited", Files: "faulty"}, Version{Fingerprint: "more", Cited: "cited", Files: "more"}
	mended, later := Version{Fingerprint: "mended", Cited: "new", Files: "mended"}, Version{Fingerprint: "later", Cited: "new", Files: "later"}
	fix, dismissal := Fix{Note: "It syncs.", For: mended}, Dismissal{By: "m", Reason: "r", Cited: "cited"}
	ran := func(outcome ProofOutcome, on Version) Proof { return Proof{Outcome: outcome, For: on} }
	for name, test := range map[string]struct {
		Warning
		now  Version
		want plan.WarningState
	}{
		"pushed to":                {Warning{}, mended, plan.NotTried},
		"fixed by a draft":         {Warning{Fix: fix}, later, plan.Fixed},
		"fixed with no push":       {Warning{Fix: Fix{Note: "n", For: raised}}, raised, plan.NotTried},
		"fixed before the push":    {Warning{Fix: Fix{Note: "n", For: raised}}, elsewhere, plan.NotTried},
		"fixed in other code":      {Warning{Fix: Fix{Note: "n", For: elsewhere}}, elsewhere, plan.Fixed},
		"the fix is taken back":    {Warning{Fix: fix}, elsewhere, plan.NotTried},
		"dismissed":                {Warning{Dismissal: dismissal}, elsewhere, plan.Dismissed},
		"dismissed, code changed":  {Warning{Dismissal: dismissal}, mended, plan.NotTried},
		"reproduced, dismissed":    {Warning{Dismissal: dismissal, Proof: ran(Reproduced, raised)}, raised, plan.Dismissed},
		"reproduced, draft's word": {Warning{Fix: fix, Proof: ran(Reproduced, raised)}, mended, plan.Reproduced},
		"its test passes":          {Warning{Proof: ran(TestPasses, mended)}, mended, plan.Fixed},
		"its test passed earlier":  {Warning{Fix: fix, Proof: ran(TestPasses, mended)}, later, plan.Reproduced},
		"not confirmed":            {Warning{Proof: ran(NotConfirmed, raised)}, elsewhere, plan.NotConfirmed},
		"not confirmed, changed":   {Warning{Proof: ran(NotConfirmed, raised)}, mended, plan.NotTried},
	} {
		test.Raised = raised
		standing := Standing{Warning: test.Warning, Now: test.now}
		if got := standing.State(); got != test.want {
			t.Errorf("%s: %s, want %s", name, got, test.want)
		}
		isOpen := test.want == plan.NotTried || test.want == plan.Reproduced
		for _, level := range []config.Level{config.Advisory, config.Plan, config.Warnings, config.Reviewed, config.Tests} {
			c := Case{Level: level, HasPlan: true, OpenWarnings: Open([]Standing{standing})}
			c.Binding, c.Grants = now, Grants{{Kind: Approval, For: now}}
			if fails := Judge(c).Conclusion == Failure; fails != (isOpen && level == config.Warnings) {
				t.Errorf("%s at %s: fails is %v", name, level, fails)
			}
		}
	}
}

func TestCitedCodeIsFoundAgain(t *testing.T) {
	const code = "package wal\n\nfunc Append() {\n\twrite()\n\tack()\n}\n\nfunc Read() { read() }\n"
	const text = "a\nb\nc\nd\nfsync: false\ne\n"
	repo := gittest.New(t)
	base := repo.Commit("Base", gittest.Files{"log.go": strings.Replace(code, "\tack", "\tsync()\n\tack", 1)})
	at := func(code, text string) *change.Change {
		commits := git.Range{Base: base, Head: repo.Commit("Change", gittest.Files{"log.go": code, "a.conf": text})}
		opened, err := change.Open(t.Context(), repo.Open(), commits, change.Options{VerdictOnly: true})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = opened.Close() })
		return opened
	}
	first := at(code, text)
	moved := at(strings.NewReplacer("func App", "// Why.\nfunc App", "read()", "seek()").Replace(code), "z\n"+text)
	changed := at(strings.Replace(code, "write()", "buffer()", 1), strings.Replace(text, "d", "D", 1))
	for cited, line := range map[plan.Citation]int{
		{Path: "log.go", Line: 4}: 5, {Path: "log.go", Line: 5, AtBase: true}: 5, {Path: "a.conf", Line: 5}: 6,
	} {
		w, err := Raise(t.Context(), first, plan.Warning{At: []plan.Citation{cited}})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Locate(t.Context(), moved, w); err != nil || got.Now.Cited != w.Raised.Cited || got.Line != line {
			t.Errorf("%s, moved: %+v, %v", cited.Location(), got, err)
		}
		if got, err := Locate(t.Context(), changed, w); err != nil || got.Now.Cited == w.Raised.Cited || got.Line == 0 {
			t.Errorf("%s, changed: %+v, %v", cited.Location(), got, err)
		}
	}
}
