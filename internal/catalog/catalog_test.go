package catalog

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/templates"
)

func TestDefaultHasTheWholeMethod(t *testing.T) {
	c := Default()
	core := 0
	for _, p := range c.Pitfalls {
		if p.Core {
			core++
		}
		if !strings.Contains(p.Hypothesis, "{symbol}") || !strings.Contains(p.Workload, "{symbol}") {
			t.Errorf("%s: its hypothesis and workload must name the code under test", p.ID)
		}
	}
	if core != 16 || len(c.Techniques) != 8 {
		t.Errorf("%d core pitfalls and %d techniques, want 16 and 8", core, len(c.Techniques))
	}
}

func TestLoadRejectsBadData(t *testing.T) {
	for content, want := range map[string]string{
		"pitfals: []": "pitfals",
		"checkers: [{id: a, checks: x}, {id: a, checks: y}]":             "defined twice",
		"nemeses: [{id: a, group: g, does: d}]":                          "has no landing",
		"picker: [{model: log, claim_category: safety, checkers: [no]}]": `checkers has "no"`,
	} {
		_, err := load(fstest.MapFS{"catalog/x.yml": {Data: []byte(content)}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("load(%s) = %v, want %q", content, err, want)
		}
	}
}

func TestLoadRejectsBadWordsGuidesAndProbes(t *testing.T) {
	for _, tt := range []struct{ old, new, want string }{
		{"words: cas,", "words: CompareAndSet,", `"compare and set"`},
		{"    words: default, defaults, getenv\n", "", "config-default has no words"},
		{"      names: put,", "      nams: put,", "nams"},
		{"      names: retry, reconnect*, backoff, redial\n", "", "retry-storm has no guide.names"},
		{"faults: [clock-change]", "faults: [meteor]", `guide.faults has "meteor"`},
		{"inside {subject}", "inside {lock}", `probes.lock-weakened has "{lock}"`},
		{"  lock-weakened:", "  sync-removed:", `probe "sync-removed" is defined twice`},
	} {
		_, err := load(editedCatalog(t, tt.old, tt.new))
		if err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("with %q for %q: got %v, want %q", tt.new, tt.old, err, tt.want)
		}
	}
}

// editedCatalog copies the built-in files, with one replacement in each.
func editedCatalog(t *testing.T, old, replacement string) fs.FS {
	t.Helper()
	names, err := fs.Glob(templates.Catalog(), "catalog/*.yml")
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{}
	for _, name := range names {
		content, err := fs.ReadFile(templates.Catalog(), name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = &fstest.MapFile{Data: []byte(strings.Replace(string(content), old, replacement, 1))}
	}
	return files
}

func TestProbeNamesTheCode(t *testing.T) {
	const want = "Run two calls of save at once, both inside mu."
	if got := Default().Probe("lock-weakened", "save", "mu"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Default().Probe("unknown", "save", "mu"); got != "" {
		t.Errorf("an unknown signal has the probe %q", got)
	}
}

func TestATeamsProbeWins(t *testing.T) {
	probes := map[string]string{"sync-removed": "Unplug the disk under {symbol}."}
	extended, err := Default().Extend(Pitfall{ID: "own", Failure: "f", Oracle: "o", Probes: probes})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := extended.Probe("sync-removed", "save", "Sync"), "Unplug the disk under save."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATeamsPitfallIsRecognisedByItsIDAndWords(t *testing.T) {
	own := Pitfall{ID: "torn-manifest", Failure: "f", Oracle: "o", Words: words.Phrases("version edit*")}
	extended, err := Default().Extend(own)
	if err != nil {
		t.Fatal(err)
	}
	got, _ := extended.Pitfall(own.ID)
	for name, want := range map[string]bool{"fixTornManifest": true, "applyVersionEdits": true, "version": false} {
		if got.Guide.Names.In(name) != want || got.Guide.Topic.In(name) != want {
			t.Errorf("%s is recognised: want %t", name, want)
		}
	}
}

func TestCheckersFor(t *testing.T) {
	for _, tt := range []struct{ model, category, want string }{
		{"lease", Safety, "exclusion"},
		{"map", Idempotency, "exactly-once"},
		{"queue", Fairness, "fairness-formula"},
		{"queue", Safety, "prefix-order"},
		{"other", Safety, "property-assertion"},
	} {
		if got := Default().CheckersFor(tt.model, tt.category); got[0] != tt.want {
			t.Errorf("CheckersFor(%s, %s) = %v, want %s first", tt.model, tt.category, got, tt.want)
		}
	}
}

func TestExtend(t *testing.T) {
	own := Pitfall{ID: "torn-manifest", Failure: "The manifest names a missing file.", Oracle: "Every file exists."}
	extended, err := Default().Extend(own)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := extended.Pitfall(own.ID); got.Scenario != "no_torn_manifest" || got.Checker != "property-assertion" {
		t.Errorf("defaults = %+v", got)
	}
	if slices.Contains(IDs(Default().Pitfalls), own.ID) {
		t.Error("Extend changed the catalog that every repository shares")
	}

	for want, p := range map[string]Pitfall{
		"already in the catalog": {ID: "deadlock"},
		"lower-case words":       {ID: "Torn Manifest"},
		"has no oracle":          {ID: "a", Failure: "f"},
		`nemeses has "meteor"`:   {ID: "a", Failure: "f", Oracle: "o", Nemeses: []string{"meteor"}},
	} {
		if _, err := Default().Extend(p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Extend(%+v) = %v, want %q", p, err, want)
		}
	}
}

func TestEveryTechniqueHasAWholePage(t *testing.T) {
	for _, technique := range Default().Techniques {
		page, _ := Reference(technique.Reference())
		for _, part := range []string{
			"**Use it when**", "**It detects**", "**It misses**", "**Papers:**", "**Cost:**", "## Checklist",
			"Go", "Rust", "Java", "Python", "TypeScript", "JavaScript", "C++",
		} {
			if !strings.Contains(page, part) {
				t.Errorf("%s lacks %s", technique.Reference(), part)
			}
		}
	}
}

func TestPagesAreFilledFromTheCatalog(t *testing.T) {
	page, _ := Reference("oracle-patterns")
	if !strings.Contains(page, "| log | durability | no-lost-ack, replay-equivalence |") {
		t.Errorf("the picker is missing from:\n%s", page)
	}
	if _, ok := Reference("references/absent.md"); ok {
		t.Error("found a page that does not exist")
	}
}
