package record

import (
	"testing"
	"time"

	"github.com/testplan/testplan/app/internal/command"
	"github.com/testplan/testplan/internal/planning/gate"
)

// The approval was given before a rebase, and the waiver for code that has changed since.
const approvedInFormat1 = `{"version":1,"head":"h2","plan":{"draft":{"fingerprint":"old"}},
"grants":[
 {"kind":"waiver","by":"m","for":{"head":"h0","base":"main","analysed":true,"fingerprint":"older","plan":"p"}},
 {"kind":"approval","by":"m","for":{"head":"h1","base":"main","analysed":true,"fingerprint":"old","plan":"p"}}],
"verdict":{"head":"h2","subject":{"binding":{"head":"h2","base":"main","analysed":true,"fingerprint":"old","plan":"p"}}}}`

func TestAGrantOfFormat1HoldsUntilTheNextPush(t *testing.T) {
	rec, err := Decode([]byte(approvedInFormat1))
	if err != nil {
		t.Fatal(err)
	}
	want := func(count int, head, plan string) {
		t.Helper()
		now := gate.Binding{Head: head, Base: "main", Analysed: true, Fingerprint: "new", Plan: plan}
		if holding, _ := rec.Grants.Split(now); len(holding) != count {
			t.Errorf("at %s with plan %s, these hold: %+v", head, plan, holding)
		}
	}
	want(1, "h2", "p")
	want(0, "h2", "edited")
	want(0, "pushed", "p")
	rec.MoveToOwnCommit("h3")
	want(1, "h3", "p")
}

func TestAPlanOfFormat1StaysDraftedForItsChange(t *testing.T) {
	for head, want := range map[string]string{"h2": "new", "pushed": "old"} {
		rec, err := Decode([]byte(approvedInFormat1))
		rec.MoveTo(head)
		rec.NoteFingerprint("main", "new")
		rec.NoteFingerprint("main", "later")
		if err != nil || rec.Former.Present("old") != want || rec.Plan.LastDraft.Fingerprint != want {
			t.Errorf("at %s: %+v, %+v, %v; want %s", head, rec.Former, rec.Plan.LastDraft, err, want)
		}
	}
}

func TestOnlyAWaiverBindsToADraftAndNotJustAfterAPush(t *testing.T) {
	bound := func(rec Record, comment string, written int64) string {
		rec.TakeCommands(command.Parse(comment), Sender{CanWrite: true, Written: time.Unix(written, 0)})
		if len(rec.Grants) == 0 {
			return ""
		}
		return rec.Grants[0].For.Head
	}
	var rec Record
	rec.NoteDrafting(gate.Binding{Head: "first", Plan: "p"}, time.Unix(10, 0))
	rec.NoteDrafting(gate.Binding{Head: "second", Plan: "p"}, time.Unix(20, 0))
	for written, want := range map[int64]string{10: "", 11: "first", 30: "first", 81: "second"} {
		if got := bound(rec, "/testplan waive now", written); got != want {
			t.Errorf("a waiver written at %d is for %q, want %q", written, got, want)
		}
	}
	if got := bound(rec, "/testplan approve", 81); got != "" {
		t.Errorf("an approval is for %q", got)
	}
}
