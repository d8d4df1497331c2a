package quote_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/plan"
)

const log = `package wal

// Append guarantees that an acknowledged record survives a crash.
func Append(record []byte) error {
	return sync(record)
}
`

var keyLine = `var token = "ghp_` + strings.Repeat("aB3", 12) + `"`

var ledger = gittest.Files{
	"docs/testing-plans/old.md": "# Test Plan: old\n\nAppend guarantees that no record is ever lost in a flood.\n",
	"wal/log.go":                log,
	"wal/key.go":                "package wal\n\n" + keyLine + "\n",
	"wal/doc.go":                "package wal\n",
	"raft/doc.go":               "package raft\n",
	"raft/catalog.go":           "package raft\n",
}

func open(t *testing.T, repo *gittest.Repo, commit string) *source.Tree {
	t.Helper()
	tree, err := source.Open(t.Context(), repo.Open(), commit)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	return tree
}

func TestParseReadsALocationHoweverItIsSpelled(t *testing.T) {
	for written, want := range map[string]string{
		"a.go:12":               "a.go:12",
		" `a.go:12` ":           "a.go:12",
		"`./a.go`:12":           "a.go:12",
		"a.go:12-14":            "a.go:12-14",
		"a.go: 12 – 14":         "a.go:12-14",
		"a.go#L12-L14":          "a.go:12-14",
		"a.go:12:7":             "a.go:12",
		"a.go:12, 30-31":        "a.go:12",
		"`a.go:12-14@base`":     "a.go:12-14@base",
		"a.go@base:12":          "a.go:12@base",
		"a.go:12 @base":         "a.go:12@base",
		"docs/read me.md":       "docs/read me.md",
		"a.go:1234567890123456": "a.go:1234567890123456",
		"":                      "",
	} {
		if got := quote.Parse(written, "").Location(); got != want {
			t.Errorf("%q: got %q, want %q", written, got, want)
		}
	}
	want := plan.Citation{Path: "a.go", Line: 12, EndLine: 14, Quote: "return nil"}
	if got := quote.Parse("`a.go:12-14`", "12 + \treturn nil"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestResolveAddsOnlyWholeFolders(t *testing.T) {
	repo := gittest.New(t)
	tree := open(t, repo, repo.Commit("Start", ledger))
	for path, want := range map[string][]string{
		"./wal/log.go": {"wal/log.go"},
		"log.go":       {"wal/log.go"},
		"doc.go":       {"raft/doc.go", "wal/doc.go"},
		"al/log.go":    nil,
		"":             nil,
	} {
		if got := quote.Resolve(tree, path); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", path, got, want)
		}
	}
}

func TestVerifyCorrectsANearMissAndRefusesTheRest(t *testing.T) {
	repo := gittest.New(t)
	tree := open(t, repo, repo.Commit("Start", ledger))
	for name, c := range map[string]struct{ at, quotation, want string }{
		"a wrong line": {"wal/log.go:90", "return sync(record)", "wal/log.go:5 return sync(record)"},
		"a short path": {"log.go:5", "", "wal/log.go:5 "},
		"a word astray": {
			"wal/log.go:3", "that an acknowledged entry survives a crash",
			"wal/log.go:3 that an acknowledged record survives a crash",
		},
		"a secret":          {"wal/key.go:3", keyLine, "wal/key.go:3 var token ="},
		"a negation":        {"wal/log.go:3", "that an acknowledged record never survives a crash", ""},
		"invented words":    {"wal/log.go:3", "all writes are linearizable", ""},
		"a line past it":    {"wal/log.go:90", "", ""},
		"an ambiguous path": {"doc.go:1", "", ""},
		"no such file":      {"wal/other.go:1", "", ""},
		"an earlier plan":   {"docs/testing-plans/old.md:3", "no record is ever lost", ""},
		"outside the tree":  {"../log.go:1", "", ""},
	} {
		got := ""
		if found, ok := quote.Verify(tree, quote.Parse(c.at, c.quotation)); ok {
			got = found.Location() + " " + found.Quote
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestVerifyEitherFindsTheCommitThatHasTheWords(t *testing.T) {
	repo := gittest.New(t)
	base := open(t, repo, repo.Commit("Start", ledger))
	head := open(t, repo, repo.Commit("Change", gittest.Files{"wal/log.go": strings.Replace(log, "sync(record)", "nil", 1)}))
	for name, c := range map[string]struct {
		base                *source.Tree
		at, quotation, want string
	}{
		"deleted words":   {base, "wal/log.go:5", "sync(record)", "wal/log.go:5@base"},
		"added words":     {base, "wal/log.go:5@base", "return nil", "wal/log.go:5"},
		"a whole project": {nil, "wal/log.go:5@base", "return nil", "wal/log.go:5"},
	} {
		found, ok := quote.VerifyEither(head, c.base, quote.Parse(c.at, c.quotation))
		if !ok || found.Location() != c.want {
			t.Errorf("%s: got %s (%t), want %s", name, found.Location(), ok, c.want)
		}
	}
}
