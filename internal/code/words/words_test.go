package words

import (
	"strings"
	"testing"
)

func TestSplitKnowsEveryNamingStyle(t *testing.T) {
	for name, want := range map[string]string{
		"":                   "",
		"__":                 "",
		"maxWALSize":         "max wal size",
		"WALSync_fd2":        "wal sync fd2",
		"crc32Sum":           "crc32 sum",
		"TestE2E":            "test e2e",
		"MAX_LOG_SIZE":       "max log size",
		"server/wal-2.go":    "server wal 2 go",
		"Écrit, déjàVu!":     "écrit déjà vu",
		"bad\xffbytes\xffOK": "bad bytes ok",
	} {
		if got := strings.Join(Split(name), " "); got != want {
			t.Errorf("Split(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestListMatchesWordsPrefixesAndPhrases(t *testing.T) {
	list := Phrases("mu, waitgroup, flush*, power loss, drop msg*, crc32")
	for _, c := range []struct {
		name                 string
		in, starts, ends, is bool
	}{
		{"mu", true, true, true, true},
		{"mu2", true, true, true, true},
		{"logMu_2", true, false, true, false},
		{"must", false, false, false, false},
		{"WaitGroup", true, false, false, true},
		{"flushedAll", true, true, false, true},
		{"unflushed", false, false, false, false},
		{"after a power loss", true, false, true, false},
		{"powerLossy", false, false, false, false},
		{"DropMsgs", true, true, true, false},
		{"crc321", false, false, false, false},
		{"", false, false, false, false},
	} {
		got := [...]bool{list.In(c.name), list.Starts(c.name), list.Ends(c.name), list.Is(c.name)}
		if want := [...]bool{c.in, c.starts, c.ends, c.is}; got != want {
			t.Errorf("%q: In, Starts, Ends, Is = %v, want %v", c.name, got, want)
		}
	}
}

func TestNothingMatchesAcrossJoinedTexts(t *testing.T) {
	if text := TextOf("power") + TextOf("loss wait") + TextOf("group"); text.Has(Phrases("power loss, waitgroup")) {
		t.Errorf("%q matches", text)
	}
}

func TestCountCountsEachEntryOnce(t *testing.T) {
	if got := TextOf("sync, sync and flush").Count(Union(Of("sync flush*"), Of("sync lock"))); got != 2 {
		t.Errorf("Count = %d, want 2", got)
	}
}

func TestHoldsComparesAsWritten(t *testing.T) {
	list := Of("go.mod .eslint*")
	for name, want := range map[string]bool{"go.mod": true, ".eslintrc": true, "gomod": false, "Go.mod": false, "": false} {
		if got := list.Holds(name); got != want {
			t.Errorf("Holds(%q) = %t, want %t", name, got, want)
		}
	}
	if (List{}).Holds("a") || (List{}).In("a") {
		t.Error("the empty list matches")
	}
}

func TestUnmarshalRefusesAnEntryThatCannotMatch(t *testing.T) {
	var list List
	if err := list.UnmarshalText([]byte("power\n loss, crash*,")); err != nil {
		t.Fatal(err)
	}
	if text, _ := list.MarshalText(); string(text) != "power loss, crash*" {
		t.Errorf("the list reads back as %q", text)
	}
	err := list.UnmarshalText([]byte("sync, WaitGroup"))
	if err == nil || !strings.Contains(err.Error(), `"wait group"`) {
		t.Errorf("error = %v, want one that gives the right spelling", err)
	}
}
