package syntax

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/code/language"
)

func parse(t testing.TB, name, source string) *File {
	t.Helper()
	var parser Parser
	defer parser.Close()
	file, err := parser.Parse(t.Context(), name, source)
	if errors.Is(err, ErrNoParser) && !TreeSitter {
		t.Skip("this build has no cgo")
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// The same small log in each language: a type, a field, and a method that guards, locks and syncs.
var logs = map[string]string{
	"log.go": `package wal
import "os"
type Log struct { size int }
// Append adds an entry.
func (l *Log) Append(entry []byte) error {
	if len(entry) == 0 { return nil }
	l.size += 1
	return l.file.Sync()
}
func other() { unrelated() }
`,
	"log.rs": `
use std::os;
pub struct Log { size: usize }
impl Log { /// Append adds an entry.
	pub fn Append(&mut self, entry: &[u8]) -> Result<()> {
	if len(entry) == 0 { return Ok; }
	self.size += 1;
	self.file.Sync()
} }
fn other() { unrelated() }
`,
	"Log.java": `package wal;
import java.os;
public class Log { int size;
// Append adds an entry.
public int Append(byte[] entry) {
	if (len(entry) == 0) { return 0; }
	this.size += 1;
	return this.file.Sync();
}
void other() { unrelated(); } }
`,
	"log.py": `
import os
class Log:
  size = 0
  def Append(self, entry):
    if len(entry) == 0: return
    self.size += 1
    return self.file.Sync()

def other(): unrelated()
`,
	"log.ts": `
import os from "os";
export class Log { size: number = 0;
// Append adds an entry.
Append(entry: Uint8Array): number {
	if (len(entry) == 0) { return 0; }
	this.size += 1;
	return this.file.Sync();
} }
function other() { unrelated(); }
`,
	"log.js": `
const os = require("os");
export class Log { size = 0;
// Append adds an entry.
Append(entry) {
	if (len(entry) == 0) { return 0; }
	this.size += 1;
	return this.file.Sync();
} }
function other() { unrelated(); }
`,
	"log.c": `
#include <os>
struct Log { int size; };
// Append adds an entry.
int Append(char *entry) {
	if (len(entry) == 0) { return 0; }
	l->size += 1;
	return l->file.Sync();
}
static void other(void) { unrelated(); }
`,
	"log.cc": `
#include <os>
class Log { int size GUARDED_BY(mu); };
// Append adds an entry.
int Log::Append(const Slice& entry) {
	if (len(entry) == 0) { return 0; }
	size += 1;
	return file.Sync();
}
static void other() { unrelated(); }
`,
}

func TestEveryLanguageReadsAlike(t *testing.T) {
	for name, source := range logs {
		t.Run(name, func(t *testing.T) {
			file := parse(t, name, source)
			if len(file.Unparsed) > 0 || len(file.Imports) != 1 || !strings.HasSuffix(file.Imports[0].Path, "os") {
				t.Errorf("unparsed %v, imports %v", file.Unparsed, file.Imports)
			}
			method := file.SymbolAt(7)
			if method == nil || method.Name != "Append" || method.Line != 5 || !method.Public || len(method.Params) != 1 || method.Params[0].Name != "entry" {
				t.Fatalf("line 7 is in %+v", method)
			}
			if wantOwner := name != "log.c"; (method.Owner == "Log") != wantOwner {
				t.Errorf("owner %q", method.Owner)
			}
			var got []string
			for node := range Walk(method.Body) {
				got = append(got, fmt.Sprintf("%d %s %s", node.Line, node.Kind, node.Name))
			}
			want := []string{"6 if ", "6 call len", "6 return ", "7 assign +=", "8 return ", "8 call Sync"}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
			if field := symbolNamed(file, "size"); field == nil || field.Kind != Field || field.Owner != "Log" {
				t.Errorf("size is %+v", field)
			}
		})
	}
}

func symbolNamed(file *File, name string) *Symbol {
	for _, symbol := range file.Symbols {
		if symbol.Name == name {
			return symbol
		}
	}
	return nil
}

func TestExcerptKeepsLinesAndDropsTheRest(t *testing.T) {
	for name, source := range logs {
		t.Run(name, func(t *testing.T) {
			file := parse(t, name, Excerpt(language.Of(name), source, Wanted{Words: []string{"unrelated"}}))
			if other := symbolNamed(file, "other"); other == nil || other.Line != 10 {
				t.Errorf("other is %+v", other)
			}
			if file.Tokens.Has("Sync") || len(file.Unparsed) > 0 {
				t.Errorf("excerpt:\n%s", file.Source)
			}
		})
	}
}

func TestAnExcerptKeepsDeclarationsOrLines(t *testing.T) {
	for name, source := range logs {
		t.Run(name, func(t *testing.T) {
			whole := symbolNamed(parse(t, name, source), "Append")
			file := parse(t, name, Excerpt(language.Of(name), source, Wanted{Declarations: true}))
			if got := symbolNamed(file, "Append"); got == nil || got.Lines != whole.Lines || file.Tokens.Has("Sync") {
				t.Errorf("declarations:\n%s", file.Source)
			}
			if text := Excerpt(language.Of(name), source, Wanted{Lines: []int{7}}); !strings.Contains(text, "Sync") {
				t.Errorf("line 7:\n%s", text)
			}
		})
	}
}

func TestSyntaxErrorsAreLocated(t *testing.T) {
	for name, source := range logs {
		t.Run(name, func(t *testing.T) {
			file := parse(t, name, strings.Replace(source, "+= 1", "+= ) 1", 1))
			if len(file.Unparsed) == 0 || !file.Unparsed[0].Contains(7) {
				t.Errorf("unparsed: %v", file.Unparsed)
			}
		})
	}
}

func TestRustTestAttributes(t *testing.T) {
	for attribute, want := range map[string]bool{
		"#[cfg(test)]": true, "#![cfg(test)]": true, "#[test]": true, `#[tokio::test(flavor = "multi_thread")]`: true,
		`#[cfg(all(unix, test))]`: true, "#[cfg(not(test))]": false, `#[cfg(any(test, feature = "x"))]`: false,
		`#[cfg(feature = "test")]`: false, "#[cfg_attr(test, derive(Debug))]": false, "#[cfg(all(not(test), unix))]": false,
	} {
		if got := IsRustTestAttribute(attribute); got != want {
			t.Errorf("%s: got %v", attribute, got)
		}
	}
}

// FuzzParse holds the readers to their promise that any text gives a file, whose tokens are the source's own.
func FuzzParse(f *testing.F) {
	for name, source := range logs {
		f.Add(name, source)
		f.Add(name, source[:len(source)/2])
	}
	var parser Parser
	f.Cleanup(parser.Close)
	f.Fuzz(func(t *testing.T, name, source string) {
		Excerpt(language.Of(name), source, Wanted{Words: []string{"size"}, Lines: []int{3}, Declarations: len(source)%2 == 0})
		Skim(name, source)
		file, err := parser.Parse(t.Context(), name, source)
		if err != nil {
			return
		}
		for _, token := range file.Tokens {
			if source[token.Offset:token.End()] != token.Text {
				t.Fatalf("token %+v is not in the source", token)
			}
		}
	})
}
