package language

import (
	"reflect"
	"slices"
	"testing"
)

func TestEachEntryIsWellFormed(t *testing.T) {
	for _, facts := range table {
		t.Run(string(facts.ID), func(t *testing.T) {
			if facts.Name == "" || len(facts.Extensions) == 0 || facts.Comments.Line == "" {
				t.Error("an entry needs a name, an extension and a comment marker")
			}
			for _, extension := range slices.Concat(facts.Extensions, facts.Files.Declarations) {
				if got := Of("dir/file" + extension); got != facts.ID {
					t.Errorf("%s belongs to %q", extension, got)
				}
			}
			if family := facts.ID.Family(); !slices.Contains(Families(), family) {
				t.Errorf("%s heads no family", family)
			}
			checkPatterns(t, reflect.ValueOf(*facts))
		})
	}
}

// checkPatterns compiles every pattern, which the product does only on first use.
func checkPatterns(t *testing.T, entry reflect.Value) {
	for i := range entry.NumField() {
		field := entry.Type().Field(i)
		if !field.IsExported() || field.Type.Kind() != reflect.Struct {
			continue
		}
		if p, ok := entry.Field(i).Interface().(Pattern); ok && p.Matches("") {
			t.Errorf("%s matches anything", field.Name)
		}
		checkPatterns(t, entry.Field(i))
	}
}

func TestAnotherLanguageHasNoFacts(t *testing.T) {
	lang := Of("notes.txt")
	if lang != "" || lang.Family() != "" || lang.Facts().Tests.Skip.Matches("skip") || IsTestFile("a_test.txt") {
		t.Errorf("got %+v", lang.Facts())
	}
}

func TestIsTestFile(t *testing.T) {
	for file, want := range map[string]bool{
		"a_test.go": true, "test_a.go": false,
		"a/test_log.py": true, "test_and_set.py": false, "0002_ab_test.py": false, "features/steps/log.py": true,
		"a/LogTest.java": true, "src/main/ABTest.java": false,
		"log.spec.ts": true, "log_unittest.cc": true, "latest.rs": false,
	} {
		if got := IsTestFile(file); got != want {
			t.Errorf("IsTestFile(%q) = %t, want %t", file, got, want)
		}
	}
}

func TestImportTellsAnImportFromAMention(t *testing.T) {
	for lang, lines := range map[Language]struct{ imports, mentions string }{
		Go:         {`	kv "x.io/store" // indirect`, `	log.Print("x.io/store")`},
		Rust:       {"pub use store::Log;", "// use store"},
		Java:       {"import io.store.Log;", "String imports = store;"},
		Python:     {"    from store import log", "fromage = store"},
		TypeScript: {"} from 'store';", "const important = store;"},
		CPP:        {"#  include <store.h>", "int store;"},
	} {
		if p := lang.Facts().Import; !p.Matches(lines.imports) || p.Matches(lines.mentions) {
			t.Errorf("%s: want a match of %q and none of %q", lang, lines.imports, lines.mentions)
		}
	}
}
