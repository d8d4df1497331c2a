package planner_test

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

const wal = `package wal

// Append adds a record. An acknowledged record must survive a power loss.
func (l *Log) Append(record []byte) error {
	l.file.Write(record)
	l.file.Sync()
	return nil
}

func (l *Log) HandlePut(r *PutRequest) error { return l.Append(r.Value) }

type Log struct{ file *os.File }
`

var store = gittest.Files{
	"README.md":       "# Ledger\n\nLedger is a replicated key-value store for small records, with a focus on being:\n\n- simple\n",
	"go.mod":          "module example.com/ledger\n",
	"wal/log.go":      wal,
	"wal/log_test.go": "package wal\n\nfunc TestAppend(t *testing.T) { var l Log; l.Append(nil) }\n",
}

var unsynced = gittest.Files{"wal/log.go": strings.Replace(wal, "\tl.file.Sync()\n", "", 1)}

// changeRequest commits base and then change to the store, and asks for a plan of the last commit.
func changeRequest(t *testing.T, base, change gittest.Files) planner.Request {
	t.Helper()
	repo := gittest.New(t)
	files := maps.Clone(store)
	maps.Copy(files, base)
	repo.Commit("Start", files)
	repo.Commit("Change", change)
	scope, err := diffscope.Analyze(t.Context(), diffscope.Request{Dir: repo.Dir})
	if err != nil {
		t.Fatal(err)
	}
	return planner.Request{Dir: repo.Dir, Scope: scope}
}

// draft plans a change, and fails the test on any finding.
func draft(t *testing.T, base, change gittest.Files, request planner.Request) *planner.Result {
	t.Helper()
	located := changeRequest(t, base, change)
	request.Dir, request.Scope = located.Dir, located.Scope
	return draftSound(t, request)
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestRulesAimAtTheChangedLineInTheRepositorysOwnNames(t *testing.T) {
	result := draft(t, nil, unsynced, planner.Request{Title: "wal: batch syncs", Number: 7})
	p := result.Plan
	if result.Path != "docs/testing-plans/wal-batch-syncs-7.md" || result.Drafter != planner.DrafterRules || len(p.StartHere.Warnings) > 0 || len(result.Markdown) > 10_000 {
		t.Errorf("%s by %s, %d bytes, warnings %v", result.Path, result.Drafter, len(result.Markdown), p.StartHere.Warnings)
	}
	wantText(t, p.Architecture, "`HandlePut (RPC handler) → Append`")
	wantText(t, p.Hypotheses[0].Because, "`l.file.Sync` is no longer called", "wal/log.go:6@base")
	wantText(t, p.Scenarios[0].Faults, "Cut the power just after `Append` returns")
	wantText(t, p.Scenarios[0].Skeletons[0].Code,
		"Start from TestAppend in wal/log_test.go", "TODO faults: Cut the power", "TODO oracle: After reopening")
	if claim := p.Claims[0]; claim.Inferred || claim.Sources[0].Line != 3 || !strings.Contains(claim.Text, "must survive a power loss") {
		t.Errorf("the first claim is %+v", claim)
	}
}

func TestEveryPitfallGivesASoundPlan(t *testing.T) {
	skipIfShort(t)
	shared := changeRequest(t, nil, unsynced)
	for _, pitfall := range catalog.Default().Pitfalls {
		t.Run(pitfall.ID, func(t *testing.T) {
			t.Parallel()
			request := shared
			request.Notes = []string{"Think of " + pitfall.ID}
			p := draftSound(t, request).Plan
			if p.Scenarios[0].Name != "append_"+pitfall.Scenario {
				t.Errorf("the first scenario is %s", p.Scenarios[0].Name)
			}
			if slices.Contains(p.Claims[0].Categories, catalog.Boundary) &&
				(len(p.Scenarios[0].Arms) < 3 || p.Scenarios[0].Surfaces.NegativeControls == "" || len(p.Aspects) == 0) {
				t.Errorf("a boundary claim lacks its arms, controls or table:\n%s", p.Source())
			}
		})
	}
}

func TestChangesWithNoSymbolsGetASoundPlan(t *testing.T) {
	skipIfShort(t)
	for name, change := range map[string]gittest.Files{
		"a migration": {"db/2.sql": "ALTER TABLE jobs ALTER COLUMN tags SET NOT NULL;\n"},
		"a binary":    {"seed.db": "\x00\x01"},
		"a script":    {"@team/`<b>|.sh": "rm -r data\n"},
		"docs":        {"docs/a.md": "text\n"},
		"nothing":     nil,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if p := draft(t, nil, change, planner.Request{Force: true}).Plan; len(p.Scenarios) == 0 {
				t.Error("no scenario")
			}
		})
	}
}

func TestASkippedChangeGetsNoPlan(t *testing.T) {
	skipIfShort(t)
	if result := draft(t, nil, gittest.Files{"docs/a.md": "text\n"}, planner.Request{}); result.Plan != nil {
		t.Errorf("got %s", result.Markdown)
	}
}

func TestAPullRequestCannotRemoveAMaintainersClaim(t *testing.T) {
	skipIfShort(t)
	const file = ".github/testplan-claims.md"
	change := gittest.Files{"wal/log.go": unsynced["wal/log.go"], file: "# Claims\n"}
	p := draft(t, gittest.Files{file: "# Claims\n\n- An acknowledged write is durable on disk.\n"}, change, planner.Request{ClaimsFile: file}).Plan
	if !slices.ContainsFunc(p.Claims, func(c plan.Claim) bool { return c.Sources[0].Path == file && c.Sources[0].AtBase && !c.Inferred }) {
		t.Errorf("got %+v", p.Claims)
	}
}

func TestARedraftKeepsEditsAndTargets(t *testing.T) {
	skipIfShort(t)
	first := draft(t, nil, unsynced, planner.Request{Number: 7})
	edited := bytes.Replace(first.Markdown, []byte("Cut the power just after"), []byte("Pull the plug after"), 2)
	change := gittest.Files{"wal/log.go": strings.Replace(unsynced["wal/log.go"], "return l.Append(r.Value)", "go l.Append(r.Value); return nil", 1)}
	second := draft(t, nil, change, planner.Request{Number: 7, Previous: edited, Title: "Another title"})
	was, is := first.Plan.Scenario("S1"), second.Plan.Scenario("S1")
	if second.Path != first.Path || is.Name != was.Name || !slices.Equal(is.TargetFiles, was.TargetFiles) {
		t.Errorf("%s and %+v became %s and %+v", first.Path, was, second.Path, is)
	}
	wantText(t, is.Faults, "Pull the plug")
}

func TestSecretsAndMentionsStayOutOfThePlan(t *testing.T) {
	skipIfShort(t)
	token := "ghp_" + strings.Repeat("aB3", 12)
	change := gittest.Files{"wal/log.go": strings.Replace(wal, "\tl.file.Sync()\n", "\tif l.key == \""+token+"\" {\n\t\tl.file.Sync()\n\t}\n", 1)}
	text := string(draft(t, nil, change, planner.Request{Title: "cc @everyone <img src=x> ![a](http://example.com/a.png)"}).Markdown)
	for _, live := range []string{token, " @everyone", " <img", " ![a]("} {
		if strings.Contains(text, live) {
			t.Errorf("%q is in:\n%s", live, text)
		}
	}
}
