package diffscope

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
)

func TestSignalsAndTheCatalogAgree(t *testing.T) {
	known := catalog.Default()
	var ids []string
	for _, rule := range SignalRules() {
		ids = append(ids, rule.ID)
		for _, id := range rule.Pitfalls {
			if _, ok := known.Pitfall(id); !ok {
				t.Errorf("%s names the unknown pitfall %s", rule.ID, id)
			}
		}
		if first, _ := known.Pitfall(rule.Pitfalls[0]); first.Probes[rule.ID] == "" {
			t.Errorf("%s needs a probe under %s in templates/catalog/pitfalls.yml", rule.ID, rule.Pitfalls[0])
		}
	}
	for _, pitfall := range known.Pitfalls {
		for id := range pitfall.Probes {
			if !slices.Contains(ids, id) {
				t.Errorf("%s has a probe for the unknown signal %s", pitfall.ID, id)
			}
		}
	}
}

func TestASignalReachesTheScopeWithItsPlaceAndCause(t *testing.T) {
	scope := scopeOf(t, files{"store.go": method(".go", "update", "s.put(key); «s.file.sync();→»")})
	want := []Signal{{
		ID: "sync-removed", Path: "store.go", Line: 5, AtBase: true, Symbol: "update", Subject: "s.file.sync",
		Pitfalls: []string{"lost-ack", "crash-recovery"},
		Detail:   "`s.file.sync` is no longer called here",
		Why:      "Data that is written but not synced passes every test except a power cut.",
	}}
	if diff := cmp.Diff(want, scope.Signals); diff != "" {
		t.Error(diff)
	}
}

func TestTestCodeInAProductionFileRaisesNothing(t *testing.T) {
	scope := scopeOf(t, files{"store.rs": `
fn put() { write(«1→2»); }

#[test]
fn survives() {
    put();
    «file.sync();→»
}
`})
	if len(scope.Signals) > 0 {
		t.Errorf("got the signals %+v", scope.Signals)
	}
	if len(scope.Symbols) != 1 || scope.Symbols[0].Name != "put" {
		t.Errorf("got the symbols %+v, want put alone", scope.Symbols)
	}
}

func TestATeamsPitfallIsRankedByItsWords(t *testing.T) {
	own := catalog.Pitfall{ID: "orphaned-blob", Failure: "f", Oracle: "o", Words: words.Phrases("blob file*")}
	extended, err := catalog.Default().Extend(own)
	if err != nil {
		t.Fatal(err)
	}
	repo := commitEdits(t, files{"a.go": method(".go", "dropBlobFiles", "s.blobFiles.drop(«key→n»);")})
	if got := analyze(t, repo, Request{Catalog: extended}).Pitfalls; slices.Index(got, own.ID) != 0 {
		t.Errorf("got %v, want %s first", got, own.ID)
	}
}
