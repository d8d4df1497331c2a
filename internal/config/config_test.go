package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

func format1(t testing.TB) string {
	t.Helper()
	content, err := os.ReadFile("testdata/format1.yml")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func mustParse(t *testing.T, content string) Config {
	t.Helper()
	c, err := Parse([]byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestFormat1OpensAsEditorsSaveIt(t *testing.T) {
	want := Config{
		Gate: Reviewed,
		Overrides: []Override{
			{Gate: Advisory, Paths: []string{"contrib"}},
			{Gate: Tests, Paths: []string{"storage/**"}, Branches: []string{"main", "release-*"}},
		},
		Commit:               CommitOnCommand,
		Prove:                ProveOnCommand,
		Ignore:               []string{"tools/**", "**/*_mock.go"},
		CriticalDependencies: []string{"example.com/wal"},
		ClaimsFile:           "docs/claims.md",
		Rules:                map[string]string{"budget-order": "error", "technique-count": "off"},
		Limits:               Limits{CallsPerPlan: 6, TokensPerPlan: 90000, TokensPerPullRequest: 300000, TokensPerDay: 1000000},
	}
	plain := format1(t)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"plain":            plain,
		"CRLF with a BOM":  "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16":           utf16,
		"Windows-1252":     "# caf\xe9\n" + plain,
		"document markers": "---\n" + plain + "---\n",
	} {
		t.Run(name, func(t *testing.T) {
			got := mustParse(t, content)
			if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Config{}, "Catalog")); diff != "" {
				t.Error(diff)
			}
			if p, _ := got.Catalog.Pitfall("torn-manifest"); p.Checker != "replay-equivalence" {
				t.Errorf("own pitfall = %+v", p)
			}
		})
	}
}

var sameCatalog = cmp.Comparer(func(a, b *catalog.Catalog) bool { return a == b })

func TestAnEmptyFileHasTheDefaults(t *testing.T) {
	for _, content := range []string{"", "# nothing\n", "---\n", "ignore:\nlimits:\n"} {
		if diff := cmp.Diff(Default(), mustParse(t, content), sameCatalog); diff != "" {
			t.Errorf("%q: %s", content, diff)
		}
	}
}

func TestMistakesNameTheirLineAndFix(t *testing.T) {
	for content, want := range map[string]string{
		"gate: plan\nignroe: [a]":                  `:2: unknown key "ignroe"; the nearest valid key is "ignore"`,
		"limits:\n  tokens-per-day: 1":             `:2: unknown key "tokens-per-day"; the nearest valid key is "tokens_per_day"`,
		"rules:\n  vague-oracles: off":             `:2: unknown key "vague-oracles"; the nearest valid key is "vague-oracle"`,
		"rules: {unreadable-plan: warning}":        `:1: unreadable-plan cannot be lowered`,
		"gate: advisroy":                           `:1: unknown value "advisroy"; did you mean "advisory"?`,
		"commit: sometimes":                        `:1: unknown value "sometimes"; choose from auto, on-command, never`,
		"gate: tests\ngate: advisory":              `:2: "gate" is already set on line 1`,
		"gate:":                                    `:1: a value is missing here`,
		"gate: [plan]":                             `:1: expected a single value here`,
		"version: 2":                               `:1: version 2 is newer`,
		"draft_forks: perhaps":                     `:1: "perhaps" is neither true nor false`,
		"limits: {tokens_per_day: 0}":              `:1: "0" is not a whole number above 0`,
		"limits: {tokens_per_day: 1.5}":            `:1: "1.5" is not a whole number above 0`,
		"ignore:\n  - a\n  - **/*.md":              `:3: a pattern that starts with * needs quotes`,
		"ignore:\n\t- a":                           `:2: this line is indented with a tab`,
		"ignore: ['[a']":                           `:1: "[a" is not a glob`,
		"ignore: ['!a']":                           `:1: "!a": patterns cannot be negated`,
		`ignore: [tools\gen]`:                      `separate folders with /`,
		"ignore: [“a”]":                            `has curly quotes`,
		"claims_file: ../claims.md":                `is not a path inside the repository`,
		"overrides:\n  - gate: tests":              `:2: an override needs "gate", and "paths" or "branches"`,
		"pitfalls:\n  - id: torn\n    failure: f":  `:2: pitfall torn has no oracle`,
		"pitfalls:\n  - id: t\n    nemeses: [kil]": `:3: unknown value "kil"; did you mean "kill"?`,
		"gate: plan\n---\ngate: advisory":          `:2: a second YAML document`,
		"just words":                               ":1: expected lines of the form `key: value`",
		"a: b: c":                                  `:1: this is not valid YAML`,
		"#" + strings.Repeat(" ", maxBytes):        `:1: the file is over 256 KB`,
	} {
		_, err := Parse([]byte(content))
		var invalid *Error
		if !errors.As(err, &invalid) || len(invalid.Problems) != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.60q) = %v\nwant one problem with %s", content, err, want)
		}
	}
}

