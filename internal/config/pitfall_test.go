package config

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
)

const (
	plainPitfall     = "pitfalls:\n  - id: torn\n    failure: f\n    oracle: o\n"
	pitfallWithGuide = plainPitfall + `    words: manifest, segment list
    guide:
      names: [write manifest, "rotat*"]
      signs: [segment, rename]
      faults: [crash]
      needs_history: true
    probes:
      sync-removed: Cut the power in {symbol}.
`
)

func TestAPitfallCarriesWordsAGuideAndProbes(t *testing.T) {
	got, _ := mustParse(t, pitfallWithGuide).Catalog.Pitfall("torn")
	entries := cmp.Transformer("entries", words.List.Entries)
	if diff := cmp.Diff(words.New("manifest", "segment list"), got.Words, entries); diff != "" {
		t.Errorf("words (-want +got): %s", diff)
	}
	want := catalog.Guide{
		Names: words.New("write manifest", "rotat*"), Signs: words.Of("segment rename"),
		Topic: words.New("torn", "manifest", "segment list"), Faults: []string{"crash"}, NeedsHistory: true,
	}
	if diff := cmp.Diff(want, got.Guide, entries); diff != "" {
		t.Errorf("guide (-want +got): %s", diff)
	}
	if diff := cmp.Diff(map[string]string{"sync-removed": "Cut the power in {symbol}."}, got.Probes); diff != "" {
		t.Errorf("probes (-want +got): %s", diff)
	}
}

func TestMistakesInAPitfallsWordsGuideAndProbes(t *testing.T) {
	for field, want := range map[string]string{
		"words: [writeManifest]":            `:5: "writeManifest" can never match`,
		"words: {a: b}":                     `:5: expected a single value`,
		"guide: {faults: [crsh]}":           `:5: unknown value "crsh"; did you mean "crash"?`,
		"guide: {signs: one}":               `:2: pitfall torn: guide.signs has one entry`,
		"probes: {sync-remove: Cut it.}":    `:5: unknown key "sync-remove"; the nearest valid key is "sync-removed"`,
		`probes: {sync-removed: "{lock}."}`: `"{lock}"`,
	} {
		_, err := Parse([]byte(plainPitfall + "    " + field))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", field, err, want)
		}
	}
}
