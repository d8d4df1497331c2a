package config

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
)

func TestEitherSpellingOfTheFileIsRead(t *testing.T) {
	for _, c := range []struct {
		files map[string]string
		gate  Level
		err   string
	}{
		{nil, Plan, ""},
		{map[string]string{Path: "gate:\u00A0tests\nignore:\n\u00A0\u00A0- gen"}, Tests, ""},
		{map[string]string{LongPath: "gate: tests"}, Tests, ""},
		{map[string]string{LongPath: "\ngate: test"}, Plan, LongPath + ":2: unknown value"},
	} {
		got, err := Find(func(path string) ([]byte, error) {
			if text, ok := c.files[path]; ok {
				return []byte(text), nil
			}
			return nil, fs.ErrNotExist
		})
		if got.Gate != c.gate || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("%v gives %s, %v", c.files, got.Gate, err)
		}
	}
}

// The first release read one spelling only, so a repository may have run on it beside a stray second file.
func TestASecondConfigIsOnlyADoubt(t *testing.T) {
	files := map[string]string{Path: "gate: advisory", LongPath: "gate: nonsense"}
	got, err := Find(func(path string) ([]byte, error) { return []byte(files[path]), nil })
	invalid, ok := errors.AsType[*Error](err)
	want := LongPath + ":1: this file is not read, since " + Path + " exists too; keep one of them"
	if !ok || !OnlyDoubts(invalid.Problems) || err.Error() != want || got.Gate != Advisory {
		t.Errorf("got %s, %v", got.Gate, err)
	}
}

func TestAGlobThatCouldMatchNothingIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`ignore: [gen\**]`:                 `as in "gen/**"`,
		`ignore: ['gen\*.go']`:             "has a backslash",
		`ignore: ['gen\']`:                 "has a backslash",
		"ignore:\n- gen/**, tools/**":      "several items in one",
		"ignore: '*.{a,b},*.{c,d}'":        "several items in one",
		"ignore: gen/** tools/**":          "several items in one",
		"ignore: |\n  gen\n  tools":        "several items in one",
		"critical_dependencies: raft, wal": "several items in one",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	for _, glob := range []string{
		"**/*.{pb.go,gen.go}", `app/\[id\]/**`, "My Notes/**", `My\ Notes/**`, "**/* copy.go", `Design\, old/**`,
	} {
		c, err := Parse([]byte("ignore: '" + glob + "'"))
		if err != nil || !slices.Equal(c.Ignore, []string{glob}) {
			t.Errorf("%s: got %q, %v", glob, c.Ignore, err)
		}
	}
}

func TestADoubtfulPatternStillTakesEffect(t *testing.T) {
	c, err := Parse([]byte(`ignore: ['gen/a\*b']
critical_dependencies: raft, wal
overrides: [{paths: 'Design, old/**', gate: advisory}]`))
	invalid, ok := errors.AsType[*Error](err)
	if !ok || len(invalid.Problems) != 3 || !OnlyDoubts(invalid.Problems) {
		t.Fatalf("got %v, want three doubts", err)
	}
	level := c.LevelFor("main", []string{"Design, old/a.go"})
	if level != Advisory || len(c.Ignore) != 1 || len(c.CriticalDependencies) != 1 {
		t.Errorf("got %+v", c)
	}
}
