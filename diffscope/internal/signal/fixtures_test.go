package signal_test

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/diffscope/internal/signal"
	"github.com/testplan/testplan/diffscope/internal/surface"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// TestFixtures runs testdata/<id>.txtar for each rule. A section is one edit, written like a diff:
//
//	-- the sync goes: .go .java --
//	  s.put(key);
//	- s.file.sync(); // want sync-removed
//
// The section's name ends with where to run it. An extension puts the lines into a method of that language,
// whose receiver they call s, and "all" stands for every such extension. A file name takes the lines as the
// whole file. Each signal must be wanted on its line, and each want must be met.
func TestFixtures(t *testing.T) {
	var parser syntax.Parser
	for _, rule := range signal.Rules() {
		t.Run(rule.ID, func(t *testing.T) {
			archive, err := txtar.ParseFile(filepath.Join("testdata", rule.ID+".txtar"))
			if err != nil {
				t.Fatal(err)
			}
			hits := 0
			for _, section := range archive.Files {
				if strings.Contains(string(section.Data), wantMark+rule.ID) {
					hits++
				}
				title, targets, _ := strings.Cut(section.Name, ": ")
				if targets == "all" {
					targets = allFrames
				}
				if targets == "" {
					t.Errorf("%q does not say where to run it", section.Name)
				}
				for target := range strings.FieldsSeq(targets) {
					if testing.Short() && path.Ext(target) != ".go" {
						continue // the other parsers run in child processes
					}
					t.Run(title+"/"+target, func(t *testing.T) { check(t, &parser, target, string(section.Data)) })
				}
			}
			if hits == 0 || hits == len(archive.Files) {
				t.Error("the rule needs both a section that raises it and a near miss that does not")
			}
		})
	}
}

const (
	wantMark  = " // want "
	allFrames = ".go .java .ts .js .rs .cc .c"
)

// frames put statements into a method. Calls, assignments and ifs are spelt alike in all of them.
var frames = map[string]struct{ opening, closing, receiver string }{
	".go":   {"package store; func (s *Store) update(key Key, n int) error {", "}", "s."},
	".java": {"class Store { public Result update(Key key, int n) {", "}}", "this."},
	".ts":   {"export class Store { update(key: Key, n: number) {", "}}", "this."},
	".js":   {"class Store { update(key, n) {", "}}", "this."},
	".rs":   {"impl Store { pub fn update(&mut self, key: Key, n: u64) {", "}}", "self."},
	".cc":   {"int Store::update(Key key, int n) {", "}", "this->"},
	".c":    {"int update(struct store s, Key key, int n) {", "}", "s."},
}

var receiver = regexp.MustCompile(`\bs\.`)

// mark is a signal at a line of one side.
type mark struct {
	id     string
	line   int
	atBase bool
}

func check(t *testing.T, parser *syntax.Parser, name, edit string) {
	if frame, ok := frames[name]; ok {
		name = "store" + name
		edit = receiver.ReplaceAllString(edit, frame.receiver)
		edit = fmt.Sprintf("  %s\n%s  %s\n", frame.opening, edit, frame.closing)
	}
	file, wanted := readEdit(name, edit)
	if file.Language() != "" {
		file.Before, file.After = parse(t, parser, name, file.Old), parse(t, parser, name, file.New)
	}
	files := []*codediff.File{file}
	_, inFormats := surface.Find(files, nil)
	for _, found := range append(signal.Find(codediff.Edits(files)), inFormats...) {
		got := mark{found.Rule.ID, found.Line, found.AtBase}
		if found.Detail == "" || strings.Contains(found.Detail, "%!") {
			t.Errorf("%s has the detail %q", got.id, found.Detail)
		}
		if i := slices.Index(wanted, got); i >= 0 {
			wanted = slices.Delete(wanted, i, i+1)
		} else {
			t.Errorf("surplus %s: %s", got.in(file), found.Detail)
		}
	}
	for _, missing := range wanted {
		t.Errorf("missing %s", missing.in(file))
	}
}

func (m mark) in(file *codediff.File) string {
	side, text := "new", file.New
	if m.atBase {
		side, text = "old", file.Old
	}
	return fmt.Sprintf("%s at %s line %d, %q", m.id, side, m.line, strings.Split(text, "\n")[m.line-1])
}

// readEdit returns both sides of an edit, and the signals that it wants.
func readEdit(name, edit string) (*codediff.File, []mark) {
	file := &codediff.File{Path: name, Role: source.RoleOf(name)}
	var wanted []mark
	oldLine, newLine := 0, 0
	for line := range strings.SplitSeq(strings.TrimRight(edit, "\n"), "\n") {
		line, ids, _ := strings.Cut(line, wantMark)
		removed, added := strings.HasPrefix(line, "-"), strings.HasPrefix(line, "+")
		code := line[min(2, len(line)):] + "\n"
		if !added {
			file.Old += code
			oldLine++
		}
		if !removed {
			file.New += code
			newLine++
		}
		at := newLine
		if removed {
			file.Removed, at = append(file.Removed, oldLine), oldLine
		} else if added {
			file.Added = append(file.Added, newLine)
		}
		for id := range strings.FieldsSeq(ids) {
			wanted = append(wanted, mark{id, at, removed})
		}
	}
	return file, wanted
}

func parse(t *testing.T, parser *syntax.Parser, name, text string) *syntax.File {
	if path.Ext(name) != ".go" && !syntax.TreeSitter {
		t.Skip("only Go is parsed without cgo")
	}
	file, err := parser.Parse(t.Context(), name, text)
	if err != nil {
		t.Fatal(err)
	}
	// A near miss that does not parse would pass for the wrong reason.
	if len(file.Unparsed) > 0 {
		t.Fatalf("lines %v do not parse in:\n%s", file.Unparsed, text)
	}
	return file
}
