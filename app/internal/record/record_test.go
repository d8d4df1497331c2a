package record

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/app/internal/command"
	"github.com/testplan/testplan/internal/planning/gate"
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
	// The upgrade only adds to it.
	rec.Version, rec.Former = 1, FormerFingerprint{}
	for _, binding := range rec.bindings() {
		binding.Pinned = false
	}
	again, err := json.MarshalIndent(rec, "", "  ")
	if diff := cmp.Diff(strings.TrimSpace(string(stored)), string(again)); diff != "" || err != nil {
		t.Errorf("%v (-stored +saved again):\n%s", err, diff)
	}
}

// The record holds types of other packages, where a rename could change the format unnoticed. The list
// stands for records that are in databases: add to it, and never change it.
func TestStoredKeysStayAsTheyAre(t *testing.T) {
	listed, err := os.ReadFile("testdata/keys.txt")
	if err != nil {
		t.Fatal(err)
	}
	keys := slices.Sorted(slices.Values(storedKeys("", reflect.TypeFor[Record]())))
	if diff := cmp.Diff(string(listed), strings.Join(keys, "\n")+"\n"); diff != "" {
		t.Errorf("(-listed +stored):\n%s", diff)
	}
}

// storedKeys gives the path and the kind of each value in a type's JSON.
func storedKeys(path string, typ reflect.Type) (keys []string) {
	switch kind := typ.Kind(); {
	case typ == reflect.TypeFor[time.Time]():
		return []string{path + " time"}
	case typ == reflect.TypeFor[json.RawMessage]():
		return []string{path + " json"}
	case kind == reflect.Pointer:
		return storedKeys(path, typ.Elem())
	case kind == reflect.Slice, kind == reflect.Map:
		return storedKeys(path+"[]", typ.Elem())
	case kind != reflect.Struct:
		return []string{path + " " + kind.String()}
	}
	for field := range typ.Fields() {
		switch key, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case key == "-" || !field.IsExported():
		case key != "":
			keys = append(keys, storedKeys(path+"."+key, field.Type)...)
		case field.Anonymous:
			keys = append(keys, storedKeys(path, field.Type)...)
		default:
			keys = append(keys, storedKeys(path+"."+field.Name, field.Type)...)
		}
	}
	return keys
}

func TestFormat1KeysThatTheFixtureLacks(t *testing.T) {
	rec, err := Decode([]byte(`{"version":1,"plan":{"memo":{"a":1},"stranded":"d1"},"verdict":{"merge_base":"c0"}}`))
	if err != nil || string(rec.Plan.Memo) != `{"a":1}` || rec.Plan.UnmergedSideEdit != "d1" || rec.Verdict.MergeBase != "c0" {
		t.Errorf("got %+v, %v", rec, err)
	}
}

func TestDecodeRefusesWhatItCannotRead(t *testing.T) {
	for data, want := range map[string]string{
		`{"version":3}`:           "format 3, and this testplan reads up to format 2: upgrade",
		`{"head":[],"version":3}`: "upgrade testplan",
		`{"version":0}`:           "format 0",
		`{"version":1,"head":[]}`: "reading the pull request's record",
		`{"version"`:              "reading the pull request's record",
	} {
		if _, err := Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%s): %v, want %q", data, err, want)
		}
	}
}

func TestTrack(t *testing.T) {
	for name, test := range map[string]struct {
		seen    Copies
		text    string
		keptOff OffBranchReason
	}{
		"as committed":                {Copies{Branch: "second"}, "second", ""},
		"edited":                      {Copies{Branch: "edit"}, "edit", ""},
		"edited in an amended commit": {Copies{Branch: "edit", Rewritten: true}, "edit", ""},
		"reverted by a commit":        {Copies{Branch: "first"}, "first", ""},
		"force-pushed from behind":    {Copies{Branch: "first", Rewritten: true}, "second", Dropped},
		"force-pushed away":           {Copies{}, "second", Dropped},
		"removed by a commit":         {Copies{Removed: true}, "", ""},
		"leftover on the side":        {Copies{Branch: "second", Side: "old"}, "second", ""},
	} {
		var plan Plan
		plan.Track(Copies{Head: "a", Branch: "first"})
		plan.Track(Copies{Head: "b", Branch: "second"})
		plan.Track(test.seen)
		if plan.Text != test.text || plan.KeptOffBranch != test.keptOff {
			t.Errorf("%s: text %q, kept off the branch for %q; want %q, %q", name, plan.Text, plan.KeptOffBranch, test.text, test.keptOff)
		}
	}
}

func TestGrantBindsToTheLastCheckBeforeItsComment(t *testing.T) {
	var rec Record
	for at, plan := range []string{"first", "second"} {
		rec.Verdict.Subject = ShownCheck{Binding: gate.Binding{Analysed: true, Plan: plan}}
		rec.NoteShown(time.Unix(int64(10+10*at), 0))
	}
	for written, want := range map[int64]string{10: "", 11: "first", 20: "first", 21: "second"} {
		rec := rec
		rec.TakeCommands(command.Parse("/testplan approve"), Sender{Author: "m", CanWrite: true, Written: time.Unix(written, 0)})
		if grant, _ := rec.Grants.Find(gate.Approval, ""); grant.For.Plan != want {
			t.Errorf("written at %d: bound to %q, want %q", written, grant.For.Plan, want)
		}
	}
}

func TestStrangersCannotFillTheConversation(t *testing.T) {
	var rec Record
	help := command.Parse("/testplan help")
	for range maxAnswersToStrangers + 1 {
		rec.TakeCommands(help, Sender{Author: "stranger"})
	}
	rec.TakeCommands(help, Sender{Author: "maintainer", CanWrite: true})
	rec.TakeCommands(help, Sender{Author: "author", IsAuthor: true})
	for _, answer := range rec.Outbox[maxAnswersToStrangers:] {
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
		if got := max(rec.DraftAfter.Unix(), 0); got != push.calm {
			t.Errorf("push at %d: calm at %d, want %d", push.at, got, push.calm)
		}
	}
}