func TestAnInvalidConfigKeepsItsGateAndRelaxesNothing(t *testing.T) {
	c, err := Parse([]byte("gate: advisory\ncomit: never\nignroe: []"))
	var invalid *Error
	if !errors.As(err, &invalid) || len(invalid.Problems) != 2 || c.Gate != Advisory {
		t.Errorf("gate %s, %v; want advisory and both mistakes", c.Gate, err)
	}
	c, _ = Parse([]byte("overrides: [{gate: advisory, pahts: [docs]}]"))
	if got := c.LevelFor("main", []string{"wal.go"}); got != Plan {
		t.Errorf("a misspelt override made the gate %s", got)
	}
}

func TestLevelFor(t *testing.T) {
	c := mustParse(t, format1(t))
	for _, tt := range []struct {
		branch string
		paths  []string
		want   Level
	}{
		{"main", nil, Reviewed},
		{"main", []string{"contrib/a/b.go"}, Advisory},
		{"main", []string{"contrib/a.go", "api.go"}, Reviewed},
		{"release-2", []string{"contrib/a.go", "storage/wal.go"}, Tests},
		{"topic", []string{"storage/wal.go"}, Reviewed},
	} {
		if got := c.LevelFor(tt.branch, tt.paths); got != tt.want {
			t.Errorf("LevelFor(%s, %v) = %s, want %s", tt.branch, tt.paths, got, tt.want)
		}
	}
}

func TestStrictestLevel(t *testing.T) {
	c := mustParse(t, format1(t))
	c.Overrides = append(c.Overrides, Override{Gate: Advisory, Branches: []string{"release-0"}})
	for branch, want := range map[string]Level{"main": Tests, "topic": Reviewed, "release-0": Advisory} {
		if got := c.StrictestLevel(branch); got != want {
			t.Errorf("StrictestLevel(%s) = %s, want %s", branch, got, want)
		}
	}
}

func TestLoadTellsAbsentFromInvalidFromUnreadable(t *testing.T) {
	r := gittest.New(t)
	absent := r.Commit("none", nil)
	valid := r.Commit("valid", gittest.Files{Path: "gate: tests\n"})
	r.Git("mv", Path, "elsewhere.yml")
	if err := errors.Join(os.MkdirAll(filepath.Join(r.Dir, ".github"), 0o750), os.Symlink("../elsewhere.yml", filepath.Join(r.Dir, Path))); err != nil {
		t.Fatal(err)
	}
	linked := r.Commit("link", nil)
	repo := r.Open()

	for commit, want := range map[string]Level{absent: Plan, valid: Tests} {
		if c, err := Load(t.Context(), repo, commit); err != nil || c.Gate != want {
			t.Errorf("gate %s, %v; want %s", c.Gate, err, want)
		}
	}
	var invalid *Error
	if _, err := Load(t.Context(), repo, linked); !errors.As(err, &invalid) {
		t.Errorf("a link: %v, want an *Error", err)
	}
	if _, err := Load(t.Context(), repo, strings.Repeat("1", 40)); err == nil || errors.As(err, &invalid) {
		t.Errorf("a missing commit: %v, want a plain error", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(format1(f))
	f.Add(Starter)
	f.Add("ignore: &a [*a]\noverrides: &b [{paths: *b}]")
	f.Fuzz(func(t *testing.T, content string) {
		c, err := Parse([]byte(content))
		var invalid *Error
		if err != nil && (!errors.As(err, &invalid) || invalid.Problems[0].Line < 1) {
			t.Errorf("an error with no line: %v", err)
		}
		if !c.LevelFor("main", []string{"a.go"}).AtLeast(Advisory) || !filepath.IsLocal(c.ClaimsFile) {
			t.Errorf("unusable settings: %+v", c)
		}
	})
}
