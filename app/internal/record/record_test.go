package record

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/app/internal/command"
	"github.com/testplan/testplan/app/internal/gate"
	"github.com/testplan/testplan/app/internal/report"
)

// The fixture stands for records that are in databases: add to it, and never change it.
func TestFormat1LosesNothing(t *testing.T) {
	stored, err := os.ReadFile("testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	rec, err := Decode(stored)
	if err != nil {
		t.Fatal(err)
	}
	again, err := json.MarshalIndent(rec, "", "  ")
	if diff := cmp.Diff(strings.TrimSpace(string(stored)), string(again)); diff != "" || err != nil {
		t.Errorf("%v (-stored +saved again):\n%s", err, diff)
	}
}

func TestDecodeRefusesWhatItCannotRead(t *testing.T) {
	for data, want := range map[string]string{`{"version":2}`: "format 2", `{"version"`: "reading the pull request's record"} {
		if _, err := Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%s): %v, want %q", data, err, want)
		}
	}
}

func TestTrack(t *testing.T) {
	for name, test := range map[string]struct {
		seen     Sighting
		text     string
		diverted report.Diversion
	}{
		"as committed":                {Sighting{Branch: "second"}, "second", ""},
		"edited":                      {Sighting{Branch: "edit"}, "edit", ""},
		"edited in an amended commit": {Sighting{Branch: "edit", Rewritten: true}, "edit", ""},
		"reverted by a commit":        {Sighting{Branch: "first"}, "first", ""},
		"force-pushed from behind":    {Sighting{Branch: "first", Rewritten: true}, "second", report.Dropped},
		"force-pushed away":           {Sighting{}, "second", report.Dropped},
		"removed by a commit":         {Sighting{Removed: true}, "", ""},
		"leftover on the side":        {Sighting{Branch: "second", Side: "old"}, "second", ""},
	} {
		var plan Plan
		plan.Track(Sighting{Head: "a", Branch: "first"})
		plan.Track(Sighting{Head: "b", Branch: "second"})
		plan.Track(test.seen)
		if plan.Text != test.text || plan.Diverted != test.diverted {
			t.Errorf("%s: text %q, diverted %q; want %q, %q", name, plan.Text, plan.Diverted, test.text, test.diverted)
		}
	}
}

func TestGrantBindsToTheLastCheckBeforeItsComment(t *testing.T) {
	var rec Record
	for at, plan := range []string{"first", "second"} {
		rec.Verdict.Subject = Shown{Binding: gate.Binding{Analysed: true, Plan: plan}}
		rec.NoteShown(time.Unix(int64(10+10*at), 0))
	}
	for written, want := range map[int64]string{10: "", 11: "first", 20: "first", 21: "second"} {
		rec := rec
		rec.Obey(command.Parse("/testplan approve"), Sender{Author: "m", CanWrite: true, Written: time.Unix(written, 0)})
		if grant, _ := rec.Grants.Find(gate.Approval, ""); grant.For.Plan != want {
			t.Errorf("written at %d: bound to %q, want %q", written, grant.For.Plan, want)
		}
	}
}

func TestStrangersCannotFillTheConversation(t *testing.T) {
	var rec Record
	help := command.Parse("/testplan help")
	for range maxOutsideAnswers + 1 {
		rec.Obey(help, Sender{Author: "stranger"})
	}
	rec.Obey(help, Sender{Author: "maintainer", CanWrite: true})
	rec.Obey(help, Sender{Author: "author", IsAuthor: true})
	for _, answer := range rec.Outbox[maxOutsideAnswers:] {
		if (answer.Text == "") != (answer.To == "stranger") {
			t.Errorf("answer to %s: %q", answer.To, answer.Text)
		}
	}
}

func TestOnlyARunOfPushesHoldsBackADraft(t *testing.T) {
	const quiet = 10 * time.Second
	var rec Record
	for _, push := range []struct{ at, calm int64 }{{100, 0}, {120, 0}, {125, 135}, {130, 140}} {
		rec.NotePush(time.Unix(push.at, 0), quiet)
		if got := max(rec.Calm.Unix(), 0); got != push.calm {
			t.Errorf("push at %d: calm at %d, want %d", push.at, got, push.calm)
		}
	}
}
