package memo

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The fixture was written by the first release, and is never edited.
func released(t *testing.T) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decode(t *testing.T, data []byte) Memo {
	t.Helper()
	m, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func encode(t *testing.T, m Memo) []byte {
	t.Helper()
	data, err := Encode(m)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var jsonValue = regexp.MustCompile(`("[^"]+"|\d+|true)[,\]}]`)

// values lists the values in a memo's JSON that are not zero, whatever their keys.
func values(data []byte) []string {
	var found []string
	for _, match := range jsonValue.FindAllStringSubmatch(string(data), -1) {
		if match[1] != "0" {
			found = append(found, match[1])
		}
	}
	slices.Sort(found)
	return found
}

func TestMemoOfTheFirstReleaseOpensWhole(t *testing.T) {
	// The release's drafter sets these fields only in other situations than the fixture's.
	data := []byte(strings.NewReplacer(
		`"CoveredBy":""`, `"CoveredBy":"TestAppend"`, `"Nemesis":""`, `"Nemesis":"kill"`,
		`"Substitute":false`, `"Substitute":true`, `"NotCovered":null`, `"NotCovered":["Some evidence did not fit."]`,
	).Replace(string(released(t))))
	m := decode(t, data)
	upgraded := bytes.Replace(encode(t, m), []byte(`"version":2,`), nil, 1)
	if got, want := values(upgraded), values(data); !slices.Equal(got, want) {
		t.Errorf("got the values\n%s\nwant\n%s", got, want)
	}
	boundary := m.Outline.Scenarios[0].Boundary[0]
	if !strings.HasPrefix(boundary.MustSucceed, "Each tenant") || !strings.HasSuffix(boundary.MustBeDenied, "denied") {
		t.Errorf("the controls are %+v", boundary)
	}
}

func TestStoredFormChangesOnlyWithTheVersion(t *testing.T) {
	name := fmt.Sprintf("testdata/version%d.json", version)
	want, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range [][]byte{released(t), want} {
		if got := encode(t, decode(t, source)); !bytes.Equal(got, want) {
			t.Errorf("the form differs from that of %s, so it needs a new version:\n%s", name, got)
		}
	}
}

func TestWhatIsNoMemoIsRefused(t *testing.T) {
	for _, data := range []string{"", "null", "{}", "[]", `{"version":2}`, `{"version":3,"outline":{}}`} {
		if m, err := Decode([]byte(data)); err == nil {
			t.Errorf("%q gave %+v", data, m)
		}
	}
}
